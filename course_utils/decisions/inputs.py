"""Read the cases' rows and labels, matching by name wherever there are names."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..arguments import factorise, listing, n_rows, shared_index, to_pandas

Floats: TypeAlias = NDArray[np.float64]
Codes: TypeAlias = NDArray[np.integer]
Labels: TypeAlias = Sequence[Hashable]
Rows: TypeAlias = pd.Index | range  # the cases' index labels, or a range if they have none


def rows_of(inputs: Mapping[str, Any]) -> Rows:
    """Check that the named inputs describe the same cases in the same order, and return those cases."""
    index = shared_index(inputs)
    return range(n_rows(next(iter(inputs.values())))) if index is None else index


def with_index(values: NDArray, rows: Rows, name: Hashable) -> NDArray | pd.Series:
    """Return a Series if the cases have index labels, and the array itself otherwise."""
    return pd.Series(values, index=rows, name=name, copy=False) if isinstance(rows, pd.Index) else values


def label_array(labels: Labels) -> NDArray:
    """Make an array of labels in which numbers stay numbers, even beside text."""
    return pd.Series(list(labels)).to_numpy()


def label_column(values: Any, name: str) -> Any:
    """Return a label per case, as an array or a Series."""
    values = to_pandas(values)
    column = values if hasattr(values, "ndim") else np.array(values, dtype=object)
    if column.ndim != 1:
        raise ValueError(f"{name} must hold one label per case, but has shape {column.shape}. Pass a vector.")
    return column


def labels_in(y: Any) -> list[Hashable]:
    """List the distinct outcomes in `y`, in order of appearance."""
    return pd.factorize(label_column(y, "y"))[1].tolist()


def encode(values: Any, labels: Labels, name: str, kind: str = "outcomes") -> Codes:
    """Replace each value by its position in `labels`."""
    which, distinct = factorise(label_column(values, name), name)
    position = {label: k for k, label in enumerate(labels)}
    if strangers := [value for value in distinct if value not in position]:
        raise ValueError(
            f"{name} holds {listing(strangers)}, but the {kind} are {listing(labels)}. "
            "Use the same labels in both: type, case and spaces count."
        )
    return np.array([position[value] for value in distinct], dtype=np.intp)[which]


def positions(found: Iterable[Any], outcomes: Labels, name: str) -> list[int]:
    """Say where each outcome is in `found`, which must hold each exactly once and nothing else."""
    spelt = {str(label): label for label in outcomes}  # polars and CSV files call the column of 1 "1"
    found = [label if label in outcomes else spelt.get(label, label) for label in found]
    if len(found) != len(outcomes) or set(found) != set(outcomes):
        raise ValueError(
            f"{name} are {listing(found)}, but the outcomes are {listing(outcomes)}. "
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
            f"A single probability describes two outcomes, but there are {len(outcomes)}: {listing(outcomes)}. "
            "Work with a probability for each outcome."
        )
    if outcome is None and not is_numbered(outcomes):
        raise ValueError(
            f"Is the probability that of {listing(outcomes[:1])} or of {listing(outcomes[1:])}? "
            f"Say which, as in outcome={listing(outcomes[1:])}."
        )
    return int(encode([1 if outcome is None else outcome], outcomes, "outcome")[0])
