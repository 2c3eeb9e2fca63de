"""The Viterbi chart: each symbol's best log-probability over each span. Nothing is pruned."""

from collections.abc import Sequence

import numpy as np

from mtwhy.arrays import Floats, Ids, Ints
from mtwhy.kernel import kernel_with
from mtwhy.linguistics.pcfg.grammar import Grammar


def fill_chart(grammar: Grammar, words: Sequence[str]) -> tuple[Floats, Ints, Floats]:
    """The chart, shape (spans, symbols); the row of each span, `rows[start, end]`; and the words' own
    scores, shape (words, symbols)."""
    starts, ends = np.triu_indices(len(words) + 1, 1)
    rows = np.zeros((len(words) + 1, len(words) + 1), np.int64)
    rows[starts, ends] = np.arange(len(starts))
    lexical = np.full((len(words), len(grammar.labels)), -np.inf)
    for at, word in enumerate(words):
        lexical[at, grammar.lexicon.symbols] = grammar.lexicon.scores(word, at == 0)
    chart = np.full((len(starts), len(grammar.labels)), -np.inf)
    chart[rows.diagonal(1)] = lexical
    binary, unary = grammar.binary, grammar.unary
    _fill(
        chart,
        rows,
        *grammar.offsets,
        grammar.rights,
        binary.parents,
        binary.scores,
        unary.parents,
        unary.scores,
        np.unique(grammar.lefts),
    )
    return chart, rows, lexical


@kernel_with(allocates=True)
def _fill(
    chart: Floats,
    rows: Ints,
    pair_offsets: Ints,
    binary_offsets: Ints,
    unary_offsets: Ints,
    rights: Ids,
    binary_parents: Ids,
    binary_scores: Floats,
    unary_parents: Ids,
    unary_scores: Floats,
    lefts: Ids,
) -> None:
    # Indices are made unsigned, which spares Numba's test for negative ones in the inner loops.
    best, closed = np.empty(len(rights)), np.empty(chart.shape[1])
    for width in range(1, len(rows)):
        for start in range(len(rows) - width):
            end = start + width
            cell = chart[rows[start, end]]
            # Only pairs are tried at every split; their many rules are applied once to a span.
            best[:] = -np.inf
            for split in range(start + 1, end):
                before, after = chart[rows[start, split]], chart[rows[split, end]]
                for left in lefts:
                    score = before[left]
                    if score > -np.inf:
                        for pair in range(np.uint64(pair_offsets[left]), np.uint64(pair_offsets[left + 1])):
                            best[pair] = max(best[pair], score + after[np.uint32(rights[pair])])
            for found in range(len(best)):
                if best[found] > -np.inf:
                    _apply(cell, best[found], binary_offsets, found, binary_parents, binary_scores)
            closed[:] = -np.inf
            changed = True
            while changed:
                changed = False
                for child in range(len(cell)):
                    if cell[child] > closed[child]:
                        closed[child], changed = cell[child], True
                        _apply(cell, cell[child], unary_offsets, child, unary_parents, unary_scores)


@kernel_with(inline="always")
def _apply(cell: Floats, score: float, offsets: Ints, child: int, parents: Ids, scores: Floats) -> None:
    for rule in range(np.uint64(offsets[child]), np.uint64(offsets[child + 1])):
        parent = np.uint32(parents[rule])
        cell[parent] = max(cell[parent], score + scores[rule])
