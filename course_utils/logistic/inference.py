"""Standard errors and intervals, by the delta method on the covariance of the coefficients."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logsumexp, ndtr, ndtri

from .design import Design, Matrix, scores
from .encoding import Encoding
from .likelihood import class_probabilities, probability_change, sigmoid, softmax


class Fit(NamedTuple):
    """Coefficients for the columns less ``shift``, a row per class, and the covariance of ``beta.ravel()``."""

    beta: np.ndarray
    covariance: np.ndarray | None
    shift: np.ndarray


def critical_value(level: float) -> float:
    """How many standard errors an interval reaches to each side."""
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
    return float(ndtri((1 + level) / 2))


def wald_table(name: str, estimate: np.ndarray, std_err: np.ndarray, level: float) -> dict[str, np.ndarray]:
    """Estimates with their tests against zero and their intervals."""
    reach = critical_value(level) * std_err
    z = estimate / np.where(std_err > 0, std_err, np.nan)
    tests = {"z": z, "p_value": 2 * ndtr(-np.abs(z))}
    return {
        name: estimate,
        "std_err": std_err,
        **tests,
        "ci_low": estimate - reach,
        "ci_high": estimate + reach,
    }


def labelled(
    columns: dict[str, np.ndarray], classes: np.ndarray, terms: list[str], title: str
) -> pd.DataFrame:
    """A table with a row per term, or per class and term if there are several classes."""
    index = pd.Index(terms, name="term")
    if len(classes) > 1:
        index = pd.MultiIndex.from_product([classes, terms], names=["class", "term"])
    return pd.DataFrame(np.column_stack(list(columns.values())), index, pd.Index(list(columns), name=title))


def contrasts(fit: Fit, encoding: Encoding, baseline: int) -> tuple[np.ndarray, list[str], np.ndarray | None]:
    """Coefficients against the baseline class and the reference levels, with their names and covariance."""
    classes, width = fit.beta.shape
    against = np.delete(np.eye(classes) - np.eye(classes)[baseline], baseline, axis=0)
    references = encoding.references()
    shown = np.delete(np.arange(width), [1 + span.start for span in references])

    def recode(flat: np.ndarray) -> np.ndarray:  # linear, so it carries the covariance too
        beta = against @ flat.reshape(-1, classes, width)
        beta[..., 0] -= beta @ fit.shift
        for span in references:
            reference = beta[..., [1 + span.start]]
            beta[..., :1] += reference
            beta[..., 1:][..., span] -= reference
        return beta[..., shown].reshape(len(beta), -1)

    terms = ["intercept", *encoding.terms]
    covariance = None if fit.covariance is None else recode(recode(fit.covariance).T)
    return recode(fit.beta).reshape(classes - 1, -1), [terms[j] for j in shown], covariance


def _shifted(fit: Fit, X: Matrix, w: np.ndarray) -> Design:
    return Design(X, w).shifted(fit.shift[1:]) if fit.shift.any() else Design(X, w)


def probability_interval(fit: Fit, X: Matrix, k: int, level: float) -> dict[str, np.ndarray]:
    """P(class k) with an interval, which is built for its log-odds and so stays between 0 and 1."""
    assert fit.covariance is not None
    classes, width = fit.beta.shape
    # The first class's coefficients are fixed at zero, and add no variance.
    covariance = fit.covariance.reshape(classes, width, classes, width)

    def of_block(_: slice, X: Matrix) -> np.ndarray:
        z, variance = scores(X, fit.beta), 0
        others = np.delete(z, k, axis=0)
        slope = np.insert(-softmax(others, axis=0), k, 1, axis=0)  # of the log-odds, by each score
        for a, b in product(range(1, classes), repeat=2):
            half = scores(X, covariance[a, :, b])
            variance += slope[a] * slope[b] * (half[0] + (X * half[1:].T).sum(axis=1))
        return np.array([z[k] - logsumexp(others, axis=0), variance])

    log_odds, variance = _shifted(fit, X, np.ones(X.shape[0])).per_row(of_block, 2)
    reach = critical_value(level) * np.sqrt(np.maximum(variance, 0))
    return {"p": sigmoid(log_odds), "ci_low": sigmoid(log_odds - reach), "ci_high": sigmoid(log_odds + reach)}


def average_effects(
    fit: Fit, encoding: Encoding, X: Matrix, w: np.ndarray
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Average marginal effects, a row per class and a column per term, with their standard errors and names."""
    design, beta, classes = _shifted(fit, X, w / w.sum()), fit.beta, len(fit.beta)
    z = design.per_row(lambda _, X: scores(X, beta), classes)
    p, unit = class_probabilities(z), np.eye(classes)[:, :, None]

    def average(r: np.ndarray) -> np.ndarray:  # the mean of r[..., i] * [1, x_i]
        return design.sums(r.reshape(-1, len(w)) * design.w).reshape(*r.shape[:-1], -1)

    def sensitivity(p: np.ndarray) -> np.ndarray:  # [k, l, i]: the derivative of p_k by z_l
        return np.array([probability_change(p, dz) for dz in unit])

    def at(span: slice, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean probabilities, and their derivatives by beta, if every case had these values."""
        part = np.zeros(beta.shape)
        part[:, 1:][:, span] = beta[:, 1:][:, span]
        part[:, 0] = -beta[:, 1:][:, span] @ (values := values - fit.shift[1:][span])
        q = class_probabilities(z - design.per_row(lambda _, X: scores(X, part), classes))
        jacobian = average(sensitivity(q))
        jacobian[..., 1:][..., span] = jacobian[..., :1] * values
        return q @ design.w, jacobian

    S = sensitivity(p)
    mean_S = S @ design.w
    bend = np.array(
        [average(S[k] * (unit[k] - p)[:, None] - p[k] * S) for k in range(classes)]
    )  # S[k, a] by beta
    rows = []
    for column, span in encoding.spans():
        if column.levels is None and not column.boolean:
            jacobian = np.einsum("kalm,a->klm", bend, beta[:, span.stop])
            jacobian[:, :, span.stop] += mean_S
            rows.append((column.terms[0], mean_S @ beta[:, span.stop], jacobian))
            continue
        dropped = column.dropped + column.boolean
        reference, *levels = (at(span, row[dropped:]) for row in np.eye(span.stop - span.start + dropped))
        for term, (mean, jacobian) in zip(column.terms[1 - dropped :], levels, strict=True):
            rows.append((term, mean - reference[0], jacobian - reference[1]))
    terms, effects, jacobians = zip(*rows, strict=True)
    std_err = np.full((len(terms), classes), np.nan)
    if fit.covariance is not None:
        J = np.reshape(jacobians, (len(terms), classes, -1))
        std_err = np.sqrt(np.vecdot(J @ fit.covariance, J))
    return np.transpose(effects), std_err.T, list(terms)
