"""Train a word aligner, and align text with it: IBM Model 1, then an HMM, both directions together."""

from dataclasses import replace

import numpy as np

from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.blocks import BLOCK_CELLS, blocks, cut_long_pairs
from mtwhy.alignment.family import Directions, Iteration, Lexicon
from mtwhy.alignment.links import Links
from mtwhy.alignment.model import AlignmentModel, Stemmed
from mtwhy.alignment.pairs import PairTable
from mtwhy.alignment.posteriors import REACH
from mtwhy.alignment.stems import are_unspaced
from mtwhy.alignment.sweep import ONE_COUNT, Sweep
from mtwhy.arrays import Floats, Ids, Ints
from mtwhy.specs.joint import JointSettings
from mtwhy.text.ragged import Ragged, offsets_of

__all__ = ["AlignmentModel", "align", "train_aligner", "translation_probabilities"]

# Counts of the jumps -REACH..REACH and of a far one, before any text is seen: mostly one step forward.
_JUMP_PRIOR = np.append(20 / (1 + np.abs(np.arange(-REACH, REACH + 1) - 1)) ** 2, 2)
# A pair of words with fewer expected links than this leaves the table.
_LEAST_COUNT = 1e-4


def train_aligner(bitext: Bitext, settings: JointSettings | None = None) -> AlignmentModel:
    settings = settings or JointSettings()
    text = Stemmed.of(bitext, [], settings.stem_letters)
    source, target = cut_long_pairs(text.source, text.target)
    model, unspaced = _untrained(source, target, text.stems, settings), are_unspaced(text.stems)
    for hmm in [False] * settings.ibm1_iterations + [True] * settings.hmm_iterations:
        sweep = Sweep(model, unspaced, hmm)
        counts, jumps = np.zeros(len(model.pairs), np.int64), np.zeros(model.jumps.shape, np.int64)
        # Each block reads through the table once, so it should be no smaller.
        parts = blocks(source, target, max(BLOCK_CELLS, len(model.pairs)))
        likelihood = np.sum([sweep.count(*block, counts, jumps) for block in parts], 0)
        perplexities = np.exp(-likelihood / np.maximum([len(target.ids), len(source.ids)], 1)).tolist()
        model.history.append(Iteration("HMM" if hmm else "IBM 1", *perplexities))
        model = _maximise(model, counts, jumps)
    return model


def align(
    model: AlignmentModel, bitext: Bitext, threshold: float = 0.5, weights: tuple[float, float] = (0.5, 0.5)
) -> Links:
    """The links whose mean posterior is above the threshold. Unseen words link by spelling and position."""
    text = Stemmed.of(bitext, model.stems, model.settings.stem_letters)
    sweep = Sweep(model, are_unspaced(text.stems), hmm=model.settings.hmm_iterations > 0)
    found, source_start, target_start = [], 0, 0
    for source, target in blocks(*cut_long_pairs(text.source, text.target)):
        means = sweep.posteriors(source, target) @ np.array(weights, np.float32)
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


def _untrained(source: Ragged, target: Ragged, stems: list[str], settings: JointSettings) -> AlignmentModel:
    pairs = PairTable.of(source, target, len(stems))
    occurrences = np.array([np.bincount(side.ids, minlength=len(stems)) for side in (source, target)], float)
    counts, jumps = np.zeros(len(pairs), np.float32), np.tile(_JUMP_PRIOR, (2, 1))
    return AlignmentModel(settings, stems, pairs, counts, occurrences, np.zeros_like(occurrences), jumps, [])


def _maximise(model: AlignmentModel, counts: Ints, jumps: Ints) -> AlignmentModel:
    kept = counts > _LEAST_COUNT * ONE_COUNT
    counts[0], kept[0] = 0, True
    pairs, links = model.pairs.where(kept), (counts[kept] / ONE_COUNT).astype(np.float32)
    ends = pairs.partners.rows, pairs.partners.ids
    linked = np.array([np.bincount(stems, links[1:], len(model.stems)) for stems in ends], float)
    return replace(model, pairs=pairs, counts=links, linked=linked, jumps=_JUMP_PRIOR + jumps / ONE_COUNT)


class JointFamily:
    def stages(self, settings: JointSettings) -> list[frozenset[str]]:
        return [frozenset(JointSettings.model_fields)]

    def train(
        self,
        bitext: Bitext,
        settings: JointSettings,
        stages: range,
        earlier: AlignmentModel | None,
        threads: int,
    ) -> AlignmentModel:
        return earlier or train_aligner(bitext, settings)

    def history(self, model: AlignmentModel) -> list[Iteration]:
        return model.history

    def directions(self, model: AlignmentModel, bitext: Bitext, floor: float, threads: int) -> Directions:
        return Directions(
            *(align(model, bitext, *how) for how in ((0.5, (1, 0)), (0.5, (0, 1)), (floor, (0.5, 0.5))))
        )

    def perplexity(self, model: AlignmentModel, bitext: Bitext, threads: int) -> float:
        text = Stemmed.of(bitext, model.stems, model.settings.stem_letters)
        sweep = Sweep(model, are_unspaced(text.stems), hmm=model.settings.hmm_iterations > 0)
        counts, jumps = np.zeros(len(model.pairs), np.int64), np.zeros(model.jumps.shape, np.int64)
        total = sum(
            sweep.count(*block, counts, jumps).sum()
            for block in blocks(*cut_long_pairs(text.source, text.target))
        )
        return float(np.exp(-total / max(len(text.source.ids) + len(text.target.ids), 1)))

    def lexicon(self, model: AlignmentModel) -> Lexicon:
        source, target = model.pairs.partners.rows.astype(np.int32), model.pairs.partners.ids
        forward, reverse = translation_probabilities(model, len(model.stems), source, target)
        return Lexicon(
            model.stems, model.stems, source, target, model.counts[1:].astype(float), forward, reverse
        )


JOINT = JointFamily()
