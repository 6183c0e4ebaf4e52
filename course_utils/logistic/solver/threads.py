"""How a fit uses the processor's cores.

BLAS's own threads wait for each other at every product, so on a busy machine they make a fit several times
slower. A fit therefore keeps BLAS on one thread, and shares out whole blocks of rows to threads of its own.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ContextDecorator
from functools import cache, reduce
from operator import add
from threading import Lock
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

MOST_THREADS = 4  # a pass over X is limited by the speed of memory, which more threads would only share


@cache
def _blas_libraries() -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers


class _OneBlasThread(ContextDecorator):
    """Limits BLAS in a block or function. The setting is the whole process's, so the last fit out restores it."""

    def __init__(self) -> None:
        self.lock = Lock()
        self.fits_running = 0
        self.users_setting: list[int] = []

    def __enter__(self) -> None:
        with self.lock:
            if self.fits_running == 0:
                self.users_setting = [library.get_num_threads() for library in _blas_libraries()]
                for library in _blas_libraries():
                    library.set_num_threads(1)
            self.fits_running += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.fits_running -= 1
            if self.fits_running == 0:
                for library, threads in zip(_blas_libraries(), self.users_setting, strict=True):
                    library.set_num_threads(threads)


one_blas_thread = _OneBlasThread()


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """Starting a thread takes as long as a block, so they are kept. A forked process needs threads of its own."""
    return ThreadPoolExecutor(MOST_THREADS - 1)


def parallel_sum(f: Callable[[Any], Any], items: Sequence[Any]) -> Any:
    """``f(items[0]) + f(items[1]) + ...``, shared between as many threads as BLAS had."""
    with one_blas_thread:
        threads = min(min(one_blas_thread.users_setting, default=1), MOST_THREADS, len(items))

        @np.errstate(**np.geterr())  # another thread has NumPy's default warnings
        def share(k: int) -> Any:
            start, stop = k * len(items) // threads, (k + 1) * len(items) // threads
            return reduce(add, map(f, items[start:stop]))

        others = [_pool(os.getpid()).submit(share, k) for k in range(1, threads)]
        return reduce(add, (other.result() for other in others), share(0))
