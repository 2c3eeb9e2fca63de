"""One pass over a block of sentence pairs: both directions' posteriors, turned into counts or links."""

from typing import NamedTuple

import numpy as np

from mtwhy.alignment.model import AlignmentModel
from mtwhy.alignment.posteriors import (
    REACH,
    SCRATCH_ROWS,
    WINDOW,
    Transitions,
    hmm_posteriors,
    ibm1_posteriors,
    padded,
    vector_kernel,
)
from mtwhy.arrays import Bools, Floats, Floats32, Ids, Ints
from mtwhy.kernel import kernel
from mtwhy.text.ragged import Ragged

ONE_COUNT = 2**24
"""Counts are summed as integers, so that the order of the sum, and so threading, cannot change them."""
_NEGLIGIBLE = 0.002
_LINKED_SHARE = 0.8  # of the shorter sentence


class Side(NamedTuple):
    """One language's half of a block, with the parameters of its tokens."""

    stems: Ids
    offsets: Ints
    frequency: Floats32
    inverse_total: Floats32
    unspaced: Bools
    moves: Transitions


class Lexicon(NamedTuple):
    slots: Ids
    counts: Floats32
    same_spelling: np.float32
    smoothing: np.float32


class Sweep:
    """A model's parameters, ready to be run over blocks of a text whose stems are marked by `unspaced`."""

    def __init__(self, model: AlignmentModel, unspaced: Bools, hmm: bool) -> None:
        self.model, self.unspaced, self.hmm = model, unspaced, hmm
        self.frequencies = model.frequencies(len(unspaced)).astype(np.float32)
        self.inverse_totals = (1 / model.totals(len(unspaced))).astype(np.float32)

    def count(self, source: Ragged, target: Ragged, counts: Ints, jumps: Ints) -> Floats:
        """Adds expected links (by slot) and jumps, in ONE_COUNTs. Returns both directions' log-likelihood."""
        if counts.shape != self.model.counts.shape or jumps.shape != self.model.jumps.shape:
            raise ValueError("counts and jumps must have the shapes of the model's")
        return self._run(source, target, counts, jumps, np.empty(0, np.float32))

    def posteriors(self, source: Ragged, target: Ragged) -> Floats32:
        """Both directions, for each cell in the order of `PairTable.slots`."""
        means = np.empty(2 * source.lengths @ target.lengths, np.float32)
        self._run(source, target, np.empty(0, np.int64), np.empty((2, 0), np.int64), means)
        return means.reshape(-1, 2)

    def _run(self, source: Ragged, target: Ragged, counts: Ints, jumps: Ints, means: Floats32) -> Floats:
        model, settings = self.model, self.model.settings
        priors = np.float32(settings.same_spelling), np.float32(settings.smoothing)
        lexicon = Lexicon(model.pairs.slots(source, target), model.counts, *priors)
        return _sweep(self._side(source, 0), self._side(target, 1), lexicon, self.hmm, counts, jumps, means)

    def _side(self, text: Ragged, side: int) -> Side:
        parameters = (table[text.ids] for table in (self.frequencies[side], self.inverse_totals[side]))
        frequency, inverse_total = parameters
        moves = self._transitions(self.model.jumps[side])
        return Side(text.ids, text.offsets, frequency, inverse_total, self.unspaced[text.ids], moves)

    def _transitions(self, jumps: Floats) -> Transitions:
        shares, settings = (jumps / jumps.sum()).astype(np.float32), self.model.settings
        nulls = np.float32(settings.enter_null), np.float32(settings.stay_null)
        return Transitions(shares[:-1], shares[-1], *nulls)


@kernel
def _sweep(
    source: Side, target: Side, lexicon: Lexicon, hmm: bool, counts: Ints, jumps: Ints, means: Floats32
) -> Floats:
    """Fills `means`, or adds to `counts` and `jumps` if they are not empty."""
    largest = longest = 0
    for s in range(len(source.offsets) - 1):
        rows = padded(source.offsets[s + 1] - source.offsets[s])
        columns = padded(target.offsets[s + 1] - target.offsets[s])
        largest, longest = max(largest, rows * columns), max(longest, rows, columns)
    # `forward` generates the target, and is (target, source); `reverse` is (source, target).
    forward, forward_emission = np.empty(largest, np.float32), np.empty(largest, np.float32)
    reverse, reverse_emission = np.empty(largest, np.float32), np.empty(largest, np.float32)
    scratch = np.empty(SCRATCH_ROWS * (longest + WINDOW), np.float32)
    likelihood, cell = np.zeros(2), np.int64(0)
    for s in range(len(source.offsets) - 1):
        first_row, first_column = source.offsets[s], target.offsets[s]
        rows, columns = source.offsets[s + 1] - first_row, target.offsets[s + 1] - first_column
        if rows == 0 or columns == 0:
            continue
        slots = lexicon.slots[cell:]
        _emit(source, target, s, slots, lexicon, forward_emission, reverse_emission)
        source_null = source.frequency[first_row : first_row + rows]
        target_null = target.frequency[first_column : first_column + columns]
        if hmm:
            likelihood[0] += hmm_posteriors(
                forward_emission, target_null, rows, source.moves, scratch, forward
            )
            likelihood[1] += hmm_posteriors(
                reverse_emission, source_null, columns, target.moves, scratch, reverse
            )
            _join_characters(target.unspaced[first_column : first_column + columns], rows, forward, reverse)
            _join_characters(source.unspaced[first_row : first_row + rows], columns, reverse, forward)
        else:
            p_null = float(source.moves.enter_null)
            likelihood[0] += ibm1_posteriors(forward_emission, target_null, rows, p_null, forward)
            likelihood[1] += ibm1_posteriors(reverse_emission, source_null, columns, p_null, reverse)
        if len(counts) == 0:
            _average(forward, reverse, rows, columns, means[2 * cell :])
        elif hmm:
            _count_agreement(forward, reverse, rows, columns, slots, counts, jumps)
        else:
            _count_all(forward, reverse, rows, columns, slots, counts)
        cell += rows * columns
    return likelihood


@vector_kernel
def _emit(
    source: Side, target: Side, s: int, slots: Ids, lexicon: Lexicon, forward: Floats32, reverse: Floats32
) -> None:
    """Fills both directions' grids with the translation probabilities of pair `s`."""
    first_row, first = source.offsets[s], target.offsets[s]
    rows, columns = source.offsets[s + 1] - first_row, target.offsets[s + 1] - first
    stems, frequency, inverse_total = (
        target.stems[first:],
        target.frequency[first:],
        target.inverse_total[first:],
    )
    height, width = padded(rows), padded(columns)
    counts, same_spelling, smoothing = lexicon.counts, lexicon.same_spelling, lexicon.smoothing
    for cell in range(height * columns):
        forward[cell] = 0
    for cell in range(rows * width):
        reverse[cell] = 0
    for i in range(rows):
        stem, inverse = source.stems[first_row + i], source.inverse_total[first_row + i]
        floor = smoothing * source.frequency[first_row + i]
        row_slots, row = slots[i * columns :], reverse[i * width :]
        for j in range(columns):
            count = counts[np.uint32(row_slots[j])] + (same_spelling if stems[j] == stem else np.float32(0))
            row[j] = (count + floor) * inverse_total[j]
            forward[np.uint64(j * height + i)] = (count + smoothing * frequency[j]) * inverse


@kernel
def _join_characters(unspaced: Bools, words: int, choice: Floats32, chosen: Floats32) -> None:
    """Lets a word that chose one character of an unspaced script agree with its neighbours too.

    A word chooses a single position, so otherwise the two directions could agree on only one character of
    its translation. `choice` is (characters, words) and `chosen` (words, characters).
    """
    height, width = padded(words), padded(len(unspaced))
    for direction in (1, -1):
        for step in range(1, len(unspaced)):
            j = step if direction == 1 else len(unspaced) - 1 - step
            if unspaced[j] and unspaced[j - direction]:
                own = choice[j * height :]
                for i in range(words):
                    cell = np.uint64(i * width + j)
                    chosen[cell] = max(chosen[cell], chosen[np.uint64(i * width + j - direction)] * own[i])


@kernel
def _average(forward: Floats32, reverse: Floats32, rows: int, columns: int, means: Floats32) -> None:
    height, width = padded(rows), padded(columns)
    for i in range(rows):
        row, mean = reverse[i * width :], means[2 * i * columns :]
        for j in range(columns):
            mean[2 * j], mean[2 * j + 1] = forward[np.uint64(j * height + i)], row[j]


@vector_kernel
def _count_all(
    forward: Floats32, reverse: Floats32, rows: int, columns: int, slots: Ids, counts: Ints
) -> None:
    """Counts the product of the posteriors, scaled up: Model 1's are so flat that it would all but vanish."""
    height, width = padded(rows), padded(columns)
    total = np.float32(0)
    for i in range(rows):
        row = reverse[i * width :]
        for j in range(columns):
            row[j] *= forward[np.uint64(j * height + i)]
            total += row[j]
    scale = np.float32(ONE_COUNT * min(rows, columns) * _LINKED_SHARE / total)
    for i in range(rows):
        row, row_slots = reverse[i * width :], slots[i * columns :]
        for j in range(columns):
            counts[np.uint32(row_slots[j])] += int(row[j] * scale)


@kernel
def _count_agreement(
    forward: Floats32, reverse: Floats32, rows: int, columns: int, slots: Ids, counts: Ints, jumps: Ints
) -> None:
    """Counts the product of the posteriors (Liang, Taskar and Klein 2006), and jumps between sure links."""
    height, width = padded(rows), padded(columns)
    source_of = np.zeros(columns, np.int64)  # positions from 1
    last = -1
    for i in range(rows):
        row = reverse[i * width :]
        best, partner = 0.0, -1
        for j in range(columns):
            if row[j] > _NEGLIGIBLE:
                agreed = forward[j * height + i] * row[j]
                counts[slots[i * columns + j]] += int(agreed * ONE_COUNT)
                if agreed > 0.25:
                    source_of[j] = i + 1
                    if agreed > best:
                        best, partner = agreed, j
        if partner >= 0:
            jumps[1, _jump_class(partner - last)] += ONE_COUNT
            last = partner
    last = 0
    for j in range(columns):
        partner = source_of[j]
        if partner:
            jumps[0, _jump_class(partner - last)] += ONE_COUNT
            last = partner


@kernel
def _jump_class(jump: int) -> int:
    return jump + REACH if abs(jump) <= REACH else WINDOW
