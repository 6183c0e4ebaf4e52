"""Judge the rule ``p > threshold`` at every threshold, from a single sort."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .inputs import (
    Codes,
    Floats,
    Labels,
    Prior,
    check_level,
    read_outcomes,
    read_proba,
    rows_of,
    weights_by_outcome,
    which_outcome,
)
from .loss_matrix import LossMatrix, require_loss_matrix
from .probability import outcomes_of_vector


def loss_curve(
    y: ArrayLike,
    proba: ArrayLike,
    loss: LossMatrix,
    *,
    outcome: Hashable = None,
    classes: Labels | None = None,
    population_prior: Prior | None = None,
) -> pd.DataFrame:
    r"""Compute the mean loss and the confusion counts of the rule ``p > threshold`` at every threshold.

    .. math:: \bar L(t) = \frac{L_{TP} TP(t) + L_{FP} FP(t) + L_{FN} FN(t) + L_{TN} TN(t)}{n}

    A case above the threshold is a positive: it gets the action that `outcome` favours.

    Parameters
    ----------
    y : vector of shape (n,)
        The outcomes.
    proba : DataFrame or array of shape (n, 2), or vector of shape (n,)
        The probabilities.
    loss : LossMatrix
        Two outcomes and two actions. The losses may differ by case.
    outcome : label, optional
        The positive outcome, whose probability is compared with the threshold. With outcomes 0 and 1 it
        defaults to 1.
    classes : sequence of labels, optional
        The columns of a 2-D array, unless the outcomes are 0 and 1.
    population_prior : float or mapping, optional
        The population's share of `outcome`, if `y` was oversampled. It reweights ``mean_loss``; the counts
        stay those of the sample.

    Returns
    -------
    DataFrame
        Columns ``threshold`` (rising), ``mean_loss``, ``tp``, ``fp``, ``fn`` and ``tn``. In the first row
        every case is positive: its threshold is 0, or minus infinity if some probability is 0. Then comes a
        row per distinct probability, so in the last row no case is positive.

    Examples
    --------
    >>> loss_curve([0, 1, 0, 1], [0.1, 0.4, 0.4, 0.8], LossMatrix.binary(fp=1, fn=5))
       threshold  mean_loss  tp  fp  fn  tn
    0        0.0       0.50   2   2   0   0
    1        0.1       0.25   2   1   0   1
    2        0.4       1.25   1   0   1   2
    3        0.8       2.50   0   0   2   2
    """
    p, positive, losses = _read(y, proba, loss, outcome, classes, population_prior)
    thresholds, fn, tn = _count_below(p, positive)
    tp, fp = fn[-1] - fn, tn[-1] - tn
    if loss.per_case:
        below, above = _in_order(p, positive, losses)
        total = _running(below)[fn + tn] + _running(above[::-1])[tp + fp]
    else:
        (l_tn, l_fp), (l_fn, l_tp) = losses[:, :, 0]
        total = np.zeros(len(thresholds))
        for count, cost in [(tp, l_tp), (fp, l_fp), (fn, l_fn), (tn, l_tn)]:
            if cost:
                total += cost * count
    total /= len(p)
    columns = {"threshold": thresholds, "mean_loss": total, "tp": tp, "fp": fp, "fn": fn, "tn": tn}
    return pd.DataFrame(columns, copy=False)


@dataclass(frozen=True)
class TunedThreshold:
    """The result of :func:`tune_threshold`.

    Attributes
    ----------
    threshold : float
        The threshold with the least loss on these cases; the lowest, if several tie.
    ci_low, ci_high : float
        The central range of the best threshold over the bootstrap resamples.
    mean_loss : float
        The mean loss at `threshold`. It flatters, since the same cases chose the threshold.
    formula_threshold : float or None
        The threshold that the loss matrix implies; None if each case has its own.
    formula_loss : float
        The mean loss of the Bayes rule on these cases.
    resampled : array of shape (n_resamples,)
        The best threshold of each resample.
    """

    threshold: float
    ci_low: float
    ci_high: float
    mean_loss: float
    formula_threshold: float | None
    formula_loss: float
    resampled: Floats = field(repr=False, compare=False)


def tune_threshold(
    y: ArrayLike,
    proba: ArrayLike,
    loss: LossMatrix,
    *,
    outcome: Hashable = None,
    classes: Labels | None = None,
    n_resamples: int = 1000,
    level: float = 0.95,
    random_state: int | np.random.Generator | None = 0,
) -> TunedThreshold:
    r"""Find the threshold :math:`\arg\min_t \bar L(t)` that did best, and how much it owes to chance.

    Parameters
    ----------
    y, proba, loss, outcome, classes
        As for :func:`loss_curve`. Use cases that the model was not fitted to.
    n_resamples : int, default 1000
        The number of bootstrap resamples of the cases.
    level : float, default 0.95
        The share of the resamples that the reported range holds.
    random_state : int, Generator or None, default 0
        The seed of the resampling.

    Returns
    -------
    TunedThreshold
        The best threshold and its bootstrap spread, beside the formula's threshold.

    Examples
    --------
    >>> tuned = tune_threshold([0, 0, 1, 1], [0.1, 0.3, 0.4, 0.8], LossMatrix.binary(fp=1, fn=3))
    >>> tuned.threshold, tuned.formula_threshold
    (0.3, 0.25)
    """
    check_level(level)
    if not isinstance(n_resamples, int | np.integer) or n_resamples < 1:
        raise ValueError(f"n_resamples must be a whole number, 1 or more, not {n_resamples!r}.")
    p, positive, losses = _read(y, proba, loss, outcome, classes, None)
    formula = None if loss.per_case else loss.threshold(outcome)
    thresholds, fn, tn = _count_below(p, positive)
    below, above = _in_order(p, positive, losses)
    extra, n_below, n = below - above, fn + tn, len(p)

    def best(copies: Codes | int) -> int:
        """Find the best threshold for a sample that holds so many copies of each case."""
        running = _running(copies * extra)[n_below]
        return int(np.argmax(running <= running.min() + tie))

    tie = 1e-12 * abs(extra).sum()  # totals that differ only by rounding are equal
    rng = np.random.default_rng(random_state)
    draws = (np.bincount(rng.integers(n, size=n), minlength=n) for _ in range(n_resamples))
    resampled = thresholds[[best(copies) for copies in draws]]
    low, high = np.quantile(resampled, [(1 - level) / 2, (1 + level) / 2], method="inverted_cdf")
    chosen = best(1)
    mean_loss = (below[: n_below[chosen]].sum() + above[n_below[chosen] :].sum()) / n
    bayes_actions = loss._decide(proba, rows_of({"y": y, "proba": proba}), outcome, classes)
    formula_loss = loss.realized_loss(y, bayes_actions).mean()
    threshold = float(thresholds[chosen])
    return TunedThreshold(
        threshold, float(low), float(high), float(mean_loss), formula, float(formula_loss), resampled
    )


def net_benefit(
    y: ArrayLike,
    proba: ArrayLike,
    *,
    outcome: Hashable = None,
    classes: Labels | None = None,
    thresholds: ArrayLike | None = None,
    population_prior: Prior | None = None,
) -> pd.DataFrame:
    r"""Compute a decision curve: the worth of the rule ``p > t`` to someone whose losses imply :math:`t`.

    .. math:: \text{net benefit}(t) = \frac{TP(t)}{n} - \frac{t}{1 - t} \, \frac{FP(t)}{n}

    This is the mean loss saved over never acting, in units of :math:`L_{FN} - L_{TP}`.

    Parameters
    ----------
    y, proba, outcome, classes, population_prior
        As for :func:`loss_curve`.
    thresholds : vector, optional
        Values in [0, 1). The default is 0.01, 0.02, ..., 0.99.

    Returns
    -------
    DataFrame
        Columns ``threshold`` and ``net_benefit``, then the net benefit of the two constant policies,
        ``act_on_all`` and ``act_on_none``.

    Examples
    --------
    >>> net_benefit([0, 1, 0, 1], [0.1, 0.4, 0.4, 0.8], thresholds=[0.2, 0.5])
       threshold  net_benefit  act_on_all  act_on_none
    0        0.2       0.4375       0.375          0.0
    1        0.5       0.2500       0.000          0.0
    """
    t = np.arange(1, 100) / 100 if thresholds is None else np.ravel(thresholds).astype(float)
    if not ((t >= 0) & (t < 1)).all():
        raise ValueError("thresholds must be at least 0 and below 1.")
    if np.ndim(y) > 1:
        raise ValueError(f"y must hold one label per case, but has shape {np.shape(y)}. Pass a vector.")
    names = proba.columns if isinstance(proba, pd.DataFrame) else classes
    outcomes = (
        outcomes_of_vector(list(pd.Series(y).dropna().unique()), outcome) if names is None else list(names)
    )
    k = which_outcome(outcome, outcomes)
    # Under this matrix only the counts matter, but loss_curve checks the inputs.
    mistakes = LossMatrix(by_outcome={label: {a: label != a for a in outcomes} for label in outcomes})
    curve = loss_curve(y, proba, mistakes, outcome=outcome, classes=classes)
    weights = weights_by_outcome(read_outcomes(y, outcomes), outcomes, outcome, population_prior)
    n = curve["tp"][0] + curve["fp"][0]
    tp, fp = weights[k] * curve["tp"].to_numpy() / n, weights[1 - k] * curve["fp"].to_numpy() / n
    row, odds = curve["threshold"].searchsorted(t, side="right") - 1, t / (1 - t)
    model, everyone = tp[row] - odds * fp[row], tp[0] - odds * fp[0]
    return pd.DataFrame({"threshold": t, "net_benefit": model, "act_on_all": everyone, "act_on_none": 0.0})


def _read(
    y: ArrayLike,
    proba: ArrayLike,
    loss: LossMatrix,
    outcome: Hashable,
    classes: Labels | None,
    prior: Prior | None,
) -> tuple[Floats, NDArray[np.bool_], Floats]:
    """Return P(outcome), whether it happened, and the reweighted losses as [[TN, FP], [FN, TP]]."""
    require_loss_matrix(loss)
    if len(loss.outcomes) != 2 or len(loss.actions) != 2:
        raise ValueError(
            "A threshold needs two outcomes and two actions. Use decide() and compare_policies()."
        )
    k = which_outcome(outcome, loss.outcomes)
    codes, p = read_outcomes(y, loss.outcomes), read_proba(proba, loss.outcomes, outcome, classes)[k]
    losses = loss.to_array(rows_of({"y": y, "proba": proba}))
    extra = (losses[:, 1] - losses[:, 0]).mean(axis=1)
    if prior is not None:
        losses = losses * weights_by_outcome(codes, loss.outcomes, outcome, prior)[:, None, None]
    return p, codes == k, losses[:: 1 if k else -1, :: 1 if extra[k] <= extra[1 - k] else -1]


def _count_below(p: Floats, positive: NDArray[np.bool_]) -> tuple[Floats, Codes, Codes]:
    """Return the thresholds, and the numbers of positive and of negative outcomes at or below each.

    Sorting values is several times faster than finding their order. Non-negative floats sort as their bit
    patterns do, and leave the sign bit spare, so each outcome can ride along in the last bit of its key.
    """
    keys = np.zeros(len(p) + 1, dtype=np.uint64)  # the first entry stands for the threshold below all cases
    np.left_shift(p.view(np.uint64), 1, out=keys[1:])
    keys[1:] |= positive
    keys[1:].sort()
    fn = (keys & 1).view(np.int64)
    fn.cumsum(out=fn)
    keys >>= 1
    thresholds = keys.view(np.float64)
    thresholds[0] = 0 if thresholds[1] > 0 else -np.inf
    n_below = np.flatnonzero(np.append(thresholds[:-1] != thresholds[1:], True))  # the last of each tie
    if len(n_below) < len(thresholds):
        thresholds, fn = thresholds[n_below], fn[n_below]
    return thresholds, fn, np.subtract(n_below, fn, out=n_below)


def _in_order(p: Floats, positive: NDArray[np.bool_], losses: Floats) -> Floats:
    """Return each case's loss if below the threshold and if above it, in rising order of probability."""
    return np.where(positive, losses[1], losses[0])[:, np.argsort(p, kind="stable")]


def _running(x: Floats) -> Floats:
    """Return the sums of the first 0, 1, ..., n entries."""
    return np.cumulative_sum(x, include_initial=True)
