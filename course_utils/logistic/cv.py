"""Choosing lambda by cross-validation."""

from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from tqdm import tqdm

from .base import FittedModel
from .data import Data, aligned, check_flags, check_number, prepare, row_labels
from .design import Matrix, scores
from .errors import listing
from .folds import Fold, make_folds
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
        A number of folds, which are stratified, shuffled and keep any ``groups`` whole. Without groups,
        whole-number weights are counts of cases, which are dealt out like repeated rows. If yours are
        costs or class weights, pass a splitter, which keeps each row whole.
    loss : LossMatrix, optional
        Choose by the held-out loss of the Bayes rule under this matrix, with ties settled by the log-loss.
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
        data, index = prepare(X, y, sample_weight, penalised=True), row_labels(X, y, sample_weight)
        self._check_settings(X, data)
        groups = None if groups is None else np.asarray(aligned(groups, "groups", index, len(data.kept)))
        folds = make_folds(data, self.cv, groups, self.random_state)
        if len(folds) < 1 + (self.rule == "1se"):
            raise ValueError(
                f"cv gives {len(folds)} folds with held-out rows, too few for rule={self.rule!r}."
            )
        with one_blas_thread():
            problem = self._problem(data.X, data.y, data.w)
            lams = choose_lams(problem, self.lams, self.l1_ratio)
            if lams[-1] == 0:
                raise ValueError(
                    "lams must be positive: without a penalty a fold may have no fit. Try 1e-6 for 0."
                )
            mean, std_err, best = self._validate(
                data, None if index is None else index[data.kept], lams, folds
            )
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

    def _check_settings(self, X: Any, data: Data) -> None:
        check_number("l1_ratio", self.l1_ratio, 0, 1)
        check_flags(standardize=self.standardize)
        if self.rule not in ("min", "1se"):
            raise ValueError(f"rule must be 'min' or '1se', not {self.rule!r}.")
        if self.loss is None:
            return
        if not hasattr(self.loss, "check_follows_rows"):
            raise ValueError(f"loss must be a LossMatrix, or None for the log-loss, not {self.loss!r}.")
        self.loss.check_follows_rows(X)
        if set(self.loss.outcomes) != set(data.classes.tolist()):
            raise ValueError(
                f"The loss matrix has the outcomes {listing(self.loss.outcomes)}, but y has the classes "
                f"{listing(data.classes.tolist())}. They must be the same."
            )

    def _problem(self, X: Matrix, y: np.ndarray, w: np.ndarray) -> Problem:
        return Problem.of(X, y, w, penalised=True, standardize=self.standardize, intercept=True)

    def _validate(
        self, data: Data, index: pd.Index | None, lams: np.ndarray, folds: list[Fold]
    ) -> tuple[np.ndarray, np.ndarray, int]:
        """The mean held-out loss at each lambda, its standard error, and the position of the least."""
        jobs = (delayed(self._held_out)(data, index, lams, fold) for fold in folds)
        results = Parallel(self.n_jobs, return_as="generator")(jobs)
        losses = np.array(list(tqdm(results, "Folds", len(folds), leave=False, delay=PATIENCE)))
        sizes = [test.sum() for _, test in folds]
        mean, log_loss = np.average(losses, axis=0, weights=sizes).T
        variance = np.average((losses[..., 0] - mean) ** 2, axis=0, weights=sizes)
        tied = mean <= mean.min() + 1e-12 * np.abs(mean).max()  # many lambdas can lead to the same decisions
        return (
            mean,
            np.sqrt(variance / max(len(folds) - 1, 1)),
            int(np.where(tied, log_loss, np.inf).argmin()),
        )

    def _held_out(
        self, data: Data, index: pd.Index | None, lams: np.ndarray, fold: Fold
    ) -> list[tuple[float, float]]:
        """One fold's mean held-out loss and log-loss at each lambda."""
        train, test = map(np.flatnonzero, fold)
        X, y, w = data.X[test], data.y[test], fold[1][test] / fold[1].sum()
        labels = None if index is None else index[test]

        def losses(z: np.ndarray) -> tuple[float, float]:
            log_loss = w @ loss_and_residual(z, y)[0]
            if self.loss is None:
                return log_loss, log_loss
            actions = self.loss.decide(pd.DataFrame(class_probabilities(z).T, labels, data.classes))
            return w @ np.asarray(
                self.loss.realized_loss(pd.Series(data.classes[y], labels), actions)
            ), log_loss

        problem = self._problem(data.X[train], data.y[train], fold[0][train])
        betas = path_of(problem, lams * fold[0].sum() / data.w.sum(), self.l1_ratio)
        return [losses(scores(X, beta)) for beta in betas]
