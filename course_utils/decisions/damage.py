"""Spotting a damaged file: whether its columns still hold what they held when a rule was fitted."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.stats import binom

from ..arguments import MOST_LEVELS, holds_numbers, listing, not_numbers, spelling, to_pandas

LEAST_GAP_SHARE = 0.05  # any column may have some gaps, so a few rows may all be blank
GAP_DRIFT = 0.2  # the share of its values that a column may lose between files
TOO_UNLIKELY = 1e-6  # gaps with a smaller chance than this are damage


class ColumnRecord(NamedTuple):
    """A column as it was when a rule was fitted."""

    is_number: bool
    gap_share: float
    levels: frozenset

    @classmethod
    def of(cls, values: pd.Series) -> Self:
        values = to_pandas(values)
        is_text = pd.api.types.infer_dtype(values) in ("string", "categorical")
        levels = [level for level in values.unique() if isinstance(level, str)] if is_text else []
        is_number = holds_numbers(values) and values.notna().any()
        return cls(is_number, values.isna().mean(), frozenset(levels if len(levels) <= MOST_LEVELS else []))

    def damage(self, values: pd.Series) -> str | None:
        """Describe a change that an imputer or a lenient encoder would hide."""
        present = to_pandas(values).dropna()
        if present.empty:
            chance = max(self.gap_share, LEAST_GAP_SHARE) ** len(values)
            return "is blank in every row" if chance < TOO_UNLIKELY else None
        gaps, allowed = len(values) - len(present), self.gap_share + GAP_DRIFT * (1 - self.gap_share)
        if gaps and binom.sf(gaps - 1, len(values), allowed) < TOO_UNLIKELY:
            return f"is blank in {gaps:,} of {len(values):,} rows, against {self.gap_share:.0%} in fitting"
        if self.is_number and not holds_numbers(present) and (words := not_numbers(present)):
            return f"held numbers, but now holds text such as {listing(words[:1])}"
        if self.levels and holds_numbers(present):
            return f"held text, but now holds numbers such as {listing(present.iloc[:1])}"
        known = {spelling(level): level for level in self.levels}
        for value in present.unique() if known else []:
            if value not in self.levels and (level := known.get(spelling(value))):
                return f"holds {listing([value])} where it held {level!r}"
        return None


def refuse_standardised(columns: dict, in_losses: set[str]) -> None:
    """Refuse a column of the losses that an earlier step of a pipeline has evidently rescaled."""
    for name, values in columns.items():
        may_be_scaled = name in in_losses and values.dtype.kind == "f"
        if may_be_scaled and np.allclose([values.mean(), values.std(ddof=0)], [0, 1]):
            raise ValueError(
                f"The losses use {name!r}, which has been standardised. Put the pipeline inside the "
                "BayesClassifier, so that they see the column in its own units."
            )


def with_gaps(table: pd.DataFrame) -> str:
    """Quote the names of all the columns that have missing values."""
    return listing(table.columns[table.isna().any()], table.shape[1])
