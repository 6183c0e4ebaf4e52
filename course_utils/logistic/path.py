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
from .solver import Solver
from .threads import one_thread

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


def pull(problem: Problem, gradient: np.ndarray) -> np.ndarray:
    """For each column, the L1 strength below which its gradient would move it off zero."""
    return (np.abs(gradient[:, 1:]) * problem.movable[:, 1:] / problem.scale[:, 1:]).max(axis=0)


def pull_at_zero(problem: Problem) -> np.ndarray:
    """The pull on each column when all slopes are zero. The largest is the lasso's largest useful lambda."""
    return pull(problem, problem.evaluate(problem.base_rate()).gradient)


def choose_lams(problem: Problem, lams: ArrayLike | None, l1_ratio: float) -> np.ndarray:
    """The user's lambdas in falling order, or 100 from where the slopes vanish (for ridge, nearly so)."""
    if lams is None:
        n, d = problem.design.X.shape
        largest = pull_at_zero(problem).max() or 1.0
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
) -> Iterator[tuple[np.ndarray, int]]:
    """Yield the optimum at each lambda, and the number of steps that it took.

    With many columns the lasso leaves most at zero. So it is solved on a working set, the columns whose gradient
    is close to moving them, and the answer stands once the gradient of every other column confirms it.
    """
    betas, solver = [problem.base_rate()], Solver(problem)
    screening = l1_ratio > 0 and not solver.tall
    pulls = pull_at_zero(problem) if l1_ratio > 0 else np.array(np.inf)
    largest, working = pulls.max(), np.full(problem.scale.shape[1], not screening)
    keep: Any = slice(None)
    for i, lam in enumerate(lams):
        beta, l1, steps = extrapolate(betas, lams[: i + 1], l1_ratio > 0), lam * l1_ratio, 0
        near = 0.97 * l1
        while l1 < largest * (1 - 1e-12):  # otherwise the base rate is the answer
            if screening and (pulls[~working[1:]] > near).any():
                working = np.append(True, pulls > 0.8 * l1) | beta.any(axis=0)
                keep = np.flatnonzero(working)
                solver = Solver(problem.columns(keep))
            before = solver.n_iter
            start = np.ascontiguousarray(beta[:, keep])
            solution = solver.minimise(solver.problem.penalty(lam, l1_ratio), start, tol, max_iter)
            beta, steps, near = np.zeros(beta.shape), steps + solver.n_iter - before, l1
            beta[:, keep] = solution.beta
            if screening:
                pulls = pull(problem, problem.gradient(solution.point.z))
            if not screening or not (pulls[~working[1:]] > l1).any():
                break
        betas = [betas[-1], beta]
        yield beta, steps


def fit_penalised(
    problem: Problem, lam: float, l1_ratio: float, tol: float, max_iter: int
) -> tuple[np.ndarray, float, int]:
    """The optimum at one lambda, its loss and the steps taken.

    A wide lasso gets there by halving lambda, which keeps the working set small.
    """
    lams = np.array([lam], dtype=float)
    if l1_ratio > 0 and not Solver(problem).tall:
        halvings = np.log2(max(pull_at_zero(problem).max() / (lam * max(l1_ratio, 0.01)), 1))
        lams = lam * 2.0 ** np.arange(int(halvings), -1, -1)
    betas, steps = zip(*follow(problem, lams, l1_ratio, tol, max_iter), strict=True)
    return betas[-1], problem.evaluate(betas[-1]).loss, max(sum(steps), 1)


def path_of(problem: Problem, lams: np.ndarray, l1_ratio: float, progress: bool = False) -> np.ndarray:
    """The reported coefficients at each of some positive lambdas."""
    fits = follow(problem, lams, l1_ratio)
    if progress:
        fits = iter(tqdm(fits, "Path", len(lams), leave=False, delay=PATIENCE))
    with one_thread():
        betas = np.reshape([beta for beta, _ in fits], (len(lams), *problem.scale.shape))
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
    array([0, 3, 8])
    """
    check_number("l1_ratio", l1_ratio, 0, 1)
    data = prepare(X, y, sample_weight, penalised=True)
    with one_thread():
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
    beta = fit_unpenalised(problem, data.encoding, firth=False, tol=PATH_TOL, max_iter=MAX_ITER).beta
    places = [1 + span.start - j for j, span in enumerate(encoding.references())]
    return np.insert(problem.reported(beta, 0), places, 0, axis=1)
