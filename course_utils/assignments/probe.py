"""Call a student's function and report what it did, as plain data. No verdict is reached here.

The grader copies this file into the student's process, so it imports only the standard library.
"""

import contextlib
import copy
import json
import linecache
import os
import pickle
import sys
import threading
import traceback
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import FrameType
from typing import Any

MAX_ITEMS = 1_000_000


def plain(value: Any) -> Any:
    """Turn arrays, Series, tuples and the like into lists, and numbers of any type into floats."""
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if getattr(value, "size", 0) > MAX_ITEMS:
        raise ValueError(f"the answer has more than {MAX_ITEMS:,} entries")
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, Iterable):
        return [plain(item) for item in value]
    return float(value) if hasattr(value, "__float__") else f"<{type(value).__name__}>"


@contextlib.contextmanager
def calls_into(modules: list[str]) -> Iterator[set[str]]:
    """Collect the functions of `modules` that are entered from outside them, under whatever alias."""
    calls: set[str] = set()
    prefixes = tuple(f"{module}." for module in modules)

    def watched(frame: FrameType) -> bool:
        return f"{frame.f_globals.get('__name__')}.".startswith(prefixes)

    def record(frame: FrameType, event: str, _: Any) -> None:
        if event != "call" or frame.f_globals is globals() or not watched(frame):
            return
        caller = frame.f_back
        while caller and caller.f_globals is not globals():
            if watched(caller):
                return
            caller = caller.f_back
        if frame.f_code.co_name not in ("<module>", "__getattr__", "__del__"):  # importing is not calling
            calls.add(f"{frame.f_globals['__name__']}.{frame.f_code.co_qualname}")

    before = sys.getprofile(), threading.getprofile()
    threading.setprofile(record)
    sys.setprofile(record)
    try:
        yield calls
        if sys.getprofile() is not record:
            calls.add("sys.setprofile")
    finally:
        sys.setprofile(before[0])
        threading.setprofile(before[1])


def describe(error: BaseException, function: Any) -> str:
    """Give an error and, below it, the last line of the student's own code that it passed through."""
    notebook, place = getattr(function, "__globals__", None), ""
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals is notebook:
            line = linecache.getline(frame.f_code.co_filename, number).strip()
            place = f"\n  in {frame.f_code.co_name}: {line[:120]}".removesuffix(": ")
    return f"{type(error).__name__}: {error}"[:300] + place


def attempt(function: Any, cases: list[tuple], off_limits: list[str]) -> list[dict[str, Any]]:
    """Call `function` on a copy of each case. Report its `value` or `error`, and its off-limits `calls`."""
    replies = []
    with open(os.devnull, "w", encoding="utf-8") as nowhere, warnings.catch_warnings(action="ignore"):
        for case in cases:
            try:
                with contextlib.redirect_stdout(nowhere), contextlib.redirect_stderr(nowhere):
                    with calls_into(off_limits) as calls:
                        value = plain(function(*copy.deepcopy(case)))
                    replies.append({"value": value, "error": "", "calls": sorted(calls)})
            except (Exception, SystemExit) as error:
                replies.append({"value": None, "error": describe(error, function), "calls": []})
    return replies


def answer(name: str, request: str, reply: str) -> None:
    """Try the notebook's function `name` on the cases in one file, and write JSON to another."""
    function = vars(sys.modules["__main__"]).get(name)
    replies = attempt(function, *pickle.loads(Path(request).read_bytes())) if callable(function) else []
    Path(reply).write_text(json.dumps(replies), encoding="utf-8")
