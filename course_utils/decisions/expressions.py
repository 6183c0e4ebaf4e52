"""Python expressions on a table's columns, such as ``"0.1 * np.minimum(balance, `credit limit`)"``."""

import ast
import re
from typing import Any

import numpy as np
import pandas as pd

from ..arguments import holds_numbers, listing, to_pandas

FUNCTIONS = {"np": np, "abs": abs}


def column_names(expression: str) -> dict[str, str]:
    """Map each variable of an expression to the column that it stands for."""
    tree, quoted = _parse(expression)
    variables = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]
    return {variable: quoted.get(variable, variable) for variable in variables if variable not in FUNCTIONS}


def columns_used(expression: str, table: pd.DataFrame, subject: str) -> pd.DataFrame:
    """Take the columns that an expression uses, each of which must be there once and have no gaps.

    Numbers become floats, which do not overflow. Text becomes categories, which can be compared but not
    multiplied.
    """
    used = {}
    for name in column_names(expression).values():
        if list(table).count(name) != 1:
            raise ValueError(
                f"{subject} needs one column named {name!r}, but the columns are {listing(table)}. "
                "Functions come from NumPy, as in np.log(x) or np.maximum(x, 0)."
            )
        column = to_pandas(table[name])
        if gaps := column.isna().sum():
            raise ValueError(f"{subject} needs the column {name!r}, which has {gaps:,} missing value(s).")
        used[name] = column.astype(float if holds_numbers(column) else "category")
    return pd.DataFrame(used)


def evaluate(expression: str, table: pd.DataFrame) -> Any:
    """Run an expression with a Series for each column."""
    columns = {variable: table[name] for variable, name in column_names(expression).items()}
    return eval(compile(_parse(expression)[0], "<loss>", "eval"), FUNCTIONS | columns)


def _parse(expression: str) -> tuple[ast.Expression, dict[str, str]]:
    """Parse an expression, with a variable in place of each `quoted name`."""
    quoted = {f"_column_{i}": name for i, name in enumerate(re.findall("`(.*?)`", expression))}
    variables = iter(quoted)
    return ast.parse(re.sub("`.*?`", lambda _: next(variables), expression).strip(), mode="eval"), quoted
