"""How many threads linear algebra gets during a fit.

NumPy and SciPy each bring a pool of BLAS threads. When calls alternate between them the pools fight, and a path
can take ten times as long. So a fit runs on one thread, except in its passes over a large X, which use NumPy alone.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(lambda: ThreadpoolController().select(user_api="blas"))
_allowed: ContextVar[int | None] = ContextVar("allowed", default=None)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread inside a ``with`` block."""
    token = _allowed.set(
        _allowed.get() or min((pool.num_threads for pool in _controller().lib_controllers), default=1)
    )
    try:
        with _controller().limit(limits=1):
            yield
    finally:
        _allowed.reset(token)


def all_blas_threads() -> AbstractContextManager[object]:
    """Give BLAS back the threads that it had before :func:`one_blas_thread`."""
    return _controller().limit(limits=_allowed.get())
