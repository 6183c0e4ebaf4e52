"""Reading the outcome ``y`` as classes."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from ...arguments import factorise, listing, to_pandas
from .faults import look_alikes

MOST_CLASSES = 20  # beyond this, rare values mark y as a count or an age
RARE = 2  # cases of such a value

GROUPED_COUNTS = (
    "If each row stands for several trials, give it once for each outcome, weighted by the counts: "
    "LogisticModel(weight_type='counts').fit(pd.concat([X, X], ignore_index=True), np.repeat([1, 0], len(X)), "
    "sample_weight=np.concatenate([events, trials - events]))."
)


def as_vector(values: Any, name: str) -> Any:
    """A Series, Categorical or array with one value per case."""
    values = to_pandas(values)
    if not isinstance(values, pd.Series | pd.DataFrame | pd.Categorical | np.ndarray):
        array = np.asarray(values)
        values = np.asarray(values, object) if array.dtype.kind == "U" else array  # or NaN would become "nan"
    if values.ndim == 1:
        return values
    if values.ndim != 2 or values.shape[1] != 1:
        advice = GROUPED_COUNTS if name == "y" else ""
        raise ValueError(
            f"{name} should be a 1d array, a value per row, but has shape {values.shape}. {advice}"
        )
    flat = column_or_1d(values, warn=True)
    return to_pandas(values.iloc[:, 0]) if isinstance(values, pd.DataFrame) else flat


def read_labels(y: Any) -> tuple[np.ndarray, np.ndarray, int]:
    """Each case's position among the sorted classes of ``y``, those classes, and the position of the baseline.

    The baseline is the first declared category, or else the class that sorts first.
    """
    if _is_numbered(y):
        return y.astype(np.uint8), np.arange(int(y.max()) + 1).astype(y.dtype), 0
    if y.dtype.kind == "c":
        raise ValueError("Complex data not supported: y must hold class labels.")
    codes, found = factorise(y, "y")
    classes = np.asarray(found)
    declared = isinstance(y.dtype, pd.CategoricalDtype)
    if classes.dtype.kind in "OU":
        classes = _check_spelling(classes)
    _check_discrete(classes, codes, declared)
    if len(classes) < 2:
        raise ValueError(
            f"y has only one class, {listing(classes)}, among the rows of positive weight. The model needs two."
        )
    order = classes.argsort()
    classes = classes[order]
    baseline = int(y.dtype.categories.get_indexer(classes).argmin()) if declared else 0
    return order.argsort().astype(np.min_scalar_type(len(classes))).take(codes), classes, baseline


def _is_numbered(y: Any) -> bool:
    """Whether ``y`` holds each of 0, 1, ... up to some small number, and so needs no recoding."""
    is_whole = isinstance(y, np.ndarray) and y.dtype.kind in "bi"
    return is_whole and y.min() == 0 < y.max() < MOST_CLASSES and bool(np.bincount(y).all())


def _check_spelling(classes: np.ndarray) -> np.ndarray:
    """Refuse text that would make a spurious class. Return the classes, as numbers if they are numbers."""
    is_text = [isinstance(label, str) for label in classes]
    if not any(is_text):
        return np.array(classes.tolist())
    if not all(is_text):
        raise ValueError(f"y mixes text and other labels: {listing(classes)}. Use one kind.")
    if alike := look_alikes(classes):
        raise ValueError(
            f"y has labels that differ only by case or spaces: {listing(alike)}. Spell each one way."
        )
    if any(label.strip() in ("", "?") for label in classes):
        raise ValueError(f"y has blank or unknown labels among {listing(classes)}. Drop those rows.")
    return classes


def _check_discrete(classes: np.ndarray, codes: np.ndarray, declared: bool) -> None:
    """Refuse measurements and shares."""
    if classes.dtype.kind == "f" and not (np.isfinite(classes) & (classes == classes.round())).all():
        advice = GROUPED_COUNTS if classes.min() >= 0 and classes.max() <= 1 else ""
        raise ValueError(
            f"Unknown label type: y is continuous ({listing(classes, 5)}), but the model needs class labels. {advice}"
        )
    if len(classes) > MOST_CLASSES:
        thin_tail = classes.dtype.kind in "iuf" and not declared and np.bincount(codes).min() <= RARE
        if thin_tail or 2 * len(classes) > len(codes):
            raise ValueError(
                f"y has {len(classes):,} values in {len(codes):,} rows ({listing(classes, 5)}), some very rare: it "
                "looks continuous. Group it into classes, or if these numbers are classes already, use "
                ".astype('category')."
            )
