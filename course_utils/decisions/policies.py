"""Compare policies on the same cases, and say how sure the comparison is."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arguments import WeightType, check_level, listing, to_pandas
from .bayes_rule import losses_of
from .inputs import Floats, encode, rows_of
from .intervals import mean_with_interval, unseen_disagreement
from .loss_matrix import LossMatrix, require_loss_matrix
from .prior import Prior
from .sample import count_cases, read_sample


def compare_policies(
    y: ArrayLike,
    policies: Mapping[Any, ArrayLike] | pd.DataFrame,
    loss: LossMatrix,
    *,
    reference: Hashable = None,
    level: float = 0.95,
    population_prior: Prior | None = None,
    sample_weight: ArrayLike | None = None,
    weight_type: WeightType = None,
    data: Any = None,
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
    sample_weight : vector of shape (n,), optional
        A weight of 3 counts as three copies of the row.
    weight_type : {"counts", "sampling"}, optional
        Needed with weights, since the interval depends on it: is a weight of 3 three separate cases, or
        one case that stands for three?
    data : DataFrame, optional
        The same cases in the same order, if losses are worked out from their columns.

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
    one that has not yet happened. These intervals come from the Bayesian bootstrap. The upper limit allows
    for half a case more with a large loss that the policy could have met, and the lower limit for half a
    case with a small one. In large samples they agree with the usual interval. Two policies that agree on every
    case here may still differ on others, so their gap of 0 has an interval too.

    Examples
    --------
    >>> from course_utils import LossMatrix, compare_policies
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
    if isinstance(to_pandas(policies), pd.DataFrame):
        policies = {name: policies[name] for name in to_pandas(policies)}
    if not isinstance(policies, Mapping):
        raise TypeError('policies must name each policy, as in {"model": actions}.')
    named = {f"policy {name!r}": actions for name, actions in policies.items()}
    taken = [encode(actions, loss.actions, name, "matrix's actions") for name, actions in named.items()]
    sample = read_sample(y, loss.outcomes, sample_weight, population_prior)
    counts = count_cases(sample_weight, weight_type, len(sample.y))
    losses = loss.to_array(rows_of({"y": y, **named, "sample_weight": sample_weight, "data": data}), data)

    constant = [f"always {action}" for action in loss.actions]
    names = [*policies, *constant, "perfect foresight"]
    if len(set(names)) < len(names):
        raise ValueError(
            f"Each row needs its own name, but they would be {listing(names)}. Rename the policy."
        )
    choices = dict(zip(names, [*taken, *range(len(constant)), None], strict=True))

    def stakes(name: Hashable) -> Floats:
        """What the policy would lose on each case under each outcome, with shape (K, n) or (K, 1)."""
        if (choice := choices[name]) is None:
            return losses.min(axis=1)
        return np.stack([losses_of(losses, k, choice) for k in range(len(losses))])

    own = {name: mean_with_interval(stakes(name), sample, counts, level) for name in names}
    if reference is None:
        reference = min(constant, key=lambda name: own[name][0])
    if reference not in names:
        raise ValueError(f"reference is {reference!r}, but must be one of {listing(names)}.")
    base = stakes(reference)

    def gap(name: Hashable) -> tuple[float, ...]:
        extra = stakes(name) - base
        could_differ = name != reference and (name in policies or reference in policies)
        if could_differ and not (extra * counts).any():
            reach = unseen_disagreement(losses, counts, level)
            return 0.0, -reach, reach
        return mean_with_interval(extra, sample, counts, level)

    table = pd.DataFrame(
        [own[name] + gap(name) for name in names],
        index=pd.Index(names, name="policy", tupleize_cols=False),
        columns=["mean_loss", "ci_low", "ci_high", "diff", "diff_ci_low", "diff_ci_high"],
    )
    table.attrs["reference"] = reference
    return table
