"""Features that set one system's translations against those of all the systems."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mtwhy.alignment.geometry import Spans
from mtwhy.arrays import Bools, Floats, Ints
from mtwhy.explanation.counting import distinct, ratio
from mtwhy.explanation.features.base import FeatureGroup
from mtwhy.phrases.ngrams import span_keys
from mtwhy.text.keys import places_in
from mtwhy.text.ragged import Ragged

_BLOCK_TOKENS = 500_000
# A use of an n-gram is one integer, so that one sort groups them: its hash, then its segment and system.
_PLACE_BITS = 20


@dataclass(frozen=True, eq=False)
class _Uses:
    """One entry for each distinct n-gram of each output in a block of segments."""

    cells: Ints
    """The output's system and sub-document, as one number."""
    sharers: Ints
    """How many other systems use the n-gram in this segment."""
    keys: Ints
    """Its hash."""
    is_lone: Bools
    """Whether no other segment of the block has it."""
    block_keys: Ints
    """Each hash once."""


class AllOutputs:
    """Every system's output, in ids of one vocabulary. Its measures have shape (systems, sub-documents)."""

    def __init__(self, outputs: Sequence[Ragged], subdocuments: Ints) -> None:
        self.outputs, self.subdocuments = outputs, subdocuments
        self.shape = len(outputs), int(subdocuments.max(initial=-1)) + 1

    def share_lacking(self, length: int) -> Floats:
        """Of the other systems, for an output's n-grams."""
        others = len(self.outputs) - 1
        if others < 2:  # two systems disagree with each other equally
            return np.zeros(self.shape)
        return self._mean((uses.cells, 1 - uses.sharers / others) for uses in self._uses(length))

    def share_lone(self, length: int) -> Floats:
        """Of an output's n-grams: those that no system uses in another segment."""
        size = self.shape[0] * self.shape[1]
        counts, candidates, by_block = np.zeros(size), [], []
        for uses in self._uses(length):
            counts += np.bincount(uses.cells, minlength=size)
            candidates.append((uses.cells[uses.is_lone].astype(np.int32), uses.keys[uses.is_lone]))
            by_block.append(uses.block_keys)
        keys = np.sort(np.concatenate(by_block))
        in_two_blocks = distinct(keys[1:][keys[1:] == keys[:-1]])
        lone = np.zeros(size)
        for cells, own in candidates:
            lone += np.bincount(cells, places_in(in_two_blocks, own) < 0, size)
        return ratio(lone, counts).reshape(self.shape)

    def _mean(self, blocks: Iterable[tuple[Ints, Floats | Bools]]) -> Floats:
        totals, counts = np.zeros((2, self.shape[0] * self.shape[1]))
        for cells, values in blocks:
            totals += np.bincount(cells, values, len(totals))
            counts += np.bincount(cells, minlength=len(counts))
        return ratio(totals, counts).reshape(self.shape)

    def _uses(self, length: int) -> Iterator[_Uses]:
        """Block by block, since all the outputs' n-grams at once would be most of a large job's memory."""
        kept, systems = np.flatnonzero(self.subdocuments >= 0), self.shape[0]
        blocks = 1 + max(sum(len(own.ids) for own in self.outputs), len(kept) * systems) // _BLOCK_TOKENS
        for segments in np.array_split(kept, blocks):
            text = Ragged.join([output.take(segments) for output in self.outputs])
            rows = text.rows
            starts = np.flatnonzero(np.arange(len(rows)) + length <= text.offsets[rows + 1])
            keys = span_keys(text.ids, Spans(starts, starts + length)) & (2**63 - 2**_PLACE_BITS)
            place_of_row = np.arange(len(text)).reshape(-1, systems).T.ravel()
            used = distinct(keys | place_of_row[rows[starts]])
            hashes, places = used >> _PLACE_BITS, used & (2**_PLACE_BITS - 1)
            is_first = np.diff(hashes, prepend=-1) != 0
            # The systems that share an n-gram in a segment form a run.
            opens = is_first | (np.diff(places // systems, prepend=-1) != 0)
            numbers, runs = np.cumsum(is_first) - 1, np.cumsum(opens) - 1
            cells = (self.subdocuments[segments, None] + np.arange(systems) * self.shape[1]).ravel()[places]
            is_lone = np.bincount(numbers[opens])[numbers] == 1
            yield _Uses(cells, np.bincount(runs)[runs] - 1, hashes, is_lone, hashes[is_first])


POOLED = FeatureGroup[AllOutputs]("hypothesis")

_STANDING_ALONE = (
    "Read the segments where the system stands alone: they hold its errors, or paraphrases that the metric "
    "cannot credit. A lower temperature or minimum Bayes risk decoding moves it towards common wording."
)


@POOLED.add(
    "wording that other systems do not use",
    "For each pair of adjacent output words, the share of the other systems that lack it in that segment. "
    "It needs three systems.",
    _STANDING_ALONE,
    fault=True,
    advises=False,
)
def lone_wording(pool: AllOutputs) -> Floats:
    return pool.share_lacking(2)


@POOLED.add(
    "phrases that other systems do not use",
    "For each run of four output words, the share of the other systems that lack it in that segment. "
    "It needs three systems.",
    _STANDING_ALONE,
    fault=True,
    advises=False,
)
def lone_phrases(pool: AllOutputs) -> Floats:
    return pool.share_lacking(4)


@POOLED.add(
    "rare output words",
    "The share of an output's distinct words that no system uses in any other segment.",
    "Look for misspellings, invented words and words of another language; or for a richer or plainer "
    "vocabulary than your translators'.",
)
def rare_output_words(pool: AllOutputs) -> Floats:
    return pool.share_lone(1)


@POOLED.add(
    "unfamiliar word sequences",
    "The share of an output's distinct pairs of adjacent words that no system uses in any other segment.",
    "Read the output for fluency; more target-language text, such as back-translation, improves it.",
)
def unfamiliar_sequences(pool: AllOutputs) -> Floats:
    return pool.share_lone(2)
