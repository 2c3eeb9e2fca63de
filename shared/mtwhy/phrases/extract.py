"""Phrase pairs that are consistent with a word alignment (Koehn, Och and Marcu 2003)."""

from dataclasses import dataclass

import numpy as np

from mtwhy.alignment.geometry import AlignedText, Spans
from mtwhy.arrays import Ints
from mtwhy.kernel import kernel


@dataclass(frozen=True, eq=False)
class PhrasePairs:
    """Occurrences of phrase pairs, in source order."""

    source: Spans
    target: Spans

    def __len__(self) -> int:
        return len(self.source)

    def take(self, rows: Ints) -> "PhrasePairs":
        return PhrasePairs(self.source.take(rows), self.target.take(rows))


def extract_phrases(text: AlignedText, max_length: int = 7, tight: bool = False) -> PhrasePairs:
    """Every two spans that share a link and that no link leaves. Tight ones begin and end on linked words."""
    source, target = text.bitext.source, text.bitext.target
    reaches = (
        _reach(text.source, text.target, len(source.ids)),
        _reach(text.target, text.source, len(target.ids)),
    )
    arguments = (*reaches, source.offsets, target.offsets, max_length, tight)
    found = np.empty((4, _extract(*arguments, np.empty((4, 0), np.int64))), np.int64)
    _extract(*arguments, found)
    return PhrasePairs(Spans(found[0], found[1]), Spans(found[2], found[3]))


def extract_tuples(text: AlignedText) -> PhrasePairs:
    """The smallest tight phrase pairs that follow one another in the same order on both sides."""
    furthest = np.maximum.accumulate(text.target)
    nearest = np.minimum.accumulate(text.target[::-1])[::-1]
    cuts = (furthest[:-1] < nearest[1:]) & (text.source[:-1] < text.source[1:])
    links = len(text.source)
    first, last = np.flatnonzero(np.append(True, cuts)[:links]), np.flatnonzero(np.append(cuts, True)[:links])
    return PhrasePairs(
        Spans(text.source[first], text.source[last] + 1), Spans(nearest[first], furthest[last] + 1)
    )


def _reach(own: Ints, other: Ints, tokens: int) -> Ints:
    """The first and last token that each token links to: shape (2, tokens). The last is -1 without a link."""
    reach = np.stack([np.full(tokens, other.max(initial=0) + 1), np.full(tokens, -1)])
    np.minimum.at(reach[0], own, other)
    np.maximum.at(reach[1], own, other)
    return reach


@kernel
def _extract(
    source: Ints,
    target: Ints,
    source_offsets: Ints,
    target_offsets: Ints,
    limit: int,
    tight: bool,
    found: Ints,
) -> int:
    """Counts the phrase pairs, and writes as many as `found` has room for. Takes each side's `_reach`."""
    count = 0
    for s in range(len(source_offsets) - 1):
        for start in range(source_offsets[s], source_offsets[s + 1]):
            low, high = source[0, start], source[1, start]
            for end in range(start, min(start + limit, source_offsets[s + 1])):
                low, high = min(low, source[0, end]), max(high, source[1, end])
                if high < 0 or high - low >= limit or (tight and min(source[1, start], source[1, end]) < 0):
                    continue
                consistent = True
                for j in range(low, high + 1):
                    consistent &= target[1, j] < 0 or (target[0, j] >= start and target[1, j] <= end)
                if not consistent:
                    continue
                for first in range(low, max(target_offsets[s] - 1, high - limit), -1):
                    if first < low and (tight or target[1, first] >= 0):
                        break
                    for last in range(high, min(target_offsets[s + 1], first + limit)):
                        if last > high and (tight or target[1, last] >= 0):
                            break
                        if count < found.shape[1]:
                            found[0, count], found[1, count] = start, end + 1
                            found[2, count], found[3, count] = first, last + 1
                        count += 1
    return count
