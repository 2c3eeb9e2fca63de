import numpy as np

from mtwhy.alignment import blocks
from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.links import Links
from mtwhy.alignment.similarity import attach_unlinked, likeliest_partners, prior_odds
from mtwhy.text.ragged import Ragged
from mtwhy.text.vocabulary import Vocabulary


def pair(source, target, cosines):
    one, two = Vocabulary(), Vocabulary()
    sides = one.code([source.split()]), two.code([target.split()])
    return Bitext(*sides, one.forms, two.forms, likeliest_partners([np.array(cosines, np.float32)]))


def test_each_word_keeps_its_best_partner_and_the_entries_grow_with_the_length():
    grid = np.random.default_rng(0).random((300, 200), np.float32)
    kept = likeliest_partners([grid])[0]
    assert {*enumerate(grid.argmax(1)), *zip(grid.argmax(0), range(200), strict=True)} <= set(kept)
    assert len(kept) <= 6 * 500


def test_an_unread_pair_is_neutral_and_an_unlike_one_is_not():
    text = Ragged.of([[0, 1], [0, 1], [0, 1]])
    read = likeliest_partners([np.array([[0, 0.9], [0, 0]], np.float32), np.zeros((2, 2), np.float32)])
    alike, unlike, unread = prior_odds(text, text, Links.join([read, Links.none(1)])).reshape(3, 4)
    assert (alike > 1).tolist() == [False, True, False, False]
    assert unlike.max() < 1
    assert unread.tolist() == [1] * 4


def test_only_unlinked_words_that_are_like_the_next_ones_partner_are_attached():
    text = pair("Dutch", "y , de los holandeses", [[0.25, 0.25, 0.25, 0.25, 0.8]])
    assert attach_unlinked(Links.of([[(0, 4)]]), text)[0] == [(0, 2), (0, 3), (0, 4)]
    text = pair(", nun die Hunde", "now dogs", [[0, 0.3], [0.8, 0.3], [0, 0.15], [0, 0.8]])
    assert attach_unlinked(Links.of([[(1, 0), (3, 1)]]), text)[0] == [(1, 0), (3, 1)]
    assert attach_unlinked(Links.of([[(1, 1)]]), text)[0] == [(1, 0), (1, 1)]  # but never the comma


def test_an_unlinked_word_goes_with_the_one_before_only_if_it_is_much_like_its_partner():
    for cosine, links in (0.6, [(0, 0), (1, 0)]), (0.4, [(0, 0)]):
        text = pair("give up", "aufgeben", [[0.8], [cosine]])
        assert attach_unlinked(Links.of([[(0, 0)]]), text)[0] == links


def test_links_go_to_the_pieces_of_long_pairs_and_back(monkeypatch):
    monkeypatch.setattr(blocks, "PAIR_CELLS", 12)
    source, target = Ragged.of([[0], [], [0] * 6]), Ragged.of([[0], [0], [0] * 8])
    links = Links.of([[(0, 0)], [], [(1, 3), (3, 4), (5, 7)]])
    pieces = blocks.links_of_pieces(links, source, target)
    assert [pieces[number] for number in range(4)] == [[(0, 0)], [], [(1, 3)], [(0, 0), (2, 3)]]
    assert blocks.links_of_pairs(pieces, source, target)[2] == links[2]
