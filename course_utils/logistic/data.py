"""The arguments of a fit, checked and lined up row by row."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from .checks import look_alikes
from .design import Matrix
from .encoding import Encoding, as_table
from .errors import listing


class Data(NamedTuple):
    """The rows with a positive weight. ``y`` holds positions in ``classes``, and ``kept`` marks those rows."""

    X: Matrix
    y: np.ndarray
    w: np.ndarray
    classes: np.ndarray
    encoding: Encoding
    kept: np.ndarray


def check_number(name: str, value: Any, low: float, high: float = np.inf) -> None:
    """Refuse a setting that is not a finite number from ``low`` to ``high``."""
    if not isinstance(value, Real) or not (low <= float(value) <= high and np.isfinite(float(value))):
        wanted = f"of at least {low:g}" if high == np.inf else f"from {low:g} to {high:g}"
        raise ValueError(f"{name} must be a finite number {wanted}, not {value!r}.")


def check_flags(**flags: Any) -> None:
    """Refuse a setting that is not True or False: the text "False" would count as true."""
    for name, value in flags.items():
        if not isinstance(value, bool | np.bool_):
            raise ValueError(f"{name} must be True or False, not {value!r}.")


def row_labels(*arguments: Any) -> pd.Index | None:
    """The index of the first pandas argument, which the others must share."""
    return next((a.index for a in arguments if isinstance(a, pd.DataFrame | pd.Series)), None)


def aligned(values: Any, name: str, index: pd.Index | None, n: int) -> Any:
    """One value per row of X. If both have labels, they must be the same."""
    if not isinstance(values, pd.Series | pd.DataFrame):
        array = np.asarray(values)  # which would turn a NaN in a list of text into "nan"
        values = np.asarray(values, object) if array.dtype.kind == "U" and array is not values else array
    if values.ndim == 0 or len(values) != n:
        raise ValueError(
            f"X has {n:,} rows but {name} has shape {values.shape}: inconsistent numbers of samples."
        )
    if index is not None and not isinstance(values, np.ndarray) and not values.index.equals(index):
        raise ValueError(
            f"The index of {name} differs from that of the other arguments, so it is not clear how their rows pair "
            f"up. Pass {name}.loc[X.index] to pair them by label, or {name}.to_numpy() to pair them by position."
        )
    return values if values.ndim == 1 else column_or_1d(values, warn=True)


def read_weights(sample_weight: Any, index: pd.Index | None, n: int) -> np.ndarray:
    """The number of cases that each row stands for."""
    if sample_weight is None:
        return np.ones(n)
    w = np.asarray(aligned(sample_weight, "sample_weight", index, n), dtype=float)
    if wrong := np.count_nonzero(~np.isfinite(w) | (w < 0)):
        raise ValueError(
            f"sample_weight has {wrong:,} negative, missing or infinite values. Weights are counts."
        )
    if not w.any():
        raise ValueError("Every sample_weight is zero, which leaves no rows.")
    return w


def read_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each case's position among the classes, and the classes in sorted order."""
    if y.dtype.kind == "c":
        raise ValueError("Complex data not supported: y must hold class labels.")
    codes, found = pd.factorize(y)
    classes = np.asarray(found)
    if classes.dtype == object:
        if len({isinstance(label, str) for label in classes}) > 1:
            raise ValueError(f"y mixes text and other labels: {listing(classes, 10)}. Use one kind.")
        classes = classes if len(classes) and isinstance(classes[0], str) else np.array(classes.tolist())
    if missing := np.count_nonzero(codes < 0):
        raise ValueError(f"y has {missing:,} missing values (NaN). Drop those rows.")
    shown = listing(classes.tolist(), 5)
    if classes.dtype.kind == "f" and not (np.isfinite(classes) & (classes == classes.round())).all():
        raise ValueError(f"Unknown label type: y is continuous ({shown}), but the model needs class labels.")
    counted = (
        classes.dtype.kind in "iuf" and y.dtype.name != "category"
    )  # such as ages, with their thin tails
    if len(classes) > 20 and (2 * len(classes) > len(codes) or (counted and np.bincount(codes).min() <= 2)):
        raise ValueError(
            f"y has {len(classes):,} values in {len(codes):,} rows ({shown}), some very rare: it looks continuous. "
            "Group it into classes, or if these numbers are classes already, use .astype('category')."
        )
    if alike := look_alikes(classes):
        raise ValueError(
            f"y has labels that differ only by case or spaces: {listing(alike)}. Spell each one way."
        )
    if any(isinstance(label, str) and label.strip() in ("", "?") for label in classes):
        raise ValueError(f"y has blank or unknown labels among {shown}. Drop those rows.")
    if len(classes) < 2:
        raise ValueError(
            f"y has only one class, {shown}, among the rows of positive weight. The model needs two."
        )
    order = np.argsort(classes)
    return np.argsort(order).astype(np.min_scalar_type(len(classes)))[codes], classes[order]


def prepare(X: Any, y: Any, sample_weight: Any, penalised: bool, intercept: bool = True) -> Data:
    """Check and encode the arguments. A row of weight zero is treated as if it were not there."""
    if y is None:
        raise ValueError("Fitting requires y to be passed, but the target y is None.")
    X, index = as_table(X), row_labels(X, y, sample_weight)
    y, w = aligned(y, "y", index, X.shape[0]), read_weights(sample_weight, index, X.shape[0])
    if not (kept := w > 0).all():
        X, y, w = X[kept], y[kept], w[kept]
    codes, classes = read_labels(y)
    encoding, matrix = Encoding.learn(X, penalised, intercept)
    return Data(matrix, codes, w, classes, encoding, kept)
