"""Displays for notebooks: figures with sliders, which need no kernel, and the package's own source."""

from course_utils.interactive.fits import descent, likelihood, ridge
from course_utils.interactive.losses import simplex, threshold
from course_utils.interactive.sliders import SliderFigure
from course_utils.interactive.source import show_source

__all__ = ["SliderFigure", "descent", "likelihood", "ridge", "show_source", "simplex", "threshold"]
