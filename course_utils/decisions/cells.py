"""One entry of a loss matrix: given as numbers, or worked out from the table of cases in hand."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import cloudpickle
import numpy as np
import pandas as pd

from ..arguments import holds_numbers, listing, to_pandas
from .damage import with_gaps
from .expressions import column_names, columns_used, evaluate
from .inputs import Floats, Rows

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
USE_A_COLUMN = (
    'Name the column instead, as in fn="amount" or "0.1 * balance", or give a function of the table. '
    "Estimators and scorers then work it out from X, and other calls from data=."
)


@dataclass(frozen=True, eq=False)
class Given:
    """A number, or a number for each of some `rows`."""

    name: str
    values: Floats
    rows: Rows | None

    def losses(self, rows: Rows, data: Any) -> Floats:
        """Return the losses of these cases, unless they could be other cases' losses."""
        own = self.rows
        if not isinstance(own, pd.Index):
            if own is not None and len(own) != len(rows):
                raise ValueError(
                    f"{self.name} is for {len(own):,} cases, but {len(rows):,} were given. {USE_A_COLUMN}"
                )
            return self.values
        if not isinstance(rows, pd.Index):
            raise ValueError(f"{self.name} has index labels, but the cases have none. {USE_A_COLUMN}")
        if rows.equals(own):
            return self.values
        found = own.get_indexer(rows)
        if (found < 0).any():
            raise ValueError(
                f"{self.name} has no value for the cases labelled {listing(rows[found < 0])}. {USE_A_COLUMN}"
            )
        # Every file numbers its rows from 0, so only an ID can pick out some of the cases.
        is_id = not holds_numbers(own) or (own.name is not None and own.name == rows.name)
        if not is_id and not own.isin(rows).all():
            raise ValueError(
                f"{self.name} is for {len(own):,} numbered rows, and these {len(rows):,} row numbers may belong "
                f"to another table. {USE_A_COLUMN}"
            )
        return self.values[found]

    def __neg__(self) -> Self:
        return replace(self, values=0.0 - self.values)  # plain negation would display a zero as -0

    def __str__(self) -> str:
        low, high = self.values.min(), self.values.max()
        return f"{low:,.10g}" if low == high else f"{low:,.6g} to {high:,.6g} by case"


@dataclass(frozen=True)
class Computed:
    """An expression on the columns of a table, or a function of the table."""

    name: str
    rule: str | Callable[[pd.DataFrame], Any]
    sign: float = 1.0

    def losses(self, rows: Rows, data: Any) -> Floats:
        """Work out a loss for each row of `data`."""
        table, subject = to_pandas(data), f"{self.name}, {self},"
        if not isinstance(table, pd.DataFrame):
            raise ValueError(
                f"{subject} is worked out from a table with named columns. Pass these cases' rows as data=, "
                "or as X to an estimator or scorer."
            )
        if isinstance(self.rule, str):
            table = columns_used(self.rule, table, subject)
        try:
            with np.errstate(all="ignore"):  # a loss that is not finite is refused below, by name
                result = evaluate(self.rule, table) if isinstance(self.rule, str) else self.rule(table.copy())
            if isinstance(result, pd.Series) and not result.index.equals(table.index):
                raise ValueError("The result has other rows than the table.")
            values = _finite_numbers(result)
            if values.shape not in [(), (len(table),)]:
                raise ValueError(f"The result has shape {values.shape}, but there are {len(table):,} cases.")
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            text = [name for name, column in table.items() if not holds_numbers(column)]
            raise ValueError(
                f"{subject} cannot be worked out. {type(error).__name__}: {error}\nColumns with missing values: "
                f"{with_gaps(table) or 'none'}. Columns of text: {listing(text, len(text)) or 'none'}."
            ) from error
        return 0.0 + self.sign * np.broadcast_to(values, len(table))

    def own_losses(self, X: Any) -> Floats:
        """The losses of the rows of `X`, which must each be the same in any company, as an estimator's are."""
        table = to_pandas(X)
        losses = self.losses(range(0), table)
        for row in {losses.argmin(), losses.argmax()} if len(losses) > 1 else []:
            if not np.isclose(self.losses(range(1), table.iloc[[row]])[0], losses[row]):
                raise ValueError(
                    f"{self.name}, {self}, depends on the other rows, so a case's action would change with the "
                    "file that it came in. Write in the mean, or whatever it uses, as a number."
                )
        return losses

    def __neg__(self) -> Self:
        return replace(self, sign=-self.sign)

    def __str__(self) -> str:
        function = getattr(self.rule, "__name__", "function")
        text = self.rule if isinstance(self.rule, str) else f"{function}(data)"
        return text if self.sign > 0 else f"-({text})"

    def __reduce__(self) -> tuple:
        """Save a function's code: pickle saves only its name, which a lambda or a later session lacks."""
        if isinstance(self.rule, str):
            return Computed, (self.name, self.rule, self.sign)
        return _load, (self.name, cloudpickle.dumps(self.rule), self.sign, PYTHON)


def read_cell(name: str, entry: Any) -> Given | Computed:
    """Check what the user gave as one loss. `name` says which, in messages."""
    try:
        if callable(entry) or (isinstance(entry, str) and column_names(entry)):
            return Computed(name, entry)
        values = _finite_numbers(float(evaluate(entry, pd.DataFrame())) if isinstance(entry, str) else entry)
        if values.ndim > 1 or values.size == 0:
            raise ValueError(f"It has shape {values.shape}.")
    except (ArithmeticError, SyntaxError, TypeError, ValueError) as error:
        raise ValueError(
            f"{name} must be a number, a number per case or an expression, with `backticks` round a column's "
            f"name if it has spaces. {error}"
        ) from None
    if not isinstance(entry, pd.Series):
        return Given(name, values, range(len(values)) if values.ndim else None)
    if not entry.index.is_unique:
        raise ValueError(f"{name} needs a unique index. {USE_A_COLUMN}")
    return Given(name, values, entry.index)


def _finite_numbers(entry: Any) -> Floats:
    """Copy one or more losses as floats. Text is refused even if it is digits, since 2 * "12" is "1212"."""
    column = pd.Series(np.ravel(to_pandas(entry)))
    if bad := column.isna().sum() + column.isin([np.inf, -np.inf]).sum():
        raise ValueError(f"It is missing (NaN) or infinite for {bad:,} case(s).")
    if not holds_numbers(column):
        raise ValueError(f"It holds {listing(column[:1])}, which is not a number.")
    return column.to_numpy(float, copy=True).reshape(np.shape(entry))


def _load(name: str, code: bytes, sign: float, python: str) -> Computed:
    """Restore a saved function. Another version of Python may crash on its code."""
    if python != PYTHON:
        raise ValueError(
            f"{name} is a function saved by Python {python}, which Python {PYTHON} cannot run. "
            "Make the rule again, or state the loss as an expression, which any version can read."
        )
    return Computed(name, cloudpickle.loads(code), sign)
