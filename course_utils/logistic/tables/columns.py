"""Reading a table's columns as numbers or as levels, the same way when fitting and when predicting."""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from ...arguments import holds_numbers, listing, not_numbers, to_pandas
from ..solver.block import Matrix
from .faults import missing_fault, raise_faults, text_fault, type_fault

Values = dict[Hashable, np.ndarray]  # by column: its numbers, or each row's position among its levels


class Column(NamedTuple):
    """What a column held in fitting: ``levels``, or else numbers, which may have been ``boolean``."""

    levels: pd.Index | None = None
    boolean: bool = False

    def series(self, values: np.ndarray) -> pd.Series:
        """The column again, from its numbers or level codes."""
        if self.levels is not None:
            return pd.Series(pd.Categorical.from_codes(values, self.levels))
        return pd.Series(values.astype(bool) if self.boolean else values)


Columns = dict[Hashable, Column]


def as_table(X: Any) -> Matrix | pd.DataFrame:
    """A DataFrame if ``X`` has column names, or else a two-dimensional array of numbers."""
    if type(X) is np.ndarray and X.dtype == float and X.ndim == 2 and X.size:
        return X
    X = to_pandas(X)
    if isinstance(X, pd.DataFrame):
        if X.empty:
            raise ValueError(f"X is empty: it has {X.shape[0]} rows and {X.shape[1]} columns.")
        if not X.columns.is_unique:
            repeated = X.columns[X.columns.duplicated()]
            raise ValueError(f"X has several columns named {listing(repeated)}. Rename them.")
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
            f"X is an array with text in it ({error}). Pass a DataFrame, to have text encoded. In a pipeline, "
            "use .set_output(transform='pandas')."
        ) from None
    return sparse.csc_array(X, dtype=float) if sparse.issparse(X) else X


def learn_columns(table: Mapping[Hashable, pd.Series]) -> tuple[Columns, Values]:
    """Find out what each column holds, and read it."""
    columns, values, faults = {}, {}, {}
    for name, series in table.items():
        series = to_pandas(series)
        if holds_numbers(series):
            columns[name] = Column(boolean=pd.api.types.infer_dtype(series) == "boolean")
            values[name], faults[name] = _read_numbers(series)
        elif fault := type_fault(series):
            faults[name] = fault
        else:
            codes, levels = _codes_and_levels(series, sort=True)
            columns[name], values[name] = Column(levels), codes
            declared = isinstance(series.dtype, pd.CategoricalDtype)
            faults[name] = (None if declared else text_fault(levels, codes)) or missing_fault(codes < 0)
    raise_faults(faults)
    return columns, values


def read_columns(columns: Columns, table: Mapping[Hashable, pd.Series]) -> Values:
    """Read new rows of the ``columns`` that were learnt."""
    if absent := [name for name in columns if name not in table]:
        raise ValueError(f"X lacks the columns {listing(absent, 100)}, which the model was fitted with.")
    values, faults = {}, {}
    for name, column in columns.items():
        series = to_pandas(table[name])
        if column.levels is None:
            values[name], faults[name] = _read_numbers(series)
        else:
            values[name], faults[name] = _read_levels(series, column.levels)
    raise_faults(faults)
    return values


def _codes_and_levels(series: pd.Series, sort: bool) -> tuple[np.ndarray, pd.Index]:
    """Each row's position among the column's levels, or -1 where it is missing."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        return series.array.codes, series.dtype.categories
    return pd.factorize(series, sort=sort)


def _read_numbers(series: pd.Series) -> tuple[np.ndarray, str | None]:
    """A column's numbers, and what is wrong with it."""
    if not holds_numbers(series):
        if series.isna().all():
            return np.empty(0), missing_fault(series.isna())
        example, *_ = not_numbers(series) or series.dropna()
        return np.empty(0), f"held numbers in fitting, but now holds {series.dtype} such as {example!r}"
    numbers = series.array.to_numpy(float, na_value=np.nan)
    return numbers, missing_fault(~np.isfinite(numbers))


def _read_levels(series: pd.Series, known: pd.Index) -> tuple[np.ndarray, str | None]:
    """A column's positions among the ``known`` levels, and what is wrong with it."""
    if len(series) == 1:  # one case at a time is common, and worth a short cut
        with suppress(KeyError):
            return np.array([known.get_loc(series.array[0])]), None
    codes, levels = _codes_and_levels(series, sort=False)
    if fault := missing_fault(codes < 0):
        return codes, fault
    positions = codes if levels is known else known.get_indexer(levels)[codes]
    if (positions < 0).any():
        unseen = levels[np.unique(codes[positions < 0])]
        return positions, (
            f"has the levels {listing(unseen)}, but in fitting had only {listing(known)}. Correct them, or refit "
            "with lam > 0 and a category dtype that declares them"
        )
    return positions, None
