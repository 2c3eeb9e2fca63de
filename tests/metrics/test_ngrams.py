from collections import Counter

import numpy as np
import pytest

from mtwhy.metrics.ngrams import clipped_matches
from mtwhy.text.ragged import Ragged


def ngrams(words, n):
    return [tuple(words[i : i + n]) for i in range(len(words) - n + 1)]


@pytest.mark.parametrize("order", [1, 6, 32])
def test_matches_equal_counting(order):
    rng = np.random.default_rng(order)
    lines = [(rng.random(length) < 0.1).astype(int).tolist() for length in rng.integers(200, size=30)]
    partners = [rng.integers(30, size=rng.integers(1, 4)).tolist() for _ in lines]
    text = Ragged.of(lines)
    matches, flags = clipped_matches(text, np.arange(30), Ragged.of(partners), order)
    for row, line in enumerate(lines):
        for n in range(order):
            allowed = Counter()
            for partner in partners[row]:
                allowed |= Counter(ngrams(lines[partner], n + 1))
            own = ngrams(line, n + 1)
            flagged = np.flatnonzero(flags[n, text.offsets[row] : text.offsets[row + 1]])
            assert Counter(own[start] for start in flagged) == Counter(own) & allowed
            assert matches[row, n] == len(flagged)
