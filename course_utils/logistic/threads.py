"""Who gets the processor's cores while fitting.

NumPy and SciPy each bring a pool of BLAS threads. When calls alternate between them the pools fight, and a path
can take ten times as long. So BLAS gets one thread, and the cores share out the blocks of a large X instead.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache, reduce
from operator import add
from typing import Any

from threadpoolctl import ThreadpoolController

_controller = cache(lambda: ThreadpoolController().select(user_api="blas"))
_cores = ContextVar("cores", default=1)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Inside a ``with`` block, hand the threads that BLAS was allowed to :func:`shared_sum`."""
    allowed = min((pool.num_threads for pool in _controller().lib_controllers), default=1)
    token = _cores.set(max(allowed, _cores.get()))
    try:
        with _controller().limit(limits=1):
            yield
    finally:
        _cores.reset(token)


def shared_sum(f: Callable[[Any], Any], items: Sequence[Any]) -> Any:
    """``sum(map(f, items))``, on several threads if each would have a few items."""
    if len(items) == 1:
        return f(items[0])
    cores = max(min(_cores.get(), len(items) // 4, 8), 1)

    def share(first: int) -> Any:
        return reduce(add, map(f, items[first::cores]))

    if cores < 2:
        return share(0)
    with ThreadPoolExecutor(cores) as pool:
        futures = [
            pool.submit(copy_context().run, share, i) for i in range(cores)
        ]  # the context has np.errstate
    return reduce(add, (future.result() for future in futures))
