"""One direction's link posteriors for one sentence pair, under IBM Model 1 or the HMM.

A grid is flat, of shape (steps, padded(states)): a step is a generated word, a state is a position in the
other sentence. Emissions are 0 in the padding, which lets every inner loop run in whole SIMD vectors.
"""

import math
from typing import NamedTuple

import numpy as np

from mtwhy.arrays import Floats32
from mtwhy.kernel import kernel, kernel_with

REACH = 7
"""Jumps up to this long have a probability of their own."""
WINDOW = 2 * REACH + 1
LANES = 8
SCRATCH_ROWS = 5

vector_kernel = kernel_with(fastmath={"reassoc", "contract"})  # sums vectorise only if they may be reordered


class Transitions(NamedTuple):
    """How the HMM moves (Vogel, Ney and Tillmann 1996, with the NULL states of Och and Ney 2003)."""

    near: Floats32
    """Weights of the jumps -REACH..REACH, normalised over those that stay inside the sentence."""
    far: np.float32
    """The chance of landing anywhere instead, uniformly."""
    enter_null: np.float32
    stay_null: np.float32
    """Higher than `enter_null`, because words with no counterpart come in runs."""


@kernel
def padded(states: int) -> int:
    return (states + LANES - 1) // LANES * LANES


@vector_kernel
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


@vector_kernel
def hmm_posteriors(
    emission: Floats32, null: Floats32, states: int, moves: Transitions, scratch: Floats32, out: Floats32
) -> float:
    """Like `ibm1_posteriors`, by scaled forward-backward in O(steps * states * WINDOW).

    The chain starts just before the sentence. A NULL state remembers the position that it was entered from.
    `scratch` needs SCRATCH_ROWS * (max(steps, padded(states)) + WINDOW) entries.
    """
    zero, one = np.float32(0), np.float32(1)
    near, far, enter, stay = moves
    width, steps = padded(states), len(null)
    size = max(width, steps) + WINDOW
    for i in range(SCRATCH_ROWS * size):
        scratch[i] = 0
    # `window` has REACH zeros on either side of `moving`, so that jumps need no test for the edges.
    window, moving, near_share = scratch, scratch[REACH:], scratch[size:]
    linked, unlinked, scales = scratch[2 * size :], scratch[3 * size :], scratch[4 * size :]
    for i in range(states):
        moving[i] = 1
    for i in range(states):
        inside = zero
        for d in range(WINDOW):
            inside += near[d] * window[i + d]
        near_share[i] = (one - far) / inside
    inside = zero
    for d in range(REACH + 1, WINDOW):
        inside += near[d] * window[d - 1]
    start_share, far_share = (one - far) / inside, far / np.float32(states)

    likelihood, scale, unstarted, previous = 0.0, one, one, linked
    for step in range(steps):
        emitted, forward = emission[step * width :], out[step * width :]
        waits = stay if step else enter
        leaving = unstarted * scale * (one - waits)
        window[REACH - 1] = leaving * start_share
        from_null = null[step]
        unstarted = unstarted * scale * waits * from_null if unstarted > 1e-25 else zero
        total = unstarted
        for i in range(width):
            on_word, on_null = previous[i] * scale, unlinked[i] * scale
            resting = enter * on_word + stay * on_null
            mass = on_word + on_null - resting
            moving[i] = mass * near_share[i]
            unlinked[i] = resting * from_null
            leaving += mass
            total += resting * from_null
        for i in range(width):
            arriving = leaving * far_share
            for d in range(WINDOW):
                arriving += near[WINDOW - 1 - d] * window[i + d]
            arriving *= emitted[i]
            forward[i] = arriving
            total += arriving
        scales[step] = scale = one / total
        likelihood += math.log(total)
        previous = forward

    window[REACH - 1] = 0
    for i in range(width):
        linked[i] = unlinked[i] = 1
    for step in range(steps - 1, -1, -1):
        emitted, posterior = emission[step * width :], out[step * width :]
        scale, total = scales[step], zero
        for i in range(width):
            backward = linked[i] * scale
            posterior[i] *= backward
            backward *= emitted[i]
            moving[i] = backward
            total += backward
        from_null = null[step] * scale
        for i in range(width):
            jumping = zero
            for d in range(WINDOW):
                jumping += near[d] * window[i + d]
            jumping = jumping * near_share[i] + total * far_share
            resting = unlinked[i] * from_null
            linked[i] = (one - enter) * jumping + enter * resting
            unlinked[i] = (one - stay) * jumping + stay * resting
    return likelihood
