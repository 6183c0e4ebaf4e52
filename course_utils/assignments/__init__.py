"""Assignments: instant feedback for students, one command for the instructor.

A student makes a `Checker`. An instructor builds an `Assignment` from `Task` objects, and grades a folder
of notebooks with ``course-utils grade``.
"""

from course_utils.assignments.checker import Checker
from course_utils.assignments.tasks import Assignment, Task, load

__all__ = ["Assignment", "Checker", "Task", "load"]
