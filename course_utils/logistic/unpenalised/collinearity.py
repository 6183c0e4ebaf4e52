"""Columns that repeat what others say, so that the likelihood has many maxima."""

import numpy as np
from scipy import linalg, sparse

from ...arguments import listing
from ..errors import CollinearityError
from ..solver.block import Matrix
from ..solver.design import Design, spread_rows
from ..solver.objective import LogLoss
from ..solver.stored_hessian import MOST_COEFFICIENTS

SAMPLE_ROWS = 2_000  # plenty to find a column's typical size
NULL_EIGENVALUE = 1e-14  # relative to the largest: columns that agree to about seven digits are repeats
# The largest eigenvalue counts as this much at least, so single precision's rounding is caught.
LEAST_SPECTRUM = 10
INVOLVED = 1e-5  # a column's least share in a relation, above rounding, for it to be named
MOST_RELATIONS = 50  # in one message


def balanced(loss: LogLoss) -> tuple[Matrix, np.ndarray]:
    """X in units of each column's median size, which no outlier can distort, and the length of each row."""
    X = loss.design.X if loss.design.shift is None else loss.design.X - loss.design.shift
    sample = sparse.csc_array(abs(X[spread_rows(X.shape[0], SAMPLE_ROWS)]), dtype=float)
    nonzero_by_column = np.split(sample.data, sample.indptr[1:-1])[: X.shape[1]]
    X = X * (1 / np.array([np.median(part) if len(part) else 1.0 for part in nonzero_by_column]))
    X = X.tocsr() if sparse.issparse(X) else X
    return X, np.sqrt(1 + (X * X).sum(axis=1))


def check_collinearity(loss: LogLoss, names: list[str]) -> None:
    """Raise CollinearityError if some columns, with the intercept, are linearly dependent."""
    (n, d), movable = loss.design.X.shape, loss.movable[-1]
    terms = np.array(["intercept", *names], dtype=object)
    if d + movable[0] > n:
        raise CollinearityError(
            f"There are {d + movable[0]:,} coefficients but only {n} rows (n_samples = {n}), so the columns "
            f"{listing(names, 5)} cannot all be told apart. Use fewer columns, or set lam > 0."
        )
    constant = terms[1:][~movable[1:]]
    faults = [f"constant: {listing(constant, 100)}"] if len(constant) else []
    if 0 < movable.sum() <= MOST_COEFFICIENTS:
        faults += sorted(
            f"one follows from the others: {listing(terms[movable][r], 30)}" for r in _relations(loss)
        )
    if faults:
        lines = "".join(f"\n  - {fault}" for fault in faults[:MOST_RELATIONS])
        raise CollinearityError(
            f"Some columns add nothing, so their coefficients cannot be told apart:{lines}\n"
            "Drop the redundant columns, or set lam > 0."
        )


def _relations(loss: LogLoss) -> np.ndarray:
    """A row for each linear relation among the movable columns, which marks those in it."""
    (X, row_length), movable = balanced(loss), loss.movable[-1]
    G = Design(X, row_length**-2).gram(np.ones(len(row_length)))[np.ix_(movable, movable)]
    size = np.sqrt(G.diagonal())
    values, vectors = np.linalg.eigh(G / np.outer(size, size))
    null = vectors[:, values < NULL_EIGENVALUE * max(values[-1], LEAST_SPECTRUM)].T
    if not len(null):
        return null
    # Solve for one column of each relation, so that unrelated redundancies are listed apart.
    pivots = linalg.qr(null, pivoting=True, mode="r")[1][: len(null)]
    return np.abs(np.linalg.solve(null[:, pivots], null)) > INVOLVED
