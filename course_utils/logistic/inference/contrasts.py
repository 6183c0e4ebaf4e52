"""Coefficients as a summary shows them: against a baseline class, and against each column's reference level."""

from collections import Counter
from collections.abc import Hashable
from itertools import product
from math import prod

import numpy as np
from scipy import sparse

from ..tables.columns import Columns
from ..tables.encoding import Encoding
from ..tables.terms import Entry, Term, name_of
from .coefficients import Coefficients


class Contrasts:
    """The linear map from ``beta`` to what a summary shows: against a baseline class and the reference levels."""

    def __init__(self, fit: Coefficients, encoding: Encoding, baseline: int) -> None:
        self.fit, self.baseline = fit, baseline
        self.others = [k for k in range(len(fit.beta)) if k != baseline]
        self.recoding, names = None, encoding.names
        if encoding.encoded_terms and any(_keeps_reference(term, encoding) for term in encoding.terms):
            self.recoding, names = _against_references(encoding)
        # Without an intercept, a full set of levels may still stand in for one.
        has_stand_in = self.recoding is not None and self.recoding[[0], 1:].nnz
        self.first = 0 if encoding.intercept or has_stand_in else 1
        if self.first == 0 and "intercept" in names:
            names = ["intercept (column)" if name == "intercept" else name for name in names]
        self.names = ["intercept", *names][self.first :]

    def __call__(self, flat: np.ndarray) -> np.ndarray:
        """Apply the map to each row of ``flat``, which has a column per entry of ``beta``."""
        beta = flat.reshape(-1, *self.fit.beta.shape)
        beta = beta.take(self.others, axis=1) - beta[:, self.baseline, None]
        beta[..., 0] -= beta @ self.fit.shift
        if self.recoding is not None:
            beta = (beta.reshape(-1, beta.shape[-1]) @ self.recoding.T).reshape(*beta.shape[:2], -1)
        return beta[..., self.first :].reshape(len(beta), -1)

    def covariance(self) -> np.ndarray:
        """The covariance of what is shown."""
        assert self.fit.covariance is not None
        return self(self(self.fit.covariance).T)


def _keeps_reference(term: Term, encoding: Encoding) -> bool:
    return not term.dropped and any(size > 1 for size in term.sizes(encoding.columns).values())


def _against_references(encoding: Encoding) -> tuple[sparse.csr_array, list[str]]:
    """The matrix that rewrites a row of ``beta`` without reference levels, and the names of the slopes left."""
    columns = encoding.columns
    shown = [entry for entry in encoding.entries if all(code != 0 for _, code in entry)]
    position = {frozenset(entry): j for j, entry in enumerate([(), *shown])}
    cells: Counter[tuple[int, int]] = Counter()
    for j, entry in enumerate([(), *encoding.entries]):
        sums = [_without_reference(name, code, columns) for name, code in entry]
        for choice in product(*sums):  # multiply out
            row = position[frozenset(pair for part, _ in choice for pair in part)]
            cells[row, j] += prod(sign for _, sign in choice)
    matrix = sparse.csr_array((list(cells.values()), tuple(zip(*cells, strict=True))), dtype=float)
    return matrix, [name_of(entry, columns) for entry in shown]


def _without_reference(name: Hashable, code: int | None, columns: Columns) -> list[tuple[Entry, int]]:
    """A column or level as a sum of signed parts. A reference's indicator is 1 less those of the other levels."""
    levels = columns[name].levels
    if levels is None or code != 0:
        return [(((name, code),), 1)]
    return [((), 1), *((((name, other),), -1) for other in range(1, len(levels)))]
