"""What is minimised: the weighted log-loss of a design matrix, plus a penalty."""

from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np

from ..likelihood import hessian_from, loss_and_error
from .block import Block
from .design import Design

TALL = 10  # rows for each column, from which work on all the columns at once is cheap


class Penalty(NamedTuple):
    """sum_j l1_j |beta_j| + l2_j beta_j^2 / 2, with a strength for each coefficient. None is no such term."""

    l1: np.ndarray | None = None
    l2: np.ndarray | None = None

    def __call__(self, beta: np.ndarray) -> float:
        lasso = 0.0 if self.l1 is None else np.vdot(self.l1, np.abs(beta))
        ridge = 0.0 if self.l2 is None else np.vdot(self.l2 * beta, beta) / 2
        return lasso + ridge


class Iterate(NamedTuple):
    """Coefficients with their scores, and the log-loss and its gradient there, without the penalty."""

    beta: np.ndarray
    z: np.ndarray
    loss: float
    gradient: np.ndarray


@dataclass
class LogLoss:
    """The log-loss of some data, as a function of ``beta``.

    X keeps its own units. Newton's method does not mind them, and penalising ``scale * beta`` is the same as
    standardising the columns, without the copy.
    """

    design: Design
    y: np.ndarray
    scale: np.ndarray  # what the penalty multiplies each coefficient by; 0 where there is no penalty
    movable: np.ndarray  # for each coefficient; the others stay at 0
    length: np.ndarray  # of each column of [1 X]: the root of its weighted sum of squares
    shift: np.ndarray  # what was subtracted from each
    mean: np.ndarray  # the part of each that the intercept can make up for: its mean, or 0
    hessian_is_exact: ClassVar[bool] = True

    def evaluate(self, beta: np.ndarray) -> Iterate:
        """The loss and its gradient, in one pass over X."""

        def of_block(rows: slice, block: Block) -> Iterate:
            z, w = block.scores(beta), self.design.w[rows]
            losses, error = loss_and_error(z, self.y[rows])
            return Iterate(beta, z, float(w @ losses), block.sums(w * error))

        parts = self.design.each(of_block)
        if len(parts) == 1:
            return parts[0]
        _, scores, losses, gradients = zip(*parts, strict=True)
        return Iterate(beta, np.hstack(scores), sum(losses), sum(gradients[1:], gradients[0]))

    def hessian(self, z: np.ndarray, design: Design) -> np.ndarray:
        """The Hessian at the scores ``z``, from ``design``: all of ours, or some of its rows and columns."""
        return hessian_from(z, design.gram)

    def penalty(self, lam: float, l1_ratio: float) -> Penalty:
        """The elastic net of strength ``lam``."""
        l1 = lam * l1_ratio * self.scale if l1_ratio > 0 else None
        l2 = lam * (1 - l1_ratio) * self.scale**2 if l1_ratio < 1 else None
        return Penalty(l1, l2)

    def centred(self, gradient: np.ndarray) -> np.ndarray:
        """The gradient that centred columns would have: without the part that moving the intercept removes."""
        return gradient - gradient[:, :1] * self.mean

    def base_rate(self) -> np.ndarray:
        """The best coefficients whose slopes are all zero."""
        beta = np.zeros(self.scale.shape)
        totals = np.bincount(self.y, self.design.w)
        beta[:, 0] = np.log(totals / totals[0])[-len(beta) :]
        return beta * self.movable

    @property
    def is_tall(self) -> bool:
        """Whether there are many more rows than columns."""
        n, d = self.design.X.shape
        return n >= TALL * d

    def columns(self, keep: np.ndarray) -> Self:
        """The same loss on the columns of ``beta`` at the positions ``keep``."""
        by_column = ("scale", "movable", "length", "shift", "mean")
        arrays = {name: getattr(self, name).take(keep, axis=-1) for name in by_column}
        return replace(self, design=self.design.columns(keep), **arrays)

    def reported(self, beta: np.ndarray, lasso: bool) -> np.ndarray:
        """Undo the shift, and make whatever is free to do so sum to zero over the classes."""
        beta = beta.copy()
        beta[:, 0] -= beta @ self.shift
        if len(self.scale) > 1:
            free = slice(0, 1) if lasso else slice(None)
            beta[:, free] -= beta[:, free].mean(axis=0)
        return beta
