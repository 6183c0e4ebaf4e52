"""The three ways in which a fit can have no answer."""

from collections.abc import Iterable


class SeparationError(ValueError):
    """Some terms predict the outcome perfectly, so the likelihood has no maximum."""


class CollinearityError(ValueError):
    """Some terms repeat what others say, so the likelihood has many maxima."""


class ConvergenceError(ValueError):
    """The solver stopped before it reached the optimum."""


def listing(items: Iterable[object], most: int = 30) -> str:
    """Quote some names for an error message, and count those that do not fit."""
    quoted = [repr(item) for item in items]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most} more" if len(quoted) > most else "")
