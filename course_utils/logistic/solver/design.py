"""The design matrix: every pass over X, a block of rows at a time."""

from collections.abc import Callable
from math import ceil
from typing import Any

import numpy as np
from scipy import sparse

from .block import Block, Matrix, SmallBlock, dense
from .threads import parallel_sum

BLOCK_SIZE = 500_000  # entries, or 4 MB: a block is still in the processor's cache for its second product
FEWEST_ROWS = 256  # of a block, so that a very wide X is not taken a row or two at a time
LARGE_OFFSET = 10  # standard deviations from zero; squaring such a column wastes two digits on its mean
CONSTANT = 1e-15  # a column that varies by less than this share of its size, like 0.3 and 0.1 + 0.2


class Design:
    """The matrix ``X - shift`` and a weight for each row. A large X is shifted block by block, not copied."""

    def __init__(self, X: Matrix, w: np.ndarray, shift: np.ndarray | None = None) -> None:
        self.X, self.w, self.shift = X, w, shift
        self._only_block: Block | None = None
        if not isinstance(X, np.ndarray):
            self._only_block = Block(X)
        elif X.size <= BLOCK_SIZE:
            self._only_block = SmallBlock(X if shift is None else X - shift)
            self.X, self.shift = self._only_block.X, None

    def total(self, f: Callable[[slice, Block], Any], fewest_rows: int = FEWEST_ROWS) -> Any:
        """The sum of ``f(rows, block)`` over blocks of rows, with a dense X in double precision."""
        if self._only_block:
            return f(slice(None), self._only_block)
        n, pairs = len(self.X), ceil(self.X.size / BLOCK_SIZE / 2)  # so that two threads get equal shares
        height = max(ceil(n / pairs / 2), fewest_rows)
        blocks = [slice(start, start + height) for start in range(0, n, height)]
        return parallel_sum(lambda rows: f(rows, self._block(rows)), blocks)

    def _block(self, rows: slice) -> Block:
        return Block(np.asarray(self.X[rows], float) if self.shift is None else self.X[rows] - self.shift)

    def each(self, f: Callable[[slice, Block], Any]) -> list[Any]:
        """The results of ``f(rows, block)``, in order."""
        return self.total(lambda rows, block: [f(rows, block)])  # adding lists joins them

    def per_case(self, f: Callable[[Block], np.ndarray]) -> np.ndarray:
        """The arrays ``f(block)``, which have a column per case, side by side."""
        return np.concatenate(self.each(lambda _, block: f(block)), axis=-1)

    def scores(self, beta: np.ndarray) -> np.ndarray:
        """z = beta_0 + X beta."""
        return self.per_case(lambda block: block.scores(beta))

    def sums(self, r: np.ndarray) -> np.ndarray:
        """r [1 X]."""
        return self.total(lambda rows, block: block.sums(r[:, rows]))

    def gram(self, h: np.ndarray) -> np.ndarray:
        """[1 X]' diag(w h) [1 X]."""
        h = self.w * h
        # A block with fewer rows than columns would take longer to add to the total than to multiply.
        return self.total(lambda rows, block: block.gram(h[rows]), fewest_rows=self.X.shape[1])

    def moments(self, h: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance of each column of [1 X], under each row of weights ``h``."""

        def of_block(rows: slice, block: Block) -> np.ndarray:
            return np.array([block.sums(h[:, rows]), Block(block.X**2).sums(h[:, rows])])

        sums = self.total(of_block)
        mean, mean_square = sums / sums[..., :1]
        return mean, np.maximum(mean_square - mean**2, 0)

    def shifted(self, shift: np.ndarray) -> "Design":
        """Subtract ``shift``, whose first entry is 0, from the columns of an unshifted [1 X]."""
        if not np.count_nonzero(shift):
            return self
        if sparse.issparse(self.X):  # a column with a large offset has next to no zeros to lose
            ones = sparse.csc_array(np.ones((len(self.w), 1)))
            return Design(self.X - ones @ sparse.csc_array(shift[None, 1:]), self.w)
        return Design(self.X, self.w, shift[1:])

    def columns(self, keep: np.ndarray) -> "Design":
        """The columns at the rising positions ``keep`` of ``beta``, which start with the intercept's 0."""
        if len(keep) > self.X.shape[1]:
            return self
        slopes = keep[1:] - 1
        return Design(self.X[:, slopes], self.w, None if self.shift is None else self.shift[slopes])

    def sample(self, size: int) -> tuple[np.ndarray | slice, "Design"]:
        """The positions of up to ``size`` rows, and those rows weighted to stand for them all."""
        if size >= len(self.w):
            return slice(None), self
        rows = spread_rows(len(self.w), size)
        return rows, Design(self.X[rows], self.w[rows] * len(self.w) / len(rows), self.shift)


def summing_by(groups: np.ndarray, weights: np.ndarray) -> Matrix:
    """The sparse matrix whose product with X adds up the weighted rows of each group, numbered from 0."""
    return sparse.csr_array((weights, (groups, np.arange(len(groups)))))


def spread_rows(n: int, size: int) -> np.ndarray:
    """One row at random from each of ``size`` runs of rows. Every k-th row would mislead on alternating data."""
    if size >= n:
        return np.arange(n)
    edges = np.arange(size + 1) * n // size
    return np.random.default_rng(0).integers(edges[:-1], edges[1:])


@np.errstate(over="ignore", invalid="ignore")  # the caller names any column whose results are not finite
def measure(design: Design) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each column of [1 X]: its shift, its mean after that shift, and its standard deviation.

    Products with a column such as a timestamp lose their digits to its offset. Such a column is shifted by
    one of its own values, which also turns a constant into exact zeros.
    """
    (mean,), (variance,) = design.moments(design.w[None])
    shift = np.zeros(len(mean))
    offset = mean**2 > LARGE_OFFSET**2 * variance
    if np.count_nonzero(offset[1:]):
        heaviest_row = dense(design.X[[design.w.argmax()]])[0]
        shift[1:] = np.where(offset[1:], heaviest_row, 0)
        (mean,), (variance,) = design.shifted(shift).moments(design.w[None])
        variance[variance < (CONSTANT * shift) ** 2] = 0
    return shift, mean, np.sqrt(variance)
