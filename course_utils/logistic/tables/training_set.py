"""The arguments of a fit, checked and lined up row by row, and the loss that they define."""

from typing import Any, NamedTuple

import numpy as np

from ...arguments import WeightType, check_weight_type, factorise, read_weights, shared_index
from ..solver.block import Matrix
from ..solver.design import Design, measure
from ..solver.objective import LogLoss
from .columns import as_table
from .encoding import Encoding
from .faults import refuse_numbers
from .labels import as_vector, read_labels

LEVEL_SCALE = 0.5  # the standard deviation of an indicator that is 1 for half the cases
LARGEST_SIZE = 1e140  # of a column: floats end at 1e308, and the Hessian holds sums of squares


class TrainingSet(NamedTuple):
    """The rows with a positive weight. ``y`` and ``baseline`` are positions in ``classes``."""

    X: Matrix
    y: np.ndarray
    w: np.ndarray
    classes: np.ndarray
    baseline: int
    encoding: Encoding
    penalised: bool
    weighted: bool
    weight_type: WeightType
    kept: np.ndarray  # which of the user's rows these are
    groups: np.ndarray | None  # of all the user's rows, numbered from 0

    @property
    def has_likelihood(self) -> bool:
        """Whether the loss is the log-likelihood of independent cases."""
        return self.groups is None and self.weight_type != "sampling"

    def log_loss(self, standardize: bool) -> LogLoss:
        """Measure the columns, and hold at zero the coefficients that no data could decide."""
        design, intercept, classes = Design(self.X, self.w), self.encoding.intercept, len(self.classes)
        shift, mean, sd = measure(design)
        if not intercept:  # nothing would make up for a shift
            mean, shift = mean + shift, np.zeros_like(shift)
        size = np.hypot(mean, sd)
        usable = (size == 0) | ((size > 1 / LARGEST_SIZE) & (size < LARGEST_SIZE))  # which NaN is not
        refuse_numbers(self.X, ~usable[1:], self.encoding.names)
        scale = np.zeros((classes if classes > 2 else 1, len(sd)))
        if self.penalised:
            scale[:] = self._standard_scale(sd) if standardize else 1
            scale[:, 0] = 0
        movable = np.full(scale.shape, sd > 0 if intercept else size > 0)
        movable[:, 0] = intercept
        if classes > 2:  # the first class is the baseline for every coefficient that is not penalised
            movable[0] &= scale[0] > 0
        mean[0] = 0
        length = size * self.w.sum() ** 0.5
        return LogLoss(design.shifted(shift), self.y, scale, movable, length, shift, mean * intercept)

    def _standard_scale(self, sd: np.ndarray) -> np.ndarray:
        """Levels share one scale, since by its own standard deviation a rare one would escape the penalty."""
        scale, margins = np.where(sd > 0, sd, 1), self.encoding.margins()
        scale[list(margins)] = LEVEL_SCALE * scale[list(margins.values())]
        return scale

    def reweighted(self, w: np.ndarray) -> "TrainingSet":
        """The same table under a fold's weights, without the rows that have none."""
        (rows,) = w.nonzero()
        return self._replace(X=self.X[rows], y=self.y[rows], w=w[rows])


def read_training_set(
    X: Any,
    y: Any,
    sample_weight: Any,
    penalised: bool,
    groups: Any = None,
    weight_type: WeightType = None,
    formula: str | None = None,
    intercept: bool = True,
) -> TrainingSet:
    """Check and encode the arguments. A row of weight zero is treated as if it were not there."""
    if y is None:
        raise ValueError("Fitting requires y to be passed, but the target y is None.")
    table, weighted = as_table(X), sample_weight is not None
    X = X if hasattr(X, "shape") else table
    shared_index({"X": X, "y": y, "sample_weight": sample_weight, "groups": groups})
    y, w = as_vector(y, "y"), read_weights(sample_weight, table.shape[0])
    check_weight_type(weight_type, w)
    if groups is not None:
        groups, _ = factorise(as_vector(groups, "groups"), "groups", sort=True)
    kept = w > 0
    if np.count_nonzero(kept) < len(kept):
        table, y, w = table[kept], y[kept], w[kept]
    y, classes, baseline = read_labels(y)
    encoding, X = Encoding.learn(table, formula, penalised, intercept)
    return TrainingSet(X, y, w, classes, baseline, encoding, penalised, weighted, weight_type, kept, groups)
