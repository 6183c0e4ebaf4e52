"""What can be wrong with a column. Each check describes the fault and its remedy, or returns None."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from .design import Matrix
from .errors import listing

MOST_LEVELS = 1_000  # in a text column; the category dtype has no limit
NUMBER = re.compile(r"[-+−(]?[$£€]?\s?-?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?\s?[%$£€)]?")
DATE = re.compile(
    r"(\d{4}[-/]\d\d?([-/]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}"
    r"|[A-Za-z]{3,9} \d\d?, \d{4}|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- ]\d{4}"
    r"|\d{4}-[A-Za-z]{3}(-\d\d)?)([T ]\d\d?:.*)?"
)
QUANTITY = re.compile(
    r"-?\d[\d.,:]*\s?\D{0,8}"
)  # "12 kg" or "7:30"; a few such may be levels, but not dozens
DATE_REMEDY = "Turn them into numbers, such as days since a start, or drop the column"
KEEP = "If its values really are levels, say so with .astype('category')"


def raise_faults(faults: Sequence[tuple[Hashable, str]]) -> None:
    """Report every faulty column at once."""
    if faults:
        lines = "".join(f"\n  - {name!r} {fault}." for name, fault in faults[:100])
        more = f"\n  - and {len(faults) - 100} more." if len(faults) > 100 else ""
        raise ValueError(f"Some columns of X cannot be used as they are:{lines}{more}")


def missing_fault(missing: np.ndarray) -> str | None:
    """Missing or infinite values."""
    if not (count := int(np.count_nonzero(missing))):
        return None
    return (
        f"has {count:,} missing or infinite value{'s' * (count > 1)} (NaN or inf). Fill in or drop those rows"
    )


def check_finite(X: Matrix, names: Sequence[Hashable]) -> None:
    """Refuse a matrix with missing or infinite values."""
    with np.errstate(all="ignore"):
        suspects = np.flatnonzero(
            ~np.isfinite(np.ones(X.shape[0], X.dtype) @ X)
        )  # one fast pass, and no copy
    values = (X[:, [j]].data if sparse.issparse(X) else X[:, j] for j in suspects)
    faults = (
        (names[j], missing_fault(~np.isfinite(v))) for j, v in zip(suspects.tolist(), values, strict=True)
    )
    raise_faults([(name, fault) for name, fault in faults if fault])


def column_fault(values: pd.Series) -> str | None:
    """A type that is neither numbers nor levels."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return None
    kind = pd.api.types.infer_dtype(values)
    if kind in {"string", "empty"}:
        return None
    example = next(iter(values.dropna()), None)
    if kind.startswith(("date", "time", "period")):
        return f"holds dates or times, such as {example}. {DATE_REMEDY}"
    examples = {type(value): value for value in values.dropna()}
    return f"holds values such as {listing(examples.values())}. Make it all numbers or all text"


def look_alikes(labels: Iterable[object]) -> list[str]:
    """The labels that differ from another only by case or surrounding spaces."""
    groups = defaultdict(list)
    for label in labels:
        if isinstance(label, str):
            groups[label.strip().casefold()].append(str(label))
    return [label for group in groups.values() if len(group) > 1 for label in group]


def text_fault(levels: pd.Index, codes: np.ndarray) -> str | None:
    """Text that is probably not a set of levels."""
    sample = list(levels[:: len(levels) // MOST_LEVELS + 1])
    dates = [text for text in sample if DATE.fullmatch(text.strip())]
    if 2 * len(dates) > len(sample):
        return f"holds dates, such as {dates[0]!r}. {DATE_REMEDY}"
    patterns = [NUMBER, QUANTITY] if len(levels) > 20 else [NUMBER]
    if 2 * sum(any(p.fullmatch(text.strip()) for p in patterns) for text in sample) >= max(len(sample), 1):
        odd = list(levels[pd.isna(pd.to_numeric(levels, errors="coerce"))]) or sample
        return (
            f"looks like numbers but was read as text, with values such as {listing(odd[:3])}. Convert it, with "
            f"pd.to_numeric or with read_csv's na_values, decimal and thousands. {KEEP}"
        )
    if len(levels) > min(max(len(codes) / 2, 5), MOST_LEVELS):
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
