"""When the process takes memory from the system, and when it gives it back."""

import ctypes
import sys
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def release_freed_memory() -> None:
    """glibc keeps what each thread has freed, so the peaks of a large job's stages would add up."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def with_roomy_stack(work: Callable[[], T]) -> T:
    """Calls `work` where deep calls, as of imports and of Numba's compiler, need no memory from the system.

    CPython keeps frames in blocks of 16 KB, and maps and unmaps one each time the stack crosses its edge.
    """
    return work()


# This frame is just over 512 KB, so it gets a block of 1 MB, whose rest serves the frames above it.
with_roomy_stack.__code__ = with_roomy_stack.__code__.replace(co_stacksize=2**16)
