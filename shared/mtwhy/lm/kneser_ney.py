"""Interpolated modified Kneser-Ney estimation (Chen and Goodman 1998)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtwhy.arrays import Floats, Ints
from mtwhy.lm.model import END, MARKERS, START, UNKNOWN, LanguageModel
from mtwhy.text.ragged import Ragged, offsets_of
from mtwhy.text.vocabulary import Vocabulary

# For counts of 0, 1, 2 and more, where the text is too small or too regular to estimate them.
_USUAL_DISCOUNTS = np.array([0.0, 0.5, 1.0, 1.5])
_NEVER = -99.0


@dataclass(frozen=True, eq=False)
class _Order:
    """The distinct n-grams of one length. `context` and `suffix` number those one word shorter."""

    context: Ints
    suffix: Ints
    word: Ints
    count: Ints
    opens: Ints
    """Whether it begins a sentence."""


def estimate(text: Ragged, forms: Sequence[str], order: int) -> LanguageModel:
    """The model's words are the forms that occur. A form spelt like a marker counts as unknown."""
    words = Vocabulary({marker: number for number, marker in enumerate(MARKERS)})
    table, seen = np.full(len(forms), UNKNOWN), np.flatnonzero(np.bincount(text.ids, minlength=len(forms)))
    table[seen] = words.ids(forms[form] for form in seen.tolist())
    table[table < len(MARKERS)] = UNKNOWN
    orders = _count(table[text.ids], text, len(words), order)

    lower = np.array([1 / (len(words) - 1)])  # every word but the start
    probabilities, backoffs = [np.ones(1)], []
    for n, level in enumerate(orders):
        counts = level.count
        if n + 1 < order:  # a lower order counts the different words that precede it
            counts = np.where(level.opens, counts, np.bincount(orders[n + 1].suffix, minlength=len(counts)))
        if n == 0:
            counts = np.where(level.word == START, 0, counts)
        taken = _discounts(counts)[np.minimum(counts, 3)]
        totals = np.bincount(level.context, counts, len(lower))
        spare = np.where(
            totals > 0, np.bincount(level.context, taken, len(lower)) / np.maximum(totals, 1), 1.0
        )
        lower = (counts - taken) / np.maximum(totals, 1)[level.context] + spare[level.context] * lower[
            level.suffix
        ]
        probabilities.append(lower)
        backoffs.append(spare)
    backoffs[0] = np.ones(1)

    sizes = [len(level.word) for level in orders]
    starts = offsets_of([1, *sizes])
    log_probabilities = np.log10(np.concatenate(probabilities)).astype(np.float32)
    log_probabilities[1 + START] = _NEVER
    return LanguageModel(
        words.forms,
        sizes,
        np.concatenate([[0], *(level.context + starts[n] for n, level in enumerate(orders))]).astype(
            np.int32
        ),
        np.concatenate([[0], *(level.word for level in orders)]).astype(np.int32),
        log_probabilities,
        np.log10(np.concatenate([*backoffs, np.ones(sizes[-1])])).astype(np.float32),
    )


def _count(ids: Ints, text: Ragged, words: int, order: int) -> list[_Order]:
    offsets = offsets_of(text.lengths + 2)
    tokens = np.full(offsets[-1], END)
    tokens[offsets[:-1]], tokens[np.arange(len(ids)) + 2 * text.rows + 1] = START, ids
    room = np.repeat(offsets[1:], text.lengths + 2) - np.arange(len(tokens))
    none, every = np.zeros(words, np.int64), np.arange(words)
    orders = [_Order(none, none, every, np.bincount(tokens, minlength=words), none)]
    numbers = tokens  # of the n-gram that starts at each token
    for n in range(1, order):
        starts = np.flatnonzero(room > n)
        keys, dense, counts = np.unique(
            numbers[starts] * words + tokens[starts + n], return_inverse=True, return_counts=True
        )
        example = np.empty(len(keys), np.int64)
        example[dense] = starts
        orders.append(
            _Order(keys // words, numbers[example + 1], keys % words, counts, (tokens[example] == START) * 1)
        )
        numbers = np.full(len(tokens), -1)
        numbers[starts] = dense
    return orders


def _discounts(counts: Ints) -> Floats:
    """Their equation 26."""
    seen = np.bincount(np.minimum(counts, 5), minlength=6)[1:5]
    if not seen.all():
        return _USUAL_DISCOUNTS
    k = np.arange(1, 4)
    discounts = k - (k + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:-1]
    return np.append(0.0, discounts) if (discounts > 0).all() else _USUAL_DISCOUNTS
