"""Choosing lambda by cross-validation."""

from collections.abc import Hashable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import ArrayLike

from ..arguments import WeightType, check_flags, check_number, listing
from .fitted_model import FittedModel
from .folds import Fold, make_folds
from .lambdas import choose_lams
from .likelihood import class_probabilities, loss_and_error
from .path import labelled_path, path_of
from .progress import progress
from .solver.block import Block
from .solver.penalised import fit_penalised
from .solver.threads import one_blas_thread
from .tables.columns import as_table
from .tables.training_set import TrainingSet, read_training_set

FURTHER = np.geomspace(1, 0.01, 21)[1:]  # the grid goes on by two decades at a time, ten lambdas to each
MOST_EXTENSIONS = 8  # sixteen decades: all the digits of a float
STILL_FALLING = 1e-4  # in held-out log-loss per case over a decade; less than this changes no decision
TIE = 1e-12  # mean losses that differ by less than this share differ only by rounding


@runtime_checkable
class DecisionLoss(Protocol):
    """What cross-validation needs of a loss matrix. :class:`LossMatrix` has it, and is not imported here."""

    outcomes: tuple[Hashable, ...]

    def for_rows(self, X: Any) -> Self:
        """The losses of the rows of ``X``, by position."""

    def bayes_loss(self, y: Any, proba: Any, *, classes: Sequence[Hashable]) -> Any:
        """The loss that each case incurs under the Bayes rule."""


@dataclass(repr=False, eq=False)
class LogisticModelCV(FittedModel):
    r"""A penalised :class:`LogisticModel` whose :math:`\lambda` is chosen by cross-validation.

    Each fold learns its own scaling, and scales :math:`\lambda` by its share of the cases, because the loss is a
    sum. The model is then refitted to all cases at ``lam_``.

    Parameters
    ----------
    lams : list of positive float, optional
        By default those of :func:`logistic_path`, and smaller ones for as long as the held-out log-loss falls.
    l1_ratio, formula, weight_type, standardize
        As in :class:`LogisticModel`.
    cv : int, scikit-learn splitter or list of (train, test) positions
        A number of folds, which are stratified, shuffled and keep any ``groups`` whole. A row stays in one
        fold, whatever its weight, unless ``weight_type="counts"`` says that it holds several separate cases.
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
    >>> from course_utils import LogisticModelCV
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> LogisticModelCV([100, 1, 0.01], l1_ratio=1, cv=5).fit(X, y).lam_
    1.0
    """

    lams: ArrayLike | None = None
    l1_ratio: float = 0.0
    _: KW_ONLY
    formula: str | None = None
    weight_type: WeightType = None
    cv: Any = 10
    loss: DecisionLoss | None = None
    rule: str = "min"
    standardize: bool = True
    random_state: int | None = 0
    n_jobs: int | None = None

    def fit(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Choose lambda and fit the model. Cases with the same value in ``groups`` stay in the same fold."""
        self._forget()
        penalised = True
        data = read_training_set(X, y, sample_weight, penalised, groups, self.weight_type, self.formula)
        self._check_settings(data)
        with one_blas_thread:
            loss = data.log_loss(self.standardize)
            lams = choose_lams(loss, self.lams, self.l1_ratio)
            if lams[-1] == 0:
                raise ValueError("lams must be positive, or a fold may have no fit. Try 1e-6 for 0.")
            lams, mean, std_err, best = self._validate(X, data, lams)
            lam_min = float(lams[best])
            lam_1se = float(lams[np.argmax(mean <= mean[best] + std_err[best])])
            lam = lam_min if self.rule == "min" else lam_1se
            betas = path_of(loss, lams, self.l1_ratio)
            optimum = fit_penalised(loss, lam, self.l1_ratio)
        self._store(data, loss, optimum, lasso=self.l1_ratio > 0)
        self.lam_, self.lam_min_, self.lam_1se_ = lam, lam_min, lam_1se
        self.path_ = labelled_path(lams, betas, data, loss)
        results = pd.DataFrame({"lam": lams, "mean_loss": mean, "std_err": std_err})
        self.cv_results_ = results.assign(n_nonzero=self.path_.coef.any(axis=1).sum(axis=1))
        return self

    def _check_settings(self, data: TrainingSet) -> None:
        check_number("l1_ratio", self.l1_ratio, 0, 1)
        check_flags(standardize=self.standardize)
        if self.rule not in ("min", "1se"):
            raise ValueError(f"rule must be 'min' or '1se', not {self.rule!r}.")
        if self.loss is None:
            return
        if not isinstance(self.loss, DecisionLoss):
            raise ValueError(f"loss must be a LossMatrix, or None for the log-loss, not {self.loss!r}.")
        if set(self.loss.outcomes) != set(data.classes.tolist()):
            raise ValueError(
                f"The loss matrix has the outcomes {listing(self.loss.outcomes)}, but y has the classes "
                f"{listing(data.classes)}. They must be the same."
            )

    def _validate(self, X: Any, data: TrainingSet, lams: np.ndarray) -> tuple[Any, ...]:
        """The lambdas tried, the mean held-out loss at each, its standard error, and the position of the least."""
        folds = make_folds(data, self.cv, self.random_state)
        if len(folds) < 1 + (self.rule == "1se"):
            raise ValueError(f"cv gives {len(folds)} folds to test on, too few for rule={self.rule!r}.")
        sizes = [fold.test.sum() for fold in folds]
        matrices: list[DecisionLoss | None] = [None] * len(folds)
        if self.loss is not None:  # each fold needs the losses of its own held-out rows
            table, kept = as_table(X), np.flatnonzero(data.kept)
            rows = table.iloc if isinstance(table, pd.DataFrame) else table
            matrices = [self.loss.for_rows(rows[kept[fold.test > 0]]) for fold in folds]

        def held_out(lams: np.ndarray) -> np.ndarray:
            """Indexed by fold, lambda and (the loss to choose by, the log-loss)."""
            jobs = map(delayed(partial(self._held_out, data, lams)), folds, matrices)
            results = Parallel(self.n_jobs, return_as="generator")(jobs)
            return np.array(list(progress(results, "Folds", len(folds))))

        losses = held_out(lams)
        for _ in range(MOST_EXTENSIONS if self.lams is None else 0):
            if not _still_falling(lams, np.average(losses[..., 1], axis=0, weights=sizes)):
                break
            more = lams[-1] * FURTHER
            lams, losses = np.append(lams, more), np.concatenate([losses, held_out(more)], axis=1)
        mean, log_loss = np.average(losses, axis=0, weights=sizes).T
        variance = np.average((losses[..., 0] - mean) ** 2, axis=0, weights=sizes)
        tied = mean <= mean.min() + TIE * np.abs(mean).max()  # many lambdas can lead to the same decisions
        best = int(np.where(tied, log_loss, np.inf).argmin())
        return lams, mean, np.sqrt(variance / max(len(folds) - 1, 1)), best

    def _held_out(self, data: TrainingSet, lams: np.ndarray, fold: Fold, matrix: DecisionLoss | None) -> list:
        """One fold's mean held-out loss and log-loss at each lambda."""
        train, test = data.reweighted(fold.train), data.reweighted(fold.test)
        classes, w = data.classes, test.w / test.w.sum()

        def losses(z: np.ndarray) -> tuple[float, float]:
            log_loss = w @ loss_and_error(z, test.y)[0]
            if matrix is None:
                return log_loss, log_loss
            incurred = matrix.bayes_loss(classes[test.y], class_probabilities(z).T, classes=classes.tolist())
            return w @ incurred, log_loss

        share = train.w.sum() / data.w.sum()
        betas = path_of(train.log_loss(self.standardize), share * lams, self.l1_ratio)
        return [losses(Block(test.X).scores(beta)) for beta in betas]


def _still_falling(lams: np.ndarray, log_loss: np.ndarray) -> bool:
    """Whether the held-out log-loss is falling at the end of the grid, fast enough to matter."""
    decades = np.log10(lams[-2] / lams[-1])
    return log_loss[-2] - log_loss[-1] > STILL_FALLING * decades
