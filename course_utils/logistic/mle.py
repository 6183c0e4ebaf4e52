"""Fits without a penalty, which have standard errors: maximum likelihood and Firth's estimate."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import linalg

from .curvature import MOST_COEFFICIENTS
from .design import scores
from .diagnosis import check_collinearity, check_separation, optimum_is_certain
from .encoding import Encoding
from .errors import ConvergenceError
from .likelihood import class_probabilities, per_class
from .objective import Point, Problem
from .solver import Solver

TOL = 1e-14  # standard errors are only as exact as the point where the Hessian is taken
USUAL_STEPS = 20  # a fit that needs more is examined before it goes on


class Estimate(NamedTuple):
    """Coefficients, their loss, and the covariance of ``per_class(beta).ravel()``."""

    beta: np.ndarray
    loss: float
    covariance: np.ndarray
    n_iter: int


class FirthProblem(Problem):
    """The log-loss less half the log-determinant of its Hessian, for two classes."""

    # ``hessian`` is not exact, so what the solver has learnt on top of it is worth keeping.
    least_hessian_cost = 15.0

    def leverage(self, z: np.ndarray) -> tuple[np.ndarray, float]:
        """The diagonal of the hat matrix, and log det H."""
        p, on = class_probabilities(z), self.movable[0]
        factor = np.linalg.cholesky(super().hessian(z, np.arange(len(on)))[np.ix_(on, on)])
        root = np.zeros((len(factor), len(on)))
        root[:, on] = linalg.solve_triangular(factor, np.eye(len(factor)), lower=True)
        inverse = self.design.per_row(lambda _, X: (scores(X, root) ** 2).sum(axis=0), 1)[0]  # x' H^-1 x
        return self.design.w * p[0] * p[1] * inverse, 2 * np.log(factor.diagonal()).sum()

    def evaluate(self, beta: np.ndarray) -> Point:
        point = super().evaluate(beta)
        try:
            leverage, log_det = self.leverage(point.z)
        except np.linalg.LinAlgError:  # so far out that the determinant is zero
            return point._replace(loss=np.inf)
        pull = self.design.sums(leverage * (class_probabilities(point.z)[1:] - 0.5))
        # By Hadamard's inequality this constant keeps the objective positive, whatever the units.
        ceiling = 2 * np.log(self.norm[self.movable]).sum()
        return point._replace(loss=point.loss + (ceiling - log_det) / 2, gradient=point.gradient + pull)

    def hessian(self, z: np.ndarray, keep: np.ndarray, stride: int = 1) -> np.ndarray:
        """Nearly the Hessian: the correction acts as if each case weighed more by its leverage."""
        heavier = replace(self.design, w=self.design.w + self.leverage(z)[0])
        return Problem.hessian(replace(self, design=heavier), z, keep, stride)


def fit_unpenalised(
    problem: Problem, encoding: Encoding, *, firth: bool, tol: float | None, max_iter: int
) -> Estimate:
    """Find the estimate, or say why there is none."""
    n, d = problem.design.X.shape
    columns, on = np.arange(d + 1), problem.movable.ravel()
    if d >= n or not problem.movable[-1, 1:].all():
        check_collinearity(problem, encoding)
    if on.sum() > MOST_COEFFICIENTS:
        raise ValueError(
            f"A fit without a penalty is limited to {MOST_COEFFICIENTS:,} coefficients, because its standard errors "
            f"need the whole Hessian, and this one has {on.sum():,}. Set lam > 0, which has no such limit."
        )
    solver = Solver(FirthProblem(**vars(problem)) if firth else problem)

    penalty = problem.penalty(0, 0)

    def solve(tol: float, max_iter: int) -> tuple[Point, np.ndarray, int]:
        solution = solver.minimise(penalty, tol, max_iter, solver.first_guess(penalty))
        point = problem.evaluate(solution.beta)
        return point, problem.hessian(point.z, columns)[np.ix_(on, on)], solution.steps

    certain = False
    if not firth:
        with suppress(ConvergenceError):
            point, H, steps = solve(min(tol or 1, TOL), min(max_iter, USUAL_STEPS + int(np.sqrt(on.sum()))))
            certain = optimum_is_certain(problem, point, H)
    if not certain:
        check_collinearity(problem, encoding)
        if not firth:
            check_separation(problem, encoding, solver.last)
        solver.H, solver.must_store = None, True
        point, H, steps = solve(min(tol or 1, TOL / 100), max_iter)

    estimated = per_class(problem.movable).ravel()
    covariance = np.zeros((len(estimated),) * 2)
    covariance[np.ix_(estimated, estimated)] = linalg.cho_solve(linalg.cho_factor(H), np.eye(len(H)))
    return Estimate(point.beta, point.loss, covariance, steps)
