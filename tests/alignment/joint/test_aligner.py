from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from benchmarks.align_sets import AlignmentSet
from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.blocks import PAIR_CELLS, cut_long_pairs
from mtwhy.alignment.counts import Counts
from mtwhy.alignment.joint import inference, training
from mtwhy.alignment.joint.aligner import JOINT, translation_probabilities
from mtwhy.alignment.joint.backoff import BackOff, prefix_classes
from mtwhy.alignment.joint.model import JointModel, Pieces
from mtwhy.alignment.joint.training import train_joint
from mtwhy.alignment.links import Links
from mtwhy.alignment.pairs import PairTable
from mtwhy.alignment.stems import fold
from mtwhy.models import ModelFormat
from mtwhy.specs.joint import JointSettings
from mtwhy.text.ragged import Ragged
from mtwhy.text.words import WordSplitter


def align(model, bitext, threshold=0.5):
    return JOINT.links(model, bitext, threshold, 1)


def bitext(source, target):
    sides = WordSplitter(), WordSplitter()
    texts = sides[0].split(source).text, sides[1].split(target).text
    return Bitext(*texts, sides[0].vocabulary.forms, sides[1].vocabulary.forms)


def spell(sentences, word):
    return [" ".join(map(word, sentence)) for sentence in sentences]


def cipher(sentences, translate="t{}".format):
    return spell(sentences, "s{}".format), spell(sentences, translate)


def diagonal(length):
    return [(k, k) for k in range(length)]


@pytest.fixture(scope="module")
def sentences():
    random = np.random.default_rng(0)
    return [random.choice(150, length, replace=False) for length in random.integers(4, 14, 400)]


@pytest.fixture(scope="module")
def model(sentences):
    return train_joint(bitext(*cipher(sentences)))


def test_learns_a_lexicon_and_follows_it_against_the_word_order(model):
    links = align(model, bitext(["s1 s2 s3 s4 s5"], ["t4 t5 t3 t1 t2"]))
    assert links[0] == [(0, 3), (1, 4), (2, 2), (3, 0), (4, 1)]


def test_unseen_words_link_by_spelling(model):
    links = align(model, bitext(["s1 Zürich s2"] * 2, ["t1 Oslo Zurich t2", "t1 Zurich Oslo t2"]))
    assert (links[0], links[1]) == ([(0, 0), (1, 2), (2, 3)], [(0, 0), (1, 1), (2, 3)])


def test_commentary_stays_unlinked_and_omissions_uncovered(sentences):
    source, target = cipher(sentences)
    spoilt = [f"Here is your translation : {line}" for line in target[:20]]
    spoilt += [" ".join(line.split()[:2]) for line in target[20:40]]
    model = train_joint(bitext(source + source[:40], target + spoilt))
    links = align(model, bitext(source[:40], spoilt))
    assert [links[s] for s in range(20)] == [
        [(k, k + 5) for k in range(len(words))] for words in sentences[:20]
    ]
    assert [links[s] for s in range(20, 40)] == [diagonal(2)] * 20


def test_all_characters_of_a_chinese_word_link_to_its_source(sentences):
    text = bitext(*cipher(sentences, lambda word: "".join(chr(0x4E00 + 3 * word + k) for k in range(3))))
    links = align(train_joint(text), text)
    assert (links.target // 3 == links.source).all()
    assert len(links.target) > 0.98 * len(text.target.ids)


@pytest.mark.parametrize("pairs", [[], [("", "")], [("a", "")], [("", "a b"), ("a b", "a b"), ("a", "")]])
def test_empty_sides_keep_their_place(pairs):
    text = bitext([pair[0] for pair in pairs], [pair[1] for pair in pairs])
    links = align(train_joint(text), text)
    assert [links[s] for s in range(len(links))] == [diagonal(2) if all(pair) else [] for pair in pairs]


@pytest.mark.parametrize("length", [1500, 5000])
def test_long_lines_align_whole(model, length):
    line = np.random.default_rng(1).integers(150, size=length)
    links = align(model, bitext(*cipher([[1, 2], line, [3]])))
    assert [links[0], links[1], links[2]] == [diagonal(2), diagonal(length), diagonal(1)]


def test_cutting_bounds_the_grid_of_any_pair():
    source, target = (Ragged.of([[0] * n for n in side]) for side in ([3, 90_000, 0], [2, 70_000, 5]))
    cut = cut_long_pairs(source, target)
    assert (cut[0].lengths * cut[1].lengths).max() <= 1.01 * PAIR_CELLS
    assert set(source.offsets) <= set(cut[0].offsets)


def test_threads_change_nothing_and_a_sample_is_enough_to_start(monkeypatch, sentences):
    monkeypatch.setattr(inference, "_BLOCK_CELLS", 500)
    monkeypatch.setattr(training, "_SAMPLE_CELLS", 15_000)
    text = bitext(*cipher(sentences))
    one, three = (train_joint(text, threads=threads) for threads in (1, 3))
    assert one.links.weights.tolist() == three.links.weights.tolist()
    assert one.history == three.history
    found = JOINT.directions(three, text, 0.5, 3)
    for links in found.forward, found.reverse, found.mean:
        assert [links[s] for s in range(len(text))] == [diagonal(len(words)) for words in sentences]


def test_each_direction_gives_a_word_one_link_at_most(model):
    found = JOINT.directions(model, bitext(["s1 s2 s2 s3", "s1 s2 s3"], ["t1 t2 t3", "t1 t2 t2 t3"]), 0.5, 1)
    assert found.reverse[0] == [(0, 0), (1, 1), (2, 1), (3, 2)]
    assert found.forward[1] == [(0, 0), (1, 1), (1, 2), (2, 3)]
    assert len(found.forward[0]) == len(found.reverse[1]) == 3


def test_rare_words_borrow_from_their_relatives(sentences):
    def stem(letters):
        return lambda word: "".join(letters[int(digit)] for digit in f"{word:03}"[::-1]) + letters[:2]

    source, target = stem("abcdefghij"), stem("klmnopqrst")
    model = train_joint(bitext(spell(sentences, source), spell(sentences, target)))
    new = bitext(
        spell([[11, 22, 33, 44, 55]], lambda w: source(w) + "ing"),
        spell([[44, 55, 33, 11, 22]], lambda w: target(w) + "u"),
    )
    assert align(model, new)[0] == [(0, 3), (1, 4), (2, 2), (3, 0), (4, 1)]


def test_an_article_that_the_other_language_lacks_joins_its_noun(sentences):
    def with_article(word):
        return f"the s{word}" if word % 5 == 0 else f"s{word}"

    # Among enough other words, a noun is not itself frequent.
    rare = [words + 150 * (s % 8) for s, words in enumerate(sentences * 8) if s % 9]
    text = bitext(spell(rare, with_article), spell(rare, "t{}".format))
    model, new = train_joint(text), bitext(["s1 the s5 s2"], ["t1 t5 t2"])
    assert JOINT.directions(model, new, 0.5, 1).mean[0] == [(0, 0), (1, 1), (2, 1), (3, 2)]
    apart = replace(model, settings=JointSettings(attach_above=1))
    assert JOINT.directions(apart, new, 0.5, 1).mean[0] == [(0, 0), (2, 1), (3, 2)]


def test_cognates_link_across_alphabets(model):
    links = align(model, bitext(["s1 Picasso s2"] * 2, ["t1 Москва Пикассо t2", "t1 Пикассо Москва t2"]))
    assert ((1, 2) in links[0], (1, 1) in links[0]) == (True, False)
    assert ((1, 1) in links[1], (1, 2) in links[1]) == (True, False)


@pytest.mark.parametrize("stem_letters", [0, 3, 5])
def test_translation_probabilities_sum_to_one(sentences, stem_letters):
    model = train_joint(bitext(*cipher(sentences)), JointSettings(stem_letters=stem_letters))
    words = len(model.words)
    source, target = np.indices((words, words), np.int32).reshape(2, -1)
    lexicon = BackOff(model, prefix_classes(model.words, model.settings.stem_letters))
    forward, reverse = translation_probabilities(lexicon, source, target).reshape(2, words, words)
    np.testing.assert_allclose([forward.sum(1), reverse.sum(0)], 1, rtol=1e-5)


def test_the_likelihoods_of_all_sentences_of_one_length_sum_to_one():
    model = train_joint(bitext(["a b", "b c a", "c", "a a"], ["x y", "y z", "z a", "x"]))
    every = list(product(range(len(model.words)), repeat=3))
    shapes = inference.WordShapes.of(model.words, model.settings)
    run = inference.Inference(
        model, shapes, BackOff(model, shapes.classes), inference.Method(True, 0.0, False, 1.0)
    ).run
    given = Ragged.of([[0, 1]])
    forward = [run(Pieces(given, Ragged.of([words]), None), lambda f: f.likelihood[0], 1) for words in every]
    reverse = [run(Pieces(Ragged.of([words]), given, None), lambda f: f.likelihood[1], 1) for words in every]
    np.testing.assert_allclose(np.exp([forward, reverse]).sum(1), 1, rtol=1e-5)


def test_a_saved_model_aligns_alike_and_a_damaged_one_is_refused(model, sentences):
    form, text = ModelFormat("joint", 1, JointModel, ""), bitext(*cipher(sentences[:9]))
    loaded = form.load("", form.dump(model))
    assert align(loaded, text).posterior.tolist() == align(model, text).posterior.tolist()
    partners, weights = model.links.partners, model.links.weights
    for damage in [
        {"words": model.words[1:]},
        {"jumps": model.jumps[:, :, 1:]},
        {"occurrences": model.occurrences * np.nan},
        {"links": Counts(partners, -weights)},
        {"links": Counts(Ragged(partners.ids + 10**6, partners.offsets), weights)},
    ]:
        with pytest.raises(ValueError, match=r"count|ids"):
            replace(model, **damage)


def test_slots_match_a_dictionary():
    random = np.random.default_rng(2)

    def text(words):
        return Ragged.of([random.integers(words, size=n) for n in random.integers(6, size=40)])

    def cells(source, target):
        return [(e, f) for s in range(40) for e in source[s].tolist() for f in target[s].tolist()]

    seen, new = (text(20), text(20)), (text(25), text(25))
    table = PairTable.of(*seen, 20)
    listed = list(zip(table.partners.rows.tolist(), table.partners.ids.tolist(), strict=True))
    assert sorted(listed) == sorted(set(cells(*seen)))
    slots = {pair: slot for slot, pair in enumerate(listed, 1)}
    assert table.slots(*new).tolist() == [slots.get(pair, 0) for pair in cells(*new)]


def test_links_filter_select_and_join():
    links = Links.of([[(0, 1), (1, 0)], [], [(2, 2)]])
    links.posterior[0] = 0.3
    joined = Links.join([links.above(0.5), links.take(np.array([2, 0]))])
    assert [joined[s] for s in range(5)] == [[(1, 0)], [], [(2, 2)], [(2, 2)], [(0, 1), (1, 0)]]
    with pytest.raises(ValueError, match="outside"):
        links.tokens(bitext(["a b"] * 3, ["a b"] * 3))


def test_folding():
    forms = ["Übermäßig", "1,000.50", "1.000,50", "“", "，", "한국어입니다"]
    assert [fold(form, 4) for form in forms] == ["uber", "100050", "100050", '"', ",", "한국어입"]


@pytest.mark.parametrize(("language", "limit"), [("es", 15), ("it", 19.5), ("ru", 18.5)])
def test_error_rate_on_gold_links(data, language, limit):
    gold = AlignmentSet.read(f"xl-{language}")
    text = gold.bitext()
    assert gold.error_rate(JOINT.directions(train_joint(text), text, 0.5, 1).mean, "dev") < limit
