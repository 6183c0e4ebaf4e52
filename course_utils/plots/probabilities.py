"""Figures that judge probabilities: how they rank, whether they are honest, and what they are worth."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score, roc_curve

from ..decisions import LossMatrix, loss_curve, net_benefit
from ..decisions.inputs import Prior, read_outcomes, read_proba, rows_of, which_outcome
from .labels import label_lines
from .style import PALETTE, Colors, colors_for, number, plain, start


def roc(
    y: ArrayLike,
    proba: Any,
    loss: LossMatrix | None = None,
    *,
    outcome: Hashable = None,
    colors: Colors = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw ROC curves and, given losses, parallel lines of equal mean loss. The lowest touches a curve.

    Parameters
    ----------
    y : vector of shape (n,)
        Two outcomes.
    proba : vector of shape (n,) or DataFrame of shape (n, 2), or a mapping from names to these
        The probabilities of one model, or of several.
    loss : LossMatrix, optional
        Two outcomes and two actions, the same for every case. The lines use the outcomes' shares of `y`.
    outcome : label, optional
        The positive outcome. With outcomes 0 and 1 it defaults to 1.

    Examples
    --------
    >>> roc([0, 1, 0, 1], [0.1, 0.3, 0.4, 0.8]).texts[0].get_text()
    'AUC 0.75'
    """
    models = list(_models(y, proba, outcome, colors))
    if loss is not None and loss.per_case:
        raise ValueError("Losses that differ by case have no lines of equal loss. Use loss_curve instead.")
    ax, lines, tables = start(ax, "False-positive rate", "True-positive rate", height=4.4), [], []
    for name, shade, happened, p in models:
        auc = f"AUC {roc_auc_score(happened, p):.2f}"
        lines += ax.plot(*roc_curve(happened, p)[:2], color=shade, label=f"{name}\n{auc}" if name else auc)
        tables += [] if loss is None else [loss_curve(y, p, loss, outcome=outcome)]
    ax.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.03), aspect="equal")
    if loss is None:
        return label_lines(
            [*lines, *ax.plot([0, 1], [0, 1], ":", color=PALETTE["grey"], lw=1.2, label="chance")]
        )
    table = pd.concat(tables, ignore_index=True)
    best, everyone, nobody = table.loc[table["mean_loss"].idxmin()], table.iloc[0], table.iloc[-1]
    # Mean loss is linear in the two rates: from acting on nobody, each kind of positive adds its own part.
    k = which_outcome(outcome, loss.outcomes)
    stakes = np.diff(loss.to_frame().to_numpy()).ravel()
    rise = stakes[1 - k] * np.sign(stakes[1 - k] - stakes[k]) * everyone["fp"] / len(happened)
    fall = everyone["mean_loss"] - nobody["mean_loss"] - rise
    point = best["fp"] / everyone["fp"], best["tp"] / everyone["tp"]
    ax.plot(*point, "o", color=PALETTE["black"], zorder=3)
    gap, run = (abs(rise) + abs(fall)) / 5, np.array([-2, 2]) / (max(abs(rise), abs(fall)) or 1)
    for step in range(3):
        shift = step * gap / (rise**2 + fall**2 or 1)
        xs, ys = point[0] + shift * rise - run * fall, point[1] + shift * fall + run * rise
        look: dict[str, Any] = {"color": PALETTE["grey" if step else "black"], "ls": "--", "lw": 1.2}
        lines += ax.plot(xs, ys, label=f"loss {number(best['mean_loss'] + step * gap)}", **look)
    return label_lines(lines)


def reliability(
    y: ArrayLike,
    proba: Any,
    *,
    outcome: Hashable = None,
    bins: int = 10,
    level: float | None = 0.95,
    colors: Colors = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw how often the outcome happened against its mean probability, in bins of about equal size.

    Parameters
    ----------
    y, proba, outcome
        As for `roc`.
    bins : int, default 10
        The most bins. Equal probabilities share one.
    level : float or None, default 0.95
        The coverage of each bin's Wilson interval. None draws no bars.

    Examples
    --------
    >>> reliability([0, 0, 0, 1], [0.2, 0.2, 0.6, 0.6], bins=2).lines[0].get_xydata().tolist()
    [[0.2, 0.0], [0.6, 0.5]]
    """
    models = list(_models(y, proba, outcome, colors))
    subject = 1 if outcome is None else outcome
    ax, lines = start(ax, f"Predicted probability of {subject}", "Observed share", height=4.4), []
    for name, shade, happened, p in models:
        cuts = np.quantile(p, np.linspace(0, 1, bins + 1)[1:-1])
        groups = pd.DataFrame({"p": p, "y": happened}).groupby(cuts.searchsorted(p))
        means = groups.mean()
        lines += ax.plot(means["p"], means["y"], "o-", color=shade, ms=5, lw=1.5, label=name)
        if level is not None:
            bars = [binomtest(g.sum(), len(g)).proportion_ci(level, "wilson") for _, g in groups["y"]]
            ax.plot([means["p"]] * 2, np.transpose(bars), color=shade, lw=1.2, alpha=0.5)
    top = min(1, 1.1 * max(ax.dataLim.max)) or 1
    ideal = ax.plot([0, top], [0, top], ":", color=PALETTE["grey"], lw=1.2, label="calibrated")
    ax.set(xlim=(-0.02 * top, 1.02 * top), ylim=(-0.02 * top, 1.02 * top), aspect="equal")
    return label_lines([*(lines if isinstance(proba, Mapping) else []), *ideal])


def decision_curve(
    y: ArrayLike,
    proba: Any,
    *,
    outcome: Hashable = None,
    population_prior: Prior | None = None,
    xmax: float = 0.8,
    colors: Colors = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw `net_benefit` against the threshold, beside acting on every case and on none.

    Parameters
    ----------
    y, proba, outcome
        As for `roc`.
    population_prior : float or mapping, optional
        The population's share of `outcome`, if `y` was oversampled.
    xmax : float, default 0.8
        The largest threshold shown.

    Examples
    --------
    >>> [text.get_text() for text in decision_curve([0, 1, 0, 1], [0.1, 0.3, 0.4, 0.8]).texts]
    ['model', 'act on all', 'act on none']
    """
    models, t = list(_models(y, proba, outcome, colors)), np.linspace(0, min(xmax, 0.99), 100)
    subject = 1 if outcome is None else outcome
    ax, lines = start(ax, f"Threshold on the probability of {subject}", "Net benefit per case"), []
    for name, shade, _, p in models:
        table = net_benefit(y, p, outcome=outcome, thresholds=t, population_prior=population_prior)
        lines += ax.plot(t, table["net_benefit"], color=shade, label=name or "model")
    for column, dashes in [("act_on_all", "--"), ("act_on_none", ":")]:
        lines += ax.plot(
            t, table[column], dashes, color=PALETTE["grey"], lw=1.4, label=column.replace("_", " ")
        )
    most = table["act_on_all"].iloc[0]  # the share of positives, which no rule can beat
    ax.set(xlim=(0, xmax), ylim=(-0.25 * most, 1.08 * most))
    return label_lines(lines)


def _models(
    y: ArrayLike, proba: Any, outcome: Hashable, colors: Colors
) -> Iterator[tuple[str, str, np.ndarray, np.ndarray]]:
    """Check each model, and give its name, its colour, whether `outcome` happened, and its probability."""
    named = proba if isinstance(proba, Mapping) else {"": proba}
    outcomes = pd.Series(y).dropna().unique().tolist()
    if len(outcomes) != 2 or not named:
        raise ValueError(f"Give some probabilities, and a y with two outcomes. This y has {outcomes[:5]}.")
    k = which_outcome(outcome, outcomes)
    for name, shade in colors_for(named, colors).items():
        rows_of({"y": y, "proba": named[name]})
        yield (
            plain(name),
            shade,
            read_outcomes(y, outcomes) == k,
            read_proba(named[name], outcomes, outcome, None)[k],
        )
