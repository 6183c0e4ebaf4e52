"""Penalised fits along a falling sequence of lambdas, each starting from those before it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from .data import check_flags, check_number, prepare
from .encoding import Encoding
from .mle import fit_unpenalised
from .objective import Problem
from .screening import Screen
from .solver import Solution, Solver
from .threads import one_blas_thread

MAX_ITER = 200
PATIENCE = 5  # seconds before a progress bar appears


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

    Examples
    --------
    >>> path = logistic_path([[1], [2], [3], [4]], [0, 1, 0, 1], [0.1, 10])
    >>> path.lams, path.coef.shape
    (array([10. ,  0.1]), (2, 1, 1))
    """

    lams: np.ndarray
    coef: np.ndarray
    intercept: np.ndarray
    terms: np.ndarray
    classes: np.ndarray


def largest_useful_lam(problem: Problem) -> float:
    """The lambda above which the lasso has no slopes: the steepest gradient at the base rate."""
    gradient = problem.evaluate(problem.base_rate()).gradient * problem.movable
    return float((np.abs(gradient[:, 1:]) / problem.scale[:, 1:]).max())


def least_variance(problem: Problem) -> float:
    """About the least variance of any combination of the columns, as the penalty scales them, that varies at all.

    It is tiny for a year beside its square, or for a column in tiny units that is not standardised.
    """
    sample = problem.design.every(max(len(problem.y) // 5_000, 1))
    G = sample.gram(np.ones(len(sample.w))) / sample.w.sum()
    covariance = G[1:, 1:] - np.outer(G[0, 1:], G[0, 1:])
    varies = problem.movable[-1, 1:] & (covariance.diagonal() > 1e-9 * G.diagonal()[1:])
    sd = np.sqrt(covariance.diagonal()[varies])
    values = np.linalg.eigvalsh(covariance[np.ix_(varies, varies)] / np.outer(sd, sd))
    return values[values > 1e-11].min(initial=1) * (sd / problem.scale[0, 1:][varies]).min(initial=1) ** 2


def choose_lams(problem: Problem, lams: ArrayLike | None, l1_ratio: float) -> np.ndarray:
    """The user's lambdas in falling order, or 100 from where the slopes vanish (for ridge, nearly so)."""
    if lams is None:
        n, d = problem.design.X.shape
        largest = largest_useful_lam(problem) or 1.0
        smallest = largest * (1e-4 if n > d else 1e-2)
        if n > 2 * d and d <= 500:  # go on until the penalty has let go of every direction
            least = least_variance(problem)
            negligible = 1e-3 * (least**0.5 if l1_ratio == 1 else least)  # a penalty, per case
            smallest = min(smallest, problem.design.w.sum() * negligible)
        return np.geomspace(largest / max(l1_ratio, 0.01), smallest, 100)
    lams = np.asarray(lams, dtype=float)
    if lams.ndim != 1 or not lams.size or not (np.isfinite(lams) & (lams >= 0)).all():
        raise ValueError(
            f"lams must be a list of finite numbers, none negative, such as [10, 1, 0.1], not {lams}."
        )
    return np.sort(lams)[::-1]


def default_tol(problem: Problem) -> float:
    """More digits are all but free on small data."""
    n, d = problem.design.X.shape
    return float(np.clip(1e-22 * float(n * d * len(problem.scale)) ** 2, 1e-14, 1e-8))


def follow(
    problem: Problem, lams: np.ndarray, l1_ratio: float, tol: float, max_iter: int = MAX_ITER
) -> Iterator[Solution]:
    """Yield the optimum at each lambda."""
    solver = Screen(problem) if l1_ratio > 0 and not problem.tall else Solver(problem)
    for lam in lams:
        # A hair more L1 penalty, so that at the largest useful lambda rounding cannot let a slope in.
        yield solver.minimise(problem.penalty(lam * (1 + 1e-12 * l1_ratio), l1_ratio), tol, max_iter)


def fit_penalised(
    problem: Problem, lam: float, l1_ratio: float, tol: float | None = None, max_iter: int = MAX_ITER
) -> tuple[np.ndarray, float, int]:
    """The optimum, its loss and the steps taken. A wide lasso halves its way down, to keep its working set small."""
    lams = np.array([lam], dtype=float)
    if l1_ratio > 0 and not problem.tall:
        halvings = np.log2(max(largest_useful_lam(problem) / (lam * max(l1_ratio, 0.01)), 1))
        lams = lam * 2.0 ** np.arange(int(halvings), -1, -1)
    fits = list(follow(problem, lams, l1_ratio, tol or default_tol(problem), max_iter))
    return fits[-1].beta, fits[-1].loss, sum(fit.steps for fit in fits)


def path_of(problem: Problem, lams: np.ndarray, l1_ratio: float, progress: bool = False) -> np.ndarray:
    """The reported coefficients at each of some positive lambdas."""
    fits = follow(problem, lams, l1_ratio, min(2e4 * default_tol(problem), 2e-7))
    if progress:
        fits = iter(tqdm(fits, "Path", len(lams), leave=False, delay=PATIENCE))
    with one_blas_thread():
        betas = np.reshape([fit.beta for fit in fits], (len(lams), *problem.scale.shape))
    return problem.reported(betas, l1_ratio)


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
        lower if some columns nearly repeat each other.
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
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> path = logistic_path(X, y, [1000, 100, 10], l1_ratio=1)
    >>> (path.coef != 0).sum(axis=(1, 2))
    array([0, 2, 8])
    """
    check_flags(standardize=standardize)
    check_number("l1_ratio", l1_ratio, 0, 1)
    data = prepare(X, y, sample_weight, penalised=True)
    with one_blas_thread():
        problem = Problem.of(data.X, data.y, data.w, penalised=True, standardize=standardize, intercept=True)
        lams = choose_lams(problem, lams, l1_ratio)
        betas = np.zeros((len(lams), *problem.scale.shape))
        betas[lams > 0] = path_of(problem, lams[lams > 0], l1_ratio, progress=True)
        if lams[-1] == 0:
            betas[lams == 0] = _without_penalty(X, y, sample_weight, data.encoding)
    terms = np.array(data.encoding.terms, dtype=object)
    return LogisticPath(lams, betas[:, :, 1:], betas[:, :, 0], terms, data.classes)


def _without_penalty(X: Any, y: ArrayLike, sample_weight: ArrayLike | None, encoding: Encoding) -> np.ndarray:
    """The maximum-likelihood fit, with zeros for the reference levels that ``encoding`` keeps."""
    data = prepare(X, y, sample_weight, penalised=False)
    problem = Problem.of(data.X, data.y, data.w, penalised=False, standardize=False, intercept=True)
    beta = fit_unpenalised(problem, data.encoding, firth=False, tol=None, max_iter=MAX_ITER).beta
    places = [1 + span.start - j for j, span in enumerate(encoding.references())]
    return np.insert(problem.reported(beta, 0), places, 0, axis=1)
