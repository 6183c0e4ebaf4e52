"""Tests and intervals for Firth's estimate, from the profile of its penalised likelihood.

Where Firth's estimate is needed the likelihood is lopsided, so Wald's symmetric intervals mislead. See Heinze and
Schemper (2002), "A solution to the problem of separation in logistic regression".
"""

from copy import deepcopy
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack
from scipy.special import chdtrc, ndtri

from ..errors import ConvergenceError
from ..progress import progress
from ..solver.hessian import Hessian
from ..solver.newton import MAX_ITER, Optimum, minimise
from ..solver.objective import Iterate, LogLoss, Penalty
from ..solver.threads import one_blas_thread
from ..unpenalised.firth import PROFILE_ANCHORS, FirthLoss, lowest_minimum

# For a constrained fit: it leaves p-values good to about three digits, and ten times as much does not. It is
# relative because the loss of a larger sample is nearer to its quadratic model.
RELATIVE_TOL = 2e-5
LOOSEST_TOL = 0.01  # in log-likelihood; the last step, taken for free, leaves about a hundredth of that
TEST_TOL = 1e-10  # relative, for a single test, where more digits cost little
ROOT_TOL = 0.03  # in standard errors; one more step then leaves an interval's end good to about 1e-4 of one
SMALL_TABLE = 2_000  # entries, up to which a search for other minima is cheap enough to make at every end
LOPSIDED = 0.1  # a larger table is searched only where its statistic is further than this share from Wald's
JUMP = 1e-6  # in standard errors: a bracket this narrow with no root has its outer end on a higher minimum
MOST_GROWTH = 3  # of the distance from the estimate in one step, lest the loss become infinite
NEWTON_STEPS = 10  # an end usually takes two or three; after this many, bisection is surer
ADVICE = "Take logs of very skewed columns, merge rare levels, or drop terms."


class ConstrainedHessian(Hessian):
    """Gives only steps that leave ``C @ beta`` as it is, by Lagrange multipliers."""

    def __init__(self, loss: LogLoss, C: np.ndarray, guess: np.ndarray | None = None) -> None:
        super().__init__(loss, exact=True, guess=guess)
        self.C, directions = C, C * loss.movable / loss.length**2
        # The shortest moves that change C @ beta by 1.
        _, self.undo, _ = lapack.dposv(C @ directions.T, directions)

    def solve(self, b: np.ndarray, free: np.ndarray) -> np.ndarray:
        solve = super().solve
        (x,), moves = solve(b, free), np.concatenate([solve(c[None], free) for c in self.C])
        _, multipliers, _ = lapack.dposv(self.C @ moves.T, self.C @ x)
        x = x - multipliers @ moves
        # A nearly singular Hessian lets rounding break the constraint.
        return (x - self.C @ x @ self.undo)[None]


class Profile:
    """The least Firth loss at each value of some contrasts, around the estimate ``beta`` with its ``covariance``.

    It needs the training data, so it keeps a copy.
    """

    def __init__(self, loss: LogLoss, beta: np.ndarray, covariance: np.ndarray) -> None:
        self.loss = FirthLoss(**deepcopy(vars(loss)))
        self.beta, self.covariance = beta, covariance
        estimate = self.loss.evaluate(beta)
        self.least, self.H = estimate.loss, self.loss.hessian(estimate.z, self.loss.design)
        self.tol = min(RELATIVE_TOL, LOOSEST_TOL / self.least)
        self.may_have_other_minima = self.loss.may_have_other_minima(estimate.z)
        self.at_zero = self.loss.evaluate(np.zeros(beta.shape))

    @one_blas_thread
    def table(self, contrasts: np.ndarray, level: float) -> dict[str, np.ndarray]:
        """The p-value and the interval of each row of ``contrasts`` times the coefficients."""
        p_values = chdtrc(1, [self.statistic(c[None], self.tol) for c in progress(contrasts, "Tests")])
        low, high = self.intervals(contrasts, level, covers_zero=p_values > 1 - level)
        return {"p_value": p_values, "ci_low": low, "ci_high": high}

    @one_blas_thread
    def intervals(self, contrasts: np.ndarray, level: float, covers_zero: ArrayLike = False) -> np.ndarray:
        """The lower ends of those intervals, and the upper ends."""
        reach, covered = ndtri((1 + level) / 2), np.broadcast_to(covers_zero, len(contrasts))
        searches = zip(progress(contrasts, "Profiles"), covered, strict=True)
        ends = [(self._end(c, -reach, zero), self._end(c, reach, zero)) for c, zero in searches]
        return np.transpose(ends)

    def statistic(self, C: np.ndarray, tol: float = TEST_TOL) -> float:
        """Twice the rise in the loss from requiring ``C @ beta = 0``. The penalty stays that of the whole model."""
        moves, estimate = C @ self.covariance, C @ self.beta[0]
        multipliers = np.linalg.solve(moves @ C.T, estimate)
        start = self.loss.evaluate(self.beta - multipliers @ moves)  # the minimum, if the loss were quadratic
        if not start.loss < self.at_zero.loss:  # zero meets the constraints too
            start = self.at_zero
        hessian = ConstrainedHessian(self.loss, C, self.H)
        return self._statistic_of(self._fit(hessian, start, multipliers @ estimate, tol))

    def _statistic_of(self, constrained: Optimum) -> float:
        rise = constrained.loss - self.least
        if rise < -LOOSEST_TOL:
            raise ConvergenceError(
                f"Firth's likelihood has several maxima, and the fit missed the highest, so do not use it. {ADVICE}"
            )
        return max(2 * rise, 0.0)

    def _fit(
        self, hessian: ConstrainedHessian, start: Iterate, wald: float, tol: float, low_enough: float = 0
    ) -> Optimum:
        """A constrained fit, whose statistic Wald's test puts at ``wald``. One ``low_enough`` needs no search."""
        if not np.isfinite(start.loss):
            raise ConvergenceError("Firth's likelihood is zero where the search for its profile starts.")
        optimum = minimise(self.loss, Penalty(), hessian, start, tol)
        statistic = 2 * (optimum.loss - self.least)
        if statistic < low_enough or not self.may_have_other_minima:
            return optimum
        if abs(statistic - wald) > LOPSIDED * wald or self.loss.design.X.size <= SMALL_TABLE:
            hessian_of = partial(ConstrainedHessian, C=hessian.C)
            return lowest_minimum(self.loss, optimum, hessian_of, tol, PROFILE_ANCHORS)
        return optimum

    def _end(self, c: np.ndarray, reach: float, covers_zero: bool) -> float:
        """The value of ``c @ beta`` at which the signed root of the statistic is ``reach``.

        That root is nearly linear in the value, so this is Newton's method on it, kept within a bracket. An
        outlier can make the profile rise and then dip again at zero, so search beyond zero if its test accepts it.
        """
        std_err = np.sqrt(c @ self.covariance @ c)
        if std_err == 0:  # a case of all zeros, in a model with no intercept
            return 0.0
        move = np.sign(reach) * c @ self.covariance / std_err  # one standard error out, the others following
        hessian, beta = ConstrainedHessian(self.loss, c[None], self.H), self.beta
        inside = max(-np.sign(reach) * c @ self.beta[0] / std_err, 0) if covers_zero else 0
        outside, reached, distance = np.inf, 0.0, max(abs(reach), inside)  # all in standard errors
        last_inside = move, beta, reached
        # Below this statistic a fit is inside the interval, and a lower minimum would be too.
        well_inside = max(abs(reach) - ROOT_TOL, 0) ** 2
        for n_iter in range(MAX_ITER):
            start = self.loss.evaluate(beta + (distance - reached) * move)
            try:
                optimum = self._fit(hessian, start, distance**2, self.tol, well_inside)
            except ConvergenceError:  # too long a stride for the others to follow
                hessian, distance = ConstrainedHessian(self.loss, c[None], self.H), (distance + reached) / 2
                continue
            move, beta, reached = (optimum.beta - self.beta) / distance, optimum.beta, distance
            root = np.sqrt(self._statistic_of(optimum))
            slope = np.vdot(optimum.last.gradient, move)  # of the profile, since the others are at their best
            if root < abs(reach):
                inside, last_inside = distance, (move, beta, reached)
            else:
                outside = distance
            step = (abs(reach) - root) * root / slope if slope > 0 and root > 0 else np.inf
            if abs(step) < ROOT_TOL and abs(abs(reach) - root) < ROOT_TOL:
                return float(c @ self.beta[0] + np.sign(reach) * (distance + step) * std_err)
            distance = min(distance + step, MOST_GROWTH * distance)
            if outside - inside < JUMP and root < abs(reach):
                outside = np.inf
            if not inside < distance < outside or (n_iter > NEWTON_STEPS and outside < np.inf):
                distance = (inside + outside) / 2
                move, beta, reached = last_inside  # the fit outside may have been a higher minimum
        raise ConvergenceError(f"The profile of Firth's likelihood has no clear end. {ADVICE}")
