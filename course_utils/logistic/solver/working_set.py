"""The lasso on many columns, most of which stay at zero.

Solve on a working set of columns, and accept the answer once the gradient of every other column confirms it
(Tibshirani and others, 2012, "Strong rules for discarding predictors in lasso-type problems"). The set at most
doubles at a time, since of many correlated columns that beat the penalty together, few stay in the fit.
"""

import numpy as np

from ..likelihood import loss_and_error
from .hessian import Hessian
from .newton import Optimum, minimise
from .objective import LogLoss

NEARLY_ACTIVE = 0.97  # a gradient this close to the penalty will probably beat it after the next fit
SOON_ACTIVE = 0.9  # and one this close within a few lambdas of the default grid
FEWEST_NEW = 20  # the set may always grow by this many columns, which are solved for as quickly as one


class WorkingSet:
    """Minimises ``loss`` under one L1 penalty after another, each weaker than the last."""

    def __init__(self, loss: LogLoss) -> None:
        self.loss = loss
        self.centred_length = np.sqrt(abs(loss.length**2 - loss.design.w.sum() * loss.mean**2))
        self.outside = np.ones(len(loss.length), bool)
        self._take_pass(loss_and_error(loss.design.scores(loss.base_rate()), loss.y)[1])

    def minimise(
        self, beta: np.ndarray, lam: float, l1_ratio: float, tol: float, max_iter: int | None
    ) -> Optimum:
        """The optimum over all the columns, from ``beta``. Its ``last`` iterate has only the working set's."""
        l1, n_iter = lam * l1_ratio * self.loss.scale, 0
        if self.outside.all() or self._misses_a_column(self.abs_gradient, NEARLY_ACTIVE * l1):
            self._grow(np.count_nonzero(beta, axis=0) > 0, l1)
        while True:
            start = self.part.evaluate(beta.take(self.columns, axis=1))
            penalty = self.part.penalty(lam, l1_ratio)
            optimum = minimise(self.part, penalty, self.hessian, start, tol, max_iter)
            n_iter += optimum.n_iter
            beta = np.zeros(beta.shape)
            beta[:, self.columns] = optimum.beta
            if self._zeros_are_optimal(self.part.design.scores(optimum.beta), l1):
                return optimum._replace(beta=beta, n_iter=n_iter)
            self._grow(~self.outside, l1)

    def _grow(self, working: np.ndarray, l1: np.ndarray) -> None:
        """Work on the intercept, these columns, and up to as many again whose gradients are the steepest."""
        working[0] = True
        (close,) = ((self.abs_gradient > SOON_ACTIVE * l1).any(axis=0) & ~working).nonzero()
        steepness = (self.abs_gradient[:, close] / l1[:, close]).max(axis=0)
        working[close[np.argsort(-steepness, stable=True)[: max(working.sum(), FEWEST_NEW)]]] = True
        self.outside, self.columns = ~working, np.flatnonzero(working)
        self.part = self.loss.columns(self.columns)
        self.hessian = Hessian(self.part)

    def _take_pass(self, error: np.ndarray) -> None:
        """Find the size of every centred column's gradient, from the errors p - y."""
        g = self.loss.design.sums(self.loss.design.w * error)
        self.abs_gradient = np.abs(self.loss.centred(g)) * self.loss.movable
        self.error = error

    def _zeros_are_optimal(self, z: np.ndarray, l1: np.ndarray) -> bool:
        """Whether, at the scores ``z``, no gradient outside the working set beats the penalty.

        Since the last pass, the errors have mostly shrunk in proportion, and the gradients with them. By the
        Cauchy-Schwarz inequality, the rest of the change adds at most its length times the column's. If even that
        is too little, no pass is needed.
        """
        _, error = loss_and_error(z, self.loss.y)
        shrinkage = np.abs(error).sum() / np.abs(self.error).sum()
        self.error, self.abs_gradient = shrinkage * self.error, shrinkage * self.abs_gradient
        rest = np.sqrt((error - self.error) ** 2 @ self.loss.design.w)
        if not self._misses_a_column(self.abs_gradient + rest[:, None] * self.centred_length, l1):
            return True
        self._take_pass(error)
        return not self._misses_a_column(self.abs_gradient, l1)

    def _misses_a_column(self, abs_gradient: np.ndarray, l1: np.ndarray) -> bool:
        return bool(np.count_nonzero((abs_gradient > l1) & self.outside))
