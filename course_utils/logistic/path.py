"""Penalised fits along a falling sequence of lambdas, each starting from those before it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from .data import check_number, prepare
from .encoding import Encoding
from .mle import fit_unpenalised
from .objective import Problem
from .screening import Screen
from .solver import Solver
from .threads import one_blas_thread

PATH_TOL = 5e-8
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


def choose_lams(problem: Problem, lams: ArrayLike | None, l1_ratio: float) -> np.ndarray:
    """The user's lambdas in falling order, or 100 from where the slopes vanish (for ridge, nearly so)."""
    if lams is None:
        n, d = problem.design.X.shape
        largest = largest_useful_lam(problem) or 1.0
        return np.geomspace(largest / max(l1_ratio, 0.01), largest * (1e-4 if n > d else 1e-2), 100)
    lams = np.asarray(lams, dtype=float)
    if lams.ndim != 1 or not lams.size or not (np.isfinite(lams) & (lams >= 0)).all():
        raise ValueError(
            f"lams must be a list of finite numbers, none negative, such as [10, 1, 0.1], not {lams}."
        )
    return np.sort(lams)[::-1]


def extrapolate(betas: list[np.ndarray], lams: np.ndarray, lasso: bool) -> np.ndarray:
    """Guess the fit at the last of ``lams`` by a straight line, in log lambda, through the two fits before it."""
    if len(lams) < 3 or lams[-3] == lams[-2]:
        return betas[-1]
    ahead = np.log(lams[-1] / lams[-2]) / np.log(lams[-2] / lams[-3])
    guess = betas[-1] + min(ahead, 1) * (betas[-1] - betas[-2])
    if lasso:
        guess[:, 1:] *= guess[:, 1:] * betas[-1][:, 1:] > 0
    return guess


def follow(
    problem: Problem, lams: np.ndarray, l1_ratio: float, tol: float = PATH_TOL, max_iter: int = MAX_ITER
) -> Iterator[tuple[np.ndarray, float, int]]:
    """Yield the optimum at each lambda, its loss, and the number of steps that it took."""
    solver = Solver(problem)
    minimise = solver.minimise if solver.tall or l1_ratio == 0 else Screen(problem).minimise
    betas: list[np.ndarray] = []
    for i, lam in enumerate(lams):
        # A hair more L1 penalty, so that at the largest useful lambda rounding cannot let a slope in.
        penalty = problem.penalty(lam * (1 + 1e-12 * l1_ratio), l1_ratio)
        start = extrapolate(betas, lams[: i + 1], l1_ratio > 0) if betas else solver.start(penalty)
        beta, loss, steps, _ = minimise(penalty, start, tol, max_iter)
        betas = [*betas[-1:], beta]
        yield beta, loss, steps


def fit_penalised(
    problem: Problem, lam: float, l1_ratio: float, tol: float | None = None, max_iter: int = MAX_ITER
) -> tuple[np.ndarray, float, int]:
    """The same at one lambda. A wide lasso gets there by halving lambda, which keeps its working set small."""
    lams = np.array([lam], dtype=float)
    if tol is None:  # more digits are all but free on small data
        tol = float(np.clip(1e-22 * float(problem.design.X.size * len(problem.scale)) ** 2, 1e-14, 1e-8))
    if l1_ratio > 0 and not Solver(problem).tall:
        halvings = np.log2(max(largest_useful_lam(problem) / (lam * max(l1_ratio, 0.01)), 1))
        lams = lam * 2.0 ** np.arange(int(halvings), -1, -1)
    betas, losses, steps = zip(*follow(problem, lams, l1_ratio, tol, max_iter), strict=True)
    return betas[-1], losses[-1], sum(steps)


def path_of(problem: Problem, lams: np.ndarray, l1_ratio: float, progress: bool = False) -> np.ndarray:
    """The reported coefficients at each of some positive lambdas."""
    fits = follow(problem, lams, l1_ratio)
    if progress:
        fits = iter(tqdm(fits, "Path", len(lams), leave=False, delay=PATIENCE))
    with one_blas_thread():
        betas = np.reshape([beta for beta, *_ in fits], (len(lams), *problem.scale.shape))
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
        zero, divided by ``max(l1_ratio, 0.01)``, and end at 1/10,000 of that point (1/100 if ``d >= n``).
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
