"""Integer-coded text: many sentences in one flat array."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from mtwhy.arrays import Ids, Ints


def offsets_of(lengths: ArrayLike) -> Ints:
    """Where each of several runs starts when they are laid end to end, and where the last stops."""
    runs = np.asarray(lengths, np.int64).ravel()
    offsets = np.zeros(len(runs) + 1, np.int64)
    runs.cumsum(out=offsets[1:])
    return offsets


def select_runs(offsets: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The flat positions of the chosen runs' items, and the offsets of those runs laid end to end."""
    starts = offsets[rows]
    lengths = offsets[rows + 1] - starts
    chosen = offsets_of(lengths)
    return (starts - chosen[:-1]).repeat(lengths) + np.arange(chosen[-1]), chosen


@dataclass(frozen=True, eq=False)
class Ragged:
    """Sentence `s` is `ids[offsets[s]:offsets[s + 1]]`. Checked here, because kernels check nothing."""

    ids: Ids
    offsets: Ints

    def __post_init__(self) -> None:
        if self.ids.dtype != np.int32 or self.offsets.dtype != np.int64:
            raise TypeError("Ragged needs int32 ids and int64 offsets")
        if self.offsets[0] != 0 or self.offsets[-1] != len(self.ids) or np.count_nonzero(self.lengths < 0):
            raise ValueError("offsets must rise from 0 to the number of ids")

    @classmethod
    def of(cls, sentences: Sequence[Sequence[int]]) -> Self:
        offsets = offsets_of(np.fromiter(map(len, sentences), np.int64, len(sentences)))
        return cls(np.fromiter(chain.from_iterable(sentences), np.int32, offsets[-1]), offsets)

    @classmethod
    def join(cls, parts: Sequence["Ragged"]) -> Self:
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(np.concatenate([part.ids for part in parts]), offsets_of(lengths))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, sentence: int) -> Ids:
        return self.ids[self.offsets[sentence] : self.offsets[sentence + 1]]

    @property
    def lengths(self) -> Ints:
        return self.offsets[1:] - self.offsets[:-1]  # np.diff's overhead shows on a small batch

    @property
    def rows(self) -> Ints:
        """The sentence that each token belongs to."""
        return np.arange(len(self)).repeat(self.lengths)

    def take(self, rows: Ints) -> "Ragged":
        positions, offsets = select_runs(self.offsets, rows)
        return Ragged(self.ids[positions], offsets)

    def joined(self, forms: Sequence[str]) -> list[str]:
        """Each sentence's forms, with spaces between."""
        words = [forms[form] for form in self.ids.tolist()]
        return [" ".join(words[start:stop]) for start, stop in pairwise(self.offsets.tolist())]

    def recode(self, table: Ids) -> "Ragged":
        """The same sentences with each id replaced by `table[id]`."""
        return Ragged(table[self.ids], self.offsets)
