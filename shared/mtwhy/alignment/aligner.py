"""Train a word aligner, and align text with it: IBM Model 1, then an HMM, both directions together."""

from dataclasses import replace

import numpy as np

from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.blocks import BLOCK_CELLS, blocks, cut_long_pairs
from mtwhy.alignment.links import Links
from mtwhy.alignment.model import AlignerSettings, AlignmentModel, Stemmed
from mtwhy.alignment.pairs import PairTable
from mtwhy.alignment.posteriors import REACH
from mtwhy.alignment.stems import are_unspaced
from mtwhy.alignment.sweep import ONE_COUNT, Sweep
from mtwhy.arrays import Floats, Floats32, Ids, Ints
from mtwhy.text.ragged import Ragged, offsets_of

__all__ = ["AlignmentModel", "align", "lexical_affinity", "train_aligner", "translation_probabilities"]

# Counts of the jumps -REACH..REACH and of a far one, before any text is seen: mostly one step forward.
_JUMP_PRIOR = np.append(20 / (1 + np.abs(np.arange(-REACH, REACH + 1) - 1)) ** 2, 2)
# A pair of words with fewer expected links than this leaves the table.
_LEAST_COUNT = 1e-4


def train_aligner(bitext: Bitext, settings: AlignerSettings | None = None) -> AlignmentModel:
    settings = settings or AlignerSettings()
    text = Stemmed.of(bitext, [], settings.stem_letters)
    source, target = cut_long_pairs(text.source, text.target)
    model, unspaced = _untrained(source, target, text.stems, settings), are_unspaced(text.stems)
    for hmm in [False] * settings.ibm1_iterations + [True] * settings.hmm_iterations:
        sweep = Sweep(model, unspaced, hmm)
        counts, jumps = np.zeros(len(model.pairs), np.int64), np.zeros(model.jumps.shape, np.int64)
        # Each block reads through the table once, so it should be no smaller.
        for block in blocks(source, target, max(BLOCK_CELLS, len(model.pairs))):
            sweep.count(*block, counts, jumps)
        model = _maximise(model, counts, jumps)
    return model


def align(model: AlignmentModel, bitext: Bitext, threshold: float = 0.5) -> Links:
    """The links whose mean posterior is above the threshold. Unseen words link by spelling and position."""
    text = Stemmed.of(bitext, model.stems, model.settings.stem_letters)
    sweep = Sweep(model, are_unspaced(text.stems), hmm=model.settings.hmm_iterations > 0)
    found, source_start, target_start = [], 0, 0
    for source, target in blocks(*cut_long_pairs(text.source, text.target)):
        means = sweep.posteriors(source, target)
        cells, rows = np.flatnonzero(means > threshold), source.rows
        row_starts = offsets_of(target.lengths[rows])
        tokens = np.searchsorted(row_starts, cells, "right") - 1
        partners = target.offsets[rows[tokens]] + cells - row_starts[tokens]
        found.append((source_start + tokens, target_start + partners, np.minimum(means[cells], 1)))
        source_start, target_start = source_start + len(source.ids), target_start + len(target.ids)
    tokens, partners, posterior = map(np.concatenate, zip(*found, strict=True))
    pairs = bitext.source.rows[tokens]
    return Links(
        np.searchsorted(tokens, bitext.source.offsets),
        (tokens - bitext.source.offsets[pairs]).astype(np.int32),
        (partners - bitext.target.offsets[pairs]).astype(np.int32),
        posterior,
    )


def translation_probabilities(model: AlignmentModel, stems: int, source: Ids, target: Ids) -> Floats:
    """p(target | source) and p(source | target) for pairs of `Stemmed` ids: shape (2, pairs)."""
    singly, settings = np.arange(len(source) + 1), model.settings
    counts = model.counts[model.pairs.slots(Ragged(source, singly), Ragged(target, singly))]
    counts = counts + settings.same_spelling * (source == target)
    floors, totals = settings.smoothing * model.frequencies(stems), model.totals(stems)
    forward = (counts + floors[1, target]) / totals[0, source]
    return np.stack([forward, (counts + floors[0, source]) / totals[1, target]])


def lexical_affinity(
    model: AlignmentModel, source_ids: Ids, source_forms: list[str], target_ids: Ids, target_forms: list[str]
) -> Floats32:
    """How well each source word and the target word beside it translate each other, from 0 to 1.

    It is the geometric mean of the two translation probabilities, so position plays no part.
    """
    singly = np.arange(len(source_ids) + 1)
    words = Bitext(Ragged(source_ids, singly), Ragged(target_ids, singly), source_forms, target_forms)
    text = Stemmed.of(words, model.stems, model.settings.stem_letters)
    both = translation_probabilities(model, len(text.stems), text.source.ids, text.target.ids)
    return np.asarray(np.sqrt(both.prod(0)), np.float32)


def _untrained(source: Ragged, target: Ragged, stems: list[str], settings: AlignerSettings) -> AlignmentModel:
    pairs = PairTable.of(source, target, len(stems))
    occurrences = np.array([np.bincount(side.ids, minlength=len(stems)) for side in (source, target)], float)
    counts, jumps = np.zeros(len(pairs), np.float32), np.tile(_JUMP_PRIOR, (2, 1))
    return AlignmentModel(settings, stems, pairs, counts, occurrences, np.zeros_like(occurrences), jumps)


def _maximise(model: AlignmentModel, counts: Ints, jumps: Ints) -> AlignmentModel:
    kept = counts > _LEAST_COUNT * ONE_COUNT
    counts[0], kept[0] = 0, True
    pairs, links = model.pairs.where(kept), (counts[kept] / ONE_COUNT).astype(np.float32)
    ends = pairs.partners.rows, pairs.partners.ids
    linked = np.array([np.bincount(stems, links[1:], len(model.stems)) for stems in ends], float)
    return replace(model, pairs=pairs, counts=links, linked=linked, jumps=_JUMP_PRIOR + jumps / ONE_COUNT)
