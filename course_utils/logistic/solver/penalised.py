"""Penalised fits: at one lambda, or at several, each starting from the one before."""

from collections.abc import Iterator

import numpy as np

from .design import BLOCK_SIZE
from .hessian import Hessian
from .newton import Optimum, minimise
from .objective import LogLoss
from .start import extrapolate, first_guess
from .stored_hessian import MOST_COEFFICIENTS
from .working_set import WorkingSet

TIGHTEST_TOL = 1e-14  # about the rounding error of the objective
LOOSEST_TOL = 1e-8  # the last step, taken for free, still leaves coefficients good to five or six digits
SMALL_PROBLEM = 10_000  # entries of X, times classes, up to which more digits cost next to nothing
LEAST_L1_RATIO = 0.01  # ridge never zeroes a slope, so its lambdas start where this elastic net would
TIE_BREAK = 1e-12  # extra L1 penalty, so that rounding cannot let a slope in at the largest useful lambda


def default_tol(loss: LogLoss) -> float:
    """The tightest tolerance on small data, rising to the loosest at a hundred times that size."""
    n, d = loss.design.X.shape
    size = n * d * len(loss.scale)
    rise = max(size / SMALL_PROBLEM, 1) ** 3  # six decades of tolerance over two of size
    return min(TIGHTEST_TOL * rise, LOOSEST_TOL)


def largest_useful_lam(loss: LogLoss, l1_ratio: float) -> float:
    """The lambda above which all slopes are zero: where the L1 penalty equals the steepest gradient."""
    gradient = loss.evaluate(loss.base_rate()).gradient * loss.movable
    steepest = (np.abs(gradient[:, 1:]) / loss.scale[:, 1:]).max(initial=0)
    return float(steepest) / max(l1_ratio, LEAST_L1_RATIO)


def fit_penalised(
    loss: LogLoss, lam: float, l1_ratio: float, tol: float | None = None, max_iter: int | None = None
) -> Optimum:
    """The optimum at one lambda."""
    return next(fit_in_turn(loss, np.array([lam], float), l1_ratio, tol or default_tol(loss), max_iter))


def fit_in_turn(
    loss: LogLoss, lams: np.ndarray, l1_ratio: float, tol: float, max_iter: int | None = None
) -> Iterator[Optimum]:
    """The optimum at each of some falling lambdas."""
    has_many_columns = not loss.is_tall or loss.scale.size > MOST_COEFFICIENTS
    working_set = WorkingSet(loss) if l1_ratio > 0 and has_many_columns else None
    hessian = Hessian(loss)
    recent: list[tuple[float, np.ndarray]] = []  # lambda and beta, of the last two fits
    # A better start is worth a pass of its own, unless the passes take most of the time.
    passes_are_dear = loss.is_tall and loss.design.X.size > BLOCK_SIZE
    for lam in lams * (1 + TIE_BREAK * l1_ratio):
        guess = extrapolate(recent, lam) if recent else loss.base_rate()
        if working_set:
            optimum = working_set.minimise(guess, lam, l1_ratio, tol, max_iter)
        else:
            penalty = loss.penalty(lam, l1_ratio)
            if not recent:
                start = first_guess(loss, penalty, hessian)
            elif not passes_are_dear:
                start = loss.evaluate(guess)
            optimum = minimise(loss, penalty, hessian, start, tol, max_iter)
            start = optimum.last  # its gradient is known, so a first step from there costs no pass
        yield optimum
        recent = [*recent[-1:], (lam, optimum.beta)]
