"""Marks the source tokens that lie in names and in glossary terms."""

from collections.abc import Mapping, Sequence

import numpy as np

from mtwhy.arrays import Ids
from mtwhy.text.ragged import Ragged
from mtwhy.text.words import Words

Spans = Sequence[Sequence[tuple[int, ...]]]
"""For each segment, tuples that begin with a start and an end in its text."""


def mark_tokens(source: Words, spans: Mapping[int, Spans]) -> Ragged:
    """For each token, the highest step with a span that overlaps it, or 0."""
    marks: Ids = np.zeros(len(source.starts), np.int32)
    starts, ends = (source.text.rows << 32 | places for places in (source.starts, source.ends))
    for step in sorted(spans):
        for segment, found in enumerate(spans[step]):
            for start, end, *_ in found:
                first = ends.searchsorted(segment << 32 | start, "right")
                marks[first : starts.searchsorted(segment << 32 | end)] = step
    return Ragged(marks, source.text.offsets)
