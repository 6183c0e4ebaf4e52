"""Newton's method with a line search, for every penalty and any number of classes.

See Boyd and Vandenberghe, Convex Optimization, section 9.5, for the method and its decrement, and Lee, Sun and
Saunders (2014), "Proximal Newton-type methods for minimizing composite functions", for the L1 penalty.
"""

from typing import NamedTuple

import numpy as np

from ..errors import ConvergenceError
from .hessian import Hessian
from .objective import Iterate, LogLoss, Penalty
from .step import Step, newton_step

MAX_ITER = 200  # most fits take under ten steps, and nearly separated classes a few dozen
ARMIJO = 0.01  # a step must gain this share of what its slope promises; any small share ensures convergence
HALVINGS = 60  # enough to shrink a step below the 53 bits of a float
ROUGH_HALVINGS = 3  # with an approximate Hessian, more tries would cost more than a better Hessian
NOISE = 1e-9  # the objective's relative rounding error at worst, when large terms cancel in the scores
ROUNDING = 1e-14  # the same for a plain sum, such as the penalty
LONG_STEP = 10  # in log-odds: enough to take a probability from 1/2 to 0.99995
SETTLED = 100  # a score's error is usually about sqrt(tol), and this many times that is allowed
# The quick test bounds the root sum of squares of the scores' changes. Over 100 equal cases that is ten times
# each one's change, so it allows ten times as much. A column with fewer cases is judged that much more loosely.
QUICK_TEST_SLACK = 10


class Optimum(NamedTuple):
    """The coefficients and log-loss at the minimum, and the ``last`` iterate, one negligible step before it."""

    beta: np.ndarray
    loss: float
    n_iter: int
    last: Iterate


@np.errstate(over="ignore", invalid="ignore")  # a step that overflows simply fails the line search
def minimise(
    loss: LogLoss, penalty: Penalty, hessian: Hessian, point: Iterate, tol: float, max_iter: int | None = None
) -> Optimum:
    """Step from ``point`` until less than the share ``tol`` of the objective is left to gain.

    ``max_iter`` is None if the caller offers no such setting, and so an error must not advise raising it.
    """
    for n_iter in range(1, (max_iter or MAX_ITER) + 1):
        objective = point.loss + penalty(point.beta)
        step = newton_step(loss, penalty, hessian, point)
        little_to_gain = step.gain * hessian.safety_factor <= tol * objective
        if little_to_gain and (
            scores_have_settled(loss, point, step, tol) or is_tie(loss, penalty, step, tol)
        ):
            beta = point.beta + step.change
            return Optimum(beta, objective - step.gain - penalty(beta), n_iter, point)
        tries = HALVINGS if hessian.is_fresh else ROUGH_HALVINGS
        better = line_search(loss, penalty, point, step, objective, tries)
        if better is None and hessian.is_fresh:
            raise _unfinished(point, "rounding errors hide any further gain")
        hessian.update(point, better, step.gain)
        point = better or point
    raise _unfinished(point, f"it was still moving after {n_iter} steps", max_iter)


def line_search(
    loss: LogLoss, penalty: Penalty, point: Iterate, step: Step, objective: float, tries: int
) -> Iterate | None:
    """Halve the step until the objective falls by enough (Armijo's rule), or give up with None."""
    fraction = 1.0
    for _ in range(tries):
        trial = loss.evaluate(point.beta + fraction * step.change)
        rise = trial.loss + penalty(trial.beta) - objective
        if abs(rise) <= NOISE * objective:
            # Rounding may hide so small a change, but the mean of the two gradients still shows it
            # (Hager and Zhang, 2005).
            loss_rise = np.vdot(point.gradient + trial.gradient, trial.beta - point.beta) / 2
            rise = loss_rise + penalty(trial.beta) - penalty(point.beta) - ROUNDING * objective
        if rise <= ARMIJO * fraction * step.slope:
            return trial
        # Where probabilities are all but 0 or 1 the loss is nearly straight, and Newton's step is
        # astronomical. Cut it down to the size of the scores at once. length[0] is the intercept's.
        size = np.abs(point.beta * loss.length).max() + LONG_STEP * loss.length[0]
        fraction = min(fraction / 2, size / np.abs(step.change * loss.length).max())
    return None


def scores_have_settled(loss: LogLoss, point: Iterate, step: Step, tol: float) -> bool:
    """Whether the step leaves every case's log-odds nearly as it is.

    A small gain is not enough, because the coefficient of a rare level can have far to go for little gain.
    """
    allowed = SETTLED * tol**0.5
    # A change times its column's length bounds what it does to any score, once the case's weight is taken out.
    # If that is small for every column, skip the pass over X that finds each score's change.
    if np.abs(step.change * loss.length).max() <= QUICK_TEST_SLACK * allowed * loss.design.w.min() ** 0.5:
        return True
    z, change = point.z, loss.design.scores(step.change)
    if len(z) > 1:  # only differences between the classes' scores matter
        z, change = z - z[0], change - change[0]
    return bool((np.abs(change) <= allowed * (1 + np.abs(z))).all())


def is_tie(loss: LogLoss, penalty: Penalty, step: Step, tol: float) -> bool:
    """Whether the step only moves between equally good solutions of a lasso with many classes.

    Raising a positive and a negative coefficient together leaves the L1 penalty as it is. If that changes only
    probabilities that are all but zero, the scores drift for ever. Elsewhere the curvature is about the pull of
    the penalty or the weight of a case at least, so a step that gains far less than that changes no score.
    """
    if penalty.l1 is None or len(step.change) == 1:
        return False
    lightest = loss.design.w.min()
    penalised = loss.movable & (penalty.l1 > 0)
    pull = (penalty.l1 / loss.length)[penalised] * lightest**0.5  # for a unit change in the largest score
    return bool(step.gain <= SETTLED * tol * pull.min(initial=lightest))


def _unfinished(point: Iterate, reason: str, max_iter: int | None = None) -> ConvergenceError:
    error = ConvergenceError(
        f"The solver did not reach the optimum: {reason}. Columns that nearly repeat each other are the usual "
        "cause, such as a year and its powers. Centre or drop them, or use a stronger penalty"
        + (", or raise max_iter." if max_iter else ".")
    )
    error.last = point
    return error
