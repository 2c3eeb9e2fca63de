import numpy as np
import pytest

from benchmarks.align_sets import AlignmentSet
from mtwhy.alignment.aligner import align, train_aligner, translation_probabilities
from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.blocks import PAIR_CELLS, blocks, cut_long_pairs
from mtwhy.alignment.links import Links
from mtwhy.alignment.model import Stemmed
from mtwhy.alignment.pairs import PairTable
from mtwhy.alignment.stems import are_unspaced, fold
from mtwhy.alignment.sweep import Sweep
from mtwhy.text.ragged import Ragged
from mtwhy.text.words import WordSplitter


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
    return train_aligner(bitext(*cipher(sentences)))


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
    model = train_aligner(bitext(source + source[:40], target + spoilt))
    links = align(model, bitext(source[:40], spoilt))
    assert [links[s] for s in range(20)] == [
        [(k, k + 5) for k in range(len(words))] for words in sentences[:20]
    ]
    assert [links[s] for s in range(20, 40)] == [diagonal(2)] * 20


def test_all_characters_of_a_chinese_word_link_to_its_source(sentences):
    text = bitext(*cipher(sentences, lambda word: "".join(chr(0x4E00 + 3 * word + k) for k in range(3))))
    links = align(train_aligner(text), text)
    assert (links.target // 3 == links.source).all()
    assert len(links.target) > 0.98 * len(text.target.ids)


@pytest.mark.parametrize("pairs", [[], [("", "")], [("a", "")], [("", "a b"), ("a b", "a b"), ("a", "")]])
def test_empty_sides_keep_their_place(pairs):
    text = bitext([pair[0] for pair in pairs], [pair[1] for pair in pairs])
    links = align(train_aligner(text), text)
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


def test_counts_do_not_depend_on_how_the_text_is_shared_out(model, sentences):
    text = Stemmed.of(bitext(*cipher(sentences)), model.stems, 4)
    sweep, totals = Sweep(model, are_unspaced(text.stems), hmm=True), []
    for cells in 500, 10**9:
        counts, jumps = np.zeros(len(model.pairs), np.int64), np.zeros(model.jumps.shape, np.int64)
        for block in reversed(list(blocks(text.source, text.target, cells))):
            sweep.count(*block, counts, jumps)
        totals.append((counts.tolist(), jumps.tolist()))
    assert totals[0] == totals[1]
    assert sum(totals[0][0]) > 0


def test_translation_probabilities_sum_to_one(model):
    stems = len(model.stems)
    source, target = np.indices((stems, stems), np.int32).reshape(2, -1)
    forward, reverse = translation_probabilities(model, stems, source, target).reshape(2, stems, stems)
    np.testing.assert_allclose([forward.sum(1), reverse.sum(0)], 1, rtol=1e-5)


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


@pytest.mark.parametrize(("language", "limit"), [("es", 19), ("it", 23), ("ru", 23)])
def test_error_rate_on_gold_links(data, language, limit):
    gold = AlignmentSet.read(f"xl-{language}")
    text = gold.bitext()
    assert gold.error_rate(align(train_aligner(text), text), "dev") < limit
