"""Average marginal effects, with standard errors by the delta method."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..likelihood import class_probabilities, probability_change
from ..solver.block import Matrix, dense
from ..tables.columns import read_columns
from ..tables.encoding import Encoding
from ..tables.terms import Term
from .coefficients import Coefficients

STEP = 1e-4  # of a column's spread, for a numerical derivative: its error is then near 1e-8 either way
STEP_AGREEMENT = 0.01  # a smooth term's derivative changes far less than this when the step is doubled

Effect = tuple[np.ndarray, np.ndarray]  # on each class's probability, and the derivatives of those by beta


def _sensitivity(p: np.ndarray) -> np.ndarray:
    """The derivative of class k's probability by class l's score, for each case i, at [k, l, i]."""
    return p[:, None] * (np.eye(len(p))[:, :, None] - p)


class Effects:
    """Moves one column of the table ``X`` at a time, through every term that uses it."""

    def __init__(self, fit: Coefficients, encoding: Encoding, X: Any, w: np.ndarray) -> None:
        self.fit, self.encoding = fit, encoding
        self.matrix = encoding.apply(X)
        self.values = (
            read_columns(encoding.inputs, X) if encoding.named and isinstance(X, pd.DataFrame) else None
        )
        self.design = fit.design(self.matrix, w / w.sum())
        self.z = self.design.scores(fit.beta)
        self.p = class_probabilities(self.z)

    def table(self) -> tuple[list[str], np.ndarray, np.ndarray]:
        """The effects' names, and their values and standard errors with a row per class."""
        names, effects, std_errs = [], [], []
        for name, (effect, jacobian) in self._each():
            names.append(name)
            effects.append(effect)
            if self.fit.covariance is None:
                std_errs.append(np.full(len(effect), np.nan))
            else:
                J = jacobian.reshape(len(effect), -1)
                std_errs.append(np.sqrt(np.maximum(np.vecdot(J @ self.fit.covariance, J), 0)))
        shape = (len(names), len(self.p))
        return names, np.reshape(effects, shape).T, np.reshape(std_errs, shape).T

    def _each(self) -> Iterator[tuple[str, Effect]]:
        encoding = self.encoding
        terms: dict[Hashable, list[Term]] = defaultdict(list)
        positions: dict[Hashable, list[int]] = defaultdict(list)
        for term, span in encoding.spans():
            for name in {name for derived in term.names for name in encoding.inputs_of(derived)}:
                terms[name].append(term)
                positions[name] += range(span.start, span.stop)
        for name, column in encoding.inputs.items():
            moved = np.array(positions[name], int)
            settings = self._settings(name)
            if not settings:
                yield str(name), self._slope(moved, self._derivative(name, terms[name]))
                continue
            reference, *others = (
                self._mean(moved, self._with(name, v, terms[name])) for v in settings.values()
            )
            for label, (mean, jacobian) in zip(list(settings)[1:], others, strict=True):
                shown = str(name) if column.boolean else f"{name}[{label}]"
                yield shown, (mean - reference[0], jacobian - reference[1])

    def _settings(self, name: Hashable) -> dict[Hashable, float]:
        """A column's levels, the reference first, with the value that stands for each. A number has none."""
        column, coded = self.encoding.inputs[name], self.encoding.columns.get(name)
        if column.boolean:
            return {False: 0.0, True: 1.0}
        # C() may have put the levels in another order.
        levels = column.levels if coded is None or coded.levels is None else coded.levels
        if levels is None:
            return {}
        if column.levels is None:  # numbers that C() made into levels
            return {level: float(level) for level in levels}
        return {level: column.levels.get_loc(level) for level in levels if level in column.levels}

    def _with(self, name: Hashable, value: Any, terms: list[Term]) -> Matrix:
        """The design's columns for ``terms``, if one column of the table held ``value``."""
        n = self.z.shape[1]
        return self.encoding.matrix((self.values or {}) | {name: np.broadcast_to(value, n)}, n, terms)

    def _derivative(self, name: Hashable, terms: list[Term]) -> Matrix:
        """The derivative by a number column of the design's columns for ``terms``."""
        formula = self.encoding.formula
        if formula is None or self.values is None:
            return np.ones((self.z.shape[1], 1))
        x, (low, high, spread) = self.values[name], formula.spreads[name]
        step = STEP * np.clip(np.abs(x), STEP * spread, spread)  # smaller near zero, where a logarithm ends

        def difference(step: np.ndarray) -> Matrix:
            # At an end of the training range look inwards only, since a spline is level beyond it.
            up, down = x + step * (x != high), x - step * (x != low)
            return (self._with(name, up, terms) - self._with(name, down, terms)) * (1 / (up - down)[:, None])

        if name not in formula.stepped:
            derivative, coarser = difference(step), difference(2 * step)
            if abs(derivative - coarser).sum() <= STEP_AGREEMENT * abs(derivative).sum():
                return derivative
        raise ValueError(
            f"{name!r} enters the formula through a step, or an infinitely steep curve, so it has no slope. Make "
            "that a column of X. A step's effect is then the change from one side to the other."
        )

    def _slope(self, moved: np.ndarray, dX: Matrix) -> Effect:
        """The mean derivative of the probabilities, if the design's columns ``moved`` have the derivative ``dX``."""
        p, w = self.p, self.design.w
        dp = probability_change(p, (dX @ self.fit.beta[:, 1 + moved].T).T)
        if self.fit.covariance is None:
            return dp @ w, np.empty(0)
        # By the product rule, beta acts through the probabilities and through the derivative of the scores.
        unit = np.eye(len(p))[:, :, None]
        jacobian = self._mean_times_row(dp[:, None] * (unit - p) - p[:, None] * dp)
        jacobian[..., 1 + moved] += self._mean_times(_sensitivity(p), dX)
        return dp @ w, jacobian

    def _mean(self, moved: np.ndarray, new: Matrix) -> Effect:
        """The mean probabilities, if the design's columns ``moved`` held ``new``."""
        change = new - self.matrix[:, moved]
        p = class_probabilities(self.z + dense(change @ self.fit.beta[:, 1 + moved].T).T)
        if self.fit.covariance is None:
            return p @ self.design.w, np.empty(0)
        sensitivity = _sensitivity(p)
        jacobian = self._mean_times_row(sensitivity)
        jacobian[..., 1 + moved] += self._mean_times(sensitivity, change)
        return p @ self.design.w, jacobian

    def _mean_times_row(self, r: np.ndarray) -> np.ndarray:
        """The mean over cases i of r[k, l, i] * [1, x_i]."""
        return self.design.sums(r.reshape(-1, r.shape[-1]) * self.design.w).reshape(*r.shape[:2], -1)

    def _mean_times(self, r: np.ndarray, A: Matrix) -> np.ndarray:
        """The mean over cases i of r[k, l, i] * A[i]."""
        return np.asarray(r.reshape(-1, r.shape[-1]) * self.design.w @ A).reshape(*r.shape[:2], -1)
