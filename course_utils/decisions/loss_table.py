"""Read and check the nested dictionaries or DataFrame from which a loss matrix is made."""

from collections.abc import Hashable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from .inputs import Floats, Rows, show

Table: TypeAlias = Mapping[Any, Any] | pd.DataFrame


def read_cells(
    by_action: Table | None, by_outcome: Table | None
) -> tuple[tuple[Hashable, ...], tuple[Hashable, ...], dict[tuple[Hashable, Hashable], Any]]:
    """Return the outcomes, the actions and ``{(outcome, action): loss}``, outcome by outcome."""
    if (by_action is None) == (by_outcome is None):
        raise TypeError("Give exactly one of by_action={action: {outcome: loss}} and by_outcome=.")
    table = by_outcome if by_action is None else by_action
    if isinstance(table, pd.DataFrame):
        if not (table.index.is_unique and table.columns.is_unique):
            raise ValueError("The table of losses repeats a row or column label. Name each one once.")
        table = table.to_dict("index")
    if not isinstance(table, Mapping):
        raise TypeError("Losses need labels: give a dictionary of dictionaries, or a DataFrame.")
    inner = tuple(dict.fromkeys(key for row in table.values() if isinstance(row, Mapping) for key in row))
    outcomes, actions = (tuple(table), inner) if by_action is None else (inner, tuple(table))
    if len(outcomes) < 2 or len(actions) < 2:
        raise ValueError(
            f"A decision needs two or more outcomes and actions, but the outcomes are [{show(outcomes)}] "
            f"and the actions [{show(actions)}]. Name them in a dictionary of dictionaries."
        )
    cells = {}
    for y in outcomes:
        for a in actions:
            row, key = (table[y], a) if by_action is None else (table[a], y)
            if isinstance(row, Mapping) and key in row:
                cells[y, a] = row[key]
            elif by_action is not None and not isinstance(row, Mapping):
                if np.shape(row) == (len(outcomes),):
                    raise ValueError(
                        f"The losses of action {show([a])} could be one per outcome or one per case. "
                        f"Give a dictionary with the keys {show(outcomes)}."
                    )
                cells[y, a] = row
            else:
                raise ValueError(
                    f"The loss of {_name(y, a)} is missing. Give one for each of the outcomes "
                    f"{show(outcomes)} with each of the actions {show(actions)}."
                )
    return outcomes, actions, cells


def stack_cells(cells: dict[tuple[Hashable, Hashable], Any]) -> tuple[Floats, Rows | None]:
    """Return a row of losses per cell, and the cases they belong to, or None if all cases share them."""
    indexes = [cell.index for cell in cells.values() if isinstance(cell, pd.Series)]
    rows: Rows | None = indexes[0] if indexes else None
    if not all(index.is_unique for index in indexes):
        raise ValueError("Losses per case need a unique index. Use reset_index(drop=True) before splitting.")
    values = []
    for (y, a), cell in cells.items():
        if isinstance(cell, pd.Series):
            if not cell.index.equals(rows) and not (
                len(cell) == len(indexes[0]) and cell.index.isin(rows).all()
            ):
                raise ValueError(f"The loss of {_name(y, a)} has other index labels than the other losses.")
            cell = cell.reindex(rows)
        value = _numbers(cell, _name(y, a))
        if value.ndim and not isinstance(cell, pd.Series):
            rows = range(len(value)) if rows is None else rows
            if indexes or len(value) != len(rows):
                raise ValueError(
                    f"The loss of {_name(y, a)} cannot be paired with the other losses per case. "
                    "Give them all as Series, or all as arrays of one length."
                )
        values.append(value)
    return np.stack(np.broadcast_arrays(*values)), rows


def _numbers(cell: Any, name: str) -> Floats:
    try:
        value = (
            cell.to_numpy(float, na_value=np.nan) if isinstance(cell, pd.Series) else np.asarray(cell, float)
        )
    except (TypeError, ValueError) as error:
        raise ValueError(f"The loss of {name} must be a number, or a number per case: {error}") from None
    if value.ndim > 1 or value.size == 0:
        raise ValueError(f"The loss of {name} must be a number or a vector, but has shape {value.shape}.")
    if bad := np.count_nonzero(~np.isfinite(value)):
        where = f" for {bad} case(s)" if value.ndim else ""
        raise ValueError(f"The loss of {name} is missing (NaN) or infinite{where}. Give a finite number.")
    return value


def _name(outcome: Hashable, action: Hashable) -> str:
    return f"action {show([action])} under outcome {show([outcome])}"
