"""Dividing the cases into folds for cross-validation."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, check_cv
from sklearn.utils import check_random_state

from .data import Data
from .errors import listing

MOST_COPIES = 5_000_000  # beyond this many cases, a row's count is divided without listing its copies

Fold = tuple[np.ndarray, np.ndarray]  # each row's weight in training, and in the held-out part


def _stratified(data: Data, k: int, groups: np.ndarray | None, random_state: Any) -> Iterator[Fold]:
    """Shuffled folds. A row of weight 3 is three cases, which may go to different folds."""
    counts = groups is None and (data.w == data.w.round()).all()
    sizes = np.bincount(data.y, data.w if counts else None)
    if sizes.min() < k:
        raise ValueError(
            f"The class {data.classes.tolist()[sizes.argmin()]!r} has only {sizes.min():.0f} rows, too few for "
            f"{k} folds. Use fewer folds, or merge it with another class."
        )
    kind = StratifiedKFold if groups is None else StratifiedGroupKFold
    splitter, n = kind(k, shuffle=True, random_state=random_state), len(data.y)
    if counts and data.w.sum() > max(MOST_COPIES, n):
        rng = np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))
        parts = iter(rng.multinomial(data.w.astype(int), np.full(k, 1 / k)).T)
    else:
        row = np.repeat(np.arange(n), data.w.astype(int) if counts else 1)
        tests = (row[test] for _, test in splitter.split(row, data.y[row], groups))
        parts = (np.bincount(test, minlength=n) * (1 if counts else data.w) for test in tests)
    return ((data.w - part, part) for part in parts)


def _given(data: Data, cv: Any, groups: np.ndarray | None) -> Iterator[Fold]:
    """The user's own folds, whose positions count the rows of weight zero too."""
    y, every = np.zeros(len(data.kept), int), np.arange(len(data.kept))
    y[data.kept] = data.y
    for split in check_cv(cv, y, classifier=True).split(y[:, None], y, groups):
        train, test = (data.w * np.bincount(every[rows], minlength=len(y))[data.kept] for rows in split)
        yield train, test


def make_folds(data: Data, cv: Any, groups: np.ndarray | None, random_state: Any) -> list[Fold]:
    """The folds that ``cv`` asks for, each with every class to train on and something to test on."""
    if groups is not None and pd.isna(groups).any():
        raise ValueError(f"groups has {pd.isna(groups).sum():,} missing values. Give every case a group.")
    if isinstance(cv, Integral):
        folds = _stratified(data, int(cv), None if groups is None else groups[data.kept], random_state)
    else:
        folds = _given(data, cv, groups)
    usable = [(train, test) for train, test in folds if test.any()]
    for train, _ in usable:
        if absent := data.classes[np.bincount(data.y, train) == 0].tolist():
            raise ValueError(
                f"The class {listing(absent)} is too rare for these folds: one has none to train on."
            )
    return usable
