from collections import Counter
from itertools import combinations, product
from math import prod
from statistics import mean

import numpy as np
import pytest

from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.geometry import AlignedText
from mtwhy.alignment.links import Links
from mtwhy.phrases.extract import extract_phrases, extract_tuples
from mtwhy.phrases.table import build_table
from mtwhy.text.ragged import Ragged


@pytest.fixture(scope="module")
def text():
    random = np.random.default_rng(0)
    sides = [Ragged.of([random.integers(4, size=n) for n in random.integers(8, size=120)]) for _ in range(2)]
    grids = (product(range(m), range(n)) for m, n in zip(sides[0].lengths, sides[1].lengths, strict=True))
    links = Links.of(
        [[(i, j) for i, j in grid if random.random() < 0.4 / (1 + (i - j) ** 2)] for grid in grids]
    )
    return AlignedText(Bitext(*sides, list("abcd"), list("wxyz")), links)


def links_of(text):
    return list(zip(text.source.tolist(), text.target.tolist(), strict=True))


def boxes(pairs):
    ends = pairs.source.starts, pairs.source.stops, pairs.target.starts, pairs.target.stops
    return [(range(a, b), range(c, d)) for a, b, c, d in zip(*ends, strict=True)]


def consistent_boxes(text, limit, tight):
    for s in range(len(text.bitext)):
        source, target = (
            range(side.offsets[s], side.offsets[s + 1] + 1)
            for side in (text.bitext.source, text.bitext.target)
        )
        links = [link for link in links_of(text) if link[0] in source[:-1]]
        for (a, b), (c, d) in product(combinations(source, 2), combinations(target, 2)):
            touching = [(i, j) for i, j in links if a <= i < b or c <= j < d]
            if (
                touching
                and max(b - a, d - c) <= limit
                and all(a <= i < b and c <= j < d for i, j in touching)
            ):
                rows, columns = zip(*touching, strict=True)
                if not tight or ({a, b - 1} <= set(rows) and {c, d - 1} <= set(columns)):
                    yield range(a, b), range(c, d)


@pytest.mark.parametrize(("limit", "tight"), [(1, False), (3, False), (7, False), (3, True)])
def test_extraction_matches_the_definition(text, limit, tight):
    assert Counter(boxes(extract_phrases(text, limit, tight))) == Counter(
        consistent_boxes(text, limit, tight)
    )


def test_tuples_are_the_finest_blocks_in_order():
    words = Ragged.of([[0] * 6, [], [0]])
    links = Links.of([[(0, 0), (1, 3), (2, 1), (4, 4), (4, 5)], [], [(0, 0)]])
    found = boxes(extract_tuples(AlignedText(Bitext(words, words, ["a"], ["a"]), links)))
    assert found == [
        (range(1), range(1)),
        (range(1, 3), range(1, 4)),
        (range(4, 5), range(4, 6)),
        (range(6, 7),) * 2,
    ]


def test_shapes_match_their_definitions(text):
    pairs = extract_phrases(text, 7, tight=True)
    shapes = text.shapes(pairs.source, pairs.target)
    for k, (source, target) in enumerate(boxes(pairs)):
        links = [(i - source[0], j - target[0]) for i, j in links_of(text) if i in source]
        x, y = np.array(links).T
        assert shapes.links[k] == len(links)
        assert (shapes.source_gaps[k], shapes.target_gaps[k]) == (
            len(source) - len(set(x)),
            len(target) - len(set(y)),
        )
        assert shapes.crossings[k] == sum((a - c) * (b - d) < 0 for (a, b), (c, d) in combinations(links, 2))
        assert shapes.distortion[k] == pytest.approx(
            np.abs((x + 0.5) / len(source) - (y + 0.5) / len(target)).mean()
        )
        assert shapes.diagonality[k] == pytest.approx(
            abs(np.corrcoef(x, y)[0, 1]) if x.std() * y.std() else 1
        )


def lexical_weigher(given, made, links):
    links = [*links, *((None, j) for j in set(range(len(made))) - {j for _, j in links})]
    links += [(i, None) for i in set(range(len(given))) - {i for i, _ in links}]
    words = [(None if i is None else given[i], None if j is None else made[j]) for i, j in links]
    pairs, totals = Counter(words), Counter(word for word, _ in words)
    weights = [pairs[pair] / totals[pair[0]] for pair in words]
    return lambda span: prod(
        mean(w for w, link in zip(weights, links, strict=True) if link[1] == j) for j in span
    )


def test_table_matches_counting_by_hand(text):
    source, target = text.bitext.source.ids, text.bitext.target.ids
    found = [(tuple(source[a]), tuple(target[b])) for a, b in consistent_boxes(text, 3, False)]
    pairs, sources, targets = Counter(found), Counter(f for f, _ in found), Counter(e for _, e in found)
    direct = lexical_weigher(source, target, links_of(text))
    inverse = lexical_weigher(target, source, [link[::-1] for link in links_of(text)])
    table = build_table(text, 3)
    assert len(table.counts) == len(pairs)
    for k, (a, b) in enumerate(boxes(table.examples)):
        f, e = tuple(source[a]), tuple(target[b])
        scores = table.direct[k], table.inverse[k], table.direct_lexical[k], table.inverse_lexical[k]
        assert scores == pytest.approx(
            (pairs[f, e] / sources[f], pairs[f, e] / targets[e], direct(b), inverse(a))
        )
