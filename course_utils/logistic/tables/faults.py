"""What can be wrong with a column. Each check describes the fault and its remedy, or returns None."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from ...arguments import MOST_LEVELS, listing, not_numbers, spelling
from ..solver.block import Matrix

FEW_LEVELS = 5  # so few values are levels even in a tiny table
MOST_BANDS = 20  # a few values such as "12 kg" may be levels, but dozens are measurements
MOST_UNITS = 5  # measurements share a few units, whereas the letters of IDs such as "0002-ORFBO" all differ
MOST_FAULTS = 100  # in one message

NUMBER = re.compile(r"[-+−(]?[$£€]?\s?-?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?\s?[%$£€)]?")
QUANTITY = re.compile(r"-?\d[\d.,:]*\s?(?P<unit>\D{0,8})")  # such as "12 kg" or "7:30"
DATE = re.compile(
    r"(\d{4}[-/]\d\d?([-/]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}"
    r"|[A-Za-z]{3,9} \d\d?, \d{4}|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- ]\d{4}"
    r"|\d{4}-[A-Za-z]{3}(-\d\d)?)([T ]\d\d?:.*)?"
)
DATE_REMEDY = "Turn them into numbers, such as days since a start, or drop the column"
KEEP = "If its values really are levels, say so with .astype('category')"


def raise_faults(faults: Mapping[Hashable, str | None]) -> None:
    """Report every faulty column at once."""
    lines = [f"\n  - {name!r} {fault}." for name, fault in faults.items() if fault]
    if lines:
        more = f"\n  - and {len(lines) - MOST_FAULTS} more." if len(lines) > MOST_FAULTS else ""
        raise ValueError(f"Some columns of X cannot be used as they are:{''.join(lines[:MOST_FAULTS])}{more}")


def missing_fault(missing: np.ndarray) -> str | None:
    """Missing or infinite values."""
    if not (count := int(np.count_nonzero(missing))):
        return None
    plural = "s" if count > 1 else ""
    return f"has {count:,} missing or infinite value{plural} (NaN or inf). Fill in or drop those rows"


def refuse_numbers(X: Matrix, suspect: np.ndarray, names: Sequence[Hashable]) -> None:
    """Say what is wrong with each ``suspect`` column. A sum over its rows shows which to suspect, in one pass."""
    faults = {}
    for j in suspect.nonzero()[0].tolist():
        values = X[:, j] if isinstance(X, np.ndarray) else X[:, [j]].data
        extreme = f"holds numbers such as {abs(values).max():.0e}, too extreme to square. Change its units"
        faults[names[j]] = missing_fault(~np.isfinite(values)) or extreme
    raise_faults(faults)


def type_fault(values: pd.Series) -> str | None:
    """A type that is neither numbers nor levels."""
    kind = pd.api.types.infer_dtype(values)
    if kind in {"categorical", "string", "empty"} or values.isna().all():
        return None
    if kind.startswith(("date", "time", "period")):
        return f"holds dates or times, such as {values.dropna().iloc[0]}. {DATE_REMEDY}"
    examples = {type(value): value for value in values.dropna()}
    return f"holds values such as {listing(examples.values())}. Make it all numbers or all text"


def look_alikes(labels: Iterable[object]) -> list[str]:
    """The labels that differ from another only by case or surrounding spaces."""
    groups = defaultdict(list)
    for label in labels:
        if isinstance(label, str):
            groups[spelling(label)].append(str(label))
    return [label for group in groups.values() if len(group) > 1 for label in group]


def _mostly_numbers(texts: list[str]) -> bool:
    """Whether at least half of these distinct values are numbers, or are many measurements with a unit."""
    numbers = sum(bool(NUMBER.fullmatch(text.strip())) for text in texts)
    units = [match["unit"] for text in texts if (match := QUANTITY.fullmatch(text.strip()))]
    measurements = len(units) if len(texts) > MOST_BANDS and len(set(units)) <= MOST_UNITS else 0
    return 2 * max(numbers, measurements) >= max(len(texts), 1)


def text_fault(levels: pd.Index, codes: np.ndarray) -> str | None:
    """Text that is probably not a set of levels."""
    sample = list(levels[:: len(levels) // MOST_LEVELS + 1])
    dates = [text for text in sample if DATE.fullmatch(text.strip())]
    if 2 * len(dates) > len(sample):
        return f"holds dates, such as {dates[0]!r}. {DATE_REMEDY}"
    if _mostly_numbers(sample):
        odd = not_numbers(levels) or sample
        return (
            f"looks like numbers but was read as text, with values such as {listing(odd[:3])}. Convert it, with "
            f"pd.to_numeric or with read_csv's na_values, decimal and thousands. {KEEP}"
        )
    if len(levels) > min(max(len(codes) / 2, FEW_LEVELS), MOST_LEVELS):
        return (
            f"has {len(levels):,} different values in {len(codes):,} rows, such as {sample[0]!r}, like an ID or free "
            f"text. Drop it. {KEEP}"
        )
    if alike := look_alikes(levels):
        return (
            f"has levels that differ only by case or spaces: {listing(alike)}. Use .str.strip().str.lower()"
        )
    if blank := [j for j, text in enumerate(sample) if not text.strip()]:
        return f"is blank ({sample[blank[0]]!r}) in {np.isin(codes, blank).sum():,} rows. Name that level, or drop them"
    return None
