"""How a fit uses the processor's cores.

BLAS's own threads wait for each other at every product, so on a busy machine they make a fit several times
slower. A fit therefore keeps BLAS on one thread, and shares out whole blocks of rows to threads of its own.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ContextDecorator
from functools import cache, reduce
from itertools import repeat
from operator import add
from threading import Lock
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

MOST_THREADS = 4  # a pass over X is limited by the speed of memory, which more threads would only share


@cache
def _blas_libraries() -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers


def _set_threads(counts: Iterable[int]) -> None:
    for library, count in zip(_blas_libraries(), counts, strict=False):
        library.set_num_threads(count)


class _OneBlasThread(ContextDecorator):
    """Limits BLAS in a block or function. The setting is the whole process's, so the last fit out restores it."""

    def __init__(self) -> None:
        self.fits_running = 0
        self.users_setting: list[int] = []
        self.start_afresh()

    def start_afresh(self) -> None:
        """A forked process inherits this object, but none of its parent's threads or fits."""
        if self.fits_running:
            _set_threads(self.users_setting)
        self.lock, self.fits_running = Lock(), 0
        # The threads are kept, as starting one takes as long as a block.
        self.pool = ThreadPoolExecutor(MOST_THREADS - 1)

    def __enter__(self) -> None:
        with self.lock:
            if self.fits_running == 0:
                self.users_setting = [library.get_num_threads() for library in _blas_libraries()]
                _set_threads(repeat(1))
            self.fits_running += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.fits_running -= 1
            if self.fits_running == 0:
                _set_threads(self.users_setting)


one_blas_thread = _OneBlasThread()
if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(after_in_child=one_blas_thread.start_afresh)


def parallel_sum(f: Callable[[Any], Any], items: Sequence[Any]) -> Any:
    """``f(items[0]) + f(items[1]) + ...``, shared between as many threads as BLAS had."""
    with one_blas_thread:
        threads = min(min(one_blas_thread.users_setting, default=1), MOST_THREADS, len(items))

        @np.errstate(**np.geterr())  # another thread has NumPy's default warnings
        def share(k: int) -> Any:
            start, stop = k * len(items) // threads, (k + 1) * len(items) // threads
            return reduce(add, map(f, items[start:stop]))

        try:
            others = [one_blas_thread.pool.submit(share, k) for k in range(1, threads)]
        except RuntimeError:  # Python starts no new work once the main thread has finished
            return reduce(add, map(share, range(threads)))
        return reduce(add, (other.result() for other in others), share(0))
