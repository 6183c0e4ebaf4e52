"""The three products with [1 X] that a fit needs, for some rows of a dense or sparse X.

Coefficients are an array ``beta`` with a row per row of scores. Its column 0 is the intercept.
"""

from functools import cached_property
from typing import Any

import numpy as np

Matrix = Any  # a NumPy array or a SciPy sparse array

SMALL_PRODUCT = 1_000_000  # multiplications, up to which OpenBLAS has a quicker routine for general products


def dense(X: Matrix) -> np.ndarray:
    """A small matrix as a NumPy array."""
    return X if isinstance(X, np.ndarray) else X.toarray()


def _weighted_square(X: Matrix, h: np.ndarray) -> np.ndarray:
    """X' diag(h) X."""
    if isinstance(X, np.ndarray) and X.size * X.shape[1] > SMALL_PRODUCT:
        A = X * np.sqrt(h)[:, None]
        return A.T @ A  # BLAS takes half the time over a matrix times itself
    return dense(X.T @ (X * h[:, None]))


class Block:
    """[1 X], whose column of ones is not stored, so that X need not be copied."""

    def __init__(self, X: Matrix) -> None:
        self.X = X

    @cached_property
    def transposed(self) -> Matrix:
        """X', which SciPy takes as long to make as to multiply by."""
        return self.X.T

    def scores(self, beta: np.ndarray) -> np.ndarray:
        """z = beta_0 + X beta, with a column per case."""
        slopes = np.ascontiguousarray(beta[:, 1:].T)  # in the layout that BLAS is quickest with
        return np.add((self.X @ slopes).T, beta[:, :1], order="C")

    def sums(self, r: np.ndarray) -> np.ndarray:
        """r [1 X], in the shape of ``beta``: the gradient, when ``r`` holds the errors p - y."""
        product = r @ self.X if isinstance(self.X, np.ndarray) else (self.transposed @ r.T).T
        return np.concatenate([r.sum(axis=1, keepdims=True), product], axis=1)

    def gram(self, h: np.ndarray) -> np.ndarray:
        """[1 X]' diag(h) [1 X]."""
        G = np.empty((self.X.shape[1] + 1,) * 2)
        G[:1] = G.T[:1] = self.sums(h[None])
        G[1:, 1:] = _weighted_square(self.X, h)
        return G


class SmallBlock(Block):
    """[1 X] stored whole, as in the lessons. On a small X the time goes in calls to NumPy, and this needs fewest."""

    def __init__(self, X: np.ndarray) -> None:
        self.A = np.empty((len(X), 1 + X.shape[1]), order="F")  # each column in one piece
        self.A[:, 0], self.A[:, 1:] = 1, X
        self.X = self.A[:, 1:]

    def scores(self, beta: np.ndarray) -> np.ndarray:
        return beta @ self.A.T

    def sums(self, r: np.ndarray) -> np.ndarray:
        return r @ self.A

    def gram(self, h: np.ndarray) -> np.ndarray:
        return _weighted_square(self.A, h)
