"""Sliders on the entries of a loss matrix, and the decisions that they move."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from course_utils.decisions import LossMatrix
from course_utils.interactive.sliders import Frame, Slider, SliderFigure
from course_utils.interactive.svg import GREY, INK, Panel
from course_utils.plots import colors_for

Cell = tuple[Hashable, Hashable]
CORNERS = np.array([[0, 0], [1, 0], [0.5, 1]])


def _sliders(table: pd.DataFrame, cells: Sequence[Cell]) -> list[Slider]:
    """Let each cell exceed its outcome's best loss by 1 to 10 times the matrix's smallest such excess."""
    best = table.min(axis=1)
    excess = table.sub(best, axis=0).to_numpy()
    if not excess.any():
        raise ValueError("Every action has the same losses, so there is no decision to draw.")
    steps = excess[excess > 0].min() * np.arange(1, 11)
    return [
        Slider(f"Loss of “{a}” when “{y}”", np.union1d(best[y] + steps, table.loc[y, a]), table.loc[y, a])
        for y, a in cells
    ]


def _changed(table: pd.DataFrame, cells: Sequence[Cell], values: Sequence[float]) -> LossMatrix:
    table = table.copy()
    for (outcome, action), value in zip(cells, values, strict=True):
        table.loc[outcome, action] = value
    return LossMatrix(by_outcome=table)


def threshold(y: ArrayLike, proba: ArrayLike, loss: LossMatrix, *, outcome: Hashable) -> SliderFigure:
    """Move the losses of the two errors; see the threshold and the confusion counts follow.

    Parameters
    ----------
    y : array-like of shape (n,)
        The outcomes.
    proba : array-like of shape (n,)
        Each case's probability of `outcome`.
    loss : LossMatrix
        Two outcomes and two actions. The sliders start at its losses.
    outcome : hashable
        The outcome whose probability is on the horizontal axis.

    Examples
    --------
    >>> threshold([0, 0, 1], [0.1, 0.3, 0.6], LossMatrix.binary(fp=1, fn=4), outcome=1)
    Choose “1” when P(1) > 0.200. Errors: 1 “1” when “0”, 0 “0” when “1”. Mean loss 0.333.
    """
    loss.threshold(outcome)  # refuses a matrix that has none
    table = loss.to_frame().astype(float)
    [other] = table.index.drop([outcome])
    below, above = table.loc[other].idxmin(), table.loc[outcome].idxmin()
    errors = [(other, above), (outcome, below)]
    sliders, colors = _sliders(table, errors), colors_for(table.index) | colors_for(table.columns)
    loss.realized_loss(y, loss.decide(proba, outcome=outcome))  # refuses cases that do not match the matrix
    if isinstance(y, pd.Series) and isinstance(proba, pd.Series) and not y.index.equals(proba.index):
        y = y.loc[proba.index]
    y, p = np.asarray(y), np.asarray(proba[outcome] if isinstance(proba, pd.DataFrame) else proba)

    xlabel, edges = f"Probability of “{outcome}”", np.linspace(0, 1, 51)
    floor, ceiling = table.min(axis=None), max(max(slider.values) for slider in sliders)
    lines = Panel((0, 1), (floor, ceiling), xlabel, "Expected loss")
    counts = {label: np.histogram(p[y == label].round(9), edges.round(9))[0] for label in (outcome, other)}
    tallest = max(count.max() for count in counts.values())
    sides = {0.6: "", -0.6: ""}
    cases = Panel((0, 1), (-1.6, 1.6), xlabel, f"Cases: “{other}” below, “{outcome}” above", yticks=sides)
    bars = cases.bars(edges, counts[outcome] / tallest, colors[outcome], 0.8)
    bars += cases.bars(edges, -counts[other] / tallest, colors[other], 0.8) + cases.line(
        [0, 1], [0, 0], GREY, 1
    )

    def draw(*values: float) -> Frame:
        changed = _changed(table, errors, values)
        t, actions = changed.threshold(outcome), changed.decide(p, outcome=outcome)
        n = {(o, a): int(((y == o) & (actions == a)).sum()) for o in table.index for a in table.columns}
        left = [lines.line([t, t], lines.ylim, INK, 1.5, dashed=True)]
        right = [bars, cases.line([t, t], [-1.1, 1.1], INK, 1.5, dashed=True)]  # stops short of the counts
        for action, x, anchor in [(below, 0.98, "end"), (above, 0.02, "start")]:
            ends = changed.to_frame().loc[[other, outcome], action].to_numpy()
            height = min(ends.max() + 0.03 * (ceiling - floor), ceiling - 0.06 * (ceiling - floor))
            left.append(
                lines.line([0, 1], ends, colors[action], 2.5) + lines.text(x, height, action, INK, anchor)
            )
        for label, height in [(outcome, 1.3), (other, -1.45)]:
            right.append(cases.text(0.02, height, f"{below}: {n[label, below]}", INK, "start"))
            right.append(cases.text(0.98, height, f"{above}: {n[label, above]}", INK, "end"))
        mistakes = ", ".join(f"{n[o, a]} “{a}” when “{o}”" for o, a in errors)
        mean_loss = changed.realized_loss(y, actions).mean()
        readout = (
            f"Choose “{above}” when P({outcome}) > {round(t, 9):.3f}. "
            f"Errors: {mistakes}. Mean loss {round(mean_loss, 9):.3f}."
        )
        return Frame(readout, [lines.picture(*left), cases.picture(*right)])

    alts = [
        "Each action's expected loss is a straight line in the probability. They cross at the threshold.",
        "Each outcome's histogram of probabilities, cut by the threshold into the confusion counts.",
    ]
    return SliderFigure(sliders, draw, alts)


def _region(losses: np.ndarray, action: int) -> np.ndarray:
    """The corners of the polygon of probabilities where `action` is best: cut the triangle by each rival."""
    polygon = np.eye(3)
    for rival in range(losses.shape[1]):
        excess = (polygon @ (losses[:, action] - losses[:, rival])).round(9)
        if rival < action and not excess.any():  # a tie goes to the action listed first
            return np.empty((0, 3))
        kept = []
        for p, q, e, f in zip(polygon, np.roll(polygon, -1, 0), excess, np.roll(excess, -1), strict=True):
            kept += [p] * int(e <= 0) + ([p + (q - p) * e / (e - f)] if e * f < 0 else [])
        polygon = np.reshape(kept, (-1, 3))
    return polygon


def simplex(loss: LossMatrix, *, vary: Sequence[Cell] | None = None) -> SliderFigure:
    """Move entries of a loss matrix with three outcomes; see each action's region of the simplex follow.

    Parameters
    ----------
    loss : LossMatrix
        Three outcomes and any actions. The sliders start at its losses.
    vary : list of (outcome, action), optional
        The entries that get a slider. By default, the two largest.

    Examples
    --------
    >>> loss = LossMatrix(by_outcome=pd.DataFrame(1 - np.eye(3), list("abc"), list("abc")))
    >>> simplex(loss, vary=[("c", "a")])
    With losses of 1, the share of the triangle where each action is best: “a” 33%, “b” 33%, “c” 33%.
    """
    table = loss.to_frame().astype(float)
    if len(table) != 3:
        raise ValueError(f"The triangle shows three outcomes, not {len(table)}. Merge or leave out some.")
    entries = table.stack()
    cells = list(entries.nlargest(2).index if vary is None else vary)
    if unknown := [cell for cell in cells if cell not in list(entries.index)]:
        raise ValueError(f"vary takes (outcome, action) pairs of the matrix, which has no {unknown}.")
    panel, colors = Panel((0.12, 0.98), (0.05, 1.13)), colors_for(table.columns)
    names = [(0, -0.09, "start"), (1, -0.09, "end"), (0.5, 1.04, "middle")]
    outline = "".join(
        panel.text(x, y, f"certainly “{label}”", INK, anchor)
        for label, (x, y, anchor) in zip(table.index, names, strict=True)
    )
    for edge in (1 - np.eye(3)) / 2:  # where the likeliest outcome changes
        x, y = (np.array([edge, np.full(3, 1 / 3)]) @ CORNERS).T
        outline += panel.line(x, y, GREY, 1, dashed=True)

    def draw(*values: float) -> Frame:
        losses = _changed(table, cells, values).to_frame().to_numpy()
        areas, labels, shares, height = [], [], [], 0.5
        for a, action in enumerate(table.columns):
            x, y = (_region(losses, a) @ CORNERS).T
            share = round(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)), 9)  # the shoelace formula
            shares.append(f"“{action}” {share:.0%}")
            if share:
                areas.append(panel.area(x, y, colors[action], 0.55))
            if share > 0.12:
                labels.append(panel.text(x.mean(), y.mean() - 0.02, action))
            elif share:  # too small to hold its name, so point to it from outside the triangle
                side, anchor = (0, "start") if x.mean().round(9) < 0.5 else (1, "end")
                labels.append(panel.line([x.mean(), abs(side - 0.06)], [y.mean(), height - 0.03], INK, 0.8))
                labels.append(panel.text(side, height, action, INK, anchor))
                height += 0.12
        readout = (
            f"With losses of {' and '.join(f'{value:g}' for value in values)}, "
            f"the share of the triangle where each action is best: {', '.join(shares)}."
        )
        return Frame(readout, [panel.picture(*areas, outline, *labels)])

    alt = (
        "The triangle of probabilities of three outcomes, coloured by the action of least expected loss. "
        "Dashed lines show where the likeliest outcome changes."
    )
    return SliderFigure(_sliders(table, cells), draw, [alt])
