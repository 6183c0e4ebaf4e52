"""Firth's (1993) estimate, which is finite even under separation, for two classes."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.linalg import lapack

from ..likelihood import bernoulli_variance
from ..solver.design import Design
from ..solver.hessian import Hessian
from ..solver.newton import Optimum, minimise
from ..solver.objective import Iterate, LogLoss, Penalty
from ..solver.start import rough_fit
from ..tables.training_set import TrainingSet
from .collinearity import check_collinearity
from .maximum_likelihood import CAREFUL_TOL, check_shape, invert

# The ridge penalty of the start, in cases. More flattens a skewed column's slope; less runs far out if separated.
START_GUARD = 0.01


@dataclass
class FirthLoss(LogLoss):
    """The log-loss less half the log-determinant of the Fisher information, which is the log-loss's Hessian."""

    hessian_is_exact: ClassVar[bool] = False

    def leverage(self, z: np.ndarray) -> tuple[np.ndarray, float]:
        """The diagonal of the hat matrix, and the log-determinant of the information: -inf if it is singular."""
        first = 0 if self.movable[0, 0] else 1  # without an intercept, leave out its row and column
        variance = bernoulli_variance(z[0])
        factor, singular = lapack.dpotrf(self.design.gram(variance)[first:, first:], lower=True)
        if singular:
            return np.zeros(len(self.y)), -np.inf
        root = np.zeros((len(factor), first + len(factor)))  # root' root is the inverse of the information
        root[:, first:], _ = lapack.dtrtri(factor, lower=True)
        variance_of_score = self.design.per_case(lambda block: _squared_lengths(block.scores(root)))
        # Measuring columns by their length only adds a constant, and keeps the objective positive in any units.
        log_determinant = 2 * np.log(factor.diagonal() / self.length[first:]).sum()
        return self.design.w * variance * variance_of_score, log_determinant

    @np.errstate(over="ignore", invalid="ignore")  # a profile may try a point whose loss is infinite
    def evaluate(self, beta: np.ndarray) -> Iterate:
        point = super().evaluate(beta)
        leverage, log_determinant = self.leverage(point.z)
        correction = self.design.sums(leverage * np.tanh(point.z / 2) / 2)  # tanh(z / 2) / 2 is p - 1/2
        return Iterate(beta, point.z, point.loss - log_determinant / 2, point.gradient + correction)

    def hessian(self, z: np.ndarray, design: Design) -> np.ndarray:
        """Nearly the Hessian: the correction acts as if each case weighed more by its leverage."""
        return design.gram(bernoulli_variance(z[0]) * (1 + self.leverage(z)[0] / design.w))


def _squared_lengths(columns: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", columns, columns)


def fit_firth(
    data: TrainingSet, loss: LogLoss, tol: float | None, max_iter: int
) -> tuple[Optimum, np.ndarray]:
    """Firth's estimate with its plain log-loss, and the inverse of the Fisher information there."""
    check_shape(data, loss)
    check_collinearity(loss, data.encoding.names)
    firth = FirthLoss(**vars(loss))
    tol = min(tol or np.inf, CAREFUL_TOL)
    # Outliers and separation give Firth's loss several minima, and either start can lead to the lower one.
    starts = rough_fit(loss, Penalty(), thinning=1, guard=START_GUARD), loss.base_rate()
    fits = [
        minimise(firth, Penalty(), Hessian(firth, exact=True), firth.evaluate(beta), tol, max_iter)
        for beta in starts
    ]
    optimum = min(fits, key=lambda fit: fit.loss)
    point = loss.evaluate(optimum.beta)
    return optimum._replace(loss=point.loss), invert(loss.hessian(point.z, loss.design), loss.movable)
