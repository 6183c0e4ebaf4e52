"""The practice checks of a private assignment, as `course-utils release` stores them in a student's copy.

They are stored as JSON, because a pickle of a table may not open under the student's version of pandas.
"""

import base64
import json
import pickle
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .marking import Part, Rubric
from .probe import Reply


class Practice(NamedTuple):
    """An assignment without its solutions."""

    name: str
    rubrics: list[Rubric]
    numbers: Mapping[str, Sequence[Any]]


def dumps(value: Any) -> str:
    return json.dumps(_encode(value))


def loads(text: str | bytes) -> Any:
    return json.loads(text, object_hook=lambda node: _BUILDERS[node["kind"]](*node["from"]))


_BUILDERS: dict[str, Any] = {
    "Practice": Practice,
    "Rubric": Rubric,
    "Part": Part,
    "Reply": Reply,
    "tuple": lambda *items: items,
    "dict": lambda *pairs: dict(pairs),
    "range": range,
    "array": lambda items, dtype, shape: np.array(items, dtype).reshape(shape)[()],
    "Categorical": pd.Categorical.from_codes,
    "extension": pd.array,
    "RangeIndex": lambda steps, name: pd.RangeIndex.from_range(steps, name=name),
    "MultiIndex": lambda levels, names: pd.MultiIndex.from_arrays(levels, names=names),
    "Index": lambda items, name: pd.Index(items, name=name),
    "Series": lambda items, index, name: pd.Series(items, index, name=name),
    "DataFrame": lambda items, index, names: pd.DataFrame(dict(enumerate(items)), index).set_axis(
        names, axis=1
    ),
    "NA": lambda: pd.NA,
    "pickle": lambda text: pickle.loads(base64.b64decode(text)),
}


def _encode(value: Any) -> Any:
    if value is None or type(value) in (bool, int, float, str):
        return value
    if type(value) is list:
        return [_encode(item) for item in value]
    kind, *arguments = _recipe(value)
    return {"kind": kind, "from": _encode(arguments)}


def _recipe(value: Any) -> list[Any]:
    """Return the name of a builder, and the arguments from which it makes `value` again."""
    match value:
        case Rubric():
            return ["Rubric", *vars(value).values()]
        case Practice() | Part() | Reply():
            return [type(value).__name__, *value]
        case _ if type(value) is tuple:
            return ["tuple", *value]
        case dict():
            return ["dict", *map(list, value.items())]
        case range():
            return ["range", value.start, value.stop, value.step]
        case np.ndarray() | np.generic():
            items = value.astype("int64") if value.dtype.kind in "mM" else value  # times, as ticks
            return ["array", items.ravel().tolist(), value.dtype.str, value.shape]
        case pd.Categorical():
            return ["Categorical", value.codes, value.categories, value.ordered]
        case pd.api.extensions.ExtensionArray():
            return ["extension", value.tolist(), str(value.dtype)]
        case pd.RangeIndex():
            return ["RangeIndex", range(value.start, value.stop, value.step), value.name]
        case pd.MultiIndex():
            return [
                "MultiIndex",
                [value.get_level_values(i) for i in range(value.nlevels)],
                list(value.names),
            ]
        case pd.Index():
            return ["Index", _column(value), value.name]
        case pd.Series():
            return ["Series", _column(value), value.index, value.name]
        case pd.DataFrame():
            return ["DataFrame", [_column(column) for _, column in value.items()], value.index, value.columns]
        case _ if value is pd.NA:
            return ["NA"]
    # Any other object, such as a LossMatrix.
    return ["pickle", base64.b64encode(pickle.dumps(value)).decode()]


def _column(column: pd.Series | pd.Index) -> Any:
    """Return a column's values. Text goes as objects, which each version of pandas reads in its own way."""
    return column.to_numpy() if isinstance(column.dtype, np.dtype | pd.StringDtype) else column.array
