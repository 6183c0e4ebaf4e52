"""One Newton step: the minimum of the quadratic model of the loss, plus the penalty."""

from typing import NamedTuple

import numpy as np

from .hessian import Hessian
from .objective import Iterate, LogLoss, Penalty

# A lasso step that takes less than this share of the gain in sight is redone the slow, sure way.
STALLED = 1e-3


class Step(NamedTuple):
    """A ``change`` in the coefficients, and the ``slope`` of the objective along it.

    ``gain`` is the most that the quadratic model says is left to gain: half the squared Newton decrement.
    """

    change: np.ndarray
    slope: float
    gain: float


def newton_step(loss: LogLoss, penalty: Penalty, H: Hessian, point: Iterate) -> Step:
    """The step -H^-1 g, where g and H include the ridge penalty."""
    H.move_to(point, penalty)
    g = point.gradient if penalty.l2 is None else point.gradient + penalty.l2 * point.beta
    if penalty.l1 is not None:
        return lasso_step(loss, penalty, H, point, g)
    change = H.solve(-g, loss.movable)
    slope = np.vdot(g, change)
    return Step(change, slope, -slope / 2)


def lasso_step(loss: LogLoss, penalty: Penalty, H: Hessian, point: Iterate, g: np.ndarray) -> Step:
    """The step under an L1 penalty, by an active-set method (Osborne, Presnell and Turlach, 2000).

    While no coefficient changes sign, the L1 penalty is linear and only adds to the gradient. So take Newton's
    step for the active coefficients, hold at zero any that it takes across zero, and solve for the rest again.
    """
    beta, pull = point.beta, loss.centred(g)
    active, signs = _active_set(loss, penalty, beta, pull)
    target = H.solve(-g - penalty.l1 * signs, active)
    at_present = active, signs, target
    if H.is_stored:  # so it is cheap to see whether the step itself would free another coefficient from zero
        pull = np.where(active, pull, loss.centred(g + H @ target))
        if np.count_nonzero(loss.movable & ~active & (np.abs(pull) > penalty.l1)):
            active, signs = _active_set(loss, penalty, beta, pull)
            target = H.solve(-g - penalty.l1 * signs, active)
    signed_g, change = g + penalty.l1 * signs, target
    gain = -np.vdot(signed_g, target) / 2
    if np.count_nonzero(signs * (beta + target) < 0):
        change = _hold_at_zero(H, beta, signed_g, signs, active, target, all_at_once=True)
        if -np.vdot(change, signed_g + H @ change / 2) <= STALLED * gain:
            # Looking ahead, or holding all at once, can shut out the very coefficients that must move.
            active, signs, target = at_present
            signed_g = g + penalty.l1 * signs
            change = _hold_at_zero(H, beta, signed_g, signs, active, target, all_at_once=False)
    return Step(change, np.vdot(signed_g, change), gain)


def _active_set(
    loss: LogLoss, penalty: Penalty, beta: np.ndarray, pull: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Which coefficients may move, and their signs. ``pull`` is the gradient for centred columns."""
    # A coefficient at zero stays there unless its gradient beats the penalty. Then it leaves downhill.
    nonzero = beta != 0
    active = loss.movable & (nonzero | (np.abs(pull) >= penalty.l1))
    signs = np.sign(np.where(nonzero, beta, -pull))
    signs[:, 0] = 0  # the intercept may cross zero
    if len(beta) > 1 and penalty.l2 is None:
        active &= ~_redundant(beta, pull, signs, active)
    return active, signs


def _redundant(beta: np.ndarray, g: np.ndarray, signs: np.ndarray, active: np.ndarray) -> np.ndarray:
    """A coefficient to leave at zero in each column whose classes are all active.

    Adding a constant to all of them changes no probability, so the Hessian would be singular. The L1 penalty is
    least with their median at zero, so one need not move if the others' signs balance to within one.
    """
    is_median = active.all(axis=0) & (beta == 0) & (abs(signs.sum(axis=0) - signs) <= 1)
    flattest = np.where(is_median, abs(g), np.inf).argmin(axis=0)
    return is_median & (np.arange(len(beta))[:, None] == flattest)


def _hold_at_zero(
    H: Hessian,
    beta: np.ndarray,
    g: np.ndarray,
    signs: np.ndarray,
    active: np.ndarray,
    target: np.ndarray,
    all_at_once: bool,
) -> np.ndarray:
    """Amend the step ``target`` until no coefficient crosses zero.

    Holding all that cross at once is quick, and nearly always a gain. Going only as far as the first to reach
    zero is slower, and always a gain.
    """
    change = np.zeros(beta.shape)
    while np.count_nonzero(crossed := signs * (beta + target) < 0):
        if all_at_once:
            change = target.copy()
        else:
            reach = np.full(beta.shape, np.inf)  # the share of the way at which each meets zero
            reach[crossed] = (beta + change)[crossed] / (change - target)[crossed]
            crossed = reach == reach.min()
            change += max(reach.min(), 0) * (target - change)
        change[crossed] = -beta[crossed]
        active = active & ~crossed
        target = change + H.solve(-g - H @ change, active)
    return target
