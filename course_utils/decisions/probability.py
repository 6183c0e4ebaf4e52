"""Get labelled probabilities from a classifier, and move them to a population with other base rates."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .inputs import Labels, Prior, read_prior, read_proba, which_outcome


def probabilities(model: Any, X: Any) -> pd.DataFrame:
    """Predict probabilities, with each column named after its outcome.

    Prefer this to ``predict_proba(X)[:, 1]``, which belongs to whichever label sorts second.

    Parameters
    ----------
    model : classifier
        Any fitted classifier with ``predict_proba`` and ``classes_``.
    X : DataFrame, array or sparse matrix of shape (n, d)
        The cases. A DataFrame's columns are matched by name with those the model was fitted to.

    Returns
    -------
    DataFrame of shape (n, K)
        A column per class, with the index of `X` if it has one.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> model = DummyClassifier().fit([[0]] * 4, ["good", "good", "good", "bad"])
    >>> probabilities(model, [[0]])
        bad  good
    0  0.25  0.75
    """
    require_predict_proba(model)
    names = getattr(model, "feature_names_in_", None)
    if isinstance(X, pd.DataFrame) and names is not None and set(names) <= set(X.columns):
        X = X if list(names) == list(X.columns) else X[list(names)]
    index = X.index if isinstance(X, pd.Series | pd.DataFrame) else None
    return pd.DataFrame(np.asarray(model.predict_proba(X)), index=index, columns=model.classes_)


def require_predict_proba(model: Any) -> None:
    """Refuse a model that gives no probabilities."""
    if not hasattr(model, "predict_proba"):
        raise TypeError(
            f"{type(model).__name__} has no predict_proba, and a decision needs probabilities. "
            "Choose a classifier that has, or wrap this one in CalibratedClassifierCV."
        )


def adjust_prior(
    proba: ArrayLike,
    *,
    sample_prior: Prior,
    population_prior: Prior,
    outcome: Hashable = None,
    classes: Labels | None = None,
) -> Any:
    r"""Correct probabilities learnt from a sample in which some outcomes were oversampled.

    If outcome :math:`k` has share :math:`s_k` of the sample and :math:`\pi_k` of the population,

    .. math:: p'_k = \frac{p_k \, \pi_k / s_k}{\sum_j p_j \, \pi_j / s_j}.

    This assumes that, within each outcome, the sample and the population look alike.

    Parameters
    ----------
    proba : DataFrame or array of shape (n, K), or vector of shape (n,)
        The probabilities to correct.
    sample_prior, population_prior : float or mapping
        For a vector, the share of the outcome that it refers to. Otherwise ``{outcome: share}``, where
        one outcome may be left out to take the remainder (for a vector, not a different one in each).
    outcome : label, optional
        The outcome that a vector, or a prior given as one number, refers to.
    classes : sequence of labels, optional
        The columns of a 2-D array, unless they are 0, ..., K - 1.

    Returns
    -------
    DataFrame, Series, array or float
        The corrected probabilities, with the shape and labels of `proba`.

    Examples
    --------
    >>> adjust_prior([0.3, 0.5], sample_prior=0.3, population_prior=0.05).round(3)
    array([0.05 , 0.109])
    """
    is_vector = np.ndim(proba) < 2
    if isinstance(proba, pd.DataFrame):
        outcomes = list(proba.columns)
    elif classes is not None:
        outcomes = list(classes)
    elif is_vector:
        priors = [x for x in (sample_prior, population_prior) if isinstance(x, Mapping | pd.Series)]
        # Pooling the keys of both priors would take a misspelling for the second outcome.
        outcomes = outcomes_of_vector(max((list(dict(x)) for x in priors), key=len, default=[]), outcome)
    else:
        outcomes = list(range(np.shape(proba)[1]))
    p = read_proba(proba, outcomes, outcome, classes).T
    p *= read_prior(population_prior, outcomes, outcome, "population_prior")
    p /= read_prior(sample_prior, outcomes, outcome, "sample_prior")
    p /= p.sum(axis=1, keepdims=True)
    if not is_vector:
        return pd.DataFrame(p, proba.index, proba.columns) if isinstance(proba, pd.DataFrame) else p
    p = p[:, which_outcome(outcome, outcomes)]
    if isinstance(proba, pd.Series):
        return pd.Series(p, proba.index, name=proba.name)
    return p if np.ndim(proba) else float(p[0])


def outcomes_of_vector(seen: list[Hashable], outcome: Hashable) -> list[Hashable]:
    """Name the two outcomes behind a vector of probabilities when no loss matrix lists them."""
    if {*seen, outcome} <= {0, 1, None}:
        return [0, 1]
    named = list(dict.fromkeys(seen or [outcome]))
    return named if len(named) > 1 else [f"not {named[0]}", *named]
