"""Which penalty strengths a path visits."""

import numpy as np
from numpy.typing import ArrayLike

from .solver.block import dense
from .solver.design import spread_rows
from .solver.objective import LogLoss
from .solver.penalised import LEAST_L1_RATIO, largest_useful_lam

COUNT = 100  # this and the next two are glmnet's defaults
DEPTH = 1e-4  # the smallest lambda, as a share of the lasso's largest
WIDE_DEPTH = 1e-2  # the same with no more rows than columns, where weak penalties only fit noise
NEGLIGIBLE = 1e-3  # a penalty per case, on a direction of unit variance, that hardly shrinks it
MOST_COLUMNS = 500  # for which the least variance is worth its eigenvalues
COVARIANCE_ROWS = 5_000  # ten for each of those columns: the order of magnitude is all that matters
MEDIAN_ROWS = 200  # which give a median to about a tenth of a standard deviation
EXACT_RELATION = 1e-11  # an eigenvalue of a correlation matrix that is zero but for rounding
CONSTANT = 1e-9  # the same for a variance, as a share of the mean square
NORMAL_MEDIAN_DEVIATION = 0.67  # in standard deviations


def choose_lams(loss: LogLoss, lams: ArrayLike | None, l1_ratio: float) -> np.ndarray:
    """The user's lambdas in falling order, or a grid from where the slopes vanish to where the penalty does."""
    if lams is not None:
        lams = np.asarray(lams)
        is_list = lams.dtype.kind in "iuf" and lams.ndim == 1 and lams.size
        if not (is_list and (np.isfinite(lams) & (lams >= 0)).all()):
            raise ValueError(f"lams must list finite numbers, none negative, as in [10, 1, 0.1], not {lams}.")
        return np.sort(lams)[::-1].astype(float)
    n, d = loss.design.X.shape
    largest = largest_useful_lam(loss, l1_ratio) or 1.0
    smallest = largest * max(l1_ratio, LEAST_L1_RATIO) * (DEPTH if n > d else WIDE_DEPTH)
    if n > 2 * d and d <= MOST_COLUMNS:
        variance = min(_least_variance(loss), _least_bulk_variance(loss))
        # Ridge competes with a direction's variance, and the lasso with its standard deviation.
        negligible = NEGLIGIBLE * (variance**0.5 if l1_ratio == 1 else variance)
        smallest = min(smallest, loss.design.w.sum() * negligible)
    return np.geomspace(largest, smallest, COUNT)


def _least_variance(loss: LogLoss) -> float:
    """About the least variance of any combination of the columns, as the penalty scales them, that varies at all.

    It is tiny for a year beside its square, or for a column in tiny units that is not standardised.
    """
    _, sample = loss.design.sample(COVARIANCE_ROWS)
    G = sample.gram(np.ones(len(sample.w))) / sample.w.sum()
    covariance = G[1:, 1:] - np.outer(G[0, 1:], G[0, 1:])
    varies = loss.movable[-1, 1:] & (covariance.diagonal() > CONSTANT * G.diagonal()[1:])
    sd = np.sqrt(covariance.diagonal()[varies])
    values = np.linalg.eigvalsh(covariance[np.ix_(varies, varies)] / np.outer(sd, sd))
    least_sd = (sd / loss.scale[0, 1:][varies]).min(initial=1)
    return values[values > EXACT_RELATION].min(initial=1) * least_sd**2


def _least_bulk_variance(loss: LogLoss) -> float:
    """The least variance of a column's ordinary values, as the penalty scales them.

    It is tiny where a few huge values set the standard deviation, and so put a huge penalty on the rest.
    """
    X = dense(loss.design.X[spread_rows(len(loss.y), MEDIAN_ROWS)])
    spread = np.median(np.abs(X - np.median(X, axis=0)), axis=0) / NORMAL_MEDIAN_DEVIATION
    usable = loss.movable[-1, 1:] & (spread > 0)
    return (spread / loss.scale[0, 1:])[usable].min(initial=1) ** 2
