"""The maximum-likelihood estimate, or the reason why there is none."""

import numpy as np
from scipy.linalg import lapack

from ..errors import ConvergenceError
from ..solver.hessian import Hessian
from ..solver.newton import MAX_ITER, Optimum, minimise
from ..solver.objective import Iterate, LogLoss, Penalty
from ..solver.penalised import TIGHTEST_TOL
from ..solver.start import first_guess
from ..solver.stored_hessian import MOST_COEFFICIENTS, restricted
from ..tables.training_set import TrainingSet
from .collinearity import check_collinearity
from .separation import MANY_COEFFICIENTS, check_pure_levels, check_separation

USUAL_STEPS = 20  # plus the root of the number of coefficients; a fit that needs more is examined first
CAREFUL_TOL = 1e-16  # for a fit that is close to having no optimum, where the loss is nearly flat
LEAST_CURVATURE = 1e-10  # of columns with unit length: well above the rounding error of the Hessian


def check_shape(data: TrainingSet, loss: LogLoss) -> None:
    """Refuse at once what needs no fit to be seen: constant columns, and too many columns."""
    n, d = data.X.shape
    if d >= n or np.count_nonzero(loss.movable[-1, 1:]) < d:
        check_collinearity(loss, data.encoding.names)
    if (size := np.count_nonzero(loss.movable)) > MOST_COEFFICIENTS:
        raise ValueError(
            f"A fit without a penalty is limited to {MOST_COEFFICIENTS:,} coefficients, because its standard errors "
            f"need the whole Hessian, and this one has {size:,}. Set lam > 0, which has no such limit."
        )


def fit_maximum_likelihood(
    data: TrainingSet, loss: LogLoss, tol: float | None = None, max_iter: int | None = None
) -> tuple[Optimum, np.ndarray]:
    """The optimum, and the inverse of the Hessian there for the movable coefficients.

    The tolerance is always tight, because standard errors are only as exact as the point where they are taken.
    """
    check_shape(data, loss)
    size = np.count_nonzero(loss.movable)
    if size > MANY_COEFFICIENTS:
        check_pure_levels(data)
    hessian, no_penalty = Hessian(loss), Penalty()
    start = first_guess(loss, no_penalty, hessian)
    steps = min(max_iter or MAX_ITER, USUAL_STEPS + int(size**0.5))
    try:
        optimum = minimise(loss, no_penalty, hessian, start, min(tol or np.inf, TIGHTEST_TOL), steps)
        last, inverse = optimum.last, invert(hessian.matrix(), loss.movable)
        if optimum_is_certain(loss, last, inverse):
            return optimum, inverse
    except ConvergenceError as error:
        last = error.last
    check_collinearity(loss, data.encoding.names)
    check_separation(loss, data.encoding, last)
    hessian = Hessian(loss, exact=True)
    optimum = minimise(loss, no_penalty, hessian, start, min(tol or np.inf, CAREFUL_TOL), max_iter)
    return optimum, invert(hessian.matrix(), loss.movable)


def invert(H: np.ndarray, movable: np.ndarray) -> np.ndarray:
    """The inverse of H for the ``movable`` coefficients, by Cholesky's factorisation."""
    H = restricted(H, movable)
    _, inverse, failed = lapack.dposv(H, np.eye(len(H)), lower=True)
    if failed:
        raise ConvergenceError(
            "The Hessian cannot be inverted within rounding error, so there are no standard errors. Centre or drop "
            "columns that nearly repeat each other, or set lam > 0."
        )
    return inverse


def optimum_is_certain(loss: LogLoss, point: Iterate, inverse: np.ndarray) -> bool:
    """Whether the Hessian at ``point`` proves that there is one finite optimum.

    Along a direction v that separates the classes, v'Hv is at most the squared Newton decrement times the square
    of the largest margin. Along a collinear one it is zero. Enough curvature in every direction rules out both.
    """
    length, g = loss.length[loss.movable.nonzero()[1]], point.gradient[loss.movable]
    scaled = inverse * length * length[:, None]
    least_curvature = np.vdot(scaled, scaled) ** -0.5  # the Frobenius norm is at least the largest eigenvalue
    largest_squared_margin = 2 * len(g) / loss.design.w.min()
    return bool(least_curvature > max(LEAST_CURVATURE, largest_squared_margin * (g @ inverse @ g)))
