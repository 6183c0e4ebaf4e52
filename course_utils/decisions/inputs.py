"""Read labels, probabilities and priors, matching by name wherever there are names."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Codes: TypeAlias = NDArray[np.integer]
Labels: TypeAlias = Sequence[Hashable]
Prior: TypeAlias = float | Mapping[Any, float] | pd.Series
Rows: TypeAlias = pd.Index | range  # the cases' index labels, or a range if they have none

SUM_TOLERANCE = 1e-5  # wide enough for single precision


def show(labels: Iterable[Any]) -> str:
    """Quote the first few labels, so that stray spaces and numbers stored as text can be seen."""
    words = [repr(x.item() if isinstance(x, np.generic) else x) for x in islice(labels, 9)]
    return ", ".join(words if len(words) < 9 else [*words[:8], "..."])


def rows_of(inputs: Mapping[str, Any]) -> Rows:
    """Check that the named inputs describe the same cases in the same order, and return those cases."""
    lengths = {name: (getattr(x, "shape", None) or [_length(x)])[0] for name, x in inputs.items()}
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{name} has {n}" for name, n in lengths.items())
        raise ValueError(f"The inputs need one row per case, but {found}.")
    indexes = [(name, x.index) for name, x in inputs.items() if isinstance(x, pd.Series | pd.DataFrame)]
    for name, index in indexes[1:]:
        if not index.equals(indexes[0][1]):
            raise ValueError(
                f"{indexes[0][0]} and {name} differ in their index labels or in their order, so their rows "
                "may be different cases. Line them up with b.loc[a.index] or, if they are already in the "
                "same order, pass one of them as .to_numpy()."
            )
    return indexes[0][1] if indexes else range(max(lengths.values()))


def _length(x: Any) -> int:
    return len(x) if hasattr(x, "__len__") and not isinstance(x, str) else 1


def with_index(values: NDArray, rows: Rows, name: Hashable) -> NDArray | pd.Series:
    """Return a Series if the cases have index labels, and the array itself otherwise."""
    return pd.Series(values, index=rows, name=name, copy=False) if isinstance(rows, pd.Index) else values


def label_array(labels: Labels) -> NDArray:
    """Make an array of labels in which numbers stay numbers, even beside text."""
    return pd.Series(list(labels)).to_numpy()


def encode(values: ArrayLike | Labels, labels: Labels, name: str, kind: str = "outcomes") -> Codes:
    """Replace each value by its position in `labels`."""
    column: Any = values if hasattr(values, "shape") else pd.Series(values)
    if column.ndim != 1:
        raise ValueError(f"{name} must hold one label per case, but has shape {column.shape}. Pass a vector.")
    small = np.min_scalar_type(-len(labels) - 1)
    if isinstance(column.dtype, np.dtype) and column.dtype != object:  # comparing is faster than hashing
        column = np.asarray(column)
        codes = np.full(len(column), -1, dtype=small)
        for k, label in enumerate(labels):
            codes += (column == label) * small.type(k + 1)
    else:
        which, distinct = pd.factorize(column)  # a missing value gets -1, which picks the last entry below
        position = {label: k for k, label in enumerate(labels)}
        codes = np.array([*(position.get(x, -1) for x in distinct), -1], dtype=small)[which]
    if (codes < 0).any():
        strangers = pd.Series(column[codes < 0])
        if strangers.isna().any():
            raise ValueError(f"{name} has {strangers.isna().sum()} missing value(s). Fill or drop them.")
        raise ValueError(
            f"{name} holds {show(strangers.unique())}, but the {kind} are {show(labels)}. "
            "Use the same labels in both: type, case and spaces count."
        )
    return codes


def positions(found: Iterable[Any], outcomes: Labels, name: str) -> list[int]:
    """Say where each outcome is in `found`, which must hold each exactly once and nothing else."""
    found = list(found)
    if len(found) != len(outcomes) or set(found) != set(outcomes):
        raise ValueError(
            f"{name} are {show(found)}, but the outcomes are {show(outcomes)}. "
            "Each outcome must appear once, spelt the same way."
        )
    return [found.index(outcome) for outcome in outcomes]


def is_numbered(outcomes: Labels) -> bool:
    """Say whether the outcomes are 0, ..., K - 1 or booleans, whose order goes without saying."""
    return set(outcomes) == set(range(len(outcomes)))


def which_outcome(outcome: Hashable, outcomes: Labels) -> int:
    """Find the one of two outcomes that a single probability refers to."""
    if len(outcomes) != 2:
        raise ValueError(
            f"A single probability describes two outcomes, but there are {len(outcomes)}: {show(outcomes)}. "
            "Work with a probability for each outcome."
        )
    if outcome is None and not is_numbered(outcomes):
        raise ValueError(
            f"Is the probability that of {show(outcomes[:1])} or of {show(outcomes[1:])}? "
            f"Say which, as in outcome={show(outcomes[1:])}."
        )
    return int(encode([1 if outcome is None else outcome], outcomes, "outcome")[0])


def read_proba(proba: ArrayLike, outcomes: Labels, outcome: Hashable, classes: Labels | None) -> Floats:
    """Check probabilities and return them with shape (K, n), in the order of `outcomes`."""
    try:
        is_pandas = isinstance(proba, pd.Series | pd.DataFrame)
        p = proba.to_numpy(float, na_value=np.nan) if is_pandas else np.asarray(proba, float)  # type: ignore[union-attr]
    except (TypeError, ValueError) as error:
        raise ValueError(f"proba must hold probabilities, as from probabilities(model, X): {error}") from None
    if p.size and not (p.min() >= 0 and p.max() <= 1):
        bad = p[~((p >= -1e-12) & (p <= 1 + 1e-12))]  # an average of probabilities can overshoot by rounding
        if bad.size:
            raise ValueError(
                f"proba has {bad.size} value(s) that are missing (NaN) or outside [0, 1], such as {bad[0]}. "
                "Pass probabilities, not scores or percentages."
            )
        p = p.clip(0, 1)
    if p.ndim > 2 or (p.ndim < 2 and (len(outcomes) > 2 or (classes is not None and outcome is None))):
        raise ValueError(
            f"proba has shape {p.shape}, but needs a row per case and a column for each of {show(outcomes)}. "
            "For one case use np.reshape(proba, (1, -1)); for a vector on one of two outcomes, pass outcome=."
        )
    if p.ndim < 2:
        if isinstance(proba, pd.Series):
            _check_series(proba, outcomes, outcome)
        p = p.reshape(-1)
        return np.stack([1 - p, p] if which_outcome(outcome, outcomes) else [p, 1 - p])
    if outcome is not None:
        encode([outcome], outcomes, "outcome")
    if isinstance(proba, pd.DataFrame):
        if classes is not None and list(classes) != list(proba.columns):
            raise ValueError(f"proba already names its columns {show(proba.columns)}. Leave out classes=.")
        classes = proba.columns
    elif classes is None:
        if not is_numbered(outcomes):
            raise ValueError(
                f"A bare array does not say which column is which of {show(outcomes)}. "
                "Use probabilities(model, X), or pass classes=model.classes_."
            )
        classes = range(len(outcomes))
    if p.shape[1] != len(classes):
        raise ValueError(f"proba has {p.shape[1]} column(s), but needs one for each of {show(classes)}.")
    p = p.T[positions(classes, outcomes, "The columns of proba")]
    totals = p.sum(axis=0)
    if (off := totals[abs(totals - 1) > SUM_TOLERANCE]).size:
        raise ValueError(
            f"Each row of proba must sum to 1, but {off.size} do not: one sums to {off[0]:.6g}. "
            "If they were rounded, divide each row by its sum."
        )
    return p


def _check_series(proba: pd.Series, outcomes: Labels, outcome: Hashable) -> None:
    """Refuse a Series whose labels show it to be a row of a table of probabilities, or the wrong column."""
    assumed = outcome is None and is_numbered(outcomes)  # so the Series would be read as P(1)
    if len(proba) == 2 and set(proba.index) == set(outcomes):
        could_be_row = proba.name is not None and abs(proba.sum() - 1) <= SUM_TOLERANCE
        if not is_numbered(outcomes) or (assumed and could_be_row):
            raise ValueError(
                "proba looks like one case's row. Keep it a DataFrame, as in proba.iloc[[0]]. If it holds "
                "two cases, pass outcome= and, unless the outcomes are 0 and 1, proba.to_numpy()."
            )
    if assumed and proba.name in {0}:
        raise ValueError(
            f"proba is named {show([proba.name])}, but a vector is read as the probability of outcome 1. "
            "Say which it is, with outcome=0 or outcome=1, or pass both columns."
        )


def read_prior(prior: Prior, outcomes: Labels, outcome: Hashable, name: str) -> Floats:
    """Return each outcome's share. If exactly one outcome is left out, it gets the remainder."""
    if isinstance(prior, Mapping | pd.Series):
        given = dict(prior)
    elif np.ndim(prior) == 0 and len(outcomes) == 2 and (outcome is not None or is_numbered(outcomes)):
        given = {outcomes[which_outcome(outcome, outcomes)]: prior}
    else:
        raise ValueError(f"{name} must be a dictionary that gives a share to each of {show(outcomes)}.")
    absent = [x for x in outcomes if x not in given]
    if len(absent) == 1 and len(given) < len(outcomes):
        given[absent[0]] = 1 - sum(given.values())
    shares = np.array(list(given.values()), float)[positions(given, outcomes, f"The keys of {name}")]
    if not ((shares > 0).all() and abs(shares.sum() - 1) <= SUM_TOLERANCE):
        raise ValueError(f"{name} must give shares strictly between 0 and 1 that sum to 1, not {given}.")
    return shares / shares.sum()


def read_weights(sample_weight: ArrayLike | None) -> Floats | None:
    """Check that case weights are counts."""
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, float)
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise ValueError("sample_weight must be finite, never negative and not all zero.")
    return weights


def read_outcomes(y: ArrayLike, outcomes: Labels) -> Codes:
    """Encode the outcomes of the cases on which something is to be judged."""
    codes = encode(y, outcomes, "y")
    if len(codes) == 0:
        raise ValueError("y is empty: there are no cases to judge by.")
    return codes


def weights_by_outcome(y: Codes, outcomes: Labels, outcome: Hashable, prior: Prior | None) -> Floats:
    """Return each outcome's share of the population divided by its share of `y`; ones without a prior."""
    if prior is None:
        return np.ones(len(outcomes))
    counts = np.bincount(y, minlength=len(outcomes))
    if absent := [label for label, count in zip(outcomes, counts, strict=True) if count == 0]:
        raise ValueError(f"population_prior needs cases of every outcome, but y has no {show(absent)}.")
    return read_prior(prior, outcomes, outcome, "population_prior") * len(y) / counts


def check_level(level: float) -> None:
    """Refuse a coverage that is not a probability."""
    if not 0 < level < 1:
        raise ValueError(f"level must be between 0 and 1, such as 0.95, not {level!r}.")
