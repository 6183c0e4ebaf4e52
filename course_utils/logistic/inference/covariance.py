"""The covariance of the coefficients when cases are sampled with weights, or come in clusters.

The sandwich H^-1 (S'S) H^-1 of White (1980), where S has a row per independent unit, a case or a cluster, which
holds its share of the gradient. For clusters see Cameron and Miller (2015).
"""

import numpy as np
from scipy import sparse

from ...arguments import UNTYPED_WEIGHTS, listing
from ..likelihood import loss_and_error
from ..solver.block import dense
from ..solver.design import BLOCK_SIZE, summing_by
from ..solver.objective import LogLoss
from ..tables.training_set import TrainingSet

FEWEST_GROUPS = 5  # for any term: in a group that has a term to itself, the errors cancel and hide the noise
FEW_GROUPS = 30  # with fewer, normal intervals are too short, so Student's t is used


def why_no_errors(data: TrainingSet, firth: bool) -> str | None:
    """The reason, if any, why this fit can have no standard errors, tests or intervals."""
    if data.weighted and data.weight_type is None:
        return UNTYPED_WEIGHTS
    if firth and not data.has_likelihood:
        return (
            "Firth's tests and intervals need independent cases, with no groups or sampling weights. Merge rare "
            "levels and set firth=False, or bootstrap the fit."
        )
    if data.groups is not None and (confined := _confined_terms(data, data.groups[data.kept])):
        return (
            f"Clustered errors compare groups, but {listing(confined)} can be seen in fewer than "
            f"{FEWEST_GROUPS} groups. Merge or drop those terms, or fit without groups."
        )
    return None


def _confined_terms(data: TrainingSet, groups: np.ndarray) -> list[str]:
    """The terms and reference levels that are absent from all but a few groups."""
    by_group = summing_by(groups, np.ones(len(groups), np.int32))
    sizes = by_group.sum(axis=1)
    present = by_group @ (data.X != 0)  # how many of each group's rows have each term
    counts = {"intercept": np.count_nonzero(sizes)}
    counts |= zip(data.encoding.names, (present > 0).sum(axis=0), strict=True)
    for name, span in data.encoding.references():
        counts[name] = np.count_nonzero(present[:, span].sum(axis=1) < sizes)
    return [name for name, count in counts.items() if count < FEWEST_GROUPS]


def robust_covariance(
    data: TrainingSet, loss: LogLoss, z: np.ndarray, inverse: np.ndarray
) -> tuple[np.ndarray, int | None]:
    """The covariance of the movable coefficients, and the degrees of freedom of Student's t if it is needed."""
    if data.groups is None:
        return sandwich(loss, z, inverse, np.arange(len(data.y))), None
    clusters = data.groups[data.kept]
    groups = np.count_nonzero(np.bincount(clusters))
    cases = data.w.sum() if data.weight_type == "counts" else len(data.y)
    small_sample = groups / (groups - 1) * (cases - 1) / max(cases - len(inverse), 1)  # as in statsmodels
    df = int(groups) - 1 if groups < FEW_GROUPS else None
    return small_sample * sandwich(loss, z, inverse, clusters), df


def sandwich(loss: LogLoss, z: np.ndarray, inverse: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The covariance of the movable coefficients. ``units`` numbers each row's unit from 0."""
    design = loss.design
    X = design.X if sparse.issparse(design.X) else np.ascontiguousarray(design.X, float)
    by_class = [summing_by(units, design.w * error) for error in loss_and_error(z, loss.y)[1]]
    meat, height = np.zeros(inverse.shape), max(BLOCK_SIZE // len(inverse), len(inverse))
    for start in range(0, units.max() + 1, height):
        parts = []
        for errors in by_class:
            errors = errors[start : start + height]
            totals, sums = errors.sum(axis=1)[:, None], dense(errors @ X)
            parts += [totals, sums if design.shift is None else sums - totals * design.shift]
        S = np.hstack(parts)[:, loss.movable.ravel()]
        meat += S.T @ S
    return inverse @ meat @ inverse
