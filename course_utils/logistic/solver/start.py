"""Where Newton's method starts."""

from dataclasses import replace

import numpy as np

from ..errors import ConvergenceError
from .hessian import Hessian, sample_thinning
from .newton import minimise
from .objective import Iterate, LogLoss, Penalty
from .step import newton_step

WORTH_SAMPLING = 8  # a fit to one row in this many costs about one pass over them all
ROUGH_TOL = 1e-3  # a sample's optimum is about this far from the true one anyway
MOST_EXPLAINED = 0.9  # an R-squared above this would stretch the step more than tenfold, on thin evidence


def first_guess(loss: LogLoss, penalty: Penalty, hessian: Hessian) -> Iterate:
    """A point near the optimum that is cheap to find. A lasso starts with no slopes, and adds them as it goes."""
    if penalty.l1 is not None:
        return loss.evaluate(loss.base_rate())
    n, d = loss.design.X.shape
    if (thinning := sample_thinning(n, d)) >= WORTH_SAMPLING:
        return loss.evaluate(_fit_sample(loss, penalty, thinning))
    return _discriminant(loss, penalty, hessian)


def extrapolate(recent: list[tuple[float, np.ndarray]], lam: float) -> np.ndarray:
    """Guess the fit at ``lam`` by a straight line in log lambda through the last two, stopping slopes at zero."""
    (older_lam, older), (last_lam, last) = recent[0], recent[-1]
    if older_lam == last_lam:
        return last
    stride = min(np.log(lam / last_lam) / np.log(last_lam / older_lam), 1)  # no further than has been seen
    guess = last + stride * (last - older)
    guess[:, 1:] *= guess[:, 1:] * last[:, 1:] > 0
    return guess


def _fit_sample(loss: LogLoss, penalty: Penalty, thinning: int) -> np.ndarray:
    """A fit to one row in ``thinning``, kept finite by a ridge penalty: about the curvature of one case."""
    rows, design = loss.design.sample(len(loss.y) // thinning)
    sample = replace(loss, design=design, y=loss.y[rows])
    l2 = loss.movable * loss.length**2 / len(design.w)
    ridge = Penalty(l2=l2 if penalty.l2 is None else l2 + penalty.l2)
    try:
        return minimise(sample, ridge, Hessian(sample), sample.evaluate(loss.base_rate()), ROUGH_TOL).beta
    except ConvergenceError:
        return loss.base_rate()


@np.errstate(over="ignore", invalid="ignore")
def _discriminant(loss: LogLoss, penalty: Penalty, hessian: Hessian) -> Iterate:
    """The base rate or, where it is better, the coefficients of linear discriminant analysis.

    Those are the right ones if each class's columns are normal, and they usually save two steps. Newton's first
    step from the base rate is a least-squares fit, and stretching it by 1 / (1 - R^2) gives them (Haggstrom,
    1983, "Logistic regression and discriminant analysis by ordinary least squares").
    """
    base = loss.evaluate(loss.base_rate())
    if len(base.beta) > 1 or not loss.movable[0, 0]:
        return base
    step = newton_step(loss, penalty, hessian, base)
    r_squared = min(2 * step.gain / loss.design.w.sum(), MOST_EXPLAINED)
    beta = base.beta + step.change / (1 - r_squared)
    # Least squares centres the scores on the mean of all cases, and the discriminant midway between the classes.
    imbalance = np.sinh(base.beta[0, 0])  # this is (p - 1/2) / (p (1 - p)) at the base rate p
    beta[0, 0] += imbalance * r_squared / (1 - r_squared)
    guess = loss.evaluate(beta)
    if not guess.loss + penalty(beta) < base.loss:
        return base
    hessian.update(base, guess, step.gain)
    return guess
