"""An interval for a predicted probability: by the delta method, or after Firth's fit from its profile."""

from itertools import product

import numpy as np
from scipy.special import logsumexp

from ...scratch import add_intercept, sigmoid, softmax
from ..solver.block import Block, Matrix, dense
from .coefficients import Coefficients


def probability_interval(fit: Coefficients, X: Matrix, k: int, level: float) -> dict[str, np.ndarray]:
    """P(class k) with an interval, which is built for its log-odds and so stays between 0 and 1."""
    assert fit.covariance is not None
    classes, width = fit.beta.shape
    covariance = fit.covariance.reshape(classes, width, classes, width)

    def log_odds_and_variance(block: Block) -> np.ndarray:
        z, variance = block.scores(fit.beta), 0
        others = np.delete(z, k, axis=0)
        slope = np.insert(-softmax(others, axis=0), k, 1, axis=0)  # of the log-odds, by each score
        for a, b in product(range(1, classes), repeat=2):  # the first class's coefficients are fixed at zero
            half = block.scores(covariance[a, :, b])
            score_covariance = half[0] + (block.X * half[1:].T).sum(axis=1)  # x' V x
            variance += slope[a] * slope[b] * score_covariance
        return np.array([z[k] - logsumexp(others, axis=0), variance])

    log_odds, variance = fit.design(X, np.ones(X.shape[0])).per_case(log_odds_and_variance)
    reach = fit.critical_value(level) * np.sqrt(np.maximum(variance, 0))
    low, high = log_odds - reach, log_odds + reach
    if fit.profile is not None:
        cases, which = np.unique(add_intercept(dense(X)) - fit.shift, axis=0, return_inverse=True)
        low, high = fit.profile.intervals(cases if k == 1 else -cases, level)[:, which]
    return {"p": sigmoid(log_odds), "ci_low": sigmoid(low), "ci_high": sigmoid(high)}
