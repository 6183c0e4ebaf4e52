"""One Newton step: minimise the quadratic model of the loss, plus the penalty."""

import numpy as np

from .curvature import Curvature


def newton_step(
    H: Curvature, beta: np.ndarray, slope: np.ndarray, free: np.ndarray, signs: np.ndarray, l2: np.ndarray
) -> tuple[np.ndarray, float]:
    """The step, and the Newton decrement: twice the most that the model says is left to gain.

    While no coefficient changes sign the L1 penalty is linear, and is part of ``slope``. So the step is a linear
    solve for the ``free`` coefficients, after which any that has gone against its entry in ``signs`` is held at
    zero and the rest are solved for again. Without an L1 penalty the signs are 0 and one solve is all.
    """
    damping = 1e-10 if signs.any() else 1e-14  # the lasso's free columns may be dependent
    first = H.solve(free, -slope, l2, damping)
    decrement = -float(slope @ first)
    for bold in (True, False):
        step, target, moving = np.zeros(len(beta)), first, free
        while (crossed := signs * (beta + target) < 0).any():
            if bold:  # hold them all at once: quick, and nearly always a gain
                step = target.copy()
            else:  # go only as far as the first to reach zero: always a gain
                reach = np.full(len(beta), np.inf)
                reach[crossed] = (beta + step)[crossed] / (step - target)[crossed]
                crossed = reach == reach.min()
                step += max(reach.min(), 0) * (target - step)
            step[crossed] = -beta[crossed]
            moving = moving & ~crossed
            target = step + H.solve(moving, -slope - H @ step - l2 * step, l2, damping)
        if target is first or target @ (slope + (H @ target + l2 * target) / 2) < 0:
            break
    return target, decrement
