"""The edit distance between ordered trees (Zhang and Shasha 1989); changing a node costs 1."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtwhy.arrays import Ids, Ints
from mtwhy.kernel import kernel_with
from mtwhy.linguistics.trees import Tree
from mtwhy.text.ragged import Ragged, select_runs
from mtwhy.text.vocabulary import Vocabulary

MAX_NODES = 3000


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees in postorder, words included. Row `2 * t` is tree `t`, and the next is its mirror image."""

    labels: Ragged
    sizes: Ids
    """Of the subtree under each node."""
    work: Ints
    """For each row. The product of two is how many table cells their distance takes."""

    @classmethod
    def of(cls, trees: Sequence[Tree], labels: Vocabulary) -> "Forest":
        names: list[str] = []
        sizes, lengths = [], []

        def visit(node: Tree | str) -> None:
            at = len(names)
            names.append(node if isinstance(node, str) else node.label)
            sizes.append(1)
            if not isinstance(node, str):
                for child in node.children:
                    visit(child)
                sizes[at] = len(names) - at

        for tree in trees:
            visit(tree)
            lengths.append(len(names))
        ordered, bounds, spans, work = _both_ways(
            labels.ids(names), np.array(sizes, np.int32), np.array([0, *lengths])
        )
        return cls(Ragged(ordered, bounds), spans, work)

    @property
    def nodes(self) -> Ints:
        return self.labels.lengths[::2]

    def take(self, trees: Ints) -> "Forest":
        rows = (2 * trees[:, None] + np.arange(2)).ravel()
        return Forest(
            self.labels.take(rows), self.sizes[select_runs(self.labels.offsets, rows)[0]], self.work[rows]
        )


def costs(first: Forest, second: Forest) -> Ints:
    """The table cells that each pair's distance takes."""
    return np.asarray((first.work * second.work).reshape(-1, 2).min(axis=1))


def distances(first: Forest, second: Forest) -> Ints:
    """Of each pair of trees, whose labels come from one vocabulary."""
    if (
        len(first.work) != len(second.work)
        or max(first.nodes.max(initial=0), second.nodes.max(initial=0)) > MAX_NODES
    ):
        raise ValueError(f"distances need pairs of trees of at most {MAX_NODES} nodes")
    # Mirroring both trees keeps their distance, and makes right-branching ones several times cheaper.
    rows = np.arange(0, len(first.work), 2) + (first.work * second.work).reshape(-1, 2).argmin(axis=1)
    one, two = first.labels, second.labels
    return _distances(one.ids, first.sizes, one.offsets, two.ids, second.sizes, two.offsets, rows)


@kernel_with(allocates=True)
def _both_ways(labels: Ids, sizes: Ids, offsets: Ints) -> tuple[Ids, Ints, Ids, Ints]:
    """From preorder. Backwards, that is the postorder of the mirror image."""
    ordered, spans = np.empty(2 * len(labels), np.int32), np.empty(2 * len(labels), np.int32)
    bounds, work = np.zeros(2 * len(offsets) - 1, np.int64), np.zeros(2 * len(offsets) - 2, np.int64)
    ends = np.empty(len(labels) + 1, np.int64)
    for t in range(len(offsets) - 1):
        first, count, depth = offsets[t], offsets[t + 1] - offsets[t], 0
        bounds[2 * t + 1], bounds[2 * t + 2] = 2 * first + count, 2 * (first + count)
        for i in range(count):
            size = sizes[first + i]
            while depth and ends[depth - 1] <= i:
                depth -= 1
            for at in (2 * first + i + size - 1 - depth, 2 * (first + count) - 1 - i):
                ordered[at], spans[at] = labels[first + i], size
            # A node is a key root unless it is its parent's first child; in the mirror, its last.
            work[2 * t] += size * (i == 0 or sizes[first + i - 1] == 1)
            work[2 * t + 1] += size * (depth == 0 or ends[depth - 1] != i + size)
            ends[depth], depth = i + size, depth + 1
    return ordered, bounds, spans, work


@kernel_with(allocates=True)
def _key_roots(sizes: Ids) -> Ints:
    """For each leaf, the highest node whose leftmost leaf it is; -1 elsewhere."""
    roots = np.full(len(sizes), -1)
    for node in range(len(sizes)):
        roots[node - sizes[node] + 1] = node
    return roots


@kernel_with(allocates=True)
def _distances(
    labels: Ids,
    sizes: Ids,
    offsets: Ints,
    other_labels: Ids,
    other_sizes: Ids,
    other_offsets: Ints,
    rows: Ints,
) -> Ints:
    found = np.empty(len(rows), np.int64)
    for pair in range(len(rows)):
        row = rows[pair]
        a, a_sizes = labels[offsets[row] : offsets[row + 1]], sizes[offsets[row] : offsets[row + 1]]
        b, b_sizes = (
            other_labels[other_offsets[row] : other_offsets[row + 1]],
            other_sizes[other_offsets[row] : other_offsets[row + 1]],
        )
        trees, forests = np.empty((len(a), len(b)), np.int32), np.empty((len(a) + 1, len(b) + 1), np.int32)
        a_roots, b_roots = _key_roots(a_sizes), _key_roots(b_sizes)
        # From the last leaf back, so that every subtree is done before the tree around it.
        for a_leaf in range(len(a) - 1, -1, -1):
            height = a_roots[a_leaf] - a_leaf + 1
            for b_leaf in range(len(b) - 1, -1 if height > 0 else len(b), -1):
                width = b_roots[b_leaf] - b_leaf + 1
                for j in range(width + 1):
                    forests[0, j] = j
                for i in range(1, height + 1 if width > 0 else 0):
                    x = np.uint64(a_leaf + i - 1)
                    before, left = np.uint64(i - a_sizes[x]), i
                    forests[i, 0] = i
                    for j in range(1, width + 1):
                        y, at = np.uint64(b_leaf + j - 1), np.uint64(j)
                        left = min(left, forests[np.uint64(i - 1), at]) + 1
                        if before == 0 and b_sizes[y] == j:
                            left = min(left, forests[np.uint64(i - 1), np.uint64(j - 1)] + (a[x] != b[y]))
                            trees[x, y] = left
                        else:
                            left = min(left, forests[before, np.uint64(j - b_sizes[y])] + trees[x, y])
                        forests[np.uint64(i), at] = left
        found[pair] = trees[len(a) - 1, len(b) - 1]
    return found
