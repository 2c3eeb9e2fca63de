import random

import pytest

import mtwhy
from mtwhy.alignment import blocks
from mtwhy.jobs.align import encoding
from tests.neural.toy import DICTIONARY, WINDOW, sentences


def shuffled(lines):
    rng = random.Random(1)
    return [" ".join(rng.sample(line.split(), len(line.split()))) for line in lines]


def true_links(source, target):
    return [
        [
            (i, j)
            for i, one in enumerate(left.split())
            for j, two in enumerate(right.split())
            if DICTIONARY[one] == two
        ]
        for left, right in zip(source, target, strict=True)
    ]


@pytest.fixture
def encoder(toy_encoder):
    return {"encoder": True, "encoder_model": toy_encoder, "precision": "fp32"}


def test_ten_pairs_are_enough_with_an_encoder_and_not_without(encoder):
    source, target = sentences(10, 6)
    target = shuffled(target)
    assert mtwhy.align(source, target, **encoder).links == true_links(source, target)
    assert mtwhy.align(source, target).links != true_links(source, target)


def test_words_that_the_encoder_does_not_know_are_learnt_from_the_text(encoder):
    source, target = sentences(60, 4)
    expected = [[(i, i + 1) for i in range(4)] + [(4, 0)]] * 60
    # To the encoder all four names are one unknown word.
    names = [("xx", "yyy"), ("zzzz", "q")] * 30
    source = [f"{line} {name}" for line, (name, _) in zip(source, names, strict=True)]
    target = [f"{name} {line}" for line, (_, name) in zip(target, names, strict=True)]
    found = mtwhy.align(source, target, **encoder, keep_lexicon=True)
    assert found.links == expected
    assert "\nxx\tyyy\t" in found.files["lexicon.tsv"].decode()


def test_a_segment_longer_than_the_window_and_than_a_piece_is_aligned_to_its_end(encoder, monkeypatch):
    monkeypatch.setattr(blocks, "PAIR_CELLS", (2 * WINDOW) ** 2)
    source, target = sentences(2, 4 * WINDOW)
    # Neighbours swap places, which no aligner could guess from two pairs.
    target = [" ".join(line.split()[place ^ 1] for place in range(4 * WINDOW)) for line in target]
    assert mtwhy.align(source, target, **encoder).links == true_links(source, target)


def test_empty_sides_and_words_without_tokens_are_harmless(encoder):
    source, target = ["", "aaaa", "", "\x07 aaab", "\x07"], ["mmmm", "", "", DICTIONARY["aaab"], "\x07"]
    assert mtwhy.align(source, target, **encoder).links[:4] == [[], [], [], [(1, 0)]]


def test_neither_tasks_nor_views_nor_further_text_misplace_the_similarities(encoder, monkeypatch):
    monkeypatch.setattr(encoding, "_TASK_WORDS", 30)
    source, target = sentences(10, 6)
    target, more = shuffled(target), sentences(20, 5, seed=2)
    found = mtwhy.align(source, target, **encoder, train=more, views=["auto", "lower"])
    assert found.links == true_links(source, target)


def test_explain_can_use_the_encoder_for_its_links_alone(encoder):
    source, target = sentences(10, 6)
    systems = {"ordered": target, "shuffled": shuffled(target)}
    for check_errors in True, False:
        result = mtwhy.explain(systems, target, source, check_errors=check_errors, **encoder)
        assert [system.checked is not None for system in result.systems] == [check_errors] * 2


def test_a_saved_model_asks_for_its_encoder(encoder, tmp_path):
    source, target = sentences(10, 6)
    trained = mtwhy.align(source, shuffled(target), **encoder, save_model=tmp_path / "model")
    assert mtwhy.align(source, shuffled(target), model=tmp_path / "model", **encoder).links == trained.links
    with pytest.raises(mtwhy.InputError, match="Give --encoder"):
        mtwhy.align(source, target, model=tmp_path / "model")


@pytest.mark.parametrize("options", [{"aligner": "ibm"}, {"views": ["swap"], "languages": "en-es"}])
def test_what_cannot_use_an_encoder_is_refused(options):
    with pytest.raises(mtwhy.InputError, match=r"--encoder .* Leave one out"):
        mtwhy.align(["a"], ["b"], encoder=True, **options)


def test_explain_finds_dropped_words_in_ten_segments(encoder):
    source, target = sentences(10, 12)
    whole = shuffled(target)
    # Each loses three words that stand together in the source, and apart in the output.
    cut = [
        " ".join(word for word in line.split() if word not in plain.split()[4:7])
        for line, plain in zip(whole, target, strict=True)
    ]
    systems = {"whole": whole, "cut": cut}
    found = mtwhy.explain(
        systems, whole, source, metrics=["bleu"], baseline="whole", train=sentences(3, 4), **encoder
    )
    causes = next(system.causes["bleu"] for system in found.systems if system.name == "cut")
    assert causes["dropped"].points < 0.9 * sum(cause.points for cause in causes.values()) < 0
