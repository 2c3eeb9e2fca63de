"""The shape of an alignment, for whole sentences and for phrase pairs alike."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.links import Links
from mtwhy.arrays import Floats, Ints
from mtwhy.kernel import kernel
from mtwhy.text.keys import rising_order
from mtwhy.text.ragged import offsets_of


@dataclass(frozen=True, eq=False)
class Spans:
    """Runs of tokens, `starts[k]:stops[k]` of a text's flat ids."""

    starts: Ints
    stops: Ints

    @classmethod
    def between(cls, offsets: Ints) -> "Spans":
        return cls(offsets[:-1], offsets[1:])

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def lengths(self) -> Ints:
        return self.stops - self.starts

    def take(self, rows: Ints) -> "Spans":
        return Spans(self.starts[rows], self.stops[rows])

    def positions(self) -> tuple[Ints, Ints]:
        """Every token of every span, and the offsets of the spans laid end to end."""
        offsets = offsets_of(self.lengths)
        return np.repeat(self.starts - offsets[:-1], self.lengths) + np.arange(offsets[-1]), offsets

    def sums(self, values: Floats) -> Floats:
        """Each span's sum of a value given per token."""
        running = np.concatenate([[0], np.cumsum(values, dtype=np.float64)])
        return np.asarray(running[self.stops] - running[self.starts])


@dataclass(frozen=True, eq=False)
class Shapes:
    """One entry per box: a source span and a target span that no link leaves."""

    links: Floats
    source_gaps: Floats
    """Words without a link."""
    target_gaps: Floats
    crossings: Floats
    """Pairs of links that cross."""
    distortion: Floats
    """The mean distance of a link from the box's diagonal, with both sides scaled to length 1."""
    diagonality: Floats
    """The absolute Pearson correlation of the links' positions; 1 where either side's does not vary."""


class AlignedText:
    """A bitext with its links, whose ends `source` and `target` index each side's flat ids."""

    def __init__(self, bitext: Bitext, links: Links) -> None:
        self.bitext, self.rows = bitext, links.rows
        self.source, self.target = links.tokens(bitext)
        if (np.diff(self.source) < 0).any():
            raise ValueError("links must be ordered by source position")
        self.source_fertility = np.bincount(self.source, minlength=len(bitext.source.ids))
        self.target_fertility = np.bincount(self.target, minlength=len(bitext.target.ids))
        self.first_link = offsets_of(self.source_fertility)

    def shapes(self, source: Spans, target: Spans) -> Shapes:
        if len(source) != len(target):
            raise ValueError(f"{len(source)} source spans but {len(target)} target spans")
        first, stop = self.first_link[source.starts], self.first_link[source.stops]
        boxes = np.column_stack([first, stop, source.starts, source.lengths, target.starts, target.lengths])
        crossings, distortion, diagonality = measures = np.empty((3, len(boxes)))
        _measure_boxes(self.source, self.target, boxes, np.empty_like(self.target), measures)
        source_gaps = source.sums((self.source_fertility == 0).astype(float))
        target_gaps = target.sums((self.target_fertility == 0).astype(float))
        return Shapes(
            (stop - first).astype(float), source_gaps, target_gaps, crossings, distortion, diagonality
        )

    @cached_property
    def sentences(self) -> Shapes:
        return self.shapes(
            Spans.between(self.bitext.source.offsets), Spans.between(self.bitext.target.offsets)
        )

    @cached_property
    def jumps(self) -> tuple[Ints, Ints]:
        """Reading the links in target order: each step's sentence, and how far it moves in the source.

        Unlinked source words are not counted, so 1 is the next word, 0 the same, and -1 the one before.
        """
        order = rising_order(self.target)
        ranks = np.cumsum(self.source_fertility > 0)[self.source[order]]
        within = self.rows[1:] == self.rows[:-1]
        return self.rows[1:][within], np.diff(ranks)[within]


@kernel
def _measure_boxes(source: Ints, target: Ints, boxes: Ints, in_order: Ints, measures: Floats) -> None:
    for box in range(len(boxes)):
        first, links = boxes[box, 0], boxes[box, 1] - boxes[box, 0]
        crossings = distance = sum_x = sum_y = sum_xx = sum_yy = sum_xy = 0.0
        for k in range(links):
            x, y = float(source[first + k] - boxes[box, 2]), float(target[first + k] - boxes[box, 4])
            distance += abs((x + 0.5) / boxes[box, 3] - (y + 0.5) / boxes[box, 5])
            sum_x, sum_y = sum_x + x, sum_y + y
            sum_xx, sum_yy, sum_xy = sum_xx + x * x, sum_yy + y * y, sum_xy + x * y
            # Insertion sort moves a link past exactly those that it crosses, and these are few.
            place = k
            while place > 0 and in_order[place - 1] > target[first + k]:
                in_order[place] = in_order[place - 1]
                place -= 1
            in_order[place] = target[first + k]
            crossings += k - place
        spread = (links * sum_xx - sum_x * sum_x) * (links * sum_yy - sum_y * sum_y)
        measures[0, box], measures[1, box] = crossings, distance / max(links, 1)
        measures[2, box] = abs(links * sum_xy - sum_x * sum_y) / math.sqrt(spread) if spread > 0 else 1.0
