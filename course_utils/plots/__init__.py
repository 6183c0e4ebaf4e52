"""The course's figures.

Each function draws on ``ax``, or on a new figure if that is None, returns the Axes and changes no global
setting. Those that take ``colors={label: colour}`` use it in place of the book's colours. Names from
your data are drawn as they are spelt, never as mathematics.
"""

from .labels import label_lines
from .losses import confusion, expected_loss, loss_curve, policy_comparison
from .models import coefficient_path, cv_curve, odds_ratios, outcome_scatter
from .probabilities import decision_curve, reliability, roc
from .regions import decision_regions, simplex
from .style import COLORS, PALETTE, color, colors_for, use_style
from .surfaces import contours, iterates

__all__ = [
    "COLORS",
    "PALETTE",
    "coefficient_path",
    "color",
    "colors_for",
    "confusion",
    "contours",
    "cv_curve",
    "decision_curve",
    "decision_regions",
    "expected_loss",
    "iterates",
    "label_lines",
    "loss_curve",
    "odds_ratios",
    "outcome_scatter",
    "policy_comparison",
    "reliability",
    "roc",
    "simplex",
    "use_style",
]
