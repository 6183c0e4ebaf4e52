"""Dividing the cases into folds for cross-validation."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, check_cv
from sklearn.utils import check_random_state

from ..arguments import WEIGHT_TYPES, listing
from .tables.training_set import TrainingSet

MOST_PATTERNS = 0.75  # the share of rows that are distinct in a table of counts: 1/2 with two outcomes each


class Fold(NamedTuple):
    """Each row's weight in training, and in the held-out part."""

    train: np.ndarray
    test: np.ndarray


def make_folds(data: TrainingSet, cv: Any, random_state: Any) -> list[Fold]:
    """The folds that ``cv`` asks for, each with every class to train on and something to test on."""
    may_hold_several_cases = data.groups is None and data.w.max() > 1
    if not isinstance(cv, Integral):
        folds = _given(data, cv)
    elif int(cv) < 2:
        raise ValueError(f"cv must be 2 or more folds, or a splitter, not {cv}.")
    elif may_hold_several_cases and data.weight_type == "counts":
        folds = _dealt_out(data, int(cv), random_state)
    elif may_hold_several_cases and data.weight_type is None and _looks_like_counts(data):
        # Holding out the events of a row, and training on its non-events, would punish every true signal.
        raise ValueError(f"These rows look like a table of counts, a row per outcome. Set {WEIGHT_TYPES}.")
    else:
        folds = _stratified(data, int(cv), random_state)
    usable = [fold for fold in folds if fold.test.any()]
    for fold in usable:
        if absent := data.classes[np.bincount(data.y, fold.train) == 0].tolist():
            raise ValueError(
                f"The class {listing(absent)} is too rare for these folds: one has none to train on."
            )
    return usable


def _looks_like_counts(data: TrainingSet) -> bool:
    """Whether weighted rows share their columns with others, but never their outcome too."""
    # A random combination of the columns, in single precision, is the same only for rows that are the same.
    fingerprint = (data.X @ np.random.default_rng(0).random(data.X.shape[1])).astype(np.float32)
    patterns, cells = np.unique(fingerprint), np.unique(np.column_stack([fingerprint, data.y]), axis=0)
    return len(cells) == len(data.y) and len(patterns) <= MOST_PATTERNS * len(data.y)


def _stratified(data: TrainingSet, k: int, random_state: Any) -> Iterator[Fold]:
    """Shuffled folds of whole rows, with the same shares of the classes."""
    sizes = np.bincount(data.y)
    if sizes.min() < k:
        raise ValueError(
            f"The class {listing([data.classes[sizes.argmin()]])} has only {sizes.min()} rows, too few for {k} "
            "folds. Use fewer folds, or merge it with another class."
        )
    groups = None if data.groups is None else data.groups[data.kept]
    if groups is not None and (count := len(np.unique(groups))) < k:
        raise ValueError(f"There are only {count} groups, too few for {k} folds. Lower cv.")
    kind = StratifiedKFold if groups is None else StratifiedGroupKFold
    for _, test in kind(k, shuffle=True, random_state=random_state).split(data.y, data.y, groups):
        held_out = data.w * np.bincount(test, minlength=len(data.y))
        yield Fold(data.w - held_out, held_out)


def _dealt_out(data: TrainingSet, k: int, random_state: Any) -> Iterator[Fold]:
    """Folds for rows that count separate cases: each case goes to a fold at random."""
    rng = np.random.default_rng(check_random_state(random_state).get_state()[1])
    counts = data.w.round().astype(int)
    for held_out in rng.multinomial(counts, np.full(k, 1 / k)).T.astype(float):
        yield Fold(counts - held_out, held_out)


def _given(data: TrainingSet, cv: Any) -> Iterator[Fold]:
    """The user's own folds, whose positions count the rows of weight zero too."""
    y, every = np.zeros(len(data.kept), int), np.arange(len(data.kept))
    y[data.kept] = data.y
    for split in check_cv(cv, y, classifier=True).split(y[:, None], y, data.groups):
        yield Fold(*(data.w * np.bincount(every[rows], minlength=len(y))[data.kept] for rows in split))
