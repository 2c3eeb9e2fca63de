import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics.lib_ter import translation_edit_rate

from mtwhy.metrics.edits import count_edits
from mtwhy.text.ragged import Ragged


def edits_of(pairs, shifts):
    rows = np.arange(len(pairs))
    return count_edits(
        Ragged.of([side for pair in pairs for side in pair]), 2 * rows, 2 * rows + 1, shifts
    ).tolist()


def random_pairs(count, longest_output, longest_reference, words):
    rng = np.random.default_rng(0)
    sizes = zip(
        rng.integers(longest_output, size=count), rng.integers(longest_reference, size=count), strict=True
    )
    return [(rng.integers(words, size=n).tolist(), rng.integers(words, size=m).tolist()) for n, m in sizes]


def test_plain_edits_equal_rapidfuzz():
    pairs = random_pairs(300, 9, 9, 3) + random_pairs(300, 300, 300, 4)
    assert edits_of(pairs, shifts=False) == [Levenshtein.distance(*pair) for pair in pairs]


@pytest.mark.parametrize(
    ("count", "longest_output", "longest_reference", "words"),
    [(300, 12, 12, 4), (60, 6, 400, 60), (40, 150, 6, 30), (15, 30, 200, 150), (2, 60, 60, 2)],
    ids=["short", "widened beam", "long output", "steep beam", "candidate limit"],
)
def test_shifted_edits_equal_sacrebleu(count, longest_output, longest_reference, words):
    pairs = random_pairs(count, longest_output, longest_reference, words)
    assert edits_of(pairs, shifts=True) == [translation_edit_rate(*pair)[0] for pair in pairs]


@pytest.mark.parametrize("gap", [24, 25, 26])
def test_the_edge_of_the_beam_equals_sacrebleu(gap):
    """The best path runs `gap` cells off the diagonal, on either side."""
    shared = list(range(40))
    first, second = [100] * gap + shared, shared + [101] * gap
    pairs = [(first, second), (second, first)]
    assert edits_of(pairs, shifts=True) == [translation_edit_rate(*pair)[0] for pair in pairs]
