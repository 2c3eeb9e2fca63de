"""When the process takes memory from the system, and when it gives it back."""

import ctypes
import sys
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Settings of glibc's `mallopt`.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def reuse_freed_memory() -> None:
    """Has all threads share one heap, which keeps what arrays of a usual size have freed.

    Otherwise half of a small job's pages are fetched anew. It is for a process that is mtwhy's own.
    """
    if configure := _of_glibc("mallopt"):
        configure(_M_ARENA_MAX, 1)
        # The most that glibc would raise them to by itself.
        configure(_M_MMAP_THRESHOLD, 32 * 2**20)
        configure(_M_TRIM_THRESHOLD, 64 * 2**20)


def release_freed_memory() -> None:
    """Or the peaks of a large job's stages would add up."""
    if trim := _of_glibc("malloc_trim"):
        trim(0)


def _of_glibc(function: str) -> Callable[..., int] | None:
    return getattr(ctypes.CDLL(None), function, None) if sys.platform == "linux" else None


def with_roomy_stack(work: Callable[[], T]) -> T:
    """Calls `work` where deep calls, as of imports and of Numba's compiler, need no memory from the system.

    CPython keeps frames in blocks of 16 KB, and maps and unmaps one each time the stack crosses its edge.
    """
    return work()


# This frame is just over 512 KB, so it gets a block of 1 MB, whose rest serves the frames above it.
with_roomy_stack.__code__ = with_roomy_stack.__code__.replace(co_stacksize=2**16)
