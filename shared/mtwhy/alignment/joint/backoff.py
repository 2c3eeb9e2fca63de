"""Translation probabilities that back off from whole words to ever shorter prefixes.

With E and F the prefixes of e and f at one level, and `r` a probability over the frequency of what it emits:

    r(F | E) = (links(E, F) / frequency(F) + smoothing * r at the next shorter level) / (links(E) + smoothing)

Below the shortest level r is 1. So a common word relies on its own links, and a rare one on its relatives'.
A small share of every probability follows frequency alone, so that no pair is ever ruled out.
"""

from typing import NamedTuple

import numpy as np

from mtwhy.alignment.counts import Counts, grouped, require_below
from mtwhy.alignment.joint.model import JointModel
from mtwhy.arrays import Floats32, Ids, Ints
from mtwhy.kernel import kernel_with
from mtwhy.text.ragged import Ragged, offsets_of
from mtwhy.text.vocabulary import Vocabulary

LEVELS = 4
_BY_CHANCE = 0.01
_UNSEEN_COUNT = 0.1
# A word's terms: each level's weight, each level's inverse frequency, and the weight left below them all.
_RARITY, _REST, _TERMS = LEVELS, 2 * LEVELS, 2 * LEVELS + 1


def prefix_classes(words: list[str], stem_letters: int) -> Ids:
    """Each word's class at each level, the whole word first: shape (words, LEVELS)."""
    classes = np.zeros((len(words), LEVELS), np.int32)
    classes[:, 0] = np.arange(len(words))
    prefixes = words
    for level, fifths in enumerate((5, 3, 2), 1):
        letters, shorter = -(-stem_letters * fifths // 5), Vocabulary()
        classes[:, level] = shorter.ids([prefix[:letters] for prefix in prefixes])[classes[:, level - 1]]
        prefixes = shorter.forms
    return classes


class _Tables(NamedTuple):
    """The levels' tables, one below the other, each with a row for every word."""

    offsets: Ints
    partners: Ids
    counts: Floats32
    classes: Ids
    source_terms: Floats32
    target_terms: Floats32


class BackOff:
    """A model's lexicon over words with these `prefix_classes`, of which the model's own come first."""

    def __init__(self, model: JointModel, classes: Ids) -> None:
        words, known, smoothing = len(classes), len(model.words), model.settings.smoothing
        table, unseen = model.links, (0, words - known)
        tables = [
            Counts(Ragged(table.partners.ids, np.pad(table.partners.offsets, unseen, "edge")), table.weights)
        ]
        for level in range(1, LEVELS):
            parents = np.zeros(words, np.int32)
            parents[classes[:, level - 1]] = classes[:, level]
            tables.append(tables[-1].merged(parents, parents, words))
        ends = table.partners.rows, table.partners.ids
        self.linked = np.array([np.bincount(end, table.weights, words) for end in ends], float)
        terms = np.empty((2, words, _TERMS), np.float32)
        for side, seen in enumerate(model.occurrences + _UNSEEN_COUNT):
            rest, tokens = np.full(words, 1 - _BY_CHANCE), max(seen.sum(), _UNSEEN_COUNT)
            for level, own in enumerate(classes.T):
                total = np.bincount(own, self.linked[side])[own] + smoothing
                terms[side, :, level] = rest / total
                occurrences = np.bincount(own[:known], seen, words)[own]
                terms[side, :, _RARITY + level] = tokens / np.maximum(occurrences, _UNSEEN_COUNT)
                rest *= smoothing / total
            terms[side, :, _REST] = rest + _BY_CHANCE
        self.frequencies = 1 / terms[:, :, _RARITY].astype(float)
        stacked = Counts.stack(tables)
        self._tables = _Tables(
            stacked.partners.offsets, stacked.partners.ids, stacked.weights, classes, terms[0], terms[1]
        )
        self._ranks = np.empty(words, np.int32)
        self._ranks[np.lexsort(classes.T[1:])] = np.arange(words)

    def ratios(self, source: Ragged, target: Ragged) -> Floats32:
        """r(f | e) and r(e | f), for the pairs' (source, target) grids laid end to end: shape (cells, 2)."""
        if len(source) != len(target):
            raise ValueError(f"{len(source)} source sentences but {len(target)} target sentences")
        require_below(target.ids, len(self._ranks))
        tokens, _ = grouped(self._ranks[source.ids], len(self._ranks))
        cells = offsets_of(np.repeat(target.lengths, source.lengths))
        firsts = np.repeat(target.offsets[:-1], source.lengths)
        ratios = np.empty((cells[-1], 2), np.float32)
        _look_up(
            *(self._tables, tokens, source.ids, target.ids, firsts, cells, ratios.reshape(-1)),
            dense=np.zeros((LEVELS, len(self._ranks)), np.float32),
            held=np.zeros(LEVELS, np.int64),
        )
        return ratios


@kernel_with(fastmath={"contract"})
def _look_up(
    tables: _Tables,
    tokens: Ints,
    source: Ids,
    target: Ids,
    firsts: Ints,
    cells: Ints,
    ratios: Floats32,
    dense: Floats32,
    held: Ints,
) -> None:
    """Goes through the text word by word, relatives together.

    A word's row at each level then fits a dense array, and a look-up is one read from the cache where a hash
    table would probe main memory.
    """
    offsets, partners, counts, classes, source_terms, target_terms = tables
    words = len(classes)
    for k in range(len(tokens)):
        token = tokens[k]
        e = np.uint32(source[token])
        if k == 0 or e != source[tokens[k - 1]]:
            for level in range(LEVELS):
                row = level * words + classes[e, level]
                if k == 0 or row != held[level]:
                    for entry in range(offsets[held[level]], offsets[held[level] + 1]):
                        dense[level, np.uint32(partners[np.uint64(entry)])] = 0
                    for entry in range(offsets[row], offsets[row + 1]):
                        dense[level, np.uint32(partners[np.uint64(entry)])] = counts[np.uint64(entry)]
                    held[level] = row
        first, cell = firsts[token], cells[token]
        for j in range(cells[token + 1] - cell):
            f = np.uint32(target[np.uint64(first + j)])
            forward, reverse = source_terms[e, _REST], target_terms[f, _REST]
            for level in range(LEVELS):
                count = dense[level, np.uint32(classes[f, level])]
                forward += count * source_terms[e, level] * target_terms[f, _RARITY + level]
                reverse += count * target_terms[f, level] * source_terms[e, _RARITY + level]
            ratios[np.uint64(2 * (cell + j))], ratios[np.uint64(2 * (cell + j) + 1)] = forward, reverse
