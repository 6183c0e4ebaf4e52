"""Spotting a column that was made from others, such as age squared, and so cannot move while they stay put."""

from typing import Any

import numpy as np

from ...arguments import listing
from ..solver.block import Matrix, dense
from ..tables.encoding import Encoding

SAMPLE_ROWS = 200  # an exact relation shows in any rows, and chance makes none in so many
MOST_COLUMNS = 300  # the search takes rows * columns^3 operations: under a second here
FEWEST_ROWS = 10  # on which a column departs from its median; fewer could fit a relation by chance
UNEXPLAINED = 0.005  # of the variance that straight lines leave: room for a logarithm with two decimals
LEAST_LEFT = 1e-8  # of a column after its partner, below which it merely repeats the partner
NOTHING_LEFT = 1e-20  # of a column's variance, below which nothing is left of it


class SampleRows:
    """A few training rows. A pickled model leaves them out, since they are somebody's records."""

    def __init__(self, X: Matrix | None) -> None:
        self.rows = None
        if X is not None and X.shape[1] <= MOST_COLUMNS:
            self.rows = X[:: (X.shape[0] // SAMPLE_ROWS) | 1].copy()  # an odd stride, in case rows alternate

    def __reduce__(self) -> tuple[Any, ...]:
        return SampleRows, (None,)


def check_columns_move_alone(encoding: Encoding, training: SampleRows, X: Matrix) -> None:
    """Refuse marginal effects if a column is a power, logarithm or product of columns with other origins."""
    rows = SampleRows(X).rows if training.rows is None else training.rows
    if rows is None or rows.shape[0] < 2 * FEWEST_ROWS:
        return
    X = dense(rows).astype(float)
    origins = [{n for name, _ in entry for n in encoding.inputs_of(name)} for entry in encoding.entries]
    is_number = np.array([all(code is None for _, code in entry) for entry in encoding.entries], bool)
    eligible = is_number & ((np.median(X, axis=0) != X).sum(axis=0) >= FEWEST_ROWS)
    for a in range(X.shape[1]):
        for b, j in _relations(X, a):
            sources = origins[a] | origins[b]
            if eligible[j] and not origins[j] & sources:
                raise ValueError(
                    f"{encoding.names[j]!r} is a power, logarithm or product of {listing(sorted(sources, key=str))}, "
                    "so neither can move while the other stays put. Fit the original columns with formula=, as in "
                    "'age + I(age**2)' or 'age * income', and the effects will go through every term."
                )


@np.errstate(all="ignore")
def _relations(X: np.ndarray, a: int) -> list[tuple[int, int]]:
    """The pairs (b, j) for which column j is linear in columns a, b and their product, or in a transform of a."""
    x, centred = X[:, a], X - X.mean(axis=0)
    line = _unit(centred[:, [a]])
    transforms = np.column_stack([np.sqrt(x), np.log(x), np.log1p(x), 1 / x, centred[:, a] ** 3])
    candidates = np.column_stack([centred * centred[:, [a]], transforms])
    # Gram-Schmidt: take from each candidate what the constant, column a and its partner explain.
    rest = _remainder(centred, line)
    candidates = _remainder(candidates - candidates.mean(axis=0), line)
    # A product's partner is its other column. Of the transforms only the cube has one, the square.
    partners = np.column_stack([rest, np.zeros(transforms.shape)])
    partners[:, -1] = candidates[:, a]
    left_by_partner = 1 - (partners.T @ rest) ** 2
    explained = (_remainder(candidates, partners).T @ rest) ** 2
    exact = (left_by_partner > LEAST_LEFT) & (explained > (1 - UNEXPLAINED) * left_by_partner)
    return [(b if b < X.shape[1] else a, j) for b, j in zip(*exact.nonzero(), strict=True)]


def _unit(A: np.ndarray) -> np.ndarray:
    return np.nan_to_num(A / np.linalg.norm(A, axis=0))


def _remainder(A: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """Each column of A less its part along a ``unit`` vector, at length 1; or zeros if nothing is left."""
    rest = A - unit * (unit * A).sum(axis=0)
    squares = (rest**2).sum(axis=0)
    return np.where(squares > NOTHING_LEFT * (A**2).sum(axis=0), rest / np.sqrt(squares), 0)
