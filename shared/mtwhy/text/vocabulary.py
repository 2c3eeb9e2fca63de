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
        return np.array([self.setdefault(form, len(self)) for form in forms], np.int32)

    def code(self, sentences: Iterable[Sequence[str]]) -> Ragged:
        lengths: list[int] = []

        def measured(sentence: Sequence[str]) -> Sequence[str]:
            lengths.append(len(sentence))
            return sentence

        # Most words of running text are known, and for those this is quicker than `ids`.
        ids = np.fromiter(map(self.__getitem__, chain.from_iterable(map(measured, sentences))), np.int32)
        return Ragged(ids, offsets_of(lengths))
