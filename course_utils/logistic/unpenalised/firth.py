"""Firth's (1993) estimate, which is finite even under separation, for two classes."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.linalg import lapack

from ..errors import ConvergenceError
from ..likelihood import bernoulli_variance
from ..solver.design import Design
from ..solver.hessian import Hessian
from ..solver.newton import Optimum, minimise
from ..solver.objective import Iterate, LogLoss, Penalty
from ..tables.training_set import TrainingSet
from .collinearity import check_collinearity
from .maximum_likelihood import CAREFUL_TOL, check_shape, invert

# A case adds at least w p (1 - p) (1 - v / 2) to the curvature, where v is the variance of its score. So the loss
# is convex while every v is below 2, and half of that leaves room to move.
CONVEX_VARIANCE = 1
# Shares of the mean leverage to give every row. The first is so little that even a far outlier's leaves the slopes
# alone, and each of the others flattens them further.
EVEN_SHARES = (1e-5, 1e-3, 1e-2, 1e-1)
WEAK = 0.005  # of a row's own leverage: nearly none, but enough to keep a separated fit finite
SWAPS = 3  # rows to take the leverage from, one at a time, and as many to give it to
# The furthest values of a skewed column can each have a minimum of their own. Each pair is a number of made-up cases
# that flattens a far row's column, and how many rows to try it on. A fit searches once, and a profile many times.
FIT_ANCHORS = ((0.05, 40), (0.25, 40))
PROFILE_ANCHORS = ((0.05, 8),)
MOST_ENTRIES = 200_000  # of X, up to which the starts for single rows take a few seconds at most
# A far outlier's curvature makes the first steps towards a start gain little, and a looser search stops among them.
START_TOL = 1e-8
DISTINCT = 1e-6  # in log-likelihood: a minimum that is lower by less, beyond the tolerance, is the same one

Anchors = tuple[tuple[float, int], ...]


class FirthLoss(LogLoss):
    """The log-loss less half the log-determinant of the Fisher information, which is the log-loss's Hessian."""

    hessian_is_exact = False

    def leverage(self, z: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """Each case's leverage, the variance of its score, and the log-determinant of the information."""
        first = 0 if self.movable[0, 0] else 1  # without an intercept, leave out its row and column
        variance = bernoulli_variance(z[0])
        factor, singular = lapack.dpotrf(self.design.gram(variance)[first:, first:], lower=True)
        if singular:
            return np.zeros(len(self.y)), np.full(len(self.y), np.inf), -np.inf
        root = np.zeros((len(factor), first + len(factor)))  # root' root is the inverse of the information
        root[:, first:], _ = lapack.dtrtri(factor, lower=True)
        variance_of_score = self.design.per_case(lambda block: _squared_lengths(block.scores(root)))
        # Measuring columns by their length only adds a constant, and keeps the objective positive in any units.
        log_determinant = 2 * np.log(factor.diagonal() / self.length[first:]).sum()
        return self.design.w * variance * variance_of_score, variance_of_score, log_determinant

    @np.errstate(over="ignore", invalid="ignore")  # a profile may try a point whose loss is infinite
    def evaluate(self, beta: np.ndarray) -> Iterate:
        point = super().evaluate(beta)
        leverage, _, log_determinant = self.leverage(point.z)
        correction = self.design.sums(leverage * np.tanh(point.z / 2) / 2)  # tanh(z / 2) / 2 is p - 1/2
        return Iterate(beta, point.z, point.loss - log_determinant / 2, point.gradient + correction)

    def hessian(self, z: np.ndarray, design: Design) -> np.ndarray:
        """Nearly the Hessian: the correction acts as if each case weighed more by its leverage."""
        return design.gram(bernoulli_variance(z[0]) * (1 + self.leverage(z)[0] / design.w))

    def may_have_other_minima(self, z: np.ndarray) -> bool:
        """Whether the data leave some score so uncertain, as outliers and separation do."""
        return self.leverage(z)[1].max() > CONVEX_VARIANCE

    def with_added_cases(self, added: np.ndarray) -> LogLoss:
        """The plain log-loss with made-up copies of each row: ``added`` in all, half with each outcome."""
        twice = np.tile(np.arange(len(self.y)), 2)
        w = np.append(self.design.w + added / 2, added / 2)
        design, y = Design(self.design.X[twice], w, self.design.shift), np.append(self.y, 1 - self.y)
        return replace(LogLoss(**vars(self)), design=design, y=y)


def _squared_lengths(columns: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", columns, columns)


def other_leverages(firth: FirthLoss, z: np.ndarray, anchors: Anchors) -> list[np.ndarray]:
    """Guesses at the rows' leverages at other minima than the one with the scores ``z``.

    Each minimum is also the plain fit to the data plus made-up cases, as many for each row as its leverage
    (Heinze and Schemper, 2002). So minima differ in which rows have the leverage: try others' having it.
    """
    now, variance_of_score, _ = firth.leverage(z)
    at_zero, rows = firth.leverage(0 * z)[0], np.arange(len(now))
    even = [np.full(len(rows), share * now.mean()) for share in EVEN_SHARES]
    tries = [*even, at_zero]  # from the steepest curve to a flat one
    if firth.design.X.size <= MOST_ENTRIES:
        # Take its leverage from a row that has most. Give the most possible, 1, to a row that has lost most.
        tries += [np.where(rows == row, WEAK * now, now) for row in np.argsort(-now)[:SWAPS]]
        tries += [now / 2 + (rows == row) for row in np.argsort(now - at_zero)[:SWAPS]]
        # Flatten one skewed column alone, by a row far out in it, whose score is therefore uncertain.
        furthest = np.argsort(-variance_of_score)
        for cases, count in anchors:
            tries += [even[0] + cases * (rows == row) for row in furthest[:count]]
    return tries


def lowest_minimum(
    firth: FirthLoss, optimum: Optimum, hessian_of: Callable[[LogLoss], Hessian], tol: float, anchors: Anchors
) -> Optimum:
    """``optimum``, or a lower local minimum."""
    for added in other_leverages(firth, optimum.last.z, anchors):
        plain = firth.with_added_cases(added)
        with suppress(ConvergenceError):
            start = minimise(plain, Penalty(), hessian_of(plain), plain.evaluate(optimum.beta), START_TOL)
            other = minimise(firth, Penalty(), hessian_of(firth), firth.evaluate(start.beta), tol)
            if other.loss < optimum.loss * (1 - tol) - DISTINCT:
                return lowest_minimum(firth, other, hessian_of, tol, anchors)
    return optimum


def fit_firth(
    data: TrainingSet, loss: LogLoss, tol: float | None, max_iter: int
) -> tuple[Optimum, np.ndarray]:
    """Firth's estimate with its plain log-loss, and the inverse of the Fisher information there."""
    check_shape(data, loss)
    check_collinearity(loss, data.encoding.names)
    firth, hessian_of = FirthLoss(**vars(loss)), partial(Hessian, exact=True)
    tol = min(tol or np.inf, CAREFUL_TOL)  # under separation the loss is nearly flat
    optimum = minimise(firth, Penalty(), hessian_of(firth), firth.evaluate(loss.base_rate()), tol, max_iter)
    if firth.may_have_other_minima(optimum.last.z):
        optimum = lowest_minimum(firth, optimum, hessian_of, tol, FIT_ANCHORS)
    point = loss.evaluate(optimum.beta)
    return optimum._replace(loss=point.loss), invert(loss.hessian(point.z, loss.design), loss.movable)
