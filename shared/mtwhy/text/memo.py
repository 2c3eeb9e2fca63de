"""Remembers what was worked out for each word, since the texts of one job share most of their words."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

T = TypeVar("T")

_MOST_WORDS = 2**16


class WordMemo(Generic[T]):
    """`functools.lru_cache` for a function of many words at once. Threads may share it."""

    def __init__(self, compute: Callable[[list[str]], Sequence[T]]) -> None:
        self._compute = compute
        self._known: dict[str, T] = {}

    def __call__(self, words: Sequence[str]) -> list[T]:
        found: list[Any] = list(map(self._known.get, words))
        if places := [place for place, value in enumerate(found) if value is None]:
            new = [words[place] for place in places]
            computed = self._compute(new)
            for place, value in zip(places, computed, strict=True):
                found[place] = value
            if len(self._known) + len(new) > _MOST_WORDS:
                self._known = dict(zip(words, found, strict=True)) if len(words) <= _MOST_WORDS else {}
            else:
                self._known.update(zip(new, computed, strict=True))
        return found
