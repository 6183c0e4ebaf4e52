"""Figures of what decisions cost: before the outcome is known, and after."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from numpy.typing import ArrayLike

from .. import decisions
from ..decisions import LossMatrix
from ..decisions.inputs import Prior, encode, label_array, read_proba, rows_of, which_outcome, with_index
from .labels import label_lines
from .style import PALETTE, Colors, colors_for, intervals, number, plain, start, write


def expected_loss(
    loss: LossMatrix,
    *,
    outcome: Hashable = None,
    xmax: float = 1.0,
    colors: Colors = None,
    ax: Axes | None = None,
) -> Axes:
    r"""Draw each action's line :math:`R(a \mid p)`, thick where it is lowest, and mark the thresholds.

    Parameters
    ----------
    loss : LossMatrix
        Two outcomes and any actions, the same for every case.
    outcome : label, optional
        The outcome whose probability runs along the axis. With outcomes 0 and 1 it defaults to 1.
    xmax : float, default 1
        Where that axis ends. Lower it to see small thresholds.

    Examples
    --------
    >>> [text.get_text() for text in expected_loss(LossMatrix.binary(fp=1, fn=4)).texts]
    ['action 0', 'action 1', '0.2']
    """
    regions = loss.regions(outcome).query("chosen")
    outcome = loss.outcomes[which_outcome(outcome, loss.outcomes)]
    knots = np.unique([0, xmax, *regions["high"].clip(upper=xmax)])
    risk = loss.expected_loss(pd.Series(knots, knots), outcome=outcome)
    ax, lines = start(ax, f"Probability of {outcome}", "Expected loss"), []
    for action, shade in colors_for(loss.actions, colors).items():
        (line,) = ax.plot(risk[action], color=shade, lw=1.5)
        if action in regions.index:
            best = risk[action].loc[regions.loc[action, "low"] : regions.loc[action, "high"]]
            (thick,) = ax.plot(best, color=shade, lw=5, solid_capstyle="butt")
            if best.index.max() - best.index.min() > 0.2 * xmax:  # long enough to carry the name
                line = thick
        line.set_label(plain(action) if isinstance(action, str) else f"action {action}")
        lines.append(line)
    envelope = risk.min(axis=1)
    # A steep line may leave the top, so that the envelope is large enough to read.
    bottom, top = envelope.min(), risk.max(axis=None)
    top = min(top, max(bottom + 2.5 * np.ptp(envelope), risk.min().max())) if np.ptp(envelope) else top
    margin = 0.06 * (top - bottom) or 1
    ax.set(xlim=(0, xmax), ylim=(bottom - margin, top + margin))
    lines += [ax.axvline(t, color=PALETTE["black"], ls=":", lw=1.2, label=number(t)) for t in knots[1:-1]]
    return label_lines(lines)


def loss_curve(
    y: ArrayLike,
    proba: ArrayLike,
    loss: LossMatrix,
    *,
    outcome: Hashable = None,
    level: float | None = 0.95,
    population_prior: Prior | None = None,
    xmax: float = 1.0,
    ax: Axes | None = None,
) -> Axes:
    """Draw the mean loss of the rule ``p > threshold`` at every threshold, and mark the formula's.

    Parameters
    ----------
    y, proba, loss, outcome, population_prior
        As for `course_utils.loss_curve`. Losses that differ by case have no single threshold to mark.
    level : float or None, default 0.95
        The coverage of the band, which joins the intervals of `compare_policies` at about 100 thresholds.
        It holds for each threshold alone, and is too wide for comparing two. None draws no band.
    xmax : float, default 1
        The largest threshold shown.

    Examples
    --------
    >>> ax = loss_curve([0, 1, 0, 1], [0.1, 0.4, 0.4, 0.8], LossMatrix.binary(fp=1, fn=4))
    >>> ax.texts[0].get_text()
    't* = 0.2'
    """
    curve = decisions.loss_curve(y, proba, loss, outcome=outcome, population_prior=population_prior)
    k = which_outcome(outcome, loss.outcomes)
    outcome, curve = loss.outcomes[k], curve[curve["threshold"].between(0, xmax)]
    ax = start(ax, f"Threshold on the probability of {outcome}", "Mean loss per case")
    edges, heights = np.append(curve["threshold"], xmax), curve["mean_loss"].to_numpy()
    ax.step(edges, np.append(heights, heights[-1]), where="post", color=PALETTE["blue"])
    if level is not None:
        p, rows = read_proba(proba, loss.outcomes, outcome, None)[k], rows_of({"y": y, "proba": proba})
        losses = loss.to_array(rows).mean(axis=2)
        below, above = label_array(loss.actions)[np.argsort(losses[1 - k] - losses[k], kind="stable")]
        prior = {outcome: population_prior} if isinstance(population_prior, float) else population_prior
        spread = np.quantile(edges, np.linspace(0, 1, 50), method="lower")
        grid, band = np.union1d(edges[edges.searchsorted(np.linspace(0, xmax, 50), "right") - 1], spread), []
        for t in grid:
            rule = {"rule": with_index(label_array([below, above])[(p > t).astype(int)], rows, None)}
            table = decisions.compare_policies(y, rule, loss, level=level, population_prior=prior)
            band.append(table.loc["rule", ["ci_low", "ci_high"]])
        step: Any = "post" if len(grid) == len(np.unique(edges)) else None
        low, high = np.transpose(band)
        ax.fill_between(grid, low, high, step=step, color=PALETTE["blue"], alpha=0.2, lw=0)
    ax.set_xlim(0, xmax)
    if not loss.per_case and (regions := loss.regions(outcome))["chosen"].all():
        t = regions["high"].min()
        label_lines([ax.axvline(t, color=PALETTE["black"], ls="--", lw=1.2, label=f"t* = {number(t)}")])
    return ax


def confusion(y: ArrayLike, actions: ArrayLike, loss: LossMatrix, *, ax: Axes | None = None) -> Axes:
    """Count the cases with each outcome and action, and shade each cell by what it cost.

    Parameters
    ----------
    y, actions : vectors of shape (n,)
        What happened, and what was done.
    loss : LossMatrix
        Any outcomes and actions. A gain is shaded blue.

    Examples
    --------
    >>> confusion([0, 1, 1, 1], [0, 0, 0, 1], LossMatrix.binary(fp=1, fn=5)).get_title()
    'Total loss 10, or 2.5 per case'
    """
    incurred = np.asarray(loss.realized_loss(y, actions))
    cell = encode(y, loss.outcomes, "y").astype(int), encode(actions, loss.actions, "actions").astype(int)
    counts, totals = np.zeros((2, len(loss.outcomes), len(loss.actions)))
    np.add.at(counts, cell, 1)
    np.add.at(totals, cell, incurred)
    ax = start(ax, "Action", "Outcome")
    scale = LinearSegmentedColormap.from_list("cost", [PALETTE["blue"], "white", PALETTE["red"]])
    reach = 2.2 * np.abs(totals).max() or 1  # stop at a tint on which black text can be read
    ax.pcolormesh(totals, cmap=scale, vmin=-reach, vmax=reach, edgecolors="0.8", linewidth=0.8)
    roomy = max(counts.shape) < 4
    for (i, j), count in np.ndenumerate(counts):
        cases = f"{count:,.0f} case{'' if count == 1 else 's'}" if roomy else f"{count:,.0f}"
        cost = f"{'gain' if totals[i, j] < 0 else 'loss'} {number(abs(float(totals[i, j])))}"
        write(ax, f"{cases}\n{cost}", (j + 0.5, i + 0.5), PALETTE["black"], path_effects=[])
    ax.set_xticks(np.arange(len(loss.actions)) + 0.5, [plain(action) for action in loss.actions])
    ax.set_yticks(np.arange(len(loss.outcomes)) + 0.5, [plain(outcome) for outcome in loss.outcomes])
    ax.set_ylim(len(loss.outcomes), 0)
    ax.set_title(f"Total loss {number(incurred.sum())}, or {number(incurred.mean())} per case")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def policy_comparison(table: pd.DataFrame, *, paired: bool = False, ax: Axes | None = None) -> Axes:
    """Draw each policy's mean loss with its interval. The benchmarks are grey.

    Parameters
    ----------
    table : DataFrame
        The result of `compare_policies`, or some of its rows.
    paired : bool, default False
        Draw the differences from the reference policy instead. Judge a gap by these: two policies' own
        intervals can overlap when one is clearly better.

    Examples
    --------
    >>> table = decisions.compare_policies([0, 0, 1], {"model": [0, 1, 1]}, LossMatrix.binary(fp=1, fn=5))
    >>> policy_comparison(table, paired=True).get_xlabel()
    'Extra loss over always 1'
    """
    columns = ["diff", "diff_ci_low", "diff_ci_high"] if paired else ["mean_loss", "ci_low", "ci_high"]
    benchmark = table.index.map(str).str.match("always |perfect foresight$")
    shades = [PALETTE["grey" if grey else "blue"] for grey in benchmark]
    reference = table.attrs.get("reference", "the reference")
    ax = intervals(
        table[columns], shades, f"Extra loss over {reference}" if paired else "Mean loss per case", ax
    )
    for row, estimate in enumerate(table[columns[0]]):
        write(
            ax, number(estimate), (1, row), shades[row], (6, 0), ha="left", xycoords=ax.get_yaxis_transform()
        )
    if paired:
        ax.axvline(0, color=PALETTE["grey"], ls="--", lw=1)
    return ax
