"""What miscalibrated probabilities cost, in the units of the loss matrix."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.isotonic import IsotonicRegression
from sklearn.model_selection import StratifiedKFold

from .inputs import (
    Codes,
    Floats,
    Labels,
    read_outcomes,
    read_proba,
    rows_of,
    show,
)
from .loss_matrix import LossMatrix, require_loss_matrix
from .policies import compare_policies

FOLDS = 5


def miscalibration_cost(
    y: ArrayLike,
    proba: ArrayLike,
    loss: LossMatrix,
    *,
    outcome: Hashable = None,
    classes: Labels | None = None,
    level: float = 0.95,
    random_state: int | None = 0,
) -> pd.Series:
    r"""Estimate the loss per case that recalibrating the probabilities would save.

    .. math:: \frac1n \sum_i \big[ L(y_i, a(p_i)) - L(y_i, a(\tilde p_i)) \big]

    Here :math:`a` is the Bayes rule and :math:`\tilde p` is :math:`p` after isotonic regression, one outcome
    against the rest. Each case is recalibrated from the other four of five folds: a map fitted to the cases
    that judge it would find a saving even in true probabilities. So the cost can be negative, when
    recalibrating adds more noise than it removes bias.

    Parameters
    ----------
    y : vector of shape (n,)
        The outcomes of cases that the model was not fitted to, with at least five of each.
    proba, outcome, classes
        As for :meth:`LossMatrix.decide`.
    loss : LossMatrix
        Any number of outcomes and actions.
    level : float, default 0.95
        The level of the interval, which treats the recalibration maps as fixed.
    random_state : int or None, default 0
        The seed of the folds.

    Returns
    -------
    Series
        ``mean_loss`` with the probabilities as given, ``recalibrated_loss``, their difference ``cost``, and
        its interval ``ci_low`` to ``ci_high``.

    Examples
    --------
    These probabilities rank the cases perfectly, but are too low ever to prompt action.

    >>> y, p = [0] * 30 + [1] * 10, [0.01] * 30 + [0.1] * 10
    >>> float(miscalibration_cost(y, p, LossMatrix.binary(fp=1, fn=5))["cost"])
    1.25
    """
    require_loss_matrix(loss)
    codes, p = read_outcomes(y, loss.outcomes), read_proba(proba, loss.outcomes, outcome, classes)
    rows = rows_of({"y": y, "proba": proba})
    if rare := [label for k, label in enumerate(loss.outcomes) if np.sum(codes == k) < FOLDS]:
        raise ValueError(
            f"Recalibrating needs {FOLDS} cases of each outcome, but y has fewer of {show(rare)}."
        )
    before = loss._decide(proba, rows, outcome, classes)
    after = loss._decide(_recalibrate(p, codes, random_state).T, rows, classes=loss.outcomes)
    table = compare_policies(y, {"before": before, "after": after}, loss, reference="after", level=level)
    values = [*table["mean_loss"].iloc[:2], *table.loc["before", "diff":]]
    return pd.Series(values, index=["mean_loss", "recalibrated_loss", "cost", "ci_low", "ci_high"])


def _recalibrate(p: Floats, y: Codes, random_state: int | None) -> Floats:
    """Recalibrate each fold's probabilities, of shape (K, n), by a map learnt from the other folds."""
    fitted = np.empty_like(p)
    for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=random_state).split(y, y):
        for k in range(len(p)):
            isotonic = IsotonicRegression(out_of_bounds="clip").fit(p[k, train], y[train] == k)
            fitted[k, test] = isotonic.predict(p[k, test])
    totals = fitted.sum(axis=0)
    return np.divide(fitted, totals, out=p.copy(), where=totals > 0)
