"""The lasso on many columns, most of which stay at zero."""

import numpy as np

from .objective import Penalty, Problem
from .solver import Solution, Solver


class Screen:
    """Solves on a working set of columns, and accepts the answer once every other column's gradient confirms it."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.pull = np.abs(problem.evaluate(problem.base_rate()).gradient) * problem.movable
        # The last two fits, each after the log of its penalty's strength.
        self.fits: list[tuple[float, np.ndarray]] = []
        self.choose(np.zeros(self.pull.shape[1], bool))

    def choose(self, working: np.ndarray) -> None:
        """Make these columns, and the intercept, the working set."""
        working[0] = True
        self.outside, self.keep = ~working, np.flatnonzero(working)
        self.solver = Solver(self.problem.columns(self.keep))

    def wants_in(self, l1: np.ndarray) -> bool:
        """Whether the gradient of a column outside the working set beats this L1 penalty."""
        return bool(((self.pull > l1) & self.outside).any())

    def extrapolate(self, strength: float) -> np.ndarray:
        """Guess the next fit by a straight line through the last two, stopping each slope at zero."""
        if len(self.fits) < 2 or self.fits[0][0] == self.fits[1][0]:
            return self.fits[-1][1] if self.fits else self.problem.base_rate()
        (first, older), (second, beta) = self.fits
        guess = beta + min((strength - second) / (second - first), 1) * (beta - older)
        guess[:, 1:] *= guess[:, 1:] * beta[:, 1:] > 0
        return guess

    def minimise(self, penalty: Penalty, tol: float, max_iter: int) -> Solution:
        """As :meth:`Solver.minimise`."""
        strength = np.log(penalty.l1[0, 1])
        beta, steps = self.extrapolate(strength), 0
        while True:
            if self.wants_in(0.97 * penalty.l1):  # take in enough to last for several lambdas
                self.choose(((self.pull > 0.8 * penalty.l1) | (beta != 0)).sum(axis=0) > 0)
            l1, l2, part = (a.take(self.keep, axis=1) for a in (*penalty, beta))
            solution = self.solver.minimise(Penalty(l1, l2), tol, max_iter, part)
            beta, steps = np.zeros(beta.shape), steps + solution.steps
            beta[:, self.keep] = solution.beta
            self.pull = np.abs(self.problem.gradient(solution.z)) * self.problem.movable
            if not self.wants_in(penalty.l1):
                self.fits = [*self.fits[-1:], (strength, beta)]
                return solution._replace(beta=beta, steps=steps)
