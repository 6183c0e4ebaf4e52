"""A Hessian that is held as a matrix, and solved by Cholesky's factorisation."""

import numpy as np
from scipy.linalg import blas, lapack

MOST_COEFFICIENTS = 5_000  # the matrix then takes 200 MB
TINY = 1e-200  # keeps a diagonal positive where every probability has rounded to 0 or 1
DAMPING_GROWTH = 100  # after a failed factorisation; a few such rises span all 16 digits
# A step whose curvature is this many times the expected one, or this far below, shows rounding error or has left
# the region that H describes, and is not learnt from. Any large factor would do.
MOST_SURPRISE = 1e3


class StoredHessian:
    """The matrix ``H``, with a row and a column for each coefficient."""

    def __init__(self, H: np.ndarray) -> None:
        self.H = H

    def __matmul__(self, v: np.ndarray) -> np.ndarray:
        return (self.H @ v.ravel()).reshape(v.shape)

    def solve(self, b: np.ndarray, free: np.ndarray, l2: np.ndarray | None, damping: float) -> np.ndarray:
        """Solve (H + diag(l2)) x = b for the ``free`` coefficients, and leave the others at zero."""
        ridge = TINY if l2 is None else l2[free] + TINY
        x = np.zeros(b.shape)
        if np.count_nonzero(free):
            x[free] = _damped_solve(restricted(self.H, free), ridge, b[free], damping)
        return x

    def learn(self, step: np.ndarray, gradient_change: np.ndarray) -> None:
        """The BFGS update: the least change to H that explains how the gradient moved (Nocedal and Wright, 6.1)."""
        expected_change = self.H @ step
        seen, expected = step @ gradient_change, step @ expected_change
        if 0 < expected / MOST_SURPRISE < seen < expected * MOST_SURPRISE:
            # dger adds a multiple of an outer product, in place.
            blas.dger(1 / seen, gradient_change, gradient_change, a=self.H.T, overwrite_a=True)
            blas.dger(-1 / expected, expected_change, expected_change, a=self.H.T, overwrite_a=True)


def restricted(H: np.ndarray, free: np.ndarray) -> np.ndarray:
    """The rows and columns of H for the ``free`` coefficients."""
    (index,) = free.ravel().nonzero()
    return H if len(index) == len(H) else H.take(index, 0).take(index, 1)


def _damped_solve(H: np.ndarray, ridge: np.ndarray | float, b: np.ndarray, damping: float) -> np.ndarray:
    """Solve (H + diag(ridge)) x = b.

    The diagonal grows by the share ``damping``, or more if rounding has left H short of positive definite
    (Nocedal and Wright, Numerical Optimization, section 3.4).
    """
    while True:
        A = H.copy()
        diagonal = A.ravel()[:: len(A) + 1]
        diagonal += damping * abs(diagonal) + ridge
        _, x, failed = lapack.dposv(A.T, b, lower=True, overwrite_a=True)
        if not failed or damping > 1:  # by then H is not finite, and x is just b for the line search to judge
            return x
        damping *= DAMPING_GROWTH
