"""One pass over a block of sentence pairs: both directions' posteriors, turned into links."""

from typing import NamedTuple

import numpy as np

from mtwhy.alignment.counts import Counts
from mtwhy.alignment.joint.cognates import favour_cognates
from mtwhy.alignment.joint.posteriors import (
    LANES,
    Transitions,
    hmm_posteriors,
    ibm1_posteriors,
    padded,
    scratch_size,
)
from mtwhy.arrays import Bools, Floats, Floats32, Ids, Ints
from mtwhy.kernel import REORDER_SUMS, kernel, subroutine, subroutine_with
from mtwhy.text.ragged import Ragged, offsets_of

_LINKED_SHARE = 0.8  # of the shorter sentence
_IBM1_NULL = 0.1
_ATTACHED = 0.8  # of the posterior of the link that is shared


class Side(NamedTuple):
    """One language's half of a block, its words' parameters, and room for what the sweep finds."""

    words: Ids
    offsets: Ints
    null: Floats32
    """By token: its emission from NULL."""
    unspaced: Bools
    """By token."""
    leaning: Bools
    """By token: whether, if left unlinked, it takes the next token's links."""
    moves: Transitions
    choices: Ids
    """By token: the position likeliest to have emitted it. Stays -1 if that is NULL."""
    confidence: Floats32
    """By token: the mean posterior of that choice."""


class Method(NamedTuple):
    hmm: bool
    cognate_bonus: float
    agreement: bool
    """A link weighs the product of its posteriors (Liang, Taskar and Klein 2006), or else their mean."""
    floor: float
    """Links must weigh more than this."""
    attach_above: float = 1.0


def sweep(source: Side, target: Side, ratios: Floats32, spelt: Ids, method: Method) -> tuple[Counts, Floats]:
    """Each source token's links to target tokens, and the two directions' log-likelihoods.

    The HMM's likelihood is true only without a bonus.
    """
    rows, columns = (np.diff(side.offsets) + LANES for side in (source, target))
    lengths, likelihood = np.zeros(len(source.words), np.int64), np.zeros(2)
    partners, weights = np.empty(len(ratios), np.int32), np.empty(len(ratios), np.float32)
    _sweep(
        *(source, target, ratios.reshape(-1), spelt, method, lengths, partners, weights, likelihood),
        grids=np.empty((4, (rows * columns).max(initial=0)), np.float32),
        scratch=np.empty(scratch_size(np.maximum(rows, columns).max(initial=0)), np.float32),
        places=np.zeros(256, np.int64),
    )
    offsets = offsets_of(lengths)
    return Counts(Ragged(partners[: offsets[-1]].copy(), offsets), weights[: offsets[-1]].copy()), likelihood


@kernel
def _sweep(
    source: Side,
    target: Side,
    ratios: Floats32,
    spelt: Ids,
    method: Method,
    lengths: Ints,
    partners: Ids,
    weights: Floats32,
    likelihood: Floats,
    grids: Floats32,
    scratch: Floats32,
    places: Ints,
) -> None:
    # `forward` generates the target, and is (target, source); `reverse` is (source, target).
    forward, forward_emission, reverse, reverse_emission = grids[0], grids[1], grids[2], grids[3]
    cell = found = 0
    for s in range(len(source.offsets) - 1):
        top, bottom, left, right = (
            source.offsets[s],
            source.offsets[s + 1],
            target.offsets[s],
            target.offsets[s + 1],
        )
        rows, columns = bottom - top, right - left
        if rows == 0 or columns == 0:
            continue
        source_words, target_words = source.words[top:bottom], target.words[left:right]
        source_null, target_null = source.null[top:bottom], target.null[left:right]
        _lay_out(ratios[2 * cell :], rows, columns, forward_emission, reverse_emission)
        cell += rows * columns
        if not method.hmm:
            likelihood[0] += ibm1_posteriors(forward_emission, target_null, rows, _IBM1_NULL, forward)
            likelihood[1] += ibm1_posteriors(reverse_emission, source_null, columns, _IBM1_NULL, reverse)
        if method.cognate_bonus:
            favour_cognates(
                source_words,
                target_words,
                spelt,
                method.cognate_bonus,
                places,
                forward_emission,
                reverse_emission,
            )
        if method.hmm:
            likelihood[0] += hmm_posteriors(
                forward_emission, target_null, source_words, source.moves, scratch, forward
            )
            likelihood[1] += hmm_posteriors(
                reverse_emission, source_null, target_words, target.moves, scratch, reverse
            )
            _choose(forward, reverse, rows, target.choices[left:right], target.confidence[left:right])
            _choose(reverse, forward, columns, source.choices[top:bottom], source.confidence[top:bottom])
            _join_characters(target.unspaced[left:right], rows, forward, reverse)
            _join_characters(source.unspaced[top:bottom], columns, reverse, forward)
            _attach(target.leaning[left:right], rows, forward, reverse)
            _attach(source.leaning[top:bottom], columns, reverse, forward)
        else:
            ibm1_posteriors(forward_emission, target_null, rows, _IBM1_NULL, forward)
            ibm1_posteriors(reverse_emission, source_null, columns, _IBM1_NULL, reverse)
        found += _list_links(
            forward, reverse, left, columns, method, lengths[top:bottom], partners[found:], weights[found:]
        )


@subroutine
def _lay_out(ratios: Floats32, rows: int, columns: int, forward: Floats32, reverse: Floats32) -> None:
    height, width = padded(rows), padded(columns)
    for cell in range(height * columns):
        forward[cell] = 0
    for cell in range(rows * width):
        reverse[cell] = 0
    for i in range(rows):
        for j in range(columns):
            forward[np.uint64(j * height + i)] = ratios[np.uint64(2 * (i * columns + j))]
            reverse[np.uint64(i * width + j)] = ratios[np.uint64(2 * (i * columns + j) + 1)]


@subroutine_with(fastmath=REORDER_SUMS)
def _choose(own: Floats32, other: Floats32, states: int, choices: Ids, confidence: Floats32) -> None:
    width, height = padded(states), padded(len(choices))
    for step in range(len(choices)):
        best, choice, total = np.float32(0), 0, np.float32(0)
        for i in range(states):
            posterior = own[np.uint64(step * width + i)]
            total += posterior
            choice = i if posterior > best else choice
            best = max(best, posterior)
        if best > 1 - total:
            choices[step], confidence[step] = choice, (best + other[choice * height + step]) / 2


@subroutine
def _list_links(
    forward: Floats32,
    reverse: Floats32,
    left: int,
    columns: int,
    method: Method,
    lengths: Ints,
    partners: Ids,
    weights: Floats32,
) -> int:
    rows, found = len(lengths), 0
    height, width = padded(rows), padded(columns)
    scale = 1.0
    if not method.hmm:  # Model 1's posteriors are so flat that their product would all but vanish
        total = 1e-30
        for i in range(rows):
            for j in range(columns):
                total += forward[np.uint64(j * height + i)] * reverse[np.uint64(i * width + j)]
        scale = min(rows, columns) * _LINKED_SHARE / total
    for i in range(rows):
        before = found
        for j in range(columns):
            one, two = forward[np.uint64(j * height + i)], reverse[np.uint64(i * width + j)]
            weight = one * two * np.float32(scale) if method.agreement else (one + two) * np.float32(0.5)
            partners[np.uint64(found)], weights[np.uint64(found)] = left + j, weight
            found += weight > method.floor
        lengths[i] = found - before
    return found


@subroutine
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


@subroutine
def _attach(leaning: Bools, words: int, choice: Floats32, chosen: Floats32) -> None:
    """Gives each leaning token that has no likely link those of the next. Shapes are as above."""
    height, width = padded(words), padded(len(leaning))
    for j in range(len(leaning) - 1):
        if leaning[j]:
            likeliest = np.float32(0)
            for i in range(words):
                likeliest = max(likeliest, choice[j * height + i] + chosen[i * width + j])
            if likeliest <= 1:
                for i in range(words):
                    choice[j * height + i] = _ATTACHED * choice[(j + 1) * height + i]
                    chosen[i * width + j] = _ATTACHED * chosen[i * width + j + 1]
