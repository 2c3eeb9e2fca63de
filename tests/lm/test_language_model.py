import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtwhy.corpus.lines import read_segments
from mtwhy.errors import InputError
from mtwhy.lm.arpa import read_arpa, write_arpa
from mtwhy.lm.kneser_ney import estimate
from mtwhy.lm.model import END, LN_10, START, advance
from mtwhy.text.vocabulary import Vocabulary
from tests.conftest import require

SENTENCES = st.lists(st.lists(st.sampled_from(["a", "b", "c", "<s>"]), max_size=6), max_size=12)


def trained(sentences, order):
    words = Vocabulary()
    return estimate(words.code(sentences), words.forms, order)


def log10_scores(model, sentences):
    words = Vocabulary()
    return model.log_probabilities(words.code(sentences).recode(model.ids(words.forms))) / LN_10


def kenlm_scores(path, sentences):
    try:
        import kenlm
    except ImportError:
        require(False, "kenlm")
    oracle = kenlm.Model(str(path))
    return [oracle.score(" ".join(sentence)) for sentence in sentences]


@given(SENTENCES, st.integers(1, 5))
def test_probabilities_sum_to_one_in_every_context(sentences, order):
    model = trained(sentences, order)
    walk = model.automaton
    words = [word for word in range(len(model.words)) if word != START]
    for history in itertools.product([word for word in words if word != END], repeat=3):
        state = walk.start
        for word in history:
            total = sum(math.exp(advance(walk.arcs, walk.states, state, other)[0]) for other in words)
            assert total == pytest.approx(1, abs=1e-5)
            state = advance(walk.arcs, walk.states, state, word)[1]


def test_a_bigram_model_equals_the_formula_worked_by_hand():
    model = trained([["a", "b"], ["a"], ["b", "b"]], 2)
    # Words before a: 1, before b: 3, before the end: 2. Discounts 0.5, 1 and 1.5 free half of 6 for 4 words.
    a, b, end = ((count - taken) / 6 + 0.5 / 4 for count, taken in ((1, 0.5), (3, 1.5), (2, 1)))
    expected = (1 / 3 + 0.5 * a) * (0.5 / 2 + 0.5 * b) * (1 / 3 + 0.5 * end)
    assert log10_scores(model, [["a", "b"]]) == pytest.approx([math.log10(expected)], abs=1e-6)


@pytest.mark.parametrize("order", [2, 3, 5])
def test_written_files_score_the_same_in_kenlm(data, tmp_path, order):
    path = data / "align" / "multi30k" / "val.lc.norm.tok.en.gz"
    sentences = [line.split() for line in read_segments(path.name, path.read_bytes())]
    model = trained(sentences[:800], order)
    (tmp_path / "lm.arpa").write_text(write_arpa(model), encoding="utf-8")
    ours = log10_scores(model, sentences[700:])
    assert ours == pytest.approx(kenlm_scores(tmp_path / "lm.arpa", sentences[700:]), abs=1e-3)
    assert log10_scores(read_arpa("lm.arpa", write_arpa(model)), sentences[700:]) == pytest.approx(
        ours, abs=1e-3
    )


@pytest.mark.parametrize("name", ["fr-en/europarl.lm", "de-en-aligned/mini.irstlm.en.3g.lm"])
def test_real_files_score_the_same_as_in_kenlm(data, tmp_path, name):
    folder = data / "eval" / "moses"
    text = (folder / "fr-en-aligned-corpus" / "target.txt").read_text(encoding="utf-8")
    sentences = [line.split() for line in text.split("\n")[:300]]
    arpa = (folder / name).read_text(encoding="utf-8")
    model = read_arpa(name, arpa)
    if "</s>" not in arpa:  # KenLM refuses a model with no end of sentence
        arpa = arpa.replace("907", "908", 1).replace("1-grams:\n", "1-grams:\n-100\t</s>\n", 1)
    (tmp_path / "lm.arpa").write_text(arpa, encoding="utf-8")
    assert log10_scores(model, sentences) == pytest.approx(
        kenlm_scores(tmp_path / "lm.arpa", sentences), abs=5e-3
    )


def test_an_ngram_whose_context_was_pruned_is_still_found():
    text = "\\data\\\nngram 1=3\nngram 2=0\nngram 3=1\n"
    text += "\\1-grams:\n-1 a -0.5\n-2 b\n-3 </s>\n\\2-grams:\n\\3-grams:\n-0.25 a b a\n\\end\\"
    assert log10_scores(read_arpa("lm", text), [["a", "b", "a"]]) == pytest.approx([-1 - 2.5 - 0.25 - 3.5])


@given(SENTENCES, st.integers(1, 3), st.data())
def test_a_damaged_file_is_refused_or_scores_without_fault(sentences, order, data):
    text = write_arpa(trained(sentences, order))
    start = data.draw(st.integers(0, len(text)))
    patch = data.draw(st.sampled_from(["", "\n", " ", "nan", "-inf", "9", "z", "\\", "\t1e99"]))
    try:
        model = read_arpa("lm", text[:start] + patch + text[start + data.draw(st.integers(0, 9)) :])
    except InputError as error:
        assert str(error).startswith("lm")
    else:
        assert np.isfinite(log10_scores(model, [["a", "z", "b"], []])).all()
