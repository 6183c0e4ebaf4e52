"""Draw the variants of a question from a seed."""

import random
import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from course_tools.questions.kinds import Choice, Redraw, Variant

T = TypeVar("T")
MAX_REDRAWS = 2000
MAX_REPEATS = 50  # so many variants in a row that were seen before mean that a question has no more


class Draw:
    """A question's source of numbers.

    It uses only `random.random`, whose sequence Python keeps the same from one version to the next.
    """

    def __init__(self, seed: str) -> None:
        self._uniform = random.Random(seed).random

    def choice(self, options: Sequence[T]) -> T:
        """Return one of the options."""
        return options[int(self._uniform() * len(options))]

    def number(self, low: float, high: float, step: float = 1) -> float:
        """Return one of low, low + step, ... up to high. It prints without rounding error."""
        if step <= 0 or high < low:
            raise ValueError("draw.number(low, high, step) needs low <= high and a step above 0")
        steps = int(round((high - low) / step, 10))
        return round(low + step * self.choice(range(steps + 1)), 10) + 0

    def numbers(self, count: int, low: float, high: float, step: float = 1) -> list[float]:
        """Return `count` different numbers, each drawn as by `number`."""
        values = [self.number(low, high, step) for _ in range(count)]
        self.require(len(set(values)) == count)
        return values

    def shuffled(self, items: Iterable[T]) -> list[T]:
        """Return the items in a random order."""
        return sorted(items, key=lambda _: self._uniform())

    def require(self, condition: object) -> None:
        """Start the question again, with other numbers, unless the condition holds."""
        if not condition:
            raise Redraw("draw.require is not met, or draw.numbers has too few values to choose from")


@dataclass(frozen=True)
class Question:
    """A function that writes a variant, and its place in the course."""

    write: Callable[[Draw], Variant]
    lesson: int
    marks: float | None = None

    @property
    def name(self) -> str:
        return self.write.__name__

    def variants(self, seed: int | str, count: int) -> list[Variant]:
        """Return `count` different variants, or all that there are. No other question affects them."""
        draw = Draw(f"{seed} {self.name}")
        found: dict[tuple[str, str], Variant] = {}
        repeats = 0
        while len(found) < count and repeats < MAX_REPEATS:
            variant = self._variant(draw)
            key = (variant.text, variant.answer)
            repeats = repeats + 1 if key in found else 0
            found.setdefault(key, variant)
        return list(found.values())

    def _variant(self, draw: Draw) -> Variant:
        for _ in range(MAX_REDRAWS):
            try:
                variant = self.write(draw)
            except Redraw as redraw:
                reason = redraw
                continue
            except Exception as error:  # in a lecturer's own code, which can raise anything
                raise ValueError(explain(error, self.write.__code__.co_filename)) from error
            if not isinstance(variant, Variant):
                raise ValueError(f"The question {self.name} must return a Number or a Choice.")
            if isinstance(variant, Choice):
                # Labels, such as Loan P, Loan Q and Loan R, stay in order.
                labels = len({option[:-1] for option in variant.options}) == 1
                variant.options = sorted(variant.options) if labels else draw.shuffled(variant.options)
            return variant
        raise ValueError(f"The question {self.name} was drawn {MAX_REDRAWS} times with no success: {reason}.")


def question(*, lesson: int, marks: float | None = None) -> Callable[[Callable[[Draw], Variant]], Question]:
    """Make a function into a question. Unless `marks` is given, a Number is worth 2 and a Choice 1."""
    if not isinstance(lesson, int) or lesson < 1:
        raise ValueError(f"lesson must be a whole number above 0, not {lesson!r}")
    if marks is not None and not marks > 0:
        raise ValueError(f"marks must be above 0, not {marks!r}")
    return lambda write: Question(write, lesson, marks)


def explain(error: Exception, file: str) -> str:
    """Say what went wrong in a file of questions, and on which of its lines."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    where = f"{file}, line {lines[-1]}" if lines else file
    return f"{where}: {type(error).__name__}: {error}"
