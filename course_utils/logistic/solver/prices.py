"""Roughly what a stored Hessian costs, in passes over X.

Times are in units of reading one entry of a dense X. They were measured with OpenBLAS on one core, and only
steer the choices in `hessian.py`.
"""

import numpy as np

from .block import Matrix

PYTHON_OVERHEAD = 600_000  # of the few dozen NumPy calls in a step, however small X is
EXPONENTIAL = 30  # a score's exponential and logarithm
SPARSE_READ = 5  # a stored entry of a sparse X, whose position must be looked up too
SPARSE_PRODUCT = 10  # a product of two such entries
GRAM_RATE = 12  # products of two entries in the time of one read, since BLAS works in the cache
CHOLESKY_RATE = 25  # the same for a factorisation, which takes a third of size^3 operations
SOLVES = 8  # factorisations in the life of a matrix: one for each step of a typical fit


def prices(X: Matrix, classes: int) -> tuple[float, float]:
    """To form the Hessian from all the cases, and to factorise it at each step, for ``classes`` rows of beta."""
    n, width = X.shape[0], 1 + X.shape[1]
    if isinstance(X, np.ndarray):
        reads = X.size
        per_case = 2 * width + width**2 / GRAM_RATE  # read the row and write it weighted, then multiply
    else:
        reads = SPARSE_READ * X.nnz
        per_case = SPARSE_PRODUCT * (1 + X.nnz / n) ** 2
    # One reading serves several classes, so a pass grows more slowly than their number.
    one_pass = reads * classes**0.5 + EXPONENTIAL * n * classes + PYTHON_OVERHEAD
    pairs = max(classes * (classes - 1) // 2, 1)  # of classes, each with a weighted Gram matrix
    return pairs * n * per_case / one_pass, SOLVES * (classes * width) ** 3 / CHOLESKY_RATE / one_pass
