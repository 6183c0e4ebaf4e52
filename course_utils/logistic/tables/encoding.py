"""From a table to a design matrix, the same way when fitting and when predicting."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from ...arguments import listing
from ..errors import CollinearityError
from ..solver.block import Matrix
from .columns import Column, Columns, Values, as_table, learn_columns, read_columns
from .faults import refuse_numbers
from .terms import Entry, Term, choose_terms, lay_out, name_of

if TYPE_CHECKING:
    from .formula import Formula


@dataclass
class Encoding:
    """The ``columns`` seen in fitting, or derived by a ``formula``, and the ``terms`` that are made of them.

    ``encoded_terms`` is None if the table is all numbers, and so is its own design matrix.
    """

    columns: Columns
    named: bool  # whether the columns came with names
    intercept: bool
    encoded_terms: list[Term] | None = None
    formula: "Formula | None" = None

    @classmethod
    def learn(cls, X: Any, formula: str | None, penalised: bool, intercept: bool) -> tuple[Self, Matrix]:
        """Work out the encoding of ``X``, and apply it."""
        named, parsed = isinstance(X, pd.DataFrame), None
        if formula is not None:
            from .formula import Formula  # formulaic takes a while to import

            if not named:
                raise ValueError("A formula needs named columns: pass X as a DataFrame.")
            parsed = Formula(formula, X)
            intercept = intercept and parsed.has_intercept
            columns, values = learn_columns(parsed.learn(X))
            products = parsed.products()
        elif named and not (X.dtypes == np.float64).all():
            columns, values = learn_columns(X)
            products = [(name,) for name in columns]
        else:  # nothing to encode, and usually nothing to copy
            names = list(X.columns) if named else [f"x{j}" for j in range(X.shape[1])]
            return cls(dict.fromkeys(names, Column()), named, intercept), X.to_numpy() if named else X
        if not penalised:
            _check_levels_have_rows(columns, values)
        terms = choose_terms(products, columns, penalised, intercept)
        return cls(columns, named, intercept, terms, parsed), lay_out(terms, columns, values, len(X))

    @property
    def inputs(self) -> Columns:
        """The columns of the user's table that the model reads."""
        return self.columns if self.formula is None else self.formula.inputs

    @cached_property
    def terms(self) -> list[Term]:
        """The terms, in the order of the matrix's columns."""
        return [Term((name,)) for name in self.columns] if self.encoded_terms is None else self.encoded_terms

    @cached_property
    def entries(self) -> list[Entry]:
        """What each column of the matrix is."""
        return [entry for term in self.terms for entry in term.entries(self.columns)]

    @cached_property
    def names(self) -> list[str]:
        """The name of each column of the matrix."""
        if self.encoded_terms is None:
            return list(map(str, self.columns))
        return [name_of(entry, self.columns) for entry in self.entries]

    def spans(self) -> Iterator[tuple[Term, slice]]:
        """Each term, with the columns of the matrix that it fills."""
        start = 0
        for term in self.terms:
            stop = start + term.width(self.columns)
            yield term, slice(start, stop)
            start = stop

    def references(self) -> Iterator[tuple[str, slice]]:
        """Each column's dropped reference level, or a boolean's False, with the indicators that are then all 0."""
        for term, span in self.spans():
            name, *others = term.names
            if not others and self.columns[name].boolean:
                yield f"{name}[False]", span
            elif not others and self.columns[name].levels is not None and term.dropped:
                yield name_of(((name, 0),), self.columns), span

    def inputs_of(self, name: Hashable) -> list[Hashable]:
        """The columns of the user's table behind one of ours."""
        return [name] if self.formula is None else self.formula.inputs_behind[name]

    def margins(self) -> dict[int, int]:
        """For each column of ``beta`` with a level or a boolean in it, the one with only its numbers."""
        if self.encoded_terms is None:
            return {}
        position = {frozenset(entry): j for j, entry in enumerate([(), *self.entries])}
        margins = {}
        for j, entry in enumerate(self.entries, 1):
            numbers = frozenset(
                (n, code) for n, code in entry if code is None and not self.columns[n].boolean
            )
            if len(numbers) < len(entry) and numbers in position:
                margins[j] = position[numbers]
        return margins

    def apply(self, X: Any, owner: str = "the model") -> Matrix:
        """Encode ``X`` as the training table was encoded."""
        if self.named and isinstance(X, pd.DataFrame):
            return self.matrix(read_columns(self.inputs, X), len(X))
        if self.formula or (self.encoded_terms and any(c.levels is not None for c in self.columns.values())):
            raise ValueError(
                f"The model reads a table by name: X must be a DataFrame of {listing(self.inputs)}."
            )
        if X.shape[1] != len(self.columns):
            raise ValueError(
                f"X has {X.shape[1]} features, but {owner} is expecting {len(self.columns)} features as input."
            )
        X = as_table(X.to_numpy()) if isinstance(X, pd.DataFrame) else X
        with np.errstate(all="ignore"):
            refuse_numbers(X, ~np.isfinite(np.ones(X.shape[0], X.dtype) @ X), self.names)
        return X

    def matrix(self, values: Values, n: int, terms: list[Term] | None = None) -> Matrix:
        """The design matrix of ``n`` cases with these ``values`` of the inputs, or its columns for some terms."""
        terms = self.terms if terms is None else terms
        if self.formula is not None:
            needed = {name: self.columns[name] for term in terms for name in term.names}
            values = read_columns(needed, self.formula.derive(values, needed))
        return lay_out(terms, self.columns, values, n)


def _check_levels_have_rows(columns: Columns, values: Values) -> None:
    empty = []
    for name, column in columns.items():
        if column.levels is not None:
            counts = np.bincount(values[name], minlength=len(column.levels))
            empty += [f"{name}[{level}]" for level in column.levels[counts == 0]]
    if empty:
        raise CollinearityError(
            f"No row has the declared levels {listing(empty, 100)}, so their coefficients cannot be estimated. "
            "Use .cat.remove_unused_categories() on those columns, or set lam > 0."
        )
