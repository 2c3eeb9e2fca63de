"""Numbers for phrases, so that equal ones can be counted without building strings."""

from dataclasses import dataclass

import numpy as np

from mtwhy.alignment.geometry import Spans
from mtwhy.arrays import Ids, Ints
from mtwhy.text.keys import group_keys
from mtwhy.text.ragged import Ragged

_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, 2**64)


def span_keys(ids: Ids, spans: Spans) -> Ints:
    """A 64-bit hash of each span's words, however long it is."""
    mixed = (ids.astype(np.uint64) + np.uint64(2)) * np.uint64(_BASE)
    mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(_INVERSE)
    powers, inverses = (np.cumprod(np.full(len(ids) + 1, base, np.uint64)) for base in (_BASE, _INVERSE))
    sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(mixed * powers[:-1])])
    return np.asarray((sums[spans.stops] - sums[spans.starts]) * inverses[spans.starts]).view(np.int64)


@dataclass(frozen=True, eq=False)
class Ngrams:
    """`numbers[n - 1, t]` names the n-gram that starts at token `t`, or is -1 if the sentence ends first."""

    numbers: Ints
    count: int
    """Numbers lie below this, and are not shared between lengths."""

    @classmethod
    def of(cls, text: Ragged, max_length: int) -> "Ngrams":
        numbers = np.full((max_length, len(text.ids)), -1)
        numbers[0] = text.ids
        count = words = int(text.ids.max(initial=-1)) + 1
        room = text.offsets[1:][text.rows] - np.arange(len(text.ids))
        for n in range(1, max_length):
            starts = np.flatnonzero(room > n)
            groups = group_keys(numbers[n - 1, starts] * words + text.ids[starts + n])
            numbers[n, starts] = count + groups.numbers
            count += len(groups.sizes)
        return cls(numbers, count)

    def at(self, spans: Spans) -> Ints:
        return self.numbers[spans.lengths - 1, spans.starts]
