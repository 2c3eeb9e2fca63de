"""Strings to integers."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from mtwhy.arrays import Ids
from mtwhy.text.ragged import Ragged, offsets_of


class Vocabulary(dict[str, int]):
    """Numbers each string on first sight."""

    def __missing__(self, form: str) -> int:
        self[form] = number = len(self)
        return number

    @property
    def forms(self) -> list[str]:
        """The strings, in the order of their ids."""
        return list(self)

    def ids(self, forms: Iterable[str]) -> Ids:
        return np.fromiter(map(self.__getitem__, forms), np.int32)

    def code(self, sentences: Iterable[Sequence[str]]) -> Ragged:
        lengths: list[int] = []

        def measured(sentence: Sequence[str]) -> Sequence[str]:
            lengths.append(len(sentence))
            return sentence

        return Ragged(self.ids(chain.from_iterable(map(measured, sentences))), offsets_of(lengths))
