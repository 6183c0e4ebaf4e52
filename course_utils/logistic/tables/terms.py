"""The terms of a model, and the columns of the design matrix that they fill.

A term is a product of columns of the table: usually just one, or several in an interaction. It fills one column
of the matrix for each combination of its levels.
"""

from collections.abc import Hashable, Iterable, Iterator
from itertools import combinations, product
from math import prod
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..solver.block import Matrix
from .columns import Columns, Values

MOST_COLUMNS = 1_000_000  # of the matrix; an interaction of a few ID-like columns could ask for billions
DENSE_WIDTH = 200  # up to here dense products are the faster, however many zeros there are
SPARSE_SHARE = 0.1  # of entries that are not zero, below which a wider matrix is kept sparse

Entry = tuple[tuple[Hashable, int | None], ...]  # a column of the matrix: (name, level code or None) pairs


class Term(NamedTuple):
    """The product of the columns ``names``. With ``dropped=1`` each one's first level gets no indicator."""

    names: tuple[Hashable, ...]
    dropped: int = 0

    def sizes(self, columns: Columns) -> dict[Hashable, int]:
        """How many indicators each of its columns with levels has."""
        levels = {name: columns[name].levels for name in self.names}
        return {name: len(found) - self.dropped for name, found in levels.items() if found is not None}

    def width(self, columns: Columns) -> int:
        """How many columns of the matrix it fills."""
        return prod(self.sizes(columns).values())

    def entries(self, columns: Columns) -> Iterator[Entry]:
        """The columns of the matrix that it fills."""
        sizes = self.sizes(columns)
        codes = [range(self.dropped, self.dropped + sizes[n]) if n in sizes else [None] for n in self.names]
        return (tuple(zip(self.names, combination, strict=True)) for combination in product(*codes))


def name_of(entry: Entry, columns: Columns) -> str:
    """Such as "age", "housing[rent]" or "age:housing[rent]"."""
    parts = []
    for name, code in entry:
        levels = columns[name].levels
        parts.append(str(name) if levels is None else f"{name}[{levels[code]}]")
    return ":".join(parts)


def choose_terms(
    products: Iterable[tuple[Hashable, ...]], columns: Columns, penalised: bool, intercept: bool
) -> list[Term]:
    """Drop reference levels only where that changes no prediction, whichever level the reference is.

    An interaction brings in the terms that lack some of its levels, ``age`` for ``age:sex``, so that a level can
    always be compared with its reference.
    """
    complete: dict[frozenset, tuple[Hashable, ...]] = {}
    for names in products:
        categorical = [name for name in names if columns[name].levels is not None]
        for count in range(len(categorical), -1, -1):
            for left_out in combinations(categorical, count):
                if margin := tuple(name for name in names if name not in left_out):
                    complete.setdefault(frozenset(margin), margin)
    terms = []
    for names in complete.values():
        sizes = list(Term(names).sizes(columns).values())
        main_effect = len(names) == len(sizes) == 1
        if main_effect:
            dropped = intercept and sizes[0] > 1 and (sizes[0] == 2 or not penalised)
            intercept |= not penalised  # a full set of indicators does an intercept's work
        else:
            dropped = not penalised
        terms.append(Term(names, int(dropped)))
    if (width := sum(term.width(columns) for term in terms)) > MOST_COLUMNS:
        raise ValueError(
            f"The model would have {width:,} terms, and the limit is {MOST_COLUMNS:,}. Merge levels."
        )
    return terms


def lay_out(terms: list[Term], columns: Columns, values: Values, n: int) -> Matrix:
    """The design matrix of ``n`` cases, which is sparse if it would be nearly all zeros."""
    parts = [_place(term, columns, values) for term in terms]
    width = sum(size for size, _, _ in parts)
    if width > DENSE_WIDTH and len(terms) < SPARSE_SHARE * width:
        blocks = []
        for size, position, value in parts:
            position = np.zeros(n, int) if position is None else position
            (rows,) = (position >= 0).nonzero()
            entries = np.ones(len(rows)) if value is None else value[rows]
            blocks.append(sparse.csc_array((entries, (rows, position[rows])), shape=(n, size)))
        return sparse.hstack(blocks, format="csc")
    transposed, start = np.empty((width, n)), 0
    for size, position, value in parts:
        block = transposed[start : start + size]
        block[:] = value if position is None else position == np.arange(size)[:, None]
        if position is not None and value is not None:
            block *= value
        start += size
    return transposed.T


def _place(term: Term, columns: Columns, values: Values) -> tuple[int, np.ndarray | None, np.ndarray | None]:
    """A term's width, and for each case which of those columns it fills (negative for none) and with what.

    Without levels there is no position, and without numbers no value.
    """
    width, position, value = 1, None, None
    for name in term.names:
        levels = columns[name].levels
        if levels is None:
            value = values[name] if value is None else value * values[name]
            continue
        size, code = len(levels) - term.dropped, values[name] - term.dropped
        position = code if position is None else np.where(code < 0, -1, position.astype(int) * size + code)
        width *= size
    return width, position, value
