import re

import numpy as np
import pytest

from mtwhy.neural.models import find_model
from mtwhy.neural.quality import HintedPairs, Lesson
from mtwhy.specs.neural import Backend
from tests.neural.toy import DICTIONARY, WINDOW, sentences


@pytest.fixture
def network(toy_encoder):
    from mtwhy.neural.quality_network import QualityNetwork

    return lambda precision, to_train: QualityNetwork(
        find_model(toy_encoder), Backend("cpu", precision), 1, to_train
    )


def lesson(seed):
    """Editors change a quarter of the vocabulary, and the hints say nothing."""
    source, outputs = sentences(320, 6, seed)
    edited = np.array([[word[0] == "m" for word in line.split()] for line in outputs], float)
    pairs = HintedPairs(source, outputs, np.zeros((edited.size, 1), np.float16))
    post_edits = [re.sub(r"\bm\w+", DICTIONARY["aaaa"], line) for line in outputs]
    return Lesson(pairs, edited.mean(1), edited.ravel(), np.zeros(edited.size), post_edits)


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_the_network_learns_from_the_text_alone_and_its_weights_carry_that(network, precision):
    from mtwhy.neural.fine_tuning import learn

    learner, checkpoint, new = network(precision, True), None, lesson(99)
    for turn in range(15):
        checkpoint = learn(learner, checkpoint, lesson(turn), turn, 15)
    fresh = network(precision, False)
    assert abs(np.corrcoef(fresh.judge(new.pairs).words, new.words)[0, 1]) < 0.25
    fresh.restore(checkpoint.weights)
    judged = fresh.judge(new.pairs)
    assert np.corrcoef(judged.words, new.words)[0, 1] > 0.5
    assert np.corrcoef(judged.segments, new.segments)[0, 1] > 0.5


def test_pieces_fit_the_window_and_hold_every_token_once(network):
    reader, word = network("fp32", False), DICTIONARY["aaaa"] + "s "
    sizes = [(outputs, source) for outputs in range(0, 3 * WINDOW, 7) for source in range(0, 3 * WINDOW, 5)]
    pairs = HintedPairs(
        [("aaaa " * source).strip() for _, source in sizes],
        [(word * outputs).strip() for outputs, _ in sizes],
        np.zeros((sum(outputs for outputs, _ in sizes), 1), np.float16),
    )
    coded = reader.code(pairs)
    assert len(coded.outputs.ids) == 2 * len(pairs.hints)
    assert max(len(piece.ids) for piece in coded.pieces) <= WINDOW
    ids = np.concatenate([piece.ids for piece in coded.pieces])
    for side, name in (coded.outputs, "output_tokens"), (coded.source, "source_tokens"):
        tokens = np.concatenate([getattr(piece, name) for piece in coded.pieces])
        assert tokens[tokens >= 0].tolist() == list(range(len(side.ids)))
        assert ids[tokens >= 0].tolist() == side.ids.tolist()


def test_a_whole_pair_is_coded_as_the_tokeniser_would(network):
    reader, output = network("fp32", False), DICTIONARY["aaaa"] + "s mmmm"
    [piece] = reader.code(HintedPairs(["aaab xyz"], [output], np.zeros((2, 1), np.float16))).pieces
    assert piece.ids == reader.encoder.tokeniser.encode(output, "aaab xyz").ids
