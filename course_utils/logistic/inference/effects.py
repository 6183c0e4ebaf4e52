"""Average marginal effects, with standard errors by the delta method.

Probabilities sum to one, so the first class is left out until the end: ``p`` has a row for each of the others.
An effect is an array with such rows, holding its value and then its derivatives by their coefficients.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..likelihood import class_probabilities
from ..solver.block import Matrix
from ..tables.columns import read_columns
from ..tables.encoding import Encoding
from ..tables.terms import Term
from .coefficients import Coefficients

STEP = 1e-4  # of a column's spread, for a numerical derivative: its error is then near 1e-8 either way
STEP_AGREEMENT = 0.01  # a smooth term's derivative changes far less than this when the step is doubled


def _sensitivity(p: np.ndarray) -> np.ndarray:
    """The derivative of class k's probability by class l's score, for each case i, at [k, l, i]."""
    return p[:, None] * (np.eye(len(p))[:, :, None] - p)


class Effects:
    """Moves one column of the table ``X`` at a time, through every term that uses it."""

    def __init__(self, fit: Coefficients, encoding: Encoding, X: Any, w: np.ndarray) -> None:
        self.fit, self.encoding = fit, encoding
        by_name = encoding.named and isinstance(X, pd.DataFrame)
        self.values = read_columns(encoding.inputs, X) if by_name else {}
        self.matrix = encoding.matrix(self.values, len(w)) if by_name else encoding.apply(X)
        self.design = fit.design(self.matrix, w / w.sum())
        self.z = self.design.scores(fit.beta)
        self.p = class_probabilities(self.z)[1:]
        self.sensitivity = _sensitivity(self.p)

    def table(self) -> tuple[list[str], np.ndarray, np.ndarray]:
        """The effects' names, and their values and standard errors with a row for every class."""
        names, columns, others = [], [], slice(self.fit.beta.shape[1], None)
        for name, effect in self._each():
            effect = np.vstack([0.0 - effect.sum(axis=0), effect])  # plain negation would show a zero as -0
            value, J, std_err = effect[:, 0], effect[:, 1:], np.full(len(effect), np.nan)
            if self.fit.covariance is not None:
                std_err = np.sqrt(np.maximum(np.vecdot(J @ self.fit.covariance[others, others], J), 0))
            names.append(name)
            columns.append([value, std_err])
        values, std_errs = np.reshape(columns, (len(names), 2, len(self.z))).transpose(1, 2, 0)
        return names, values, std_errs

    def _each(self) -> Iterator[tuple[str, np.ndarray]]:
        terms: dict[Hashable, list[Term]] = defaultdict(list)
        positions: dict[Hashable, list[int]] = defaultdict(list)
        for term, span in self.encoding.spans():
            for name in {name for derived in term.names for name in self.encoding.inputs_of(derived)}:
                terms[name].append(term)
                positions[name] += range(span.start, span.stop)
        for name, column in self.encoding.inputs.items():
            moved, settings = np.array(positions[name], int), self._settings(name)
            if not settings:
                yield str(name), self._slope(moved, self._derivative(name, terms[name]))
                continue
            means = (self._mean(moved, self._with(name, value, terms[name])) for value in settings.values())
            reference = next(means)
            for label, mean in zip(list(settings)[1:], means, strict=True):
                yield str(name) if column.boolean else f"{name}[{label}]", mean - reference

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
        return self.encoding.matrix(self.values | {name: np.broadcast_to(value, n)}, n, terms)

    def _derivative(self, name: Hashable, terms: list[Term]) -> Matrix:
        """The derivative by a number column of the design's columns for ``terms``."""
        formula = self.encoding.formula
        if formula is None:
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

    def _slope(self, moved: np.ndarray, dX: Matrix) -> np.ndarray:
        """The mean derivative of the probabilities, if the design's columns ``moved`` have the derivative ``dX``."""
        p, dz = self.p, self._scores_of(moved, dX)
        dp = np.einsum("kli,li->ki", self.sensitivity, dz[1:] - dz[0])
        unit = np.eye(len(p))[:, :, None]
        d_sensitivity = dp[:, None] * (unit - p) - p[:, None] * dp  # by the product rule
        return self._average(dp, d_sensitivity, self.sensitivity, moved, dX)

    def _mean(self, moved: np.ndarray, new: Matrix) -> np.ndarray:
        """The mean probabilities, if the design's columns ``moved`` held ``new``."""
        change = new - self.matrix[:, moved]
        p = class_probabilities(self.z + self._scores_of(moved, change))[1:]
        sensitivity = _sensitivity(p)
        return self._average(p, sensitivity, sensitivity, moved, change)

    def _scores_of(self, moved: np.ndarray, dX: Matrix) -> np.ndarray:
        """What every class's scores gain if the design's columns ``moved`` gain ``dX``."""
        return self.fit.beta[:, 1 + moved] @ dX.T

    def _average(
        self, values: np.ndarray, by_z: np.ndarray, by_dz: np.ndarray, moved: np.ndarray, dX: Matrix
    ) -> np.ndarray:
        """The mean of ``values`` as an effect, given their derivatives by the scores of X and by those of ``dX``."""
        w, classes = self.design.w, len(values)
        if self.fit.covariance is None:
            return values @ w[:, None]
        jacobian = self.design.sums(w * by_z.reshape(classes**2, -1))
        jacobian[:, 1 + moved] += w * by_dz.reshape(classes**2, -1) @ dX
        return np.column_stack([values @ w, jacobian.reshape(classes, -1)])
