"""Compare what a student's function did with the solution, and explain the difference."""

import inspect
import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from course_utils.assignments.probe import attempt
from course_utils.assignments.tasks import Task

BUILDING_BLOCKS = ("sigmoid", "logit", "softmax", "soft_threshold", "add_intercept", "load")
OVERFLOW = (
    "Something overflowed, or took the log of 0, or divided by 0. What does each step give on this input? "
    "For large scores, stay on the log scale."
)
ERROR_HINTS = {
    ("Overflow", "FloatingPoint", "ValueError: math dom"): OVERFLOW,
    ("ValueError: The truth value",): "`if`, `min` and `max` take single numbers. NumPy has array versions.",
    ("ValueError: f(a) and f(b)",): "The root is not between your two points. How far away can it be?",
    ("LinAlgError",): "If this is Newton's method, it may have overshot. Does every step lower the loss?",
}
MISSING = "There is no function named {}. Did its cell run? Has a variable since taken its name?"
CLOSE = "Close, but not close enough. If you round, do not. If you iterate or search, go on for longer."


@dataclass(frozen=True)
class Mark:
    """The result of one task."""

    task: Task
    verdict: str
    feedback: str = ""

    @property
    def score(self) -> float:
        return self.task.points if self.verdict == "correct" else 0

    def __str__(self) -> str:
        return (
            f"{self.task.name}: {self.verdict} ({self.score:g}/{self.task.points:g})\n{self.feedback}".strip()
        )


class Marker:
    """The inputs of a task for one seed, with their right answers."""

    def __init__(self, task: Task, seed: int) -> None:
        self.task = task
        self.cases = task.cases(seed)
        replies = attempt(task.solution, self.cases, [])
        for reply in replies:
            if reply["error"]:
                raise ValueError(f"The solution of {task.name} fails on its own inputs: {reply['error']}")
        self.expected = [reply["value"] for reply in replies]

    def mark(self, replies: list[dict[str, Any]]) -> Mark:
        """Judge the replies of `probe.attempt`. There are none if the function does not exist."""
        task = self.task
        if not replies:
            return Mark(task, "not attempted", MISSING.format(task.name))
        if all(reply["error"].startswith("NotImplementedError") for reply in replies):
            blank = re.search(r"\n  in (\w+)", replies[0]["error"])
            waiting = f"It calls {blank[1]}, which is still blank." if blank and blank[1] != task.name else ""
            return Mark(task, "not attempted", waiting)
        if borrowed := [call for reply in replies for call in reply["calls"] if not is_building_block(call)]:
            return Mark(task, "not your own", f"Your function calls {borrowed[0]}. Write that part yourself.")
        failed = [
            i
            for i, (reply, expected) in enumerate(zip(replies, self.expected, strict=True))
            if reply["error"] or not same(reply["value"], expected, task.tolerance)
        ]
        if not failed:
            return Mark(task, "correct")
        first = failed[0]
        arguments = inspect.signature(task.solution).bind(*self.cases[first]).arguments
        lines = [labelled(f"  {name} = ", value) for name, value in arguments.items()]
        lines = ["With", *lines, labelled("Expected: ", self.expected[first])]
        error = replies[first]["error"]
        lines.append(f"Raised:   {error}" if error else labelled("Got:      ", replies[first]["value"]))
        if hint := self.hint(replies, failed):
            lines.append(f"Hint: {hint}")
        return Mark(task, "wrong", "\n".join(lines))

    def hint(self, replies: list[dict[str, Any]], failed: list[int]) -> str:
        """Name the mistake that explains the wrong values, or else a symptom of the first."""
        first = failed[0]
        got, expected, error = replies[first]["value"], self.expected[first], replies[first]["error"]
        if error:
            return next((hint for start, hint in ERROR_HINTS.items() if error.startswith(start)), "")
        if got is None:
            return "Your function returned nothing. Is a `return` missing?"
        if isinstance(got, dict) and {"x", "fun"} <= got.keys():
            return "That is the optimiser's whole report. The minimiser is its `.x`."
        agreement = {}
        for hint, mistake in self.task.mistakes.items():
            pairs = zip(replies, attempt(mistake, self.cases, []), strict=True)
            alike = [same(reply["value"], wrong["value"], self.task.tolerance) for reply, wrong in pairs]
            if all(alike[i] for i in failed[:3]):  # not on all: a later overflow must not hide the mistake
                agreement[hint] = sum(alike)
        if agreement:
            return max(agreement, key=agreement.__getitem__)
        try:
            got, expected = np.array(got, dtype=float), np.array(expected, dtype=float)
        except (TypeError, ValueError):
            return ""
        if got.squeeze().shape != expected.squeeze().shape:
            return f"Your answer has shape {got.shape}, and should have shape {expected.shape}."
        if np.isfinite(expected).all() and not np.isfinite(got).all():
            return OVERFLOW
        if same((-got).tolist(), expected.tolist(), self.task.tolerance):
            return "Check the sign."
        near = max(1e-3, 20 * self.task.tolerance)
        return CLOSE if all(same(replies[i]["value"], self.expected[i], near) for i in failed[:3]) else ""


def is_building_block(call: str) -> bool:
    """Say whether `call` is one of the package's small helpers, which any answer may use."""
    ours = call.startswith("course_utils.") and not call.startswith("course_utils.assignments.")
    return ours and call.rpartition(".")[2] in BUILDING_BLOCKS


def same(got: Any, expected: Any, tolerance: float) -> bool:
    """Compare plain data. A list of one item counts as that item, so a column counts as a vector."""
    while isinstance(got, list) and len(got) == 1:
        got = got[0]
    while isinstance(expected, list) and len(expected) == 1:
        expected = expected[0]
    if isinstance(got, dict) and isinstance(expected, dict):
        return got.keys() == expected.keys() and all(same(got[k], expected[k], tolerance) for k in got)
    if isinstance(got, list) and isinstance(expected, list):
        pairs = zip(got, expected, strict=True)
        return len(got) == len(expected) and all(same(a, b, tolerance) for a, b in pairs)
    if isinstance(got, float) and isinstance(expected, float):
        both_nan = math.isnan(got) and math.isnan(expected)
        return both_nan or math.isclose(got, expected, rel_tol=tolerance, abs_tol=tolerance)
    return got == expected


def labelled(label: str, value: Any) -> str:
    """Show a value briefly after its label, with the rows of a matrix aligned."""
    try:
        with np.printoptions(precision=7, threshold=60, suppress=True):
            text = np.array2string(np.asarray(value), separator=", ", prefix=label).removesuffix(".")
    except ValueError:  # ragged
        text = repr(value)
    return label + text[:1500]
