"""Features that set one system's translations against those of all the systems."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtwhy.arrays import Floats, Ints
from mtwhy.explanation.features.base import FeatureGroup
from mtwhy.explanation.features.counting import distinct, ratio
from mtwhy.phrases.ngrams import Ngrams
from mtwhy.text.ragged import Ragged


@dataclass(frozen=True, eq=False)
class _Uses:
    """One entry for each distinct n-gram of each output."""

    rows: Ints
    systems: Ints
    """How many systems use the n-gram in this segment."""
    segments: Ints
    """In how many segments any system uses it."""


class Pool:
    """Every system's output, in ids of one vocabulary. Row `system * segments + s` is one output."""

    def __init__(self, outputs: Sequence[Ragged], subdocuments: Ints) -> None:
        self.shape = len(outputs), int(subdocuments.max(initial=-1)) + 1
        self._owners = (np.arange(len(outputs))[:, None] * self.shape[1] + subdocuments).ravel()
        text = Ragged.join(outputs)
        rows, ngrams = text.rows, Ngrams.of(text, 4)
        self.words, self.pairs, self.phrases = (
            self._uses(rows, ngrams.numbers[n - 1], len(subdocuments)) for n in (1, 2, 4)
        )

    def mean(self, values: Floats, uses: _Uses) -> Floats:
        """Shape (systems, sub-documents)."""
        owners, cells = self._owners[uses.rows], self.shape[0] * self.shape[1]
        totals, counts = np.bincount(owners, values, cells), np.bincount(owners, minlength=cells)
        return ratio(totals.astype(float), counts.astype(float)).reshape(self.shape)

    def _uses(self, rows: Ints, numbers: Ints, segments: int) -> _Uses:
        system, segment = np.divmod(rows[numbers >= 0], segments)
        keys = distinct((numbers[numbers >= 0] * segments + segment) * self.shape[0] + system)
        # The keys are sorted, so the systems that share an n-gram in a segment form a run.
        places, system = np.divmod(keys, self.shape[0])
        ngram, segment = np.divmod(places, segments)
        opens = np.diff(places, prepend=-1) != 0
        runs = np.cumsum(opens) - 1
        return _Uses(system * segments + segment, np.bincount(runs)[runs], np.bincount(ngram[opens])[ngram])


POOLED = FeatureGroup[Pool]("hypothesis")

_STANDING_ALONE = (
    "Read the segments where the system stands alone: they hold its errors, or paraphrases that the metric "
    "cannot credit. A lower temperature or minimum Bayes risk decoding moves it towards common wording."
)


def _share_lacking(pool: Pool, uses: _Uses) -> Floats:
    systems = pool.shape[0]
    if systems < 3:  # two systems disagree with each other equally
        return np.zeros(pool.shape)
    return pool.mean((systems - uses.systems) / (systems - 1), uses)


@POOLED.add(
    "wording that other systems do not use",
    "For each pair of adjacent output words, the share of the other systems that lack it in that segment. "
    "It needs three systems.",
    _STANDING_ALONE,
    fault=True,
)
def lone_wording(pool: Pool) -> Floats:
    return _share_lacking(pool, pool.pairs)


@POOLED.add(
    "phrases that other systems do not use",
    "For each run of four output words, the share of the other systems that lack it in that segment. "
    "It needs three systems.",
    _STANDING_ALONE,
    fault=True,
)
def lone_phrases(pool: Pool) -> Floats:
    return _share_lacking(pool, pool.phrases)


@POOLED.add(
    "rare output words",
    "The share of an output's distinct words that no system uses in any other segment.",
    "Look for misspellings, invented words and words of another language; or for a richer or plainer "
    "vocabulary than your translators'.",
)
def rare_output_words(pool: Pool) -> Floats:
    return pool.mean((pool.words.segments == 1).astype(float), pool.words)


@POOLED.add(
    "unfamiliar word sequences",
    "The share of an output's distinct pairs of adjacent words that no system uses in any other segment.",
    "Read the output for fluency; more target-language text, such as back-translation, improves it.",
)
def unfamiliar_sequences(pool: Pool) -> Floats:
    return pool.mean((pool.pairs.segments == 1).astype(float), pool.pairs)
