"""Logistic regression and optimal decisions, from scratch."""

from . import datasets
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

__all__ = [
    "BayesClassifier",
    "LossMatrix",
    "adjust_prior",
    "compare_policies",
    "datasets",
    "loss_curve",
    "miscalibration_cost",
    "net_benefit",
    "probabilities",
    "tune_threshold",
]
