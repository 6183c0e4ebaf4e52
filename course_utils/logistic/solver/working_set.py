"""The lasso on many columns, most of which stay at zero.

Solve on a working set of columns, and accept the answer once the gradient of every other column confirms it
(Tibshirani and others, 2012, "Strong rules for discarding predictors in lasso-type problems").
"""

import numpy as np

from ..likelihood import loss_and_error
from .hessian import Hessian
from .newton import Optimum, minimise
from .objective import LogLoss
from .start import extrapolate

NEARLY_ACTIVE = 0.97  # a gradient this close to the penalty will probably beat it after the next fit
# A new working set takes in all columns this close: the default grid takes several lambdas to fall so far.
SOON_ACTIVE = 0.8


class WorkingSet:
    """Minimises ``loss`` under one L1 penalty after another, each weaker than the last."""

    def __init__(self, loss: LogLoss) -> None:
        self.loss = loss
        self.centred_length = np.sqrt(abs(loss.length**2 - loss.design.w.sum() * loss.mean**2))
        self.recent: list[tuple[float, np.ndarray]] = []  # lambda and beta, of the last two fits
        self._take_pass(loss_and_error(loss.design.scores(loss.base_rate()), loss.y)[1])
        self._choose(np.zeros(loss.scale.shape[1], bool))

    def minimise(self, lam: float, l1_ratio: float, tol: float, max_iter: int | None) -> Optimum:
        """The optimum over all the columns. Its ``last`` iterate has only those of the working set."""
        l1 = lam * l1_ratio * self.loss.scale
        beta = extrapolate(self.recent, lam) if self.recent else self.loss.base_rate()
        n_iter = 0
        while True:
            if self._misses_a_column(self.abs_gradient, NEARLY_ACTIVE * l1):
                self._choose(((self.abs_gradient > SOON_ACTIVE * l1) | (beta != 0)).any(axis=0))
            start = self.part.evaluate(beta.take(self.columns, axis=1))
            penalty = self.part.penalty(lam, l1_ratio)
            optimum = minimise(self.part, penalty, self.hessian, start, tol, max_iter)
            n_iter += optimum.n_iter
            beta = np.zeros(beta.shape)
            beta[:, self.columns] = optimum.beta
            if self._zeros_are_optimal(optimum.last.z, l1):
                self.recent = [*self.recent[-1:], (lam, beta)]
                return optimum._replace(beta=beta, n_iter=n_iter)

    def _choose(self, working: np.ndarray) -> None:
        """Make these columns, and the intercept, the working set."""
        working[0] = True
        self.outside, self.columns = ~working, np.flatnonzero(working)
        self.part = self.loss.columns(self.columns)
        self.hessian = Hessian(self.part)

    def _take_pass(self, error: np.ndarray) -> None:
        """Find the size of every centred column's gradient, from the errors p - y."""
        g = self.loss.design.sums(self.loss.design.w * error)
        self.abs_gradient = np.abs(self.loss.centred(g)) * self.loss.movable
        self.error = error

    def _zeros_are_optimal(self, z: np.ndarray, l1: np.ndarray) -> bool:
        """Whether, at the scores ``z`` of the last iterate, no gradient outside the working set beats the penalty.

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
