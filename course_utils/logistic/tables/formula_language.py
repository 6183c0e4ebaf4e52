"""What a formula may say: its functions, and the mistakes that formulaic would let pass."""

import builtins
import re
from collections.abc import Hashable
from functools import partial
from itertools import combinations, pairwise
from typing import Any

import numpy as np
import pandas as pd
from formulaic import Formula as ParsedFormula
from formulaic import SimpleFormula
from formulaic.errors import FormulaicError
from formulaic.parser.algos.tokenize import tokenize
from formulaic.transforms import TRANSFORMS, basis_spline, natural_cubic_spline, stateful_transform
from formulaic.transforms.contrasts import TreatmentContrasts
from formulaic.utils.sentinels import UNSET
from formulaic.utils.variables import get_required_variables

from ...arguments import listing

CUBIC = 3  # a spline's default degree, and the times that each end knot is repeated


@stateful_transform
def _spline(x: Any, df: int | None = None, *args: Any, _state: Any = None, **options: Any) -> Any:
    """``bs``, which stays level beyond the range that it was fitted on, as scikit-learn's splines do."""
    spline = partial(basis_spline, _state=_state, **({"extrapolation": "clip"} | options))
    is_placing_knots, basis = df and not _state, spline(x, df, *args)
    knots, repeats_at_ends = _state["knots"], 2 * options.get("degree", CUBIC)
    if is_placing_knots and len(set(knots)) < len(knots) - repeats_at_ends:
        # Tied values have put two knots in one place, so take the quantiles of the distinct values.
        _state.clear()
        spline(np.unique(x), df, *args)
        basis = spline(x, df, *args)
    return basis


@stateful_transform
def _as_levels(x: Any, contrasts: Any = None, *, levels: Any = None, _state: Any = None) -> pd.Series:
    """``C``, which makes a column categorical, with the chosen reference level first."""
    x = pd.Series(x)
    if x.dtype.kind == "f" and (x == x.round()).all():
        x = x.astype(int)  # to name a level 3, not 3.0
    x = x.astype("category")
    if "order" not in _state:
        order = list(x.cat.categories if levels is None else levels)
        if unlisted := [level for level in x.dropna().unique() if level not in order]:
            raise ValueError(f"levels= leaves out {listing(unlisted)}")
        if not (contrasts is None or isinstance(contrasts, TreatmentContrasts)):
            raise ValueError("levels are always compared with a reference, as in C(x, contr.treatment('a'))")
        if contrasts is not None and contrasts.base is not UNSET:
            if contrasts.base not in order:
                raise ValueError(f"the reference {contrasts.base!r} is not among the levels {listing(order)}")
            order.insert(0, order.pop(order.index(contrasts.base)))
        _state["order"] = order
        return x.cat.set_categories(order)
    return x


@stateful_transform
def _natural_spline(x: Any, *args: Any, _state: Any = None, **options: Any) -> Any:
    """``cr``, centred so that its columns do not add up to the intercept's."""
    return natural_cubic_spline(x, *args, _state=_state, **({"constraints": "center"} | options))


FUNCTIONS = TRANSFORMS | {"bs": _spline, "cr": _natural_spline, "C": _as_levels, "pd": pd}


def parse(text: str, table: pd.DataFrame) -> SimpleFormula:
    """The terms of a formula on the columns of ``table``."""
    if not isinstance(text, str):
        raise ValueError(f"formula must be text, such as 'age + np.log(income)', not {text!r}.")
    if not all(isinstance(name, str) for name in table):
        raise ValueError("A formula needs columns named by text. Name them, as X.add_prefix('x') does.")
    try:
        parsed = ParsedFormula.from_spec(text, context={"__formulaic_variables_available__": list(table)})
    except (FormulaicError, SyntaxError) as error:
        raise ValueError(f"The formula cannot be read: {str(error).splitlines()[0]}") from None
    if not isinstance(parsed, SimpleFormula):
        raise ValueError(
            "A formula is the right-hand side alone, such as 'age + sex'. The outcome goes in y."
        )
    if not len(parsed):
        raise ValueError("The formula has no terms.")
    tokens = list(tokenize(text))
    for token in tokens:
        if token.kind is token.Kind.NAME:
            inputs_of(token.token, table)  # formulaic ignores a misspelt name after a minus sign
        elif token.kind is token.Kind.PYTHON:
            _check_names_differ(token.token)
    for base, operator in pairwise(token.token for token in tokens):
        if operator in ("^", "**") and base not in (")", "."):
            raise ValueError(
                f"In a formula, {base}{operator}2 is just {base}. For a power, write I({base}**2)."
            )
    return parsed


def _check_names_differ(code: str) -> None:
    """Inside a transform formulaic reads `a b` as a_b, and after `a b c` it reads that as `a b`_c."""
    names = dict.fromkeys(word.strip("`") for word in re.findall(r"`.*?`|\w+", code))
    for pair in combinations(names, 2):
        earlier, later = (re.sub(r"\W", "_", name) for name in pair)
        both_quoted = all(f"`{name}`" in code and not name.isidentifier() for name in pair)
        if earlier == later or (both_quoted and earlier.startswith(later)):
            raise ValueError(f"{listing(pair)} are too alike to share the term {code!r}. Rename one.")


def inputs_of(factor: str, table: pd.DataFrame) -> list[Hashable]:
    """The columns of the table that a factor uses."""
    if factor in table:
        return [factor]
    try:
        variables = get_required_variables(factor)
    except SyntaxError:  # a name in backticks that is no column
        variables = set()
    names = {
        str(v if v in table else v.root) for v in variables if not (v in FUNCTIONS and "callable" in v.roles)
    }
    inputs = sorted(name for name in names if name in table)
    unknown = sorted(names - set(inputs) - set(FUNCTIONS) - set(dir(builtins)))
    if unknown or not inputs:
        raise ValueError(
            f"The formula uses {listing(unknown or [factor])}, but X has only the columns {listing(table, 30)}. "
            "Put a name with spaces or dashes in `backticks`, and make anything else a column first."
        )
    return list(inputs)
