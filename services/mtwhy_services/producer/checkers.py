"""Processes that validate submissions. In a thread, a large one would hold the GIL against every request."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from mtwhy.specs.catalog import JOBS

T = TypeVar("T")

_PROCESSES = 2  # so that a small submission passes a large one


class Checkers(Executor):
    """A process pool that is replaced when one of its processes has died."""

    def __init__(self) -> None:
        self._pool = _new_pool()

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        try:
            return self._pool.submit(fn, *args, **kwargs)
        except BrokenProcessPool:
            self._pool = _new_pool()
            return self._pool.submit(fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        # Whoever asked has gone, and every write to the store is whole or absent.
        for process in multiprocessing.active_children():
            process.kill()
        self._pool.shutdown(wait, cancel_futures=cancel_futures)


def _new_pool() -> ProcessPoolExecutor:
    pool = ProcessPoolExecutor(_PROCESSES, multiprocessing.get_context("spawn"), _start)
    pool.submit(os.getpid)  # starts a process now, so that the first submission need not wait for imports
    return pool


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the producer stops these
    threading.Thread(target=_die_with_parent, daemon=True).start()
    from mtwhy.jobs import find_job

    for name in JOBS:
        find_job(name)


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
