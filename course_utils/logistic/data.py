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


def row_labels(*arguments: Any) -> pd.Index | None:
    """The index of the first pandas argument, whose order the others follow."""
    return next((a.index for a in arguments if isinstance(a, pd.DataFrame | pd.Series)), None)


def aligned(values: Any, name: str, index: pd.Index | None, n: int) -> Any:
    """One value per row of X, matched by label if both have labels."""
    if not isinstance(values, pd.Series | pd.DataFrame):
        values = np.asarray(values)
    if values.ndim == 0 or len(values) != n:
        raise ValueError(
            f"X has {n:,} rows but {name} has shape {values.shape}: inconsistent numbers of samples."
        )
    if index is not None and not isinstance(values, np.ndarray) and not values.index.equals(index):
        if not (index.is_unique and values.index.is_unique and index.isin(values.index).all()):
            raise ValueError(
                f"The index of {name} does not match that of the other arguments, so their rows cannot be paired. "
                f"If they are already in the same order, pass {name}.to_numpy()."
            )
        values = values.reindex(index)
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
    if len(classes) > max(len(codes) / 2, 20):
        raise ValueError(
            f"y has {len(classes):,} values in {len(codes):,} rows ({shown}): continuous, not classes."
        )
    if alike := look_alikes(classes):
        raise ValueError(
            f"y has labels that differ only by case or spaces: {listing(alike)}. Spell each one way."
        )
    if any(isinstance(label, str) and not label.strip() for label in classes):
        raise ValueError(f"y has blank labels among {shown}. Drop those rows.")
    if len(classes) < 2:
        raise ValueError(
            f"y has only one class, {shown}, among the rows of positive weight. The model needs two."
        )
    order = np.argsort(classes)
    return np.argsort(order).astype(np.min_scalar_type(len(classes)))[codes], classes[order]


def prepare(X: Any, y: Any, sample_weight: Any, penalised: bool) -> Data:
    """Check and encode the arguments. A row of weight zero is treated as if it were not there."""
    if y is None:
        raise ValueError("Fitting requires y to be passed, but the target y is None.")
    X, index = as_table(X), row_labels(X, y, sample_weight)
    y, w = aligned(y, "y", index, X.shape[0]), read_weights(sample_weight, index, X.shape[0])
    if not (kept := w > 0).all():
        X, y, w = X[kept], y[kept], w[kept]
    codes, classes = read_labels(y)
    encoding, matrix = Encoding.learn(X, penalised)
    return Data(matrix, codes, w, classes, encoding, kept)
