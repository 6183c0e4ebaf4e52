"""An interval for a mean loss that holds when the costly errors are few, skewed or yet to happen.

It is Rubin's Bayesian bootstrap, whose first three moments are known, so nothing is resampled. Each limit
allows for half a case more on its own side, as the Jeffreys interval does for a proportion.
"""

import numpy as np
from scipy.stats import beta, pearson3

from .inputs import Floats
from .sample import Sample

UNSEEN = 0.5  # of a case
# The unseen loss is the worst to be expected in a sample this many times as large. In simulations, a smaller
# multiple lets 95% intervals cover under 90% when ten losses are drawn from a long tail.
HORIZON = 6


def mean_with_interval(stakes: Floats, sample: Sample, counts: Floats, level: float) -> tuple[float, ...]:
    """Estimate the mean of ``stakes[y_i, i]``, with a lower and an upper limit.

    `stakes` has shape (K, n) or (K, 1): what each row would lose under each outcome. A row holds `counts`
    independent cases.
    """
    mean = sample.mean(sample.incurred(stakes))
    low = 0.0 - _upper_limit(-stakes, sample, counts, level)  # plain negation would display a zero as -0
    high = _upper_limit(stakes, sample, counts, level)
    return mean, min(low, mean), max(high, mean)


def unseen_disagreement(losses: Floats, counts: Floats, level: float) -> float:
    """How far apart the mean losses of two policies may be, if they agreed on every case in the sample.

    It is Jeffreys's upper limit for the share of cases on which they differ, times the most that is then at stake.
    """
    share = beta.ppf((1 + level) / 2, UNSEEN, counts.sum() + UNSEEN)
    return share * np.ptp(losses, axis=1).max(axis=0).mean()


def _upper_limit(stakes: Floats, sample: Sample, counts: Floats, level: float) -> float:
    """With a known prior the outcomes are independent strata, whose cumulants add."""
    outcomes = list(range(len(stakes)))
    strata = [(1.0, outcomes)] if sample.prior is None else [(sample.prior[k], [k]) for k in outcomes]
    seen, cumulants = sample.incurred(stakes), np.zeros(3)
    sizes = sample.weights / np.maximum(counts, 1)  # the weight of each case in a row
    for share, members in strata:
        in_stratum = counts if sample.prior is None else counts * (sample.y == members[0])
        mean = np.average(seen, weights=in_stratum * sizes)
        unseen = [_unseen_case(stakes[k], mean, counts * (sample.y == k), sizes, counts) for k in members]
        excess, size = max(unseen, key=np.prod)
        cases = np.append(seen, mean + excess), np.append(sizes, size), np.append(in_stratum, UNSEEN)
        cumulants += share ** np.arange(1, 4) * _cumulants(*cases)
    centre, variance, third = cumulants
    if variance**1.5 == 0:
        return centre
    return min(pearson3.ppf((1 + level) / 2, third / variance**1.5, centre, variance**0.5), stakes.max())


def _unseen_case(
    stakes: Floats, mean: float, happened: Floats, sizes: Floats, counts: Floats
) -> tuple[float, float]:
    """A costly case of one outcome that the sample may lack: its loss above the mean, and its weight.

    Every row shows what the outcome would cost, though only `happened` of its cases had it.
    """
    excess = np.broadcast_to((stakes - mean).clip(0), counts.shape)
    loss = _size_biased_mean(excess, counts)
    at_risk = (excess * counts > 0) & (stakes != 0)  # two policies that agree on a row risk nothing there
    if at_risk.any() and np.ptp(excess[at_risk]):
        loss = max(loss, _worst_expected(excess[at_risk], counts[at_risk], happened @ at_risk))
    return loss, _size_biased_mean(sizes, happened if happened.any() else counts)


def _worst_expected(losses: Floats, counts: Floats, m: float) -> float:
    """The largest of these losses to allow for, when m of them have been incurred."""
    horizon = HORIZON * (m + 1)
    worst = np.quantile(losses, 1 - 1 / horizon, weights=counts, method="inverted_cdf")
    # If the rows are too few to show that quantile, extend the tail by the sigma of a log-normal fitted to them.
    sigma = np.sqrt(abs(np.log(_size_biased_mean(losses, counts) / np.average(losses, weights=counts))))
    return worst * max(1, horizon / counts.sum()) ** sigma


def _size_biased_mean(x: Floats, counts: Floats) -> float:
    """The mean of x, when each case is drawn in proportion to its x."""
    mass = counts * x
    return np.average(x, weights=mass) if mass.any() else 0.0


def _cumulants(losses: Floats, sizes: Floats, counts: Floats) -> Floats:
    """The mean, variance and third central moment of an average of losses with Dirichlet weights."""
    m, total = counts.sum(), counts @ sizes
    centre = (counts * sizes) @ losses / total
    influence = sizes * (losses - centre) * (m / total)
    squares = counts * influence**2
    variance = squares.sum() / (m * (m + 1))
    third = 2 * squares @ influence / (m * (m + 1) * (m + 2))
    return np.array([centre, variance, third])
