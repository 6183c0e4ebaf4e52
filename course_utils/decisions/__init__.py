"""From probabilities to actions: loss matrices, the Bayes rule, and the evaluation of policies."""

from .calibration import miscalibration_cost
from .classifier import BayesClassifier
from .curves import TunedThreshold, loss_curve, net_benefit, tune_threshold
from .loss_matrix import LossMatrix
from .policies import compare_policies
from .probability import adjust_prior, probabilities

__all__ = [
    "BayesClassifier",
    "LossMatrix",
    "TunedThreshold",
    "adjust_prior",
    "compare_policies",
    "loss_curve",
    "miscalibration_cost",
    "net_benefit",
    "probabilities",
    "tune_threshold",
]
