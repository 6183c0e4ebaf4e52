"""Two stand-ins for the Hessian H of the loss, on some columns of ``beta``.

Each can multiply a vector by H, and solve (H + diag(l2)) x = b for the coefficients marked ``free``.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.linalg import blas, lapack

from .design import scores
from .likelihood import class_probabilities, probability_change
from .objective import Point, Problem

MOST_COEFFICIENTS = 5_000  # in a stored Hessian, which then takes 200 MB


class SlowProgressError(Exception):
    """Conjugate gradients have used the time that a stored Hessian would have taken."""


def positions(problem: Problem, keep: np.ndarray) -> np.ndarray:
    """Where the columns ``keep`` lie in ``beta.ravel()``."""
    rows, width = problem.scale.shape
    return (width * np.arange(rows)[:, None] + keep).ravel()


def costs(problem: Problem, width: int, stride: int) -> tuple[float, float]:
    """Roughly how many passes over X it takes to form a Hessian on ``width`` columns, and to factorise it."""
    X, rows = problem.design.X, len(problem.scale)
    n, d = X.shape
    if sparse.issparse(X):
        one_pass, per_row = 5 * X.nnz, 10 * (1 + X.nnz / n * width / (d + 1)) ** 2
    else:
        one_pass, per_row = X.size, width * (2 + width / 12)
    one_pass = one_pass * rows**0.5 + 30 * n * rows + 600_000  # the last term is Python's own overhead
    pairs = max(rows * (rows - 1) // 2, 1)
    return pairs * n / stride * per_row / one_pass, (rows * width) ** 3 / 25 / one_pass


class StoredHessian:
    """A matrix from every ``stride``-th row, which learns from each step instead of being formed again."""

    def __init__(self, problem: Problem, point: Point, keep: np.ndarray, stride: int) -> None:
        self.index = positions(problem, keep)
        self.H = problem.hessian(point.z, keep, stride)
        self.cost = max(costs(problem, len(keep), stride)[0], problem.least_hessian_cost)

    def __matmul__(self, v: np.ndarray) -> np.ndarray:
        return self.H @ v

    def solve(self, free: np.ndarray, b: np.ndarray, l2: np.ndarray, damping: float) -> np.ndarray:
        """Solve by Cholesky. The diagonal grows by the fraction ``damping``, or more if that is not enough."""
        (index,) = free.nonzero()
        x = np.zeros(len(b))
        while len(index):
            A = self.H.copy() if len(index) == len(b) else self.H.take(index, 0).take(index, 1)
            diagonal = A.ravel()[:: len(A) + 1]
            diagonal += damping * np.abs(diagonal) + l2[index] + 1e-200
            _, x[index], failed = lapack.dposv(A.T, b[index], lower=True, overwrite_a=True)
            if not failed or damping > 1:
                break
            damping *= 100
        return x

    def learn(self, old: Point, new: Point) -> None:
        """The BFGS update: the least change to H that explains how the gradient just moved."""
        step, change = (new.beta - old.beta).take(self.index), (new.gradient - old.gradient).take(self.index)
        expected = self.H @ step
        seen, predicted = step @ change, step @ expected
        if 0 < 1e-3 * predicted < seen < 1e3 * predicted:  # beyond that it is rounding, or H is past mending
            blas.dger(1 / seen, change, change, a=self.H.T, overwrite_a=True)
            blas.dger(-1 / predicted, expected, expected, a=self.H.T, overwrite_a=True)


class ImplicitHessian:
    """Products with the Hessian by way of X, for when the matrix would be too large or too slow to form."""

    cost = 0.0

    def __init__(
        self, problem: Problem, point: Point, keep: np.ndarray, accuracy: float, budget: float
    ) -> None:
        self.index = positions(problem, keep)
        self.design = problem.design.columns(keep)
        self.p = class_probabilities(point.z)
        self.accuracy, self.budget, self.target = accuracy, budget, 0.0
        h = self.design.w * (self.p * (1 - self.p))[-len(point.z) :] + 1e-100
        mean, variance = self.design.moments(h)
        centred = problem.movable[-1, 0]
        self.pinned = (problem.movable[-1] & ~problem.movable[0])[keep]  # held at 0 for the first class
        self.mean = np.insert(mean * centred, 0, 0, axis=1)
        variance = variance + mean**2 * ~centred
        self.diagonal = (h.sum(axis=1, keepdims=True) * np.insert(variance, 0, 1, axis=1)).ravel()

    def __matmul__(self, v: np.ndarray) -> np.ndarray:
        v = v.reshape(self.mean.shape)
        dz = self.design.per_row(lambda _, X: scores(X, v), len(v))
        return self.design.sums(self.design.w * probability_change(self.p, dz)).ravel()

    def preconditioner(self, free: np.ndarray, l2: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """A cheap guess at the solve, which would be exact if the centred columns were uncorrelated."""
        pinned = self.pinned & free[1:].all(axis=0)
        free = free | pinned
        inverse, whole = free / (self.diagonal.reshape(l2.shape) + l2 + 1e-200), free.all(axis=0)

        def each_class(r: np.ndarray) -> np.ndarray:
            u = inverse * (r - r[:, :1] * self.mean)
            u[:, 0] -= np.vecdot(u, self.mean)
            return u

        def all_classes(r: np.ndarray) -> np.ndarray:
            # The loss ignores a change common to all classes, so that part is left to the penalty or the pin.
            r = np.vstack([np.where(pinned, -r[1:].sum(axis=0), r[0]), r[1:]])
            common = r.mean(axis=0) * whole
            u = each_class(r - common)
            u += common * ~pinned / (l2[0] + 1e-200) - u.mean(axis=0) * whole
            return u - u[0] * pinned

        return lambda r: (each_class if len(free) == 1 else all_classes)(r.reshape(free.shape)).ravel()

    def solve(self, free: np.ndarray, b: np.ndarray, l2: np.ndarray, damping: float) -> np.ndarray:
        """Solve by conjugate gradients, until the residual is ``accuracy`` times that of the first call."""
        l2 = l2 + damping * self.diagonal
        precondition = self.preconditioner(free.reshape(self.mean.shape), l2.reshape(self.mean.shape))
        x, residual = np.zeros(len(b)), b.copy()
        direction = precondition(residual)
        size = residual @ direction
        self.target = self.target or self.accuracy**2 * size
        while size > self.target:
            self.budget -= 1
            if self.budget < 0:
                raise SlowProgressError
            image = self @ direction + l2 * direction
            length = size / (direction @ image)
            x += length * direction
            residual -= length * image
            u = precondition(residual)
            size, previous = residual @ u, size
            direction = u + size / previous * direction
        return x

    def learn(self, old: Point, new: Point) -> None:
        """Nothing to learn: this Hessian is made anew at every step."""


Curvature = StoredHessian | ImplicitHessian
