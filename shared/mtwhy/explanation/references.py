"""The references as the views read them. What follows from them alone is worked out once for all systems."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex

from mtwhy.arrays import Bools, Ids, Ints
from mtwhy.text.keys import group_keys
from mtwhy.text.ragged import Ragged
from mtwhy.text.vocabulary import Vocabulary

ORDER = 4
_WORD = regex.compile(r"[\p{L}\p{N}]")


@dataclass(frozen=True, eq=False)
class CodedReferences:
    texts: list[Ragged]
    forms: list[str]
    """The outputs' forms, then those that only the references have."""
    frequencies: Ints
    """In the training text if there is one, or else in the references."""

    @cached_property
    def folded(self) -> tuple[Ids, list[str]]:
        """The word of each form, without case; and those words."""
        words = Vocabulary()
        return words.ids(map(str.lower, self.forms)), words.forms

    @cached_property
    def is_word(self) -> Bools:
        """For each folded word: whether it is more than punctuation."""
        return np.array([word.isalnum() or bool(_WORD.match(word)) for word in self.folded[1]], np.bool_)

    @cached_property
    def first(self) -> Ragged:
        """Each segment's first reference that is not blank, folded."""
        count = len(self.texts[0])
        first = np.argmax([text.lengths > 0 for text in self.texts], axis=0)
        return Ragged.join(self.texts).take(first * count + np.arange(count)).recode(self.folded[0])

    @property
    def lengths(self) -> Ints:
        """Of `first`, in words."""
        return np.bincount(self.first.rows[self.is_word[self.first.ids]], minlength=len(self.first))

    @cached_property
    def ngrams(self) -> tuple[Ids, Ints]:
        return _number_ngrams(self.first, self.is_word)


def _number_ngrams(text: Ragged, is_word: Bools) -> tuple[Ids, Ints]:
    """The number of the n-gram at each token, shape (ORDER, tokens), and each number's length less one.

    The number is -1 where the n-gram would pass the end of the line, is only punctuation or occurs once.
    """
    numbers = np.full((ORDER, len(text.ids)), -1, np.int32)
    room = text.offsets[1:][text.rows] - np.arange(len(text.ids))
    starts, prefixes = np.arange(len(text.ids)), np.zeros(len(text.ids), np.int64)
    has_word = np.zeros(len(text.ids), np.bool_)
    sizes: list[int] = []
    for n in range(ORDER):
        last = text.ids[starts + n]
        _, prefixes, counts = group_keys(prefixes * len(is_word) + last)
        has_word[starts] |= is_word[last]
        recurs = counts[prefixes] > 1
        numbers[n, starts] = np.where(recurs & has_word[starts], prefixes + sum(sizes), -1)
        sizes.append(len(counts))
        longer = recurs & (room[starts] > n + 1)
        starts, prefixes = starts[longer], prefixes[longer]
    return numbers, np.repeat(np.arange(ORDER), sizes)
