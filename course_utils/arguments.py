"""The checks of arguments: rows that line up, weights, labels and settings."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, Literal, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

WeightType: TypeAlias = Literal["counts", "sampling"] | None

# As pandas infers them. A column with no values at all is "empty".
NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "boolean", "decimal", "empty"}
MOST_LEVELS = 1_000  # a text column with more is an ID or free text
WEIGHT_TYPES = (
    "weight_type='counts' if a weight of 3 means three separate cases, or weight_type='sampling' if it means "
    "one case that stands for three, as survey and class weights do"
)
UNTYPED_WEIGHTS = f"Standard errors, tests and intervals depend on what the weights mean. Set {WEIGHT_TYPES}."


def listing(labels: Iterable[Any], most: int = 10) -> str:
    """Quote some labels, so that stray spaces and numbers stored as text can be seen, and count the rest."""
    labels = list(labels)
    quoted = [repr(label.item() if isinstance(label, np.generic) else label) for label in labels[:most]]
    rest = f" and {len(labels) - most:,} more" if len(labels) > most else ""
    return ", ".join(quoted) + rest


def holds_numbers(values: pd.Series | pd.Index) -> bool:
    """Whether every value that is present is a number or a boolean, even in a column of Python objects."""
    return values.dtype.kind in "biuf" or pd.api.types.infer_dtype(values) in NUMBER_KINDS


def not_numbers(values: Any) -> list[Any]:
    """The values, of those that are present, that cannot be read as numbers."""
    present = pd.Series(values).dropna().astype(object)
    return list(present[pd.to_numeric(present, errors="coerce").isna()])


def spelling(label: Any) -> str:
    """What is left of a label without its case and surrounding spaces."""
    return str(label).strip().casefold()


def factorise(values: Any, name: str, sort: bool = False) -> tuple[np.ndarray, Any]:
    """Each case's position among the distinct ``values``, and those values. A missing one is refused."""
    codes, distinct = pd.factorize(values, sort=sort)
    if missing := np.count_nonzero(codes < 0):
        raise ValueError(f"{name} has {missing:,} missing values (NaN). Fill in or drop those rows.")
    return codes, distinct


def to_pandas(data: Any) -> Any:
    """Turn a table or column of another library, such as polars or Arrow, into pandas. Leave anything else."""
    if isinstance(data, pd.Series) and isinstance(data.dtype, pd.ArrowDtype):
        return pd.Series(data.array.__arrow_array__().to_pandas().array, data.index, name=data.name)
    if data is None or isinstance(data, np.ndarray | pd.Series | pd.DataFrame):
        return data
    foreign = nw.from_native(data, allow_series=True, pass_through=True)
    if isinstance(foreign, nw.LazyFrame):
        foreign = foreign.collect()
    if isinstance(foreign, nw.DataFrame):
        return pd.DataFrame({column.name: _column(column) for column in foreign.iter_columns()})
    return _column(foreign) if isinstance(foreign, nw.Series) else data


def _column(column: Any) -> pd.Series:
    if column.implementation.is_pyarrow():
        return column.to_native().to_pandas().rename(column.name or None)  # which keeps a dictionary's order
    if not column.implementation.is_polars():
        return column.to_pandas()
    # The conversion that polars offers needs pyarrow, which the user may not have.
    values = pd.Series(column.to_numpy(), name=column.name or None)
    if isinstance(column.dtype, nw.Enum):
        return values.astype(pd.CategoricalDtype(column.dtype.categories))
    return values.astype("category") if column.dtype == nw.Categorical else values


def shared_index(arguments: Mapping[str, Any]) -> pd.Index | None:
    """Check that the named arguments describe the same cases in the same order, and return their row labels.

    Arguments that are None are skipped. Only pandas objects have row labels, so call this before `to_pandas`.
    """
    given = {name: value for name, value in arguments.items() if value is not None}
    for name in ("sample_weight", "groups"):
        if isinstance(given.get(name), str):
            raise ValueError(f"{name} takes the column itself, not its name: {name}=table[{given[name]!r}].")
    lengths = {name: n_rows(value) for name, value in given.items()}
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{name} has {n:,}" for name, n in lengths.items())
        raise ValueError(f"The inputs need one row per case, but {found}: inconsistent numbers of samples.")
    labelled = [name for name, value in given.items() if isinstance(value, pd.Series | pd.DataFrame)]
    if not labelled:
        return None
    first, *others = labelled
    for name in others:
        if not given[name].index.equals(given[first].index):
            raise ValueError(
                f"The index of {name} differs from that of {first}, in its labels or their order, so their rows "
                "may be different cases. Pair them by label with b.loc[a.index] or, if they are already in the "
                "same order, pass one of them as .to_numpy()."
            )
    return given[first].index


def n_rows(values: Any) -> int:
    """The number of cases in a table, vector or list. A single value is one case."""
    if hasattr(values, "shape"):
        return values.shape[0] if values.shape else 1
    if hasattr(values, "__len__") and not isinstance(values, str):
        return len(values)
    array = np.asarray(values)
    return len(array) if array.ndim else 1


def read_weights(sample_weight: Any, n: int) -> np.ndarray:
    """The weight of each of `n` rows, which is 1 if none is given."""
    if sample_weight is None:
        return np.ones(n)
    try:
        w = np.asarray(sample_weight, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"sample_weight must hold a number for each row: {error}") from None
    if w.shape != (n,):
        raise ValueError(f"sample_weight must hold a number for each of {n:,} rows, but has shape {w.shape}.")
    if wrong := np.count_nonzero(~np.isfinite(w) | (w < 0)):
        raise ValueError(f"sample_weight has {wrong:,} negative, missing or infinite values.")
    if not w.any():
        raise ValueError("Every sample_weight is zero, which leaves no rows.")
    return w


def check_weight_type(weight_type: Any, w: np.ndarray) -> None:
    """Refuse an unknown kind of weight, and counts that are not whole numbers."""
    if weight_type not in (None, "counts", "sampling"):
        raise ValueError(f"weight_type is {weight_type!r}. Set {WEIGHT_TYPES}.")
    if weight_type == "counts" and not np.allclose(w, w.round(), rtol=1e-12, atol=1e-6):
        example = w[np.abs(w - w.round()).argmax()]
        raise ValueError(
            f"Counts are whole numbers, but sample_weight holds {example:g}. Set {WEIGHT_TYPES}."
        )


def check_level(level: float) -> None:
    """Refuse a coverage that is not a probability."""
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")


def check_number(name: str, value: Any, low: float, high: float = np.inf) -> None:
    """Refuse a setting that is not a finite number from ``low`` to ``high``."""
    if not isinstance(value, Real) or not (low <= float(value) <= high and float(value) < np.inf):
        wanted = f"of at least {low:g}" if high == np.inf else f"from {low:g} to {high:g}"
        raise ValueError(f"{name} must be a finite number {wanted}, not {value!r}.")


def check_flags(**flags: Any) -> None:
    """Refuse a setting that is not True or False: the text "False" would count as true."""
    for name, value in flags.items():
        if not isinstance(value, bool | np.bool_):
            raise ValueError(f"{name} must be True or False, not {value!r}.")
