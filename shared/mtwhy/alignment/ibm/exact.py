"""Link posteriors for one sentence pair under the models whose sum over all alignments is exact.

A grid has a row for each generated word and a column for each given word, after column 0 for NULL.
"""

import math

import numpy as np

from mtwhy.alignment.ibm.model import MAX_LENGTH
from mtwhy.arrays import Floats
from mtwhy.kernel import REORDER_SUMS, kernel_with, subroutine_with

outer_kernel = kernel_with(fastmath=REORDER_SUMS)
inner_kernel = subroutine_with(fastmath=REORDER_SUMS)

# Jumps past MAX_LENGTH have only the uniform share, so it is never quite 0.
LEAST_SMOOTHING = 1e-6


@inner_kernel
def off_diagonal(position: int, length: int, other: int, other_length: int) -> int:
    """Where a table of offsets keeps `position`, seen from the point opposite `other`. Both count from 0."""
    opposite = np.int64((other + 0.5) * length / other_length)
    return MAX_LENGTH + max(-MAX_LENGTH, min(MAX_LENGTH, position - int(opposite)))


@inner_kernel
def ibm1_posteriors(emission: Floats, out: Floats) -> float:
    """Fills the grid `out` and returns the log-likelihood."""
    steps, width = emission.shape
    likelihood = 0.0
    for j in range(steps):
        total = 0.0
        for i in range(width):
            total += emission[j, i]
        for i in range(width):
            out[j, i] = emission[j, i] * (1 / total)
        likelihood += math.log(total / width)
    return likelihood


@inner_kernel
def ibm2_posteriors(
    emission: Floats, weights: Floats, null_share: float, smoothing: float, out: Floats
) -> float:
    steps, width = emission.shape
    for j in range(steps):
        total = 0.0
        for i in range(1, width):
            out[j, i] = weights[off_diagonal(i - 1, width - 1, j, steps)]
            total += out[j, i]
        for i in range(width):
            learnt = out[j, i] * ((1 - null_share) / total) if i else null_share
            out[j, i] = emission[j, i] * ((1 - smoothing) * learnt * width + smoothing)
    return ibm1_posteriors(out, out)


@inner_kernel
def hmm_posteriors(
    emission: Floats,
    weights: Floats,
    p_null: float,
    smoothing: float,
    mass: Floats,
    scratch: Floats,
    jumps: Floats,
    out: Floats,
) -> float:
    """Scaled forward-backward (Vogel, Ney and Tillmann 1996). Adds expected counts to `jumps`, unless empty.

    The chain starts at position 0, and a word linked to NULL leaves it where it was (Och and Ney 2003).
    `mass[j]` is the distribution of its position before word `j`; it has one row more than the grids.
    """
    steps, width = emission.shape
    share, scales, backward, arriving = scratch[0], scratch[1], scratch[2], scratch[3]
    smoothing = max(smoothing, LEAST_SMOOTHING)
    uniform = (1 - p_null) * smoothing / (width - 1)
    for i in range(width):
        first, stop = max(1, i - MAX_LENGTH), min(width, i + MAX_LENGTH + 1)
        total = 0.0
        for k in range(first, stop):
            total += weights[np.uint64(MAX_LENGTH + k - i)]
        share[i] = (1 - p_null) * (1 - smoothing) / total
        mass[0, i], backward[i] = i == 0, 1

    likelihood = 0.0
    for j in range(steps):
        resting = total = p_null * emission[j, 0]
        for i in range(width):
            arriving[i] = mass[j, i] * share[i]
        out[j, 0] = 0
        for k in range(1, width):
            reaching = uniform
            for i in range(max(0, k - MAX_LENGTH), min(width, k + MAX_LENGTH + 1)):
                reaching += arriving[i] * weights[np.uint64(MAX_LENGTH + k - i)]
            out[j, k] = reaching * emission[j, k]
            total += out[j, k]
        scales[j] = scale = 1 / total
        for i in range(width):
            mass[j + 1, i] = (out[j, i] + resting * mass[j, i]) * scale
        likelihood += math.log(total)

    for j in range(steps - 1, -1, -1):
        scale, anywhere, unlinked = scales[j], 0.0, 0.0
        resting = p_null * emission[j, 0] * scale
        for k in range(1, width):
            out[j, k] *= backward[k] * scale
            arriving[k] = backward[k] * scale * emission[j, k]
            anywhere += arriving[k]
        for i in range(width):
            first, stop = max(1, i - MAX_LENGTH), min(width, i + MAX_LENGTH + 1)
            onward = 0.0
            for k in range(first, stop):
                onward += weights[np.uint64(MAX_LENGTH + k - i)] * arriving[k]
            unlinked += mass[j, i] * resting * backward[i]
            backward[i] = onward * share[i] + anywhere * uniform + resting * backward[i]
            if len(jumps) and mass[j, i] * backward[i] > 1e-6:
                learnt, even = mass[j, i] * share[i], mass[j, i] * uniform
                for k in range(first, stop):
                    jump = np.uint64(MAX_LENGTH + k - i)
                    jumps[jump] += (learnt * weights[jump] + even) * arriving[k]
        out[j, 0] = unlinked
    return likelihood
