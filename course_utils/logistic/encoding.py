"""From a table to a matrix of numbers, the same way when fitting and when predicting."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from .checks import check_finite, column_fault, missing_fault, raise_faults, text_fault
from .design import Matrix
from .errors import CollinearityError, listing


class Column(NamedTuple):
    """A column of the table. One with ``levels`` becomes an indicator for each but the first ``dropped``."""

    name: Hashable
    levels: pd.Index | None = None
    dropped: int = 0
    boolean: bool = False

    @property
    def terms(self) -> list[str]:
        if self.levels is None:
            return [str(self.name)]
        return [f"{self.name}[{level}]" for level in self.levels[self.dropped :]]


def as_table(X: Any) -> Matrix | pd.DataFrame:
    """A DataFrame if ``X`` has column names, or else a two-dimensional array of numbers."""
    if not isinstance(X, pd.DataFrame) and hasattr(X, "columns"):  # another library's data frame
        X = pd.DataFrame({name: np.asarray(X[name]) for name in X.columns})
    if isinstance(X, pd.DataFrame):
        if X.empty:
            raise ValueError(f"X is empty: it has {X.shape[0]} rows and {X.shape[1]} columns.")
        if not X.columns.is_unique:
            raise ValueError(
                f"X has several columns named {listing(X.columns[X.columns.duplicated()])}. Rename them."
            )
        return X
    if isinstance(X, pd.Series):
        raise ValueError(
            "X is a Series, but must have rows and columns. Reshape your data: X.to_frame() if it is one column, "
            "or table.loc[[label]], with double brackets, for one case."
        )
    if np.ma.is_masked(X):
        X = X.astype(float).filled(np.nan)
    try:
        X = check_array(X, accept_sparse="csc", dtype=[np.float64, np.float32], ensure_all_finite=False)
    except ValueError as error:
        if "convert string" not in str(error):
            raise
        raise ValueError(
            f"X is an array with text in it ({error}). Pass a DataFrame, to have text encoded."
        ) from None
    return sparse.csc_array(X, dtype=float) if sparse.issparse(X) else X


def _is_number(values: pd.Series) -> bool:
    if values.dtype == object:
        return pd.api.types.infer_dtype(values) in {
            "integer",
            "floating",
            "mixed-integer-float",
            "boolean",
            "decimal",
        }
    return values.dtype.kind in "biuf"


def _factorise(values: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each row's position among the column's levels, or -1 where it is missing."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.array.codes, values.dtype.categories
    return pd.factorize(values, sort=True)


@dataclass(frozen=True)
class Encoding:
    """The columns seen in fitting. ``named`` says whether they came with names."""

    columns: list[Column]
    named: bool

    @classmethod
    def learn(cls, X: Matrix | pd.DataFrame, penalised: bool, intercept: bool) -> tuple["Encoding", Matrix]:
        """Work out the encoding of ``X``, and apply it.

        A reference level is dropped only where that changes no prediction, whichever level it is.
        """
        if not isinstance(X, pd.DataFrame):
            encoding = cls([Column(f"x{j}") for j in range(X.shape[1])], named=False)
            return encoding, encoding.apply(X)
        if (X.dtypes == np.float64).all():  # nothing to encode, and usually nothing to copy
            encoding = cls([Column(name) for name in X.columns], named=True)
            return encoding, encoding.apply(X.to_numpy())
        columns, parts, faults, empty = [], [], [], []
        for name, values in X.items():
            if _is_number(values):
                column, part = (
                    Column(name, boolean=values.dtype.kind == "b"),
                    values.to_numpy(float, na_value=np.nan),
                )
                fault = missing_fault(~np.isfinite(part))
            elif not (fault := column_fault(values)):
                part, levels = _factorise(values)
                drop = intercept and len(levels) > 1 and (len(levels) == 2 or not penalised)
                column = Column(name, levels, dropped=int(drop))
                intercept |= not penalised  # a full set of indicators does an intercept's work
                declared = isinstance(values.dtype, pd.CategoricalDtype)
                fault = (not declared and text_fault(levels, part)) or missing_fault(part < 0)
                if declared and not fault and not penalised:
                    empty += [f"{name}[{v}]" for v in levels[np.bincount(part, minlength=len(levels)) == 0]]
            if fault:
                faults.append((name, fault))
            else:
                columns.append(column)
                parts.append(part)
        raise_faults(faults)
        if empty:
            raise CollinearityError(
                f"No row has the declared levels {listing(empty, 100)}, so their coefficients cannot be estimated. "
                "Use .cat.remove_unused_categories() on those columns, or set lam > 0."
            )
        encoding = cls(columns, named=True)
        return encoding, encoding._assemble(parts)

    @property
    def terms(self) -> list[str]:
        """The names of the matrix's columns."""
        return [term for column in self.columns for term in column.terms]

    def spans(self) -> Iterator[tuple[Column, slice]]:
        """Each column of the table, with the columns of the matrix that it fills."""
        start = 0
        for column in self.columns:
            stop = start + (1 if column.levels is None else len(column.levels) - column.dropped)
            yield column, slice(start, stop)
            start = stop

    def references(self) -> list[slice]:
        """The spans whose first indicator is a reference level that was not dropped."""
        return [s for c, s in self.spans() if c.levels is not None and not c.dropped and len(c.levels) > 1]

    def involved(self, slopes: np.ndarray) -> Iterator[str]:
        """The terms that these slopes single out. Of a column's levels those are the odd ones, reference or not."""
        small = 1e-9 * np.abs(slopes).max()
        for column, span in self.spans():
            part = slopes[:, span]
            if column.levels is not None:
                part = np.pad(part, ((0, 0), (column.dropped, 0)))
                part = part - np.median(part, axis=1, keepdims=True)
            for term, size in zip(column._replace(dropped=0).terms, np.abs(part).max(axis=0), strict=True):
                if size > small:
                    yield term

    def apply(self, X: Matrix | pd.DataFrame, owner: str = "the model") -> Matrix:
        """Encode ``X`` as the training table was encoded."""
        names = [column.name for column in self.columns]
        if not (self.named and isinstance(X, pd.DataFrame)):
            if any(column.levels is not None for column in self.columns):
                raise ValueError(
                    f"The model was fitted to a table with text: X must be a DataFrame of {listing(names)}."
                )
            if X.shape[1] != len(names):
                raise ValueError(
                    f"X has {X.shape[1]} features, but {owner} is expecting {len(names)} features as input."
                )
            X = as_table(X.to_numpy()) if isinstance(X, pd.DataFrame) else X
            check_finite(X, names)
            return X
        if absent := [name for name in names if name not in X.columns]:
            raise ValueError(f"X lacks the columns {listing(absent, 100)}, which the model was fitted with.")
        parts, faults = zip(*(_read(column, X[column.name]) for column in self.columns), strict=True)
        raise_faults([(name, fault) for name, fault in zip(names, faults, strict=True) if fault])
        return self._assemble(list(parts))

    def _assemble(self, parts: list[np.ndarray]) -> Matrix:
        """Lay out numbers and level codes as a matrix, which is sparse if it would be nearly all zeros."""
        n, spans = len(parts[0]), list(self.spans())
        width = spans[-1][1].stop
        if width > max(200, 10 * len(parts)):
            return sparse.hstack(
                [
                    sparse.csc_array(part[:, None])
                    if c.levels is None
                    else sparse.csc_array((np.ones(n), (np.arange(n), part)), (n, len(c.levels)))[
                        :, c.dropped :
                    ]
                    for (c, _), part in zip(spans, parts, strict=True)
                ],
                format="csc",
            )
        transposed = np.empty((width, n))
        for (c, span), part in zip(spans, parts, strict=True):
            transposed[span] = (
                part if c.levels is None else part == np.arange(c.dropped, len(c.levels))[:, None]
            )
        return transposed.T


def _read(column: Column, values: pd.Series) -> tuple[np.ndarray, str | None]:
    """A new column's numbers or level codes, and what is wrong with it."""
    if column.levels is None:
        if not _is_number(values) and values.notna().any():
            words = values[pd.to_numeric(values.astype(object), errors="coerce").isna() & values.notna()]
            example = (words if len(words) else values).iloc[0]
            return np.empty(0), f"held numbers in fitting, but now holds {values.dtype} such as {example!r}"
        numbers = values.to_numpy(float, na_value=np.nan)
        return numbers, missing_fault(~np.isfinite(numbers))
    if (
        len(values) == 1 and values.iloc[0] in column.levels
    ):  # one case at a time is common, and worth a short cut
        return np.array([column.levels.get_loc(values.iloc[0])]), None
    codes, levels = _factorise(values)
    if fault := missing_fault(codes < 0):
        return codes, fault
    known = codes if levels is column.levels else column.levels.get_indexer(levels)[codes]
    if (known < 0).any():
        return known, (
            f"has the levels {listing(levels[np.unique(codes[known < 0])], 10)}, but in fitting had only "
            f"{listing(column.levels, 10)}. Correct them, or refit with lam > 0 and a category dtype that declares them"
        )
    return known, None
