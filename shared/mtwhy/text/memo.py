"""Remembers what was worked out for each word, since the texts of one job share most of their words."""

from collections.abc import Callable, Sequence
from itertools import filterfalse
from typing import Generic, TypeVar

T = TypeVar("T")

_MOST_WORDS = 2**16


class WordMemo(Generic[T]):
    """`functools.lru_cache` for a function of many words at once. Threads may share it."""

    def __init__(self, compute: Callable[[list[str]], Sequence[T]]) -> None:
        self._compute = compute
        self._known: dict[str, T] = {}

    def __call__(self, words: Sequence[str]) -> list[T]:
        known = self._known
        new = list(filterfalse(known.__contains__, words))
        known.update(zip(new, self._compute(new), strict=True))
        if len(known) > _MOST_WORDS:
            self._known = {}  # and not cleared, since another thread may be reading it
        return list(map(known.__getitem__, words))
