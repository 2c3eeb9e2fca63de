"""Runs a model over text: its counts become probabilities, and those become links."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from mtwhy.alignment.blocks import blocks, in_threads
from mtwhy.alignment.counts import Counts
from mtwhy.alignment.joint.backoff import BackOff, prefix_classes
from mtwhy.alignment.joint.cognates import spellings
from mtwhy.alignment.joint.model import JointModel, Pieces
from mtwhy.alignment.joint.posteriors import FAR, JUMPS, REACH, Transitions
from mtwhy.alignment.joint.sweep import Method, Side, sweep
from mtwhy.alignment.links import Links
from mtwhy.alignment.similarity import prior_odds
from mtwhy.alignment.stems import are_unspaced
from mtwhy.arrays import Bools, Floats, Floats32, Ids, Ints
from mtwhy.kernel import kernel
from mtwhy.specs.joint import JointSettings
from mtwhy.text.ragged import Ragged, offsets_of

Result = TypeVar("Result")

# Counts of the jumps -REACH..REACH and of a far one, before any text is seen: mostly one step forward.
_JUMP_PRIOR = np.append(20 / (1 + np.abs(np.arange(-REACH, REACH + 1) - 1)) ** 2, 2)
_BLOCK_CELLS = 2**18
_NULL_SMOOTHING = 3
_FUNCTION_WORD_FREQUENCY = 0.002
_SURE = 0.45  # jumps are counted between choices with this mean posterior


@dataclass(frozen=True, eq=False)
class WordShapes:
    """What the letters of each word say."""

    classes: Ids
    spelt: Ids
    unspaced: Bools
    lettered: Bools

    @classmethod
    def of(cls, words: list[str], settings: JointSettings) -> "WordShapes":
        unspaced = are_unspaced(words)
        spelt = spellings(words)
        spelt[unspaced] = 0  # a character's reading is no guide to its translation
        lettered = np.fromiter(map(str.isalpha, words), np.bool_, len(words)) & ~unspaced
        return cls(prefix_classes(words, settings.stem_letters), spelt, unspaced, lettered)


@dataclass(frozen=True, eq=False)
class Found:
    """What a sweep of one block found."""

    links: Counts
    """Between the block's tokens."""
    source: Side
    target: Side
    likelihood: Floats
    """The log-likelihoods of the target and of the source, over pairs with no empty side."""
    tokens: Ints
    """How many target and source tokens those pairs have."""

    def add_jumps(self, jumps: Floats32) -> None:
        """To counts of shape (2, words, JUMPS)."""
        for own, (states, steps) in enumerate([(self.source, self.target), (self.target, self.source)]):
            _add_jumps(
                states.words, states.offsets, steps.offsets, steps.choices, steps.confidence, jumps[own]
            )


class Inference:
    """A model's probabilities, for words of these shapes, of which the model's own come first."""

    def __init__(self, model: JointModel, shapes: WordShapes, lexicon: BackOff, method: Method) -> None:
        self.shapes, self.lexicon, self.method = shapes, lexicon, method
        # A block reads through the table once, so it should be no smaller.
        self._block_cells = max(_BLOCK_CELLS, len(model.links.weights))
        self._log_frequencies = np.log(self.lexicon.frequencies)
        self._null = np.ones((2, len(shapes.classes)), np.float32)
        self._function_words = (self.lexicon.frequencies > _FUNCTION_WORD_FREQUENCY) & shapes.lettered
        self._leaning = np.zeros_like(self._function_words)
        if model.jumps.any():  # Model 1 cannot tell which words go unlinked
            for side, seen in enumerate(model.occurrences):
                known = slice(len(seen))
                unlinked = np.maximum(seen - self.lexicon.linked[side, known], 0)
                usual = (unlinked.sum() + 1) / (seen.sum() + 2)
                rates = (unlinked + _NULL_SMOOTHING * usual) / (seen + _NULL_SMOOTHING)
                self._null[side, known] = rates / (rates * self.lexicon.frequencies[side, known]).sum()
                self._leaning[side, known] = self._function_words[side, known] & (rates > method.attach_above)
        self._moves = [_transitions(jumps, len(shapes.classes), model.settings) for jumps in model.jumps]

    def run(self, text: Pieces, keep: Callable[[Found], Result], threads: int) -> list[Result]:
        """What `keep` makes of each block. Blocks, and so sums over them, do not depend on `threads`."""
        parts = list(blocks(text.source, text.target, self._block_cells))
        starts = offsets_of([len(source) for source, _ in parts])

        def sweep_block(number: int) -> Result:
            rows = np.arange(starts[number], starts[number + 1])
            return keep(
                self._sweep(*parts[number], None if text.similarity is None else text.similarity.take(rows))
            )

        return in_threads(sweep_block, range(len(parts)), threads)

    def _sweep(self, source: Ragged, target: Ragged, similarity: Links | None) -> Found:
        ratios = self.lexicon.ratios(source, target)
        if similarity is not None:
            ratios *= prior_odds(source, target, similarity)[:, None]
        sides = self._side(source, 0), self._side(target, 1)
        links, likelihood = sweep(*sides, ratios, self.shapes.spelt, self.method)
        # The sweep's emissions are relative to the frequencies of the words emitted.
        whole = (source.lengths > 0) & (target.lengths > 0)
        emitted = [text.ids[np.repeat(whole, text.lengths)] for text in (target, source)]
        likelihood += [self._log_frequencies[1 - k][words].sum() for k, words in enumerate(emitted)]
        return Found(links, *sides, likelihood, np.array([len(words) for words in emitted]))

    def _side(self, text: Ragged, side: int) -> Side:
        choices, confidence = np.full(len(text.ids), -1, np.int32), np.zeros(len(text.ids), np.float32)
        null, unspaced = self._null[side][text.ids], self.shapes.unspaced[text.ids]
        leaning = self._leaning[side][text.ids]
        leaning[:-1] &= ~self._function_words[side][text.ids[1:]]
        return Side(
            words=text.ids,
            offsets=text.offsets,
            null=null,
            unspaced=unspaced,
            leaning=leaning,
            moves=self._moves[side],
            choices=choices,
            confidence=confidence,
        )


def _transitions(counts: Floats32, words: int, settings: JointSettings) -> Transitions:
    usual = np.einsum("wj->j", counts) + _JUMP_PRIOR
    jumps = np.empty((words + 1, JUMPS), np.float32)
    jumps[:] = usual * settings.jump_smoothing / usual.sum()
    jumps[: len(counts)] += counts
    jumps /= np.einsum("wj->w", jumps)[:, None]
    return Transitions(jumps, np.float32(settings.enter_null), np.float32(settings.stay_null))


@kernel
def _add_jumps(
    words: Ids, offsets: Ints, steps: Ints, choices: Ids, confidence: Floats32, jumps: Floats32
) -> None:
    for s in range(len(offsets) - 1):
        last = -1
        for step in range(steps[s], steps[s + 1]):
            if confidence[step] > _SURE:
                if last >= 0:
                    jump = choices[step] - last
                    jumps[words[offsets[s] + last], jump + REACH if abs(jump) <= REACH else FAR] += 1
                last = choices[step]
