import random

import numba
import numpy as np
from rapidfuzz.distance import LCSseq

from mtwhy.alignment.joint.cognates import favour_cognates, spellings


def test_the_bonus_follows_the_longest_common_subsequence():
    rng = random.Random(0)
    words = sorted({"".join(rng.choices("abdeknos1", k=rng.randint(1, 12))) for _ in range(90)})[:80]
    ids = np.arange(80, dtype=np.int32)
    forward, reverse = np.ones((2, 80 * 80), np.float32)
    numba.njit(favour_cognates.py_func)(ids, ids, spellings(words), 9.0, np.zeros(256, int), forward, reverse)

    def likeness(one, two):
        return LCSseq.normalized_similarity(one, two) if min(len(one), len(two)) >= 4 else float(one == two)

    expected = np.array([[1 + 9 * (max(likeness(a, b) - 0.4, 0) / 0.6) ** 2 for b in words] for a in words])
    assert (expected > 1).sum() > 2 * len(words)
    np.testing.assert_allclose([forward, reverse], [expected.ravel()] * 2, rtol=1e-6)
