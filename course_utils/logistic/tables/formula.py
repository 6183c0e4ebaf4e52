"""Formulas. formulaic parses one and evaluates its splines and transforms; `encoding` lays out the result."""

from collections.abc import Hashable
from itertools import product

import numpy as np
import pandas as pd
from formulaic.utils.stateful_transforms import stateful_eval

from ...arguments import listing
from .columns import Columns, Values, learn_columns
from .formula_language import FUNCTIONS, inputs_of, parse


class Formula:
    """A formula's factors, such as ``np.log(income)``, and what they learnt in fitting, such as knots.

    A factor gives one derived column, or several if it is a spline.
    """

    def __init__(self, text: str, table: pd.DataFrame) -> None:
        terms = parse(text, table)
        self.has_intercept = "1" in [str(term) for term in terms]
        self.terms = [[factor.expr for factor in term.factors] for term in terms if str(term) != "1"]
        self.inputs_of = {factor: inputs_of(factor, table) for term in self.terms for factor in term}
        self.stepped: set[Hashable] = set()  # the inputs of factors that jump, such as I(age > 65)
        self.learnt: dict[str, dict] = {factor: {} for factor in self.inputs_of}
        self.derived_from: dict[str, list[Hashable]] = {}
        self.inputs_behind: dict[Hashable, list[Hashable]] = {}

    def learn(self, table: pd.DataFrame) -> dict[Hashable, pd.Series]:
        """Read the columns that the formula uses, and return the derived columns."""
        used = dict.fromkeys(name for names in self.inputs_of.values() for name in names)
        self.inputs: Columns
        self.inputs, values = learn_columns({name: table[name] for name in used})
        self.spreads = {name: (part.min(), part.max(), part.std()) for name, part in values.items()}
        derived: dict[Hashable, pd.Series] = {}
        for factor in self.inputs_of:
            columns = self._evaluate(factor, values)
            first = next(iter(columns.values()))
            if first.dtype.kind == "f" and (undefined := np.count_nonzero(~np.isfinite(first))):
                raise ValueError(
                    f"The formula's term {factor!r} is infinite or undefined in {undefined:,} rows. For the "
                    "logarithm of a column with zeros, use np.log1p."
                )
            if factor not in self.inputs:
                self._check_row_by_row(factor, values, first)
                if first.dtype.kind != "f" or (first * (1 - first) == 0).all():
                    self.stepped.update(self.inputs_of[factor])
            if repeated := [name for name in columns if name in derived]:
                raise ValueError(
                    f"The formula gives {listing(repeated)} in two ways. Write it the same each time."
                )
            self.derived_from[factor] = list(columns)
            self.inputs_behind |= dict.fromkeys(columns, self.inputs_of[factor])
            derived |= columns
        return derived

    def products(self) -> list[tuple[Hashable, ...]]:
        """The derived columns that each term multiplies."""
        return [names for term in self.terms for names in product(*(self.derived_from[f] for f in term))]

    def derive(self, values: Values, wanted: Columns) -> dict[Hashable, pd.Series]:
        """The ``wanted`` derived columns of new rows."""
        derived: dict[Hashable, pd.Series] = {}
        for factor, names in self.derived_from.items():
            if any(name in wanted for name in names):
                derived |= self._evaluate(factor, values)
        return derived

    def _evaluate(self, factor: str, values: Values) -> dict[Hashable, pd.Series]:
        inputs = {name: self.inputs[name].series(values[name]) for name in self.inputs_of[factor]}
        if factor in inputs:
            return {factor: inputs[factor]}
        try:
            with np.errstate(all="ignore"):  # the log of 0 is refused later, by name
                result = stateful_eval(factor, FUNCTIONS | inputs, None, self.learnt[factor], None)
        except Exception as error:
            raise ValueError(f"The formula's term {factor!r} cannot be worked out: {error}.") from error
        result = getattr(result, "__wrapped__", result)
        if np.ndim(result) == 2:
            result = dict(enumerate(np.asarray(result).T, 1))
        if isinstance(result, dict):
            return {f"{factor}[{key}]": pd.Series(part) for key, part in result.items()}
        just_one_column = factor.startswith("C(") and factor.split(",")[0].strip("C()`") in inputs
        if just_one_column and len(inputs) == 1 and next(iter(inputs)) not in self.inputs_of:
            return {next(iter(inputs)): pd.Series(result)}  # "housing[rent]" reads better than the whole call
        return {factor: pd.Series(result)}

    def _check_row_by_row(self, factor: str, values: Values, column: pd.Series) -> None:
        """Refuse a factor such as ``I(x - x.mean())``, whose value for a case depends on the other rows."""
        if column.isna().any():
            return
        ranks = pd.factorize(column)[0] if column.dtype.kind not in "biuf" else column.to_numpy()
        for row in {ranks.argmin(), ranks.argmax()}:
            one_case = {name: part[[row]] for name, part in values.items()}
            alone = next(iter(self._evaluate(factor, one_case).values())).iloc[0]
            among_others = column.iloc[row]
            if alone != among_others and not (column.dtype.kind == "f" and np.isclose(alone, among_others)):
                raise ValueError(
                    f"The formula's term {factor!r} depends on the other rows, so it would mean something else on "
                    "new ones. Use center() or scale(), which remember what they learn, or write the number in."
                )
