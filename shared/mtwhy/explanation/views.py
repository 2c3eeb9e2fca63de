"""Descriptive views of a system against the references: by word frequency, by length, by n-gram."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mtwhy.arrays import Bools, Floats, Ints
from mtwhy.explanation.contrasts import contrast_ngrams
from mtwhy.explanation.references import ORDER, CodedReferences
from mtwhy.metrics.measure import Measure, ratio
from mtwhy.metrics.ngrams import clipped_matches
from mtwhy.metrics.resampling import Resampler, estimate
from mtwhy.results.views import Bucket, Views
from mtwhy.text.ragged import Ragged

# The least value in each bucket.
FREQUENCY_EDGES = (0, 1, 2, 3, 5, 10, 100, 1000)
LENGTH_EDGES = (0, 10, 20, 30, 40, 60, 100)


def describe(
    output: Ragged, baseline: Ragged | None, references: CodedReferences, resampler: Resampler
) -> Views:
    """All the texts are coded by the references' forms. Words are compared without case, against each
    segment's first reference that is not blank. `baseline` is None for the baseline itself and for a lone
    system. `by_length` is left to `score_by_length`, since it needs a measure.
    """
    (folded, words), reference = references.folded, references.first
    systems = [text.recode(folded) for text in (output, baseline) if text is not None]
    matched = [_matched_in(reference, system) for system in systems]

    bands = np.digitize(np.bincount(folded, references.frequencies, len(words)), FREQUENCY_EDGES) - 1
    bands[~references.is_word] = len(FREQUENCY_EDGES)
    lead = matched[0], matched[-1]  # a lone system gains nothing on itself
    words_gained, words_lost, ngrams_gained, ngrams_lost = contrast_ngrams(references, *lead, resampler)
    return Views(
        word_accuracy=_word_accuracy(reference, systems, matched, bands, resampler),
        by_length=[],
        words_gained=words_gained,
        words_lost=words_lost,
        ngrams_gained=ngrams_gained,
        ngrams_lost=ngrams_lost,
    )


def _matched_in(reference: Ragged, system: Ragged) -> Bools:
    """Whether the system has the n-gram that starts at each word of the reference: shape (ORDER, words)."""
    count = len(reference)
    partners = Ragged(np.arange(count, 2 * count, dtype=np.int32), np.arange(count + 1))
    return clipped_matches(Ragged.join([reference, system]), np.arange(count), partners, ORDER)[1]


def _word_accuracy(
    reference: Ragged, systems: list[Ragged], matched: list[Bools], bands: Ints, resampler: Resampler
) -> list[Bucket]:
    width = len(FREQUENCY_EDGES) + 1  # the last band holds punctuation

    def count(text: Ragged, weights: Bools | None = None) -> Floats:
        cells = np.bincount(text.rows * width + bands[text.ids], weights, len(text) * width)
        return cells.reshape(-1, width)[:, :-1].astype(np.float64)

    columns = [count(reference), *map(count, systems), *(count(reference, flags[0]) for flags in matched)]
    wanted, *totals = np.split(resampler.totals(np.hstack(columns)), len(columns), axis=1)
    written, right = totals[: len(systems)], totals[len(systems) :]
    scores = [200 * ratio(hits, wanted + words) for hits, words in zip(right, written, strict=True)]
    return [
        _bucket(label, wanted[:, band], [score[:, band] for score in scores])
        for band, label in enumerate(_labels(FREQUENCY_EDGES))
        if wanted[0, band]
    ]


def score_by_length(
    lengths: Ints, measure: Measure, statistics: list[Floats], resampler: Resampler
) -> list[Bucket]:
    """`statistics` has a system's rows, and then any baseline's. Only segments scored in all count."""
    scored = np.all([measure.scored(rows) for rows in statistics], axis=0)
    bands = np.where(scored, np.digitize(lengths, LENGTH_EDGES) - 1, -1)
    table = np.column_stack([np.ones(len(lengths)), *statistics])
    buckets = []
    for band, label in enumerate(_labels(LENGTH_EDGES)):
        segments = np.flatnonzero(bands == band)
        if len(segments):
            totals = resampler.totals(table[segments], segments)
            scores = [measure.score(part) for part in np.split(totals[:, 1:], len(statistics), axis=1)]
            buckets.append(_bucket(label, totals[:, 0], scores))
    return buckets


def _bucket(label: str, sizes: Floats, scores: list[Floats]) -> Bucket:
    """A resample that drew nothing from the bucket has no score, and is left out of the interval."""
    drawn = np.flatnonzero(sizes)
    own, *others = (score[drawn if len(drawn) > 1 else [0, 0]] for score in scores)
    difference = estimate(own - others[0]) if others else None
    return Bucket(label=label, count=round(sizes[0]), score=estimate(own), difference=difference)


def _labels(edges: Sequence[int]) -> list[str]:
    ranges = [f"{low}" if high == low + 1 else f"{low}–{high - 1}" for low, high in pairwise(edges)]
    return [*ranges, f"{edges[-1]:,}+"]
