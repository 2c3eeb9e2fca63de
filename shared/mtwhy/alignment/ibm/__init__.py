"""The classic alignment models: IBM 1 to 4 and the HMM, each direction trained on its own."""

from dataclasses import dataclass

import numpy as np

from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.family import Directions, Iteration, Lexicon
from mtwhy.alignment.links import Links
from mtwhy.alignment.pairs import PairTable
from mtwhy.alignment.symmetrise import mean_links
from mtwhy.arrays import Floats, Ints
from mtwhy.specs.ibm import CLASSIC_SCHEDULE, IbmSettings, parse_schedule
from mtwhy.text.ragged import Ragged, offsets_of, select_runs


@dataclass(frozen=True, eq=False)
class IbmModel:
    source_words: list[str]
    target_words: list[str]
    pairs: PairTable
    translation: Floats
    history: list[Iteration]


def _cells(model: IbmModel, bitext: Bitext) -> tuple[Floats, Ints, list[Ints], list[float]]:
    sides = []
    for text, forms, words in (
        (bitext.source, bitext.source_forms, model.source_words),
        (bitext.target, bitext.target_forms, model.target_words),
    ):
        known = {word: number for number, word in enumerate(words)}
        ids = np.array([known.get(form, len(words)) for form in forms], np.int32)
        sides.append(Ragged(ids[text.ids], text.offsets))
    slots = model.pairs.slots(*sides).astype(np.int64)
    target, offsets = select_runs(bitext.target.offsets, bitext.source.rows)
    tokens = [target, np.repeat(np.arange(len(bitext.source.ids)), np.diff(offsets))]
    posterior, logs = model.translation[:, slots] + 1e-9, []
    for side, given in enumerate((bitext.source, bitext.target)):
        totals = np.bincount(tokens[side], posterior[side])
        posterior[side] /= totals[tokens[side]]
        lengths = given.lengths[(bitext.target, bitext.source)[side].rows][: len(totals)]
        logs.append(float(np.log(totals[totals > 0] / lengths[totals > 0]).mean()))
    return posterior, slots, tokens, logs


class IbmFamily:
    """Only IBM 1 so far: every stage of a schedule runs it."""

    def stages(self, settings: IbmSettings) -> list[frozenset[str]]:
        return [frozenset({"schedule"}) for _ in parse_schedule(settings.schedule or CLASSIC_SCHEDULE)]

    def train(
        self, bitext: Bitext, settings: IbmSettings, stages: range, earlier: IbmModel | None, threads: int
    ) -> IbmModel:
        words = bitext.source_forms, bitext.target_forms
        pairs = earlier.pairs if earlier else PairTable.of(bitext.source, bitext.target, max(map(len, words)))
        model = earlier or IbmModel(*words, pairs, np.full((2, len(pairs)), 1 / len(words[1])), [])
        for stage in stages:
            for _ in range(parse_schedule(settings.schedule or CLASSIC_SCHEDULE)[stage][1]):
                posterior, slots, _, logs = _cells(model, bitext)
                counts = np.array([np.bincount(slots, side, len(pairs)) for side in posterior])
                for side, given in zip(counts, (pairs.partners.rows, pairs.partners.ids), strict=True):
                    side[1:] /= np.bincount(given, side[1:])[given]
                step = Iteration("IBM 1", *np.exp(-np.array(logs)).tolist())
                model = IbmModel(*words, pairs, counts, [*model.history, step])
        return model

    def history(self, model: IbmModel) -> list[Iteration]:
        return model.history

    def directions(self, model: IbmModel, bitext: Bitext, floor: float, threads: int) -> Directions:
        posterior, _, (target, source), _ = _cells(model, bitext)
        rows = bitext.source.rows[source]
        ends = source - bitext.source.offsets[rows], target - bitext.target.offsets[rows]
        offsets = offsets_of(bitext.source.lengths * bitext.target.lengths)
        both = [
            Links(offsets, ends[0].astype(np.int32), ends[1].astype(np.int32), side.astype(np.float32))
            for side in posterior
        ]
        return Directions(both[0].above(0.5), both[1].above(0.5), mean_links(both).above(floor))

    def perplexity(self, model: IbmModel, bitext: Bitext, threads: int) -> float:
        return float(np.exp(-np.mean(_cells(model, bitext)[3])))

    def lexicon(self, model: IbmModel) -> Lexicon:
        partners, (forward, reverse) = model.pairs.partners, model.translation[:, 1:]
        ends = partners.rows.astype(np.int32), partners.ids
        return Lexicon(model.source_words, model.target_words, *ends, forward * reverse, forward, reverse)


IBM = IbmFamily()
