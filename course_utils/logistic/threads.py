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
    cores = min(_cores.get(), len(items) // 4, 8)
    if cores < 2:
        return reduce(add, map(f, items))
    with ThreadPoolExecutor(cores) as pool:
        shares = [pool.submit(copy_context().run, reduce, add, map(f, items[i::cores])) for i in range(cores)]
    return reduce(add, (share.result() for share in shares))
