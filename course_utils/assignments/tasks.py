"""What an assignment is, and how to find one."""

import importlib
import importlib.util
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

SHIPPED = ("decisions", "likelihood", "regularisation", "multinomial")
COLUMNS = ("submission", "status", "score", "max_score")
MODELLING_LIBRARIES = ("course_utils", "sklearn", "statsmodels", "glum", "skglm", "torch", "jax", "keras")


@dataclass(frozen=True)
class Task:
    """One function for the student to write. It earns its points if it is right on every input.

    Parameters
    ----------
    solution : callable
        A right answer. The student's function must have the same name. It returns numbers, text, or
        lists, arrays or dicts of them.
    inputs : callable
        Takes a NumPy random generator and yields tuples of arguments. Put a small case first: feedback
        shows the first that fails.
    mistakes : mapping of str to callable
        Hints, each with a function that makes the mistake that the hint is for.
    points : float
        What the task is worth.
    from_scratch : bool
        If true, an answer that calls scikit-learn, statsmodels or `course_utils` earns nothing.
        NumPy, SciPy, pandas and building blocks such as `sigmoid` are allowed.
    tolerance : float
        A number is right if it is within ``tolerance * max(1, abs(expected))`` of the expected one.

    Examples
    --------
    >>> def odds(p):
    ...     return p / (1 - p)
    >>> Task(odds, lambda rng: [(0.2,), (rng.uniform(),)], {"Upside down?": lambda p: (1 - p) / p}).name
    'odds'
    """

    solution: Callable[..., Any]
    inputs: Callable[[np.random.Generator], Iterable[tuple]]
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    points: float = 1
    from_scratch: bool = False
    tolerance: float = 1e-6

    @property
    def name(self) -> str:
        """The name of the function that the student writes."""
        return self.solution.__name__

    @property
    def off_limits(self) -> list[str]:
        """The modules that an answer may not call: those with solutions and, from scratch, the libraries."""
        own = {"course_utils.assignments", self.inputs.__module__} - {"__main__"}
        return [*own, *(MODELLING_LIBRARIES if self.from_scratch else ())]

    def cases(self, seed: int) -> list[tuple]:
        """Return the arguments of each call, which depend only on `seed` and the task's name."""
        cases = list(self.inputs(np.random.default_rng([seed, zlib.crc32(self.name.encode())])))
        if not cases or not all(isinstance(case, tuple) for case in cases):
            raise ValueError(f"The inputs of {self.name} must yield tuples of arguments, such as (x,).")
        return cases


@dataclass(frozen=True)
class Assignment:
    """A named list of tasks.

    Parameters
    ----------
    name : str
        The title of the feedback.
    tasks : sequence of Task
        In the order of the columns of ``grades.csv``.

    Examples
    --------
    >>> load("decisions").max_score
    12
    """

    name: str
    tasks: Sequence[Task]

    def __post_init__(self) -> None:
        names = [*COLUMNS, *(task.name for task in self.tasks)]
        if not self.tasks or len(set(names)) < len(names) or not all(map(str.isidentifier, names)):
            raise ValueError(
                f"{self.name} needs at least one task, each made with `def` under a name of its own "
                f"that is none of {COLUMNS}. It has {names[len(COLUMNS) :]}."
            )

    @property
    def max_score(self) -> float:
        """The points of all tasks together."""
        return sum(task.points for task in self.tasks)


def load(name: str | Path) -> Assignment:
    """Find an assignment.

    Parameters
    ----------
    name : str or Path
        ``"decisions"``, ``"likelihood"``, ``"regularisation"``, ``"multinomial"``, or the path of a
        Python file that sets ``assignment = Assignment(...)``.

    Examples
    --------
    >>> load("decisions").tasks[0].name
    'break_even'
    """
    if name in SHIPPED:
        return importlib.import_module(f"course_utils.assignments.shipped.{name}").assignment
    path = Path(name)
    spec = importlib.util.spec_from_file_location(path.stem, path)
    if not (path.is_file() and spec and spec.loader):
        raise ValueError(f"There is no assignment {str(name)!r}. Give a .py file, or one of {SHIPPED}.")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    if not isinstance(getattr(module, "assignment", None), Assignment):
        raise ValueError(f"{path} must set `assignment = Assignment(name, tasks)`.")
    return module.assignment
