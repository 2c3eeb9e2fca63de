"""Bracket precision, recall and F1, by evalb's usual conventions, as counts that add."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from mtwhy.arrays import Floats, Ints
from mtwhy.linguistics.treebank import ROOTS, is_tag, stripped
from mtwhy.linguistics.trees import Tree

PUNCTUATION = frozenset({",", ":", ".", "``", "''", "PUNCT"})
_SAME_LABEL = {"PRT": "ADVP"}


def bracket_counts(found: Sequence[Tree], gold: Sequence[Tree], labelled: bool = True) -> Ints:
    """One row per pair of trees over the same words: (matched, found, gold) brackets.

    The root, tags, function tags, empty elements and what the gold tree tags as punctuation do not count.
    """
    rows = []
    for pair in zip(found, gold, strict=True):
        (ours, our_tags), (theirs, tags) = (_spans(stripped(tree)) for tree in pair)
        if len(our_tags) != len(tags):
            raise ValueError(f"a tree of {len(our_tags)} words against one of {len(tags)}")
        place = [0, *accumulate(int(tag not in PUNCTUATION) for tag in tags)]
        first, second = (
            Counter(
                (_SAME_LABEL.get(label, label) if labelled else "", place[start], place[end])
                for label, start, end in spans
                if place[start] < place[end]
            )
            for spans in (ours, theirs)
        )
        rows.append(((first & second).total(), first.total(), second.total()))
    return np.array(rows, np.int64).reshape(-1, 3)


def precision(totals: Ints | Floats) -> Floats:
    """Percent, from summed rows of shape (..., 3); and so are the two below."""
    return np.asarray(100 * totals[..., 0] / np.maximum(totals[..., 1], 1))


def recall(totals: Ints | Floats) -> Floats:
    return np.asarray(100 * totals[..., 0] / np.maximum(totals[..., 2], 1))


def f1(totals: Ints | Floats) -> Floats:
    return np.asarray(200 * totals[..., 0] / np.maximum(totals[..., 1] + totals[..., 2], 1))


def _spans(tree: Tree) -> tuple[list[tuple[str, int, int]], list[str]]:
    """The phrases of a stripped tree, and its words' tags."""
    spans: list[tuple[str, int, int]] = []
    tags: list[str] = []

    def visit(node: Tree) -> None:
        start = len(tags)
        for child in node.children:
            if isinstance(child, str):
                tags.append(node.label)
            else:
                visit(child)
        if node.label not in ROOTS and not is_tag(node):
            spans.append((node.label, start, len(tags)))

    visit(tree)
    return spans, tags
