"""Choosing lambda by cross-validation."""

from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, check_cv
from tqdm import tqdm

from .base import FittedModel
from .data import Data, aligned, check_number, prepare, row_labels
from .design import scores
from .errors import listing
from .likelihood import class_probabilities, loss_and_residual
from .objective import Problem
from .path import PATIENCE, LogisticPath, choose_lams, fit_penalised, path_of
from .threads import one_blas_thread


class LogisticModelCV(FittedModel):
    r"""A penalised :class:`LogisticModel` whose :math:`\lambda` is chosen by cross-validation.

    Each fold learns its own scaling, and scales :math:`\lambda` by its share of the cases, because the loss is a
    sum. The model is then refitted to all cases at ``lam_``.

    Parameters
    ----------
    lams : list of positive float, optional
        By default those of :func:`logistic_path`.
    l1_ratio, standardize
        As in :class:`LogisticModel`.
    cv : int, scikit-learn splitter or list of (train, test) positions
        A number of folds, which are stratified, shuffled and keep any ``groups`` whole.
    loss : LossMatrix, optional
        Choose by the held-out loss of the Bayes rule under this matrix, in place of the held-out log-loss.
    rule : {"min", "1se"}
        The lambda of least loss, or the largest whose loss is within one standard error of that.
    random_state : int
        The seed of the shuffle.
    n_jobs : int, optional
        How many folds to fit at once.

    Attributes
    ----------
    lam_, lam_min_, lam_1se_ : float
        The chosen lambda, and the choice of each rule.
    cv_results_ : DataFrame
        A row per lambda: ``lam``, ``mean_loss`` per held-out case, its ``std_err`` over folds, and ``n_nonzero``,
        the number of terms in use when fitted to all cases.
    path_ : LogisticPath
        The fits to all cases.
    classes_, coef_, intercept_, terms_, log_likelihood_, n_iter_
        As in :class:`LogisticModel`.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> LogisticModelCV([100, 1, 0.01], l1_ratio=1, cv=5).fit(X, y).lam_
    1.0
    """

    def __init__(
        self,
        lams: ArrayLike | None = None,
        l1_ratio: float = 0.0,
        *,
        cv: Any = 10,
        loss: Any = None,
        rule: str = "min",
        standardize: bool = True,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.lams = lams
        self.l1_ratio = l1_ratio
        self.cv = cv
        self.loss = loss
        self.rule = rule
        self.standardize = standardize
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Choose lambda and fit the model. Cases with the same value in ``groups`` stay in the same fold."""
        self._forget()
        check_number("l1_ratio", self.l1_ratio, 0, 1)
        if self.rule not in ("min", "1se"):
            raise ValueError(f"rule must be 'min' or '1se', not {self.rule!r}.")
        if self.loss is not None:
            if not hasattr(self.loss, "check_follows_rows"):
                raise ValueError(f"loss must be a LossMatrix, or None for the log-loss, not {self.loss!r}.")
            self.loss.check_follows_rows(X)
        data, index = prepare(X, y, sample_weight, penalised=True), row_labels(X, y, sample_weight)
        folds = self._folds(
            data, None if groups is None else np.asarray(aligned(groups, "groups", index, len(data.kept)))
        )
        with one_blas_thread():
            problem = self._problem(data, slice(None))
            lams = choose_lams(problem, self.lams, self.l1_ratio)
            if lams[-1] == 0:
                raise ValueError(
                    "lams must be positive: without a penalty a fold may have no fit. Try 1e-6 for 0."
                )
            index = None if index is None else index[data.kept]
            jobs = (delayed(self._held_out)(data, index, lams, train, test) for train, test in folds)
            results = Parallel(self.n_jobs, return_as="generator")(jobs)
            losses = np.array(list(tqdm(results, "Folds", len(folds), leave=False, delay=PATIENCE)))
            sizes = [data.w[test].sum() for _, test in folds]
            mean = np.average(losses, axis=0, weights=sizes)
            std_err = np.sqrt(
                np.average((losses - mean) ** 2, axis=0, weights=sizes) / max(len(folds) - 1, 1)
            )
            best = mean.argmin()
            lam_min, lam_1se = float(lams[best]), float(lams[np.argmax(mean <= mean[best] + std_err[best])])
            lam = lam_min if self.rule == "min" else lam_1se
            betas = path_of(problem, lams, self.l1_ratio)
            beta, loss, self.n_iter_ = fit_penalised(problem, lam, self.l1_ratio)
        self._store(data, problem, beta, loss, None, self.l1_ratio)
        self.lam_, self.lam_min_, self.lam_1se_ = lam, lam_min, lam_1se
        self.path_ = LogisticPath(lams, betas[:, :, 1:], betas[:, :, 0], self.terms_, self.classes_)
        n_nonzero = self.path_.coef.any(axis=1).sum(axis=1)
        self.cv_results_ = pd.DataFrame(
            {"lam": lams, "mean_loss": mean, "std_err": std_err, "n_nonzero": n_nonzero}
        )
        return self

    def _problem(self, data: Data, rows: Any) -> Problem:
        X, y, w = data.X[rows], data.y[rows], data.w[rows]
        return Problem.of(X, y, w, penalised=True, standardize=self.standardize, intercept=True)

    def _folds(self, data: Data, groups: np.ndarray | None) -> list[tuple[np.ndarray, np.ndarray]]:
        """The training and held-out positions of each fold, among the rows of positive weight."""
        if isinstance(self.cv, Integral):
            kind = StratifiedKFold if groups is None else StratifiedGroupKFold
            splitter, counts = (
                kind(self.cv, shuffle=True, random_state=self.random_state),
                np.bincount(data.y),
            )
            if counts.min() < self.cv:
                raise ValueError(
                    f"The class {data.classes.tolist()[counts.argmin()]!r} has only {counts.min()} rows, too few for "
                    f"{self.cv} folds. Use fewer folds, or merge it with another class."
                )
            folds = list(splitter.split(data.y, data.y, None if groups is None else groups[data.kept]))
        else:  # the user's positions count every row
            y, position = np.zeros(len(data.kept), int), np.cumsum(data.kept) - 1
            y[data.kept] = data.y
            splits = check_cv(self.cv, y, classifier=True).split(y[:, None], y, groups)
            every = np.arange(len(y))
            folds = [(position[every[a][data.kept[a]]], position[every[b][data.kept[b]]]) for a, b in splits]
        folds = [(train, test) for train, test in folds if len(test)]
        if len(folds) < 1 + (self.rule == "1se"):
            raise ValueError(
                f"cv gives {len(folds)} folds with held-out rows, too few for rule={self.rule!r}."
            )
        for train, _ in folds:
            if absent := data.classes[np.bincount(data.y[train], minlength=len(data.classes)) == 0].tolist():
                raise ValueError(
                    f"The class {listing(absent)} is too rare for these folds: one has none to train on."
                )
        return folds

    def _held_out(
        self, data: Data, index: pd.Index | None, lams: np.ndarray, train: np.ndarray, test: np.ndarray
    ) -> list[float]:
        """One fold's mean held-out loss at each lambda."""
        share = data.w[train].sum() / data.w.sum()
        X, y, w = data.X[test], data.y[test], data.w[test] / data.w[test].sum()
        labels = None if index is None else index[test]

        def case_losses(z: np.ndarray) -> np.ndarray:
            if self.loss is None:
                return loss_and_residual(z, y)[0]
            proba = pd.DataFrame(class_probabilities(z).T, labels, data.classes)
            return np.asarray(
                self.loss.realized_loss(pd.Series(data.classes[y], labels), self.loss.decide(proba))
            )

        betas = path_of(self._problem(data, train), share * lams, self.l1_ratio)
        return [w @ case_losses(scores(X, beta)) for beta in betas]
