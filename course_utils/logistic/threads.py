"""One thread for linear algebra while fitting.

NumPy and SciPy each bring a pool of threads. When calls alternate between them the pools fight, and a path can
take ten times as long.
"""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


def one_thread() -> AbstractContextManager[object]:
    """Limit BLAS to one thread inside a ``with`` block."""
    return _controller().limit(limits=1, user_api="blas")
