"""One direction's link posteriors for one sentence pair, under IBM Model 1 or the HMM.

A grid is flat, of shape (steps, padded(states)): a step is a generated word, a state is a position in the
other sentence. Emissions are 0 in the padding, which lets every inner loop run in whole SIMD vectors.
"""

import math
from typing import NamedTuple

import numpy as np

from mtwhy.arrays import Floats32, Ids
from mtwhy.kernel import REORDER_SUMS, subroutine, subroutine_with

REACH = 7
"""Jumps up to this long have a probability of their own."""
FAR = 2 * REACH + 1
JUMPS = FAR + 1
"""The kinds of jump: -REACH..REACH, then FAR."""
LANES = 8


class Transitions(NamedTuple):
    """How the HMM moves (Vogel, Ney and Tillmann 1996, with the NULL states of Och and Ney 2003)."""

    jumps: Floats32
    """Shape (words + 1, JUMPS): each jump's chance from each word, and last from the sentence's start.

    Near jumps are normalised over those that stay inside the sentence. A FAR one lands anywhere, uniformly.
    """
    enter_null: np.float32
    stay_null: np.float32
    """Higher than `enter_null`, because words with no counterpart come in runs."""


@subroutine
def padded(states: int) -> int:
    return (states + LANES - 1) // LANES * LANES


@subroutine_with(fastmath=REORDER_SUMS)
def ibm1_posteriors(emission: Floats32, null: Floats32, states: int, p_null: float, out: Floats32) -> float:
    """Fills the grid `out` and returns the log-likelihood. `null` holds each step's emission from NULL."""
    width, likelihood = padded(states), 0.0
    for step in range(len(null)):
        emitted, posterior = emission[step * width :], out[step * width :]
        total = np.float32(0)
        for i in range(width):
            total += emitted[i]
        probability = (1 - p_null) / states * total + p_null * null[step]
        scale = np.float32((1 - p_null) / states / probability)
        for i in range(width):
            posterior[i] = emitted[i] * scale
        likelihood += math.log(probability)
    return likelihood


def scratch_size(longest: int) -> int:
    """For `hmm_posteriors`, where neither the steps nor the padded states are more than `longest`."""
    return (6 + 2 * JUMPS) * (longest + JUMPS)


@subroutine_with(fastmath=REORDER_SUMS)
def _spread(band: Floats32, window: Floats32, width: int, out: Floats32) -> None:
    """Multiplies by a band matrix, given as its diagonals: shape (FAR, width)."""
    for i in range(width):
        total = np.float32(0)
        for d in range(FAR):
            total += band[np.uint64(d * width + i)] * window[np.uint64(i + d)]
        out[i] = total


@subroutine_with(fastmath=REORDER_SUMS)
def hmm_posteriors(
    emission: Floats32, null: Floats32, words: Ids, moves: Transitions, scratch: Floats32, out: Floats32
) -> float:
    """Like `ibm1_posteriors`, by scaled forward-backward in O(steps * states * JUMPS). States are `words`.

    The chain starts just before the sentence. A NULL state remembers the position that it was entered from.
    """
    zero, one = np.float32(0), np.float32(1)
    jumps, enter, stay = moves
    states, steps = len(words), len(null)
    width = padded(states)
    size = max(width, steps) + JUMPS
    for i in range(6 * size + 2 * FAR * width):
        scratch[i] = 0
    # `window` has REACH zeros on either side of `moving`, so that jumps need no test for the edges.
    window, moving, far_share, near = scratch, scratch[REACH:], scratch[size:], scratch[2 * size :]
    linked, unlinked, scales = scratch[3 * size :], scratch[4 * size :], scratch[5 * size :]
    # The near jumps, by where they start and by where they end.
    out_of, into = scratch[6 * size :], scratch[6 * size + FAR * width :]
    for start in range(-1, states):
        word = np.uint64(words[start] if start >= 0 else len(jumps) - 1)
        low, high, inside = max(0, REACH - start), min(FAR, REACH + states - start), zero
        for d in range(low, high):
            inside += jumps[word, np.uint64(d)]
        share = (one - jumps[word, FAR]) / inside
        for d in range(low, high):
            chance = jumps[word, np.uint64(d)] * share
            into[np.uint64((2 * REACH - d) * width + start + d - REACH)] = chance
            if start >= 0:
                out_of[np.uint64(d * width + start)] = chance
        if start >= 0:
            far_share[start] = jumps[word, FAR] / np.float32(states)

    likelihood, scale, unstarted = 0.0, one, one
    for step in range(steps):
        row, waits, from_null = step * width, stay if step else enter, null[step]
        window[REACH - 1] = unstarted * scale * (one - waits)
        far = window[REACH - 1] * jumps[len(jumps) - 1, FAR] / np.float32(states)
        unstarted = unstarted * scale * waits * from_null if unstarted > 1e-25 else zero
        total = unstarted
        for i in range(width):
            on_word, on_null = linked[i] * scale, unlinked[i] * scale
            resting = enter * on_word + stay * on_null
            mass = on_word + on_null - resting
            moving[i] = mass
            unlinked[i] = resting * from_null
            far += mass * far_share[i]
            total += resting * from_null
        _spread(into, window, width, near)
        for i in range(width):
            arriving = (near[i] + far) * emission[np.uint64(row + i)]
            out[np.uint64(row + i)] = linked[i] = arriving
            total += arriving
        scales[step] = scale = one / total
        likelihood += math.log(total)

    window[REACH - 1] = 0
    for i in range(width):
        linked[i] = unlinked[i] = 1
    for step in range(steps - 1, -1, -1):
        row, scale, total = step * width, scales[step], zero
        for i in range(width):
            backward = linked[i] * scale
            out[np.uint64(row + i)] *= backward
            backward *= emission[np.uint64(row + i)]
            moving[i] = backward
            total += backward
        from_null = null[step] * scale
        _spread(out_of, window, width, near)
        for i in range(width):
            jumping = near[i] + total * far_share[i]
            resting = unlinked[i] * from_null
            linked[i] = (one - enter) * jumping + enter * resting
            unlinked[i] = (one - stay) * jumping + stay * resting
    return likelihood
