"""The regularisation path: the fits along a falling sequence of lambdas."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arguments import check_flags, check_number
from .lambdas import choose_lams
from .progress import progress
from .solver.objective import LogLoss
from .solver.penalised import default_tol, fit_in_turn
from .solver.threads import one_blas_thread
from .tables.training_set import TrainingSet, read_training_set
from .unpenalised.maximum_likelihood import fit_maximum_likelihood

PATH_SLACK = 20_000  # times a single fit's tolerance: a path is for looking at and choosing from
LOOSEST_PATH_TOL = 2e-7  # a fifth of the aim, which is an objective within a millionth of its minimum


@dataclass(frozen=True, eq=False)
class LogisticPath:
    """The fits along a path.

    Attributes
    ----------
    lams : ndarray of shape (n_lams,)
        The penalty strengths, falling.
    coef : ndarray of shape (n_lams, 1 or K, d)
        The slopes, in the columns' own units.
    intercept : ndarray of shape (n_lams, 1 or K)
    terms : ndarray of shape (d,)
    classes : ndarray of shape (K,)
    scale : ndarray of shape (d,)
        What each term was divided by for the penalty, so ``coef * scale`` can be compared across terms.

    Examples
    --------
    >>> from course_utils import logistic_path
    >>> path = logistic_path([[1], [2], [3], [4]], [0, 1, 0, 1], [0.1, 10])
    >>> path.lams, path.coef.shape
    (array([10. ,  0.1]), (2, 1, 1))
    """

    lams: np.ndarray
    coef: np.ndarray
    intercept: np.ndarray
    terms: np.ndarray
    classes: np.ndarray
    scale: np.ndarray


@one_blas_thread
def path_of(loss: LogLoss, lams: np.ndarray, l1_ratio: float, show_progress: bool = False) -> np.ndarray:
    """The reported coefficients at each of some positive lambdas."""
    fits = fit_in_turn(loss, lams, l1_ratio, min(PATH_SLACK * default_tol(loss), LOOSEST_PATH_TOL))
    betas = np.empty((len(lams), *loss.scale.shape))
    for i, fit in enumerate(progress(fits, "Path", len(lams)) if show_progress else fits):
        betas[i] = loss.reported(fit.beta, lasso=l1_ratio > 0)
    return betas


def labelled_path(lams: np.ndarray, betas: np.ndarray, data: TrainingSet, loss: LogLoss) -> LogisticPath:
    """The fits ``betas`` as a user sees them."""
    terms = np.array(data.encoding.names, dtype=object)
    return LogisticPath(lams, betas[:, :, 1:], betas[:, :, 0], terms, data.classes, loss.scale[0, 1:])


def logistic_path(
    X: Any,
    y: ArrayLike,
    lams: ArrayLike | None = None,
    *,
    l1_ratio: float = 0.0,
    standardize: bool = True,
    sample_weight: ArrayLike | None = None,
) -> LogisticPath:
    """Fit :class:`LogisticModel` at many penalty strengths, far faster than one at a time.

    Parameters
    ----------
    X : array, sparse matrix or DataFrame of shape (n, d)
    y : array or Series of shape (n,)
    lams : list of float, optional
        By default 100 values, evenly spaced on a log scale. They start where the lasso's first slope leaves
        zero, divided by ``max(l1_ratio, 0.01)``, and end at 1/10,000 of that point (1/100 if ``d >= n``), or
        lower if some columns nearly repeat each other or have a few huge values.
    l1_ratio, standardize
        As in :class:`LogisticModel`.
    sample_weight : array or Series of shape (n,), optional
        How many cases each row stands for.

    Returns
    -------
    LogisticPath

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from course_utils import logistic_path
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> path = logistic_path(X, y, [1000, 100, 10], l1_ratio=1)
    >>> (path.coef != 0).sum(axis=(1, 2))
    array([0, 2, 8])
    """
    check_flags(standardize=standardize)
    check_number("l1_ratio", l1_ratio, 0, 1)
    data = read_training_set(X, y, sample_weight, penalised=True)
    with one_blas_thread:
        loss = data.log_loss(standardize)
        lams = choose_lams(loss, lams, l1_ratio)
        betas = path_of(loss, lams[lams > 0], l1_ratio, show_progress=True)
        if lams[-1] == 0:
            unpenalised = _without_penalty(X, y, sample_weight, data.encoding.entries)
            betas = np.concatenate([betas, [unpenalised] * np.count_nonzero(lams == 0)])
    return labelled_path(lams, betas, data, loss)


def _without_penalty(X: Any, y: ArrayLike, sample_weight: ArrayLike | None, entries: list) -> np.ndarray:
    """The maximum-likelihood fit, with zeros for the reference levels among a penalised fit's ``entries``."""
    data = read_training_set(X, y, sample_weight, penalised=False)
    loss = data.log_loss(standardize=False)
    optimum, _ = fit_maximum_likelihood(data, loss)
    estimated = set(data.encoding.entries)
    beta = np.zeros((len(optimum.beta), 1 + len(entries)))
    beta[:, [True, *(entry in estimated for entry in entries)]] = loss.reported(optimum.beta, lasso=False)
    return beta
