"""The log-loss and its first two derivatives, as functions of the scores.

Scores ``z`` have a column per case. With two classes there is one row, the log-odds of the second class;
with more there is a row per class. ``y`` holds each case's class as a number from 0.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

LARGEST_EXPONENT = 600.0  # exp() overflows a little above 700


def sigmoid(z: ArrayLike) -> np.ndarray:
    r"""Turn log-odds into probabilities, :math:`\sigma(z) = 1 / (1 + e^{-z})`, without overflow.

    Examples
    --------
    >>> sigmoid([-1000, 0, 1000])
    array([0. , 0.5, 1. ])
    """
    z = np.asarray(z, dtype=float)
    return np.exp(np.minimum(z, 0)) / (1 + np.exp(-np.abs(z)))  # no exponent is positive


def softmax(z: ArrayLike, axis: int = -1) -> np.ndarray:
    r"""Turn scores into probabilities, :math:`p_k = e^{z_k} / \sum_l e^{z_l}`, along ``axis``.

    Examples
    --------
    >>> softmax([1000, 1000, 1000 + np.log(2)])
    array([0.25, 0.25, 0.5 ])
    """
    z = np.asarray(z, dtype=float)
    e = np.exp(z - z.max(axis=axis, keepdims=True))  # a common shift changes no probability
    return e / e.sum(axis=axis, keepdims=True)


def per_class(rows: np.ndarray) -> np.ndarray:
    """Give scores or coefficients a row per class: the first of two classes has zeros."""
    return rows if len(rows) > 1 else np.concatenate([np.zeros_like(rows), rows])


def class_probabilities(z: np.ndarray) -> np.ndarray:
    """The probability of each class (rows) for each case (columns)."""
    return softmax(per_class(z), axis=0)


def loss_and_residual(z: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each case's loss, -log p(its own class), and the derivative of that by its scores, p - y.

    Both come from the odds against the case's own class, which keep their digits where 1 - p would round to 0.
    """
    if len(z) == 1:
        sign = 1.0 - 2.0 * y
        against = sign * z[0]
        odds = np.exp(np.minimum(against, LARGEST_EXPONENT))
        return np.maximum(np.log1p(odds), against), (sign * odds / (1 + odds))[None]
    own = y.astype(np.intp) * len(y) + np.arange(len(y))  # positions in the flattened scores
    against = z - z.take(own)
    excess = against.max(axis=0)
    excess *= (
        excess > LARGEST_EXPONENT
    )  # there the case's own class is negligible, and the rest can be rescaled
    odds = np.exp(against - excess)
    odds.put(own, 0)
    total = odds.sum(axis=0)
    odds.put(own, -total)
    total -= excess > 0
    return np.log1p(total) + excess, odds / (1 + total)


def hessian_from(z: np.ndarray, gram: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """The Hessian by the coefficients, given ``gram(h) = X' diag(h) X``.

    Each pair of classes adds X' diag(p_k p_l) X. Two classes are one pair, with p_k p_l = p (1 - p).
    """
    if len(z) == 1:
        odds = np.exp(-np.abs(z[0]))
        return gram(odds / (1 + odds) ** 2)
    p = class_probabilities(z)
    for k, j in combinations(range(len(p)), 2):
        block = gram(p[k] * p[j])
        if (k, j) == (0, 1):
            H = np.zeros((len(p), len(block)) * 2)
        H[k, :, j] = H[j, :, k] = -block
        H[k, :, k] += block
        H[j, :, j] += block
    return H.reshape(len(p) * len(block), -1)


def probability_change(p: np.ndarray, dz: np.ndarray) -> np.ndarray:
    """How the class probabilities ``p`` move, to first order, when the scores move by ``dz``."""
    if len(dz) == 1:
        return p[0] * p[1] * dz
    return p * (dz - (p * dz).sum(axis=0))
