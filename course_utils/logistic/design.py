"""The design matrix: every product with X, dense or sparse, a block of rows at a time.

Coefficients are an array ``beta`` with a row per row of scores. Column 0 is the intercept, whose column of
ones is never stored.
"""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from .threads import all_blas_threads

Matrix = Any  # a NumPy array or a SciPy sparse array

BLOCK_SIZE = 500_000  # entries: enough for BLAS to use threads, and still in the cache for a second product
LARGE_OFFSET = 10  # standard deviations: a column whose mean is further from zero is shifted


def scores(X: Matrix, beta: np.ndarray) -> np.ndarray:
    """z = beta_0 + X beta, with a column per case."""
    slopes = beta[:, 1:]
    product = slopes @ X.T if isinstance(X, np.ndarray) else (X @ slopes.T).T  # the quicker order for each
    return np.add(product, beta[:, :1], order="C")


def column_sums(X: Matrix, r: np.ndarray) -> np.ndarray:
    """r [1 X], in the shape of ``beta``: the gradient, when ``r`` holds the residuals."""
    return np.concatenate([r.sum(axis=1, keepdims=True), r @ X], axis=1)


def dense(X: Matrix) -> np.ndarray:
    """A small matrix as a NumPy array."""
    return X.toarray() if sparse.issparse(X) else X


@dataclass(frozen=True)
class Design:
    """The matrix ``X - shift``, which is never formed whole, and a weight for each row."""

    X: Matrix
    w: np.ndarray
    shift: np.ndarray | None = None

    def total(self, f: Callable[[slice, Matrix], Any], threads: bool = True) -> Any:
        """The sum of ``f(rows, block)`` over the blocks, each in double precision.

        Threads only slow down an ``f`` that first rewrites its block, which then sits in one core's cache.
        """
        n, d = self.X.shape
        if sparse.issparse(self.X):
            return f(slice(None), self.X)
        height = max(BLOCK_SIZE // max(d, 1), 256)

        def of_block(start: int) -> Any:
            rows = slice(start, start + height)
            return f(
                rows, np.asarray(self.X[rows], float) if self.shift is None else self.X[rows] - self.shift
            )

        if n <= height:
            return of_block(0)
        with all_blas_threads() if threads else nullcontext():
            return sum(map(of_block, range(0, n, height)))

    def per_row(self, f: Callable[[slice, Matrix], np.ndarray], height: int) -> np.ndarray:
        """The arrays ``f(rows, block)``, with ``height`` rows and a column per case, side by side."""
        result = np.empty((height, len(self.w)))

        def fill(rows: slice, X: Matrix) -> int:
            result[:, rows] = f(rows, X)
            return 0

        self.total(fill)
        return result

    def sums(self, r: np.ndarray) -> np.ndarray:
        """r [1 X]."""
        if sparse.issparse(self.X):
            return np.concatenate([r.sum(axis=1, keepdims=True), (self._transposed @ r.T).T], axis=1)
        return self.total(lambda rows, X: column_sums(X, r[:, rows]))

    @cached_property
    def _transposed(self) -> Matrix:
        return self.X.T  # SciPy takes as long to make this view as to multiply by it

    def shifted(self, shift: np.ndarray) -> "Design":
        """Subtract ``shift`` from the columns."""
        if sparse.issparse(self.X):  # a column with a large offset has next to no zeros to lose
            ones = sparse.csc_array(np.ones((len(self.w), 1)))
            return Design(self.X - ones @ sparse.csc_array(shift[None]), self.w)
        return Design(self.X - shift, self.w) if self.X.size <= BLOCK_SIZE else Design(self.X, self.w, shift)

    def columns(self, keep: np.ndarray) -> "Design":
        """The columns at the rising positions ``keep`` of ``beta``, which start with the intercept's 0."""
        if len(keep) > self.X.shape[1]:
            return self
        slopes = keep[1:] - 1
        return Design(self.X[:, slopes], self.w, None if self.shift is None else self.shift[slopes])

    def every(self, stride: int) -> "Design":
        """Every ``stride``-th row, weighted to stand for those left out."""
        return self if stride == 1 else Design(self.X[::stride], stride * self.w[::stride], self.shift)

    def moments(self, h: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance of each column, under each row of weights ``h``."""
        sums = self.total(lambda rows, X: np.array([h[:, rows] @ X, h[:, rows] @ X**2]), threads=False)
        mean, square = sums / h.sum(axis=1, keepdims=True)
        return mean, np.maximum(square - mean**2, 0)

    def gram(self, h: np.ndarray, dtype: type = float) -> np.ndarray:
        """[1 X]' diag(w h) [1 X]."""

        def of_block(rows: slice, X: Matrix) -> np.ndarray:
            root = np.sqrt(self.w[rows] * h[rows])
            A, G = (X * root[:, None]).astype(dtype, copy=False), np.empty((X.shape[1] + 1,) * 2)
            G[0, 0], G[1:, 1:] = root @ root, dense(A.T @ A)  # a matrix times itself takes half the work
            G[0, 1:] = G[1:, 0] = root.astype(dtype) @ A
            return G

        return self.total(of_block, threads=False)


def measure(design: Design) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's shift, its mean after that shift, and its standard deviation.

    Products with a column such as a timestamp lose their digits to its offset. Such a column is shifted by
    one of its own values, which also turns a constant into exact zeros.
    """
    (mean,), (variance,) = design.moments(design.w[None])
    shift = np.zeros_like(mean)
    if (offset := mean**2 > LARGE_OFFSET**2 * variance).any():
        shift[offset] = dense(design.X[[design.w.argmax()]])[0, offset]
        (mean,), (variance,) = design.shifted(shift).moments(design.w[None])
        variance[variance < (1e-15 * shift) ** 2] = 0  # 0.1 + 0.2 beside 0.3 is a constant too
    return shift, mean, np.sqrt(variance)
