"""Logistic regression and optimal decisions, from scratch."""

from . import datasets, scratch
from .decisions import (
    BayesClassifier,
    LossMatrix,
    adjust_prior,
    compare_policies,
    loss_curve,
    miscalibration_cost,
    net_benefit,
    probabilities,
    tune_threshold,
)
from .logistic import (
    CollinearityError,
    ConvergenceError,
    LogisticModel,
    LogisticModelCV,
    LogisticPath,
    SeparationError,
    likelihood_ratio_test,
    logistic_path,
)

__all__ = [
    "BayesClassifier",
    "CollinearityError",
    "ConvergenceError",
    "LogisticModel",
    "LogisticModelCV",
    "LogisticPath",
    "LossMatrix",
    "SeparationError",
    "adjust_prior",
    "compare_policies",
    "datasets",
    "likelihood_ratio_test",
    "logistic_path",
    "loss_curve",
    "miscalibration_cost",
    "net_benefit",
    "probabilities",
    "scratch",
    "tune_threshold",
]
