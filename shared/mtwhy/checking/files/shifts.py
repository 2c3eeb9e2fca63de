"""Finds where one file has slipped against another that should run parallel to it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from mtwhy.arrays import Floats, Ids, Ints
from mtwhy.bits import popcount
from mtwhy.kernel import kernel
from mtwhy.text.ragged import Ragged

MAX_SHIFT = 10
_STATES = 2 * MAX_SHIFT + 1
_SKETCH_WORDS = 16
# A pair of lines earns up to 1 for shared text and up to _LENGTH_WORTH for like lengths. Each line
# that is paired off its place costs _SHIFT_COST, and each change of offset _CHANGE_COST.
_LENGTH_WORTH = 0.5
_SHIFT_COST = 0.15
_CHANGE_COST = 2.5
_LENGTH_TOLERANCE = 0.4  # in the log of the ratio


@dataclass(frozen=True)
class Shift:
    """Lines `start` to `stop - 1` each belong `offset` lines further on."""

    start: int
    stop: int
    offset: int


@dataclass(frozen=True, eq=False)
class Sketch:
    """Each line's length, and a 1,024-bit set of its character n-grams."""

    lengths: Ints
    bits: NDArray[np.uint64]

    @classmethod
    def of(cls, characters: Ragged) -> "Sketch":
        bits = np.zeros((len(characters), _SKETCH_WORDS), np.uint64)
        _sketch(characters.ids, characters.offsets, bits)
        return cls(characters.lengths, bits)

    @cached_property
    def sizes(self) -> Floats:
        return _count_bits(self.bits)

    def likeness(self, other: "Sketch", row: int | None = None) -> Floats:
        """The correlation of each line's set with its counterpart's, or of one with all the other's."""
        rows = slice(None) if row is None else slice(row, row + 1)
        own, others, size = self.sizes[rows], other.sizes, 64 * _SKETCH_WORDS
        shared = _count_bits(self.bits[rows] & other.bits)
        spread = own * (size - own) * others * (size - others)
        return np.asarray((size * shared - own * others) / np.sqrt(spread + 1))


def _count_bits(bits: NDArray[np.uint64]) -> Floats:
    return np.asarray(np.bitwise_count(bits) @ np.ones(_SKETCH_WORDS))


def find_shifts(text: Sketch, anchor: Sketch) -> list[Shift]:
    """The stretches of `text` that fit other lines of `anchor` better. Their languages may differ."""
    if len(text.lengths) != len(anchor.lengths):
        raise ValueError(f"{len(text.lengths)} lines cannot be parallel to {len(anchor.lengths)}")
    if not (text.lengths.any() and anchor.lengths.any()):
        return []
    offsets = np.empty(len(text.lengths), np.int64)
    counts = np.array([text.sizes, anchor.sizes], np.int64)
    totals = np.where(np.arange(_STATES) == MAX_SHIFT, 0, -_CHANGE_COST)
    came_from = np.empty((len(offsets), _STATES), np.int8)
    sizes = _relative_sizes(text), _relative_sizes(anchor)
    _best_offsets(text.bits, anchor.bits, counts, *sizes, totals, came_from, offsets)
    edges = [0, *(np.flatnonzero(np.diff(offsets)) + 1).tolist(), len(offsets)]
    return [Shift(start, stop, int(offsets[start])) for start, stop in pairwise(edges) if offsets[start]]


def _relative_sizes(text: Sketch) -> Floats:
    """Log lengths, on a scale common to all languages. The margin forgives short lines a few characters."""
    return np.asarray(np.log(text.lengths / text.lengths[text.lengths > 0].mean() + 0.1))


@kernel
def _sketch(points: Ids, offsets: Ints, bits: NDArray[np.uint64]) -> None:
    for line in range(len(bits)):
        window = np.uint64(0)
        for point in points[offsets[line] : offsets[line + 1]]:
            # The window holds four letters, or two ideographs.
            window = (window << np.uint64(32 if point >= 0x2E80 else 16)) ^ np.uint64(point)
            bit = (window * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(54)
            bits[line, bit >> np.uint64(6)] |= np.uint64(1) << (bit & np.uint64(63))


@kernel
def _best_offsets(
    bits: NDArray[np.uint64],
    anchor_bits: NDArray[np.uint64],
    counts: Ints,
    sizes: Floats,
    anchor_sizes: Floats,
    totals: Floats,
    came_from: NDArray[np.int8],
    offsets: Ints,
) -> None:
    """Viterbi search for the offset of each line. `counts` has both texts' numbers of set bits."""
    lines, states, size, best = len(bits), _STATES, 64 * _SKETCH_WORDS, MAX_SHIFT
    for line in range(lines):
        previous, changed = best, totals[best] - _CHANGE_COST
        for state in range(states):
            came_from[line, state] = state if totals[state] >= changed else previous
            total = max(totals[state], changed)
            # A line that has no partner at this offset is judged in its own place.
            other = line + state - MAX_SHIFT
            other = other if 0 <= other < lines else line
            own, others = counts[0, line], counts[1, other]
            if own and others:
                shared = 0
                for k in range(_SKETCH_WORDS):
                    shared += popcount(bits[line, k] & anchor_bits[other, k])
                spread = own * (size - own) * others * (size - others)
                correlation = (size * shared - own * others) / np.sqrt(spread + 1.0)
                likeness = 1 - abs(sizes[line] - anchor_sizes[other]) / _LENGTH_TOLERANCE
                total += min(max(2 * correlation, 0.0), 1.0) + _LENGTH_WORTH * max(likeness, 0.0)
            totals[state] = total - (_SHIFT_COST if other != line and own else 0.0)
        for state in range(states):
            best = state if totals[state] > totals[best] else best
    for line in range(lines - 1, -1, -1):
        offsets[line] = best - MAX_SHIFT
        best = came_from[line, best]
