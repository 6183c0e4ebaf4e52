"""Displays for notebooks: figures with sliders, which need no kernel, and the package's own source."""

from course_utils.interactive.source import show_source

__all__ = ["show_source"]
