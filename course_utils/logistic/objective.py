"""What is minimised: the weighted log-loss of a design matrix, plus a penalty."""

from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np

from .design import Design, Matrix, column_sums, measure, scores
from .likelihood import hessian_from, loss_and_residual


class Penalty(NamedTuple):
    """sum_j l1_j |beta_j| + l2_j beta_j^2 / 2, with a strength for each coefficient."""

    l1: np.ndarray
    l2: np.ndarray

    def __call__(self, beta: np.ndarray) -> float:
        return float(np.vdot(self.l1, np.abs(beta)) + np.vdot(self.l2 * beta, beta) / 2)


class Point(NamedTuple):
    """Coefficients with their scores, loss and gradient, all without the penalty."""

    beta: np.ndarray
    z: np.ndarray
    loss: float
    gradient: np.ndarray


@dataclass(frozen=True)
class Problem:
    """The data of a fit. Each array after ``y`` has the shape of ``beta``.

    X keeps its own units. Newton's method does not mind them, and penalising ``scale * beta`` is the same as
    standardising the columns, without the copy.
    """

    design: Design
    y: np.ndarray
    scale: np.ndarray  # what the penalty multiplies a coefficient by; 0 where there is no penalty
    norm: np.ndarray  # the length of the coefficient's column
    movable: np.ndarray  # the other coefficients stay at 0
    shift: np.ndarray  # what was subtracted from the coefficient's column
    least_hessian_cost: ClassVar[float] = 0.0  # in passes over X

    @classmethod
    def of(
        cls, X: Matrix, y: np.ndarray, w: np.ndarray, *, penalised: bool, standardize: bool, intercept: bool
    ) -> Self:
        """Measure the columns, and pin down the coefficients that no data could decide."""
        design = Design(X, w)
        shift, mean, sd = measure(design)
        if not intercept:  # nothing would make up for a shift
            mean, shift = mean + shift, np.zeros_like(shift)
        classes = int(y.max()) + 1

        def like_beta(first: float, rest: np.ndarray) -> np.ndarray:
            return np.tile(np.append(first, rest), (classes if classes > 2 else 1, 1))

        scale = like_beta(0, penalised * np.where(standardize & (sd > 0), sd, 1.0))
        norm = np.sqrt(w.sum()) * like_beta(1, np.hypot(mean, sd))
        movable = like_beta(intercept, (sd > 0) | ((mean != 0) & (not intercept))) > 0
        if classes > 2:  # only a penalty can tell apart coefficients that differ by a constant over classes
            movable[0] &= scale[0] > 0
        return cls(
            design.shifted(shift) if shift.any() else design, y, scale, norm, movable, like_beta(0, shift)
        )

    @property
    def tall(self) -> bool:
        """Whether there are many more rows than columns."""
        return self.design.X.shape[0] >= 10 * self.design.X.shape[1]

    def penalty(self, lam: float, l1_ratio: float) -> Penalty:
        """The elastic net of strength ``lam``."""
        return Penalty(lam * l1_ratio * self.scale, lam * (1 - l1_ratio) * self.scale**2)

    def columns(self, keep: np.ndarray) -> Self:
        """The same problem on the columns of ``beta`` at the positions ``keep``."""
        arrays = {
            name: getattr(self, name).take(keep, axis=1) for name in ("scale", "norm", "movable", "shift")
        }
        return replace(self, design=self.design.columns(keep), **arrays)

    def base_rate(self) -> np.ndarray:
        """The best coefficients whose slopes are all zero."""
        beta = np.zeros(self.scale.shape)
        totals = np.bincount(self.y, self.design.w)
        beta[:, 0] = np.log(totals / totals[0])[-len(beta) :]
        return beta * self.movable

    def evaluate(self, beta: np.ndarray) -> Point:
        """The loss and its gradient, in one pass over X."""
        z = np.empty((len(beta), len(self.y)))

        def of_block(rows: slice, X: Matrix) -> np.ndarray:
            z[:, rows], w = scores(X, beta), self.design.w[rows]
            losses, residual = loss_and_residual(z[:, rows], self.y[rows])
            return np.concatenate([[w @ losses], column_sums(X, w * residual).ravel()])

        sums = self.design.total(of_block)
        return Point(beta, z, sums[0], sums[1:].reshape(beta.shape))

    def gradient(self, z: np.ndarray) -> np.ndarray:
        """The gradient alone, where the scores are already known."""
        return self.design.sums(self.design.w * loss_and_residual(z, self.y)[1])

    def every(self, stride: int) -> Self:
        """The same problem on every ``stride``-th row."""
        return replace(self, design=self.design.every(stride), y=self.y[::stride])

    def hessian(self, z: np.ndarray, keep: np.ndarray, stride: int = 1) -> np.ndarray:
        """The Hessian by ``beta[:, keep].ravel()``, from every ``stride``-th row."""
        design = self.design.every(stride).columns(keep)
        dtype = float if stride == 1 else np.float32  # twice as fast, and a sample is rough anyway
        return hessian_from(z[:, ::stride], lambda h: design.gram(h, dtype))

    def reported(self, beta: np.ndarray, l1_ratio: float) -> np.ndarray:
        """Undo the shift, and make whatever is free to do so sum to zero over the classes."""
        beta = beta.copy()
        beta[..., 0] -= np.vecdot(beta, self.shift)
        if len(self.scale) > 1:
            free = slice(0, 1) if l1_ratio > 0 else slice(None)
            beta[..., free] -= beta[..., free].mean(axis=-2, keepdims=True)
        return beta
