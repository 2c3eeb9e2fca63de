"""Numbers for phrases, so that equal ones can be counted without building strings."""

from dataclasses import dataclass

import numpy as np

from mtwhy.alignment.geometry import Spans
from mtwhy.arrays import Ints
from mtwhy.text.ragged import Ragged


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
            distinct, dense = np.unique(
                numbers[n - 1, starts] * words + text.ids[starts + n], return_inverse=True
            )
            numbers[n, starts] = count + dense
            count += len(distinct)
        return cls(numbers, count)

    def at(self, spans: Spans) -> Ints:
        return self.numbers[spans.lengths - 1, spans.starts]
