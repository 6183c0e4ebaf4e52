"""Feedback in the student's notebook."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from course_utils.assignments.marking import Mark, Marker
from course_utils.assignments.probe import attempt
from course_utils.assignments.tasks import load

PRACTICE_SEED = 0
TIMEOUT = 30  # seconds that the grader gives a cell or a task, by default
GRADING_FLAG = "COURSE_UTILS_GRADING"


class Checker:
    """Check a notebook's functions on practice inputs, and keep a running score.

    ``check(function)`` checks one task. ``check()`` checks every task afresh, finding each function by
    name, as the grader does. The grader applies the same rules to other inputs.

    Parameters
    ----------
    assignment : str or Path
        The name of one of the course's assignments, or the path of an instructor's own file.

    Examples
    --------
    >>> check = Checker("decisions")
    >>> def break_even(margin, cost, gift, anyway):
    ...     raise NotImplementedError
    >>> check(break_even)
    break_even: not attempted (0/1)
    Score so far: 0/12
    """

    def __init__(self, assignment: str | Path) -> None:
        self._marks: dict[str, Mark] = {}
        # While a notebook is graded, its own checks would only use up its time.
        self._assignment = None if GRADING_FLAG in os.environ else load(assignment)

    def __call__(self, function: Callable | str | None = None) -> None:
        """Print feedback on a function (or on the function of that name, or on all), then the score."""
        if self._assignment is None:
            return
        tasks = {task.name: task for task in self._assignment.tasks}
        notebook = sys._getframe(1).f_globals
        names = list(tasks) if function is None else [getattr(function, "__name__", str(function))]
        if callable(function) and names[0] not in tasks:  # a lambda or an alias, under a task's name
            names = [name for name in tasks if notebook.get(name) is function] or names
        for name in names:
            if name not in tasks:
                raise ValueError(f"{name!r} is not a task. Keep the given names: {', '.join(tasks)}.")
            marker = Marker(tasks[name], PRACTICE_SEED)
            answer = function if callable(function) else notebook.get(name)
            start = time.monotonic()
            replies = attempt(answer, marker.cases, marker.task.off_limits) if callable(answer) else []
            seconds = time.monotonic() - start
            self._marks[name] = marker.mark(replies)
            print(self._marks[name])
            if seconds > TIMEOUT / 2:
                print(f"That took {seconds:.0f} seconds. Speed it up: the grader stops a task at {TIMEOUT}.")
        score = sum(mark.score for mark in self._marks.values())
        print(f"Score so far: {score:g}/{self._assignment.max_score:g}")
