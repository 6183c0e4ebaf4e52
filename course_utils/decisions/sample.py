"""The cases on which something is judged: their outcomes, and how much each counts."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arguments import UNTYPED_WEIGHTS, WeightType, check_weight_type, listing, read_weights
from .inputs import Codes, Floats, Labels, encode
from .prior import Prior, read_prior


class Sample(NamedTuple):
    """Each row's outcome and weight, and each outcome's share of the population if that is known."""

    y: Codes
    weights: Floats
    prior: Floats | None

    def population_weights(self) -> Floats:
        """The weights, rescaled so that each outcome has its share of the population."""
        if self.prior is None:
            return self.weights
        return self.weights * (self.prior / np.bincount(self.y, self.weights))[self.y]

    def mean(self, values: ArrayLike) -> float:
        """Estimate the population's mean from a value per row."""
        return float(np.average(np.asarray(values), weights=self.population_weights()))

    def incurred(self, stakes: Floats) -> Floats:
        """Each row's loss, from its losses under every outcome, which have shape (K, n) or (K, 1)."""
        return stakes[self.y, np.arange(stakes.shape[1])]


def read_sample(
    y: ArrayLike,
    outcomes: Labels,
    sample_weight: ArrayLike | None,
    population_prior: Prior | None = None,
    outcome: Hashable = None,
) -> Sample:
    """Check outcomes, weights and a prior. `outcome` is the one that a prior given as a number refers to."""
    codes = encode(y, outcomes, "y")
    if len(codes) == 0:
        raise ValueError("y is empty: there are no cases to judge by.")
    weights = read_weights(sample_weight, len(codes))
    if population_prior is None:
        return Sample(codes, weights, None)
    if absent := [label for k, label in enumerate(outcomes) if not weights[codes == k].any()]:
        raise ValueError(f"population_prior needs cases of every outcome, but y has no {listing(absent)}.")
    return Sample(codes, weights, read_prior(population_prior, outcomes, outcome, "population_prior"))


def count_cases(sample_weight: ArrayLike | None, weight_type: WeightType, n: int) -> Floats:
    """The number of independent cases in each of `n` rows, on which every interval depends."""
    weights = read_weights(sample_weight, n)
    check_weight_type(weight_type, weights)
    if sample_weight is not None and weight_type is None:
        raise ValueError(UNTYPED_WEIGHTS)
    return weights.round() if weight_type == "counts" else np.sign(weights)
