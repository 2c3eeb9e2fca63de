from itertools import product

import numba
import numpy as np
import pytest

from mtwhy.alignment.joint import posteriors as subroutines
from mtwhy.alignment.joint.posteriors import FAR, JUMPS, REACH, Transitions, scratch_size

# As kernels, so that Python can call them.
hmm_posteriors, ibm1_posteriors = (
    numba.njit(own.py_func) for own in (subroutines.hmm_posteriors, subroutines.ibm1_posteriors)
)
padded = subroutines.padded.py_func

SHAPES = [(1, 1), (1, 4), (3, 1), (3, 4), (8, 3), (11, 3), (19, 2)]


def grids(states, steps):
    random = np.random.default_rng([states, steps])
    emission = np.zeros((steps, padded(states)), np.float32)
    emission[:, :states] = random.random((steps, states)) ** 3
    return emission, random.random(steps, np.float32) / 4, np.full_like(emission, np.nan)


def enumerate_alignments(emission, null, states, prior):
    """The log-likelihood and posteriors, from every alignment in turn. None stands for NULL."""
    total, posteriors = 0.0, np.zeros(emission.shape)
    for path in product([None, *range(states)], repeat=len(null)):
        weight = prior(path) * np.prod([null[j] if i is None else emission[j, i] for j, i in enumerate(path)])
        total += weight
        for j, i in enumerate(path):
            if i is not None:
                posteriors[j, i] += weight
    return np.log(total), posteriors / total


@pytest.mark.parametrize(("states", "steps"), SHAPES)
def test_ibm1_matches_enumeration(states, steps):
    emission, null, out = grids(states, steps)
    likelihood, posteriors = enumerate_alignments(
        emission, null, states, lambda path: np.prod([0.2 if i is None else 0.8 / states for i in path])
    )
    assert ibm1_posteriors(emission.ravel(), null, states, 0.2, out.ravel()) == pytest.approx(
        likelihood, abs=1e-4
    )
    np.testing.assert_allclose(out, posteriors, atol=1e-5)


@pytest.mark.parametrize(("states", "steps"), SHAPES)
def test_hmm_matches_enumeration(states, steps):
    emission, null, out = grids(states, steps)
    random = np.random.default_rng(0)
    words, jumps = random.integers(5, size=states, dtype=np.int32), random.dirichlet(np.ones(JUMPS), 6)
    moves = Transitions(jumps.astype(np.float32), *np.float32([0.15, 0.4]))

    def prior(path):
        probability, position, p_null = 1.0, -1, moves.enter_null
        for i in path:
            if i is None:
                probability, p_null = probability * p_null, moves.stay_null
                continue
            chances = jumps[words[position] if position >= 0 else -1]
            near = [chances[k - position + REACH] if abs(k - position) <= REACH else 0 for k in range(states)]
            probability *= (1 - p_null) * ((1 - chances[FAR]) * near[i] / sum(near) + chances[FAR] / states)
            position, p_null = i, moves.enter_null
        return probability

    likelihood, posteriors = enumerate_alignments(emission, null, states, prior)
    scratch = np.full(scratch_size(max(steps, padded(states))), np.nan, np.float32)
    found = hmm_posteriors(emission.ravel(), null, words, moves, scratch, out.ravel())
    assert found == pytest.approx(likelihood, abs=1e-4)
    np.testing.assert_allclose(out, posteriors, atol=1e-5)
