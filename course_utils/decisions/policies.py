"""Compare policies on the same cases, and say how sure the comparison is."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import pearson3

from .bayes_rule import losses_of
from .inputs import (
    Codes,
    Floats,
    Prior,
    check_level,
    encode,
    read_outcomes,
    rows_of,
    show,
    weights_by_outcome,
)
from .loss_matrix import LossMatrix, require_loss_matrix


def compare_policies(
    y: ArrayLike,
    policies: Mapping[Any, ArrayLike] | pd.DataFrame,
    loss: LossMatrix,
    *,
    reference: Hashable = None,
    level: float = 0.95,
    population_prior: Prior | None = None,
) -> pd.DataFrame:
    r"""Estimate each policy's mean loss :math:`\frac1n \sum_i L(y_i, a_i)`, and its gap to a reference.

    Parameters
    ----------
    y : vector of shape (n,)
        The outcomes of independent cases that played no part in making the policies.
    policies : mapping or DataFrame
        ``{name: actions}``, with an action per case.
    loss : LossMatrix
        The losses.
    reference : label, optional
        The row that differences are taken from. The default is the constant action with the least loss.
    level : float, default 0.95
        The coverage of the intervals.
    population_prior : mapping, optional
        ``{outcome: share}`` in the population, if `y` was oversampled; for outcomes 0 and 1, the share of
        1 will do. Each outcome's cases are reweighted to its share, which is taken as known.

    Returns
    -------
    DataFrame
        A row per policy, then ``"always <action>"`` for each action and ``"perfect foresight"``. The
        columns are ``mean_loss``, ``ci_low`` and ``ci_high``, then ``diff``, ``diff_ci_low`` and
        ``diff_ci_high``: the policy's loss minus the reference's, paired by case, so negative is better.
        ``attrs["reference"]`` names the reference.

    Notes
    -----
    The usual mean plus or minus two standard errors is too short when a costly error is rare, and ignores
    one that has not yet happened. These intervals come from the Bayesian bootstrap, with half a case added
    at the best and at the worst loss that the policy could have met. Its first three moments are known
    exactly, so nothing is resampled. For a loss with two values this approximates the Jeffreys interval
    for a proportion, and in large samples it agrees with the usual interval.

    Examples
    --------
    >>> y, actions = [0] * 80 + [1] * 20, [0] * 70 + [1] * 28 + [0] * 2
    >>> table = compare_policies(y, {"model": actions}, LossMatrix.binary(fp=1, fn=5))
    >>> table[["mean_loss", "diff"]]
                       mean_loss  diff
    policy...
    model                    0.2  -0.6
    always 0                 1.0   0.2
    always 1                 0.8   0.0
    perfect foresight        0.0  -0.8
    """
    require_loss_matrix(loss)
    check_level(level)
    if not isinstance(policies, Mapping | pd.DataFrame):
        raise TypeError('policies must name each policy, as in {"model": actions}.')
    codes = read_outcomes(y, loss.outcomes)
    named = {f"policy {name!r}": actions for name, actions in policies.items()}
    taken = [encode(actions, loss.actions, name, "matrix's actions") for name, actions in named.items()]
    losses = loss.to_array(rows_of({"y": y, **named}))
    weights = weights_by_outcome(codes, loss.outcomes, None, population_prior)

    constant = [f"always {action}" for action in loss.actions]
    names = [*policies, *constant, "perfect foresight"]
    if len(set(names)) < len(names):
        raise ValueError(f"Each row needs its own name, but they would be {show(names)}. Rename the policy.")
    choices = dict(zip(names, [*taken, *range(len(constant)), None], strict=True))

    def stakes(name: Hashable) -> Floats:
        """What the policy would lose on each case under each outcome, with shape (K, n)."""
        if (choice := choices[name]) is None:
            table = losses.min(axis=1)
        else:
            table = np.stack([losses_of(losses, k, choice) for k in range(len(losses))])
        return np.broadcast_to(table, (len(losses), len(codes)))

    stratified = population_prior is not None
    own = {name: mean_with_interval(stakes(name), codes, weights, stratified, level) for name in names}
    if reference is None:
        reference = min(constant, key=lambda name: own[name][0])
    if reference not in names:
        raise ValueError(f"reference is {reference!r}, but must be one of {show(names)}.")
    base = stakes(reference)
    gaps = [mean_with_interval(stakes(name) - base, codes, weights, stratified, level) for name in names]
    table = pd.DataFrame(
        np.hstack([list(own.values()), gaps]),
        index=pd.Index(names, name="policy", tupleize_cols=False),
        columns=["mean_loss", "ci_low", "ci_high", "diff", "diff_ci_low", "diff_ci_high"],
    )
    table.attrs["reference"] = reference
    return table


def mean_with_interval(
    stakes: Floats, y: Codes, weights: Floats, stratified: bool, level: float
) -> tuple[float, float, float]:
    """Estimate the mean of ``stakes[y_i, i]``, with an interval. Each outcome is a stratum, or none is."""
    incurred = stakes[y, np.arange(len(y))]
    strata = [(1.0, incurred, stakes)]
    if stratified:
        strata = [(weights[k] * np.mean(y == k), incurred[y == k], stakes[k]) for k in range(len(stakes))]
    totals = np.zeros(6)
    for share, seen, possible in strata:
        ends = np.array([possible.min(), possible.max()])
        centre, variance, third = posterior_moments(seen, ends)
        # The cumulants of independent strata add.
        totals += share * np.array([seen.mean(), *ends, centre, share * variance, share**2 * third])
    mean, best, worst, centre, variance, third = totals
    if best == worst or variance == 0:
        return mean, mean, mean
    tails = [(1 - level) / 2, (1 + level) / 2]
    low, high = pearson3.ppf(tails, third / variance**1.5, centre, variance**0.5).clip(best, worst)
    return mean, min(low, mean), max(high, mean)


def posterior_moments(seen: Floats, ends: Floats) -> tuple[float, float, float]:
    """The mean, variance and third central moment of a Dirichlet-weighted average of losses.

    Each loss seen counts as one case, and each of the two `ends` as half a case.
    """
    m = len(seen) + 1
    centre = (seen.sum() + ends.mean()) / m
    gaps, end_gaps = seen - centre, ends - centre
    squares = gaps * gaps
    second = (squares.sum() + np.mean(end_gaps**2)) / m
    third = (squares @ gaps + np.mean(end_gaps**3)) / m
    return centre, second / (m + 1), 2 * third / ((m + 1) * (m + 2))
