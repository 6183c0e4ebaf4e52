"""A Hessian that is never formed: conjugate gradients need only its products, which take one pass over X each.

This is the truncated Newton method (Nocedal and Wright, Numerical Optimization, section 7.1).
"""

from collections.abc import Callable

import numpy as np

from ..likelihood import class_probabilities, probability_change
from .block import Block
from .objective import LogLoss
from .stored_hessian import TINY

LEAST_CURVATURE = 1e-100  # of a case, so that weighted means exist even if every probability is 0 or 1
ACCURACY = 0.15  # the residual left by a solve: a finer one takes more products than it saves in steps


class ImplicitHessian:
    """The Hessian of ``loss`` at the scores ``z``.

    A solve stops once its residual is `ACCURACY` times the first right-hand side. All of them together may
    take ``budget`` products, after which a solve returns None.
    """

    def __init__(self, loss: LogLoss, z: np.ndarray, budget: float) -> None:
        design, movable = loss.design, loss.movable
        self.design, self.p = design, class_probabilities(z)
        self.budget, self.target = budget, 0.0
        self.baseline = movable[-1] & ~movable[0]  # the columns in which the first class is held at zero
        h = design.w * (self.p * (1 - self.p))[-len(z) :] + LEAST_CURVATURE
        self.mean, variance = design.moments(h)
        if not movable[-1, 0]:  # without an intercept the columns cannot be centred
            self.mean, variance = 0 * self.mean, variance + self.mean**2
        self.mean[:, 0], variance[:, 0] = 0, 1  # nor is the column of ones
        self.diagonal = h.sum(axis=1, keepdims=True) * variance

    def __matmul__(self, v: np.ndarray) -> np.ndarray:
        def of_block(rows: slice, block: Block) -> np.ndarray:
            dz = block.scores(v)
            return block.sums(self.design.w[rows] * probability_change(self.p[:, rows], dz))

        return self.design.total(of_block)

    def solve(
        self, b: np.ndarray, free: np.ndarray, l2: np.ndarray | None, damping: float
    ) -> np.ndarray | None:
        """Solve (H + diag(l2)) x = b for the ``free`` coefficients, by preconditioned conjugate gradients."""
        l2 = damping * self.diagonal + (0 if l2 is None else l2)
        precondition = self._preconditioner(free, l2)
        x, residual = np.zeros(b.shape), b.copy()
        direction = precondition(residual)
        squared_norm = np.vdot(residual, direction)  # of the residual, as the preconditioner measures it
        self.target = self.target or ACCURACY**2 * squared_norm
        while squared_norm > self.target:
            self.budget -= 1
            if self.budget < 0:
                return None
            H_direction = self @ direction + l2 * direction
            step_length = squared_norm / np.vdot(direction, H_direction)
            x += step_length * direction
            residual -= step_length * H_direction
            guess = precondition(residual)
            squared_norm, previous = np.vdot(residual, guess), squared_norm
            direction = guess + squared_norm / previous * direction
        return x

    def _preconditioner(self, free: np.ndarray, l2: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """A cheap guess at the solve, which would be exact if the centred columns were uncorrelated."""
        baseline = self.baseline & free[1:].all(axis=0)
        free = free | baseline
        inverse = free / (self.diagonal + l2 + TINY)
        in_every_class = free.all(axis=0)
        class_average = in_every_class / len(free)
        inverse_penalty = ~baseline / (l2[0] + TINY)

        def each_class(r: np.ndarray) -> np.ndarray:
            """Centre the columns, divide by the diagonal, and undo the centring."""
            x = inverse * (r - r[:, :1] * self.mean)
            x[:, 0] -= np.vecdot(x, self.mean)
            return x

        def all_classes(r: np.ndarray) -> np.ndarray:
            """Softmax ignores a change that is common to all classes, so only the penalty curves that part."""
            r = r.copy()
            r[0] -= r.sum(axis=0) * baseline  # the baseline's equation is minus the sum of the others
            common = r.sum(axis=0) * class_average
            x = each_class(r - common)
            x += common * inverse_penalty - x.sum(axis=0) * class_average
            return x - x[0] * baseline

        return each_class if len(free) == 1 else all_classes
