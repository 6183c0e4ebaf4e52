"""Newton's method with a line search, for every penalty and any number of classes.

Forming a Hessian costs many passes over X. So the solver forms one from a sample of the rows where there are
plenty, keeps it for as long as it gives fast progress, and does without where it would be very large.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from .curvature import MOST_COEFFICIENTS, Curvature, ImplicitHessian, SlowProgressError, StoredHessian, costs
from .errors import ConvergenceError
from .objective import Penalty, Point, Problem
from .step import newton_step

FAST = 0.04  # a Hessian is kept while each step cuts the decrement to this fraction
DEAR = 40  # passes over X: a Hessian that would cost more is left implicit


class Solution(NamedTuple):
    """The optimum and its loss, the steps taken, and the scores, which may be one negligible step behind."""

    beta: np.ndarray
    loss: float
    steps: int
    z: np.ndarray


def largest_change(old: np.ndarray, new: np.ndarray) -> float:
    """The most that any log-odds against the first class has moved; for large ones, in proportion."""
    if len(old) > 1:
        old, new = old - old[0], new - new[0]
    return (np.abs(new - old) / (1 + np.abs(old))).max()


class Solver:
    """Minimises one problem under one penalty after another, keeping its Hessian in between."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        n, d = problem.design.X.shape
        self.stride = int(np.clip(n // max(5_000, 10 * d), 1, 20))
        self.H: Curvature | None = None
        self.age = 0  # steps since H was formed
        self.must_store = False
        self.went_stale = False
        self.last: Point | None = None

    def first_guess(self, penalty: Penalty) -> np.ndarray:
        """The base rate, or with very many rows a rough fit to a sample, kept finite by a little ridge."""
        beta = self.problem.base_rate()
        if self.stride >= 8 and not penalty.l1.any():
            ridge = penalty._replace(
                l2=penalty.l2 + self.problem.norm**2 * self.stride / self.problem.norm[0, 0] ** 2
            )
            with suppress(ConvergenceError):
                beta = Solver(self.problem.every(self.stride)).minimise(ridge, 1e-3, 20, beta).beta
        return beta

    @np.errstate(over="ignore", invalid="ignore")  # a step that overflows fails the line search
    def minimise(
        self, penalty: Penalty, tol: float, max_iter: int, start: np.ndarray | None = None
    ) -> Solution:
        """Step until less than the fraction ``tol`` of the objective is left to gain.

        Without a ``start`` it goes on from where it last stopped, and has the gradient there for nothing.
        """
        if start is None and self.last:
            point = self.last
        else:
            point = self.problem.evaluate(self.first_guess(penalty) if start is None else start)
        previous = np.inf
        for steps in range(1, max_iter + 1):
            objective = point.loss + penalty(point.beta)
            step, slope, decrement = self.propose(point, penalty, min(previous / objective, 1))
            self.last = point
            # Where curvature changes fast, an old Hessian can understate what is left.
            allowed = tol / 8 if self.went_stale and not self.exact else tol
            # A rare level or a far outlier can have a long way to go for little gain, so the scores must have
            # settled too. Usually a bound on their change shows that, and saves a pass.
            close, still = decrement <= 2 * allowed * objective, 100 * tol**0.5
            if close and np.abs(step * self.problem.norm).max() <= 10 * still:
                return Solution(point.beta + step, point.loss + np.vdot(point.gradient, step), steps, point.z)
            new = self.line_search(point, step, penalty, objective, float(np.vdot(slope, step)))
            if close and new and largest_change(point.z, new.z) <= still:
                return Solution(new.beta, new.loss, steps, new.z)
            self.must_store |= steps > 30  # conjugate gradients are not exact enough for this problem
            if new is None and self.exact:
                break
            self.review(point, new, slow=decrement > FAST * previous)
            point, previous = new or point, decrement
        raise ConvergenceError(
            f"The solver did not reach the optimum within max_iter={max_iter} steps. Raise that, or make the "
            "problem easier with a larger lam or without columns that nearly repeat others."
        )

    @property
    def exact(self) -> bool:
        """Whether the Hessian is new and from all the rows."""
        return self.age == 0 and self.stride == 1

    def propose(self, point: Point, penalty: Penalty, gap: float) -> tuple[np.ndarray, np.ndarray, float]:
        """The Newton step, the slope of the objective and the decrement."""
        beta, gradient = point.beta, point.gradient + penalty.l2 * point.beta
        # A zero coefficient stays put unless its gradient beats the L1 penalty; then it leaves downhill.
        free = self.problem.movable & ((beta != 0) | (np.abs(gradient) >= penalty.l1))
        signs = np.sign(np.where(beta != 0, beta, -gradient)) * (penalty.l1 > 0)
        slope = gradient + penalty.l1 * signs
        if self.H is None or np.count_nonzero(free.take(self.H.index)) < np.count_nonzero(free):
            self.H, self.age = self.curvature(point, free, gap), 0
        step, index = np.zeros(beta.shape), self.H.index
        try:
            part, decrement = newton_step(
                self.H, *(a.take(index) for a in (beta, slope, free, signs, penalty.l2))
            )
        except SlowProgressError:
            if len(index) > MOST_COEFFICIENTS:
                raise ConvergenceError(
                    f"The columns are too strongly related to solve for {len(index):,} coefficients under so weak "
                    f"a penalty. Raise lam, or keep to {MOST_COEFFICIENTS:,} coefficients."
                ) from None
            self.H, self.must_store = None, True
            return self.propose(point, penalty, gap)
        step.put(index, part)
        return step, slope, decrement

    def curvature(self, point: Point, free: np.ndarray, gap: float) -> Curvature:
        """Choose the cheaper kind of Hessian, on the columns that have a free coefficient."""
        # With few columns take them all, and save forming it again for a newcomer.
        few = self.problem.tall and free.size <= 300
        needed: np.ndarray = free.sum(axis=0) + few
        needed[0] = True
        (keep,) = needed.nonzero()
        forming, factorising = costs(self.problem, len(keep), self.stride)
        price = forming + 8 * factorising
        if len(keep) * len(free) > MOST_COEFFICIENTS:
            price = 20_000
        elif price < DEAR or self.must_store:
            return StoredHessian(self.problem, point, keep, self.stride)
        return ImplicitHessian(
            self.problem, point, keep, accuracy=np.clip(gap**0.25, 0.03, 0.15), budget=2 * price
        )

    def line_search(
        self, point: Point, step: np.ndarray, penalty: Penalty, objective: float, slope: float
    ) -> Point | None:
        """Halve the step until the objective falls. A rough Hessian gets few tries: better to replace it."""
        size = np.abs(point.beta * self.problem.norm).max() + 10 * self.problem.norm[0, 0]
        length, rounding = 1.0, min(1e-14 * (objective + size), 1e-9 * objective)
        for _ in range(60 if self.exact else 3):
            new = self.problem.evaluate(point.beta + length * step)
            if new.loss + penalty(new.beta) <= objective + 1e-2 * length * slope + rounding:
                return new
            # Where probabilities are all but 0 or 1 there is no curvature, and the step can be astronomical.
            length = min(length / 2, size / np.abs(step * self.problem.norm).max())
        return None

    def review(self, old: Point, new: Point | None, slow: bool) -> None:
        """Update the Hessian after a step, or drop it if a new one would pay for itself."""
        assert self.H is not None
        self.age += 1
        cheap = self.H.cost < 1 / self.stride
        overdue = slow and self.age >= 1.5 * self.H.cost
        if new is not None and not (cheap or overdue):
            self.H.learn(old, new)
            return
        self.H, self.went_stale = None, self.stride == 1
        if self.stride > 1 and (new is None or (slow and old.loss - new.loss < 1e-5 * old.loss)):
            self.stride = max(self.stride // 3, 1)  # this close to the optimum, the sample must be at fault
