"""Tree edit distance beside apted and edist, on 1,000 random pairs of GUM trees of 20 to 40 words."""

import random
from typing import Any

from apted import APTED
from apted.helpers import Tree as AptedTree
from edist.ted import standard_ted

from benchmarks.common import DATA, cpu_seconds, lines_of, print_table
from mtwhy.linguistics.distance import Forest, distances
from mtwhy.linguistics.trees import Tree, read_trees
from mtwhy.text.vocabulary import Vocabulary


def for_apted(node: Tree | str) -> Any:
    return AptedTree(node) if isinstance(node, str) else AptedTree(node.label, *map(for_apted, node.children))


def for_edist(
    node: Tree | str, labels: list[str], children: list[list[int]]
) -> tuple[list[str], list[list[int]]]:
    labels.append(node if isinstance(node, str) else node.label)
    children.append(own := [])
    for child in () if isinstance(node, str) else node.children:
        own.append(len(labels))
        for_edist(child, labels, children)
    return labels, children


def main() -> None:
    text = "\n".join(lines_of(DATA / "linguistics" / "treebank" / "gum-train.ptb.gz"))
    trees, rng = [tree for tree in read_trees("GUM", text) if 20 <= len(tree.words()) <= 40], random.Random(0)
    pairs = [rng.sample(trees, 2) for _ in range(1000)]

    def ours() -> list[int]:
        labels = Vocabulary()
        return distances(*(Forest.of(side, labels) for side in zip(*pairs, strict=True))).tolist()

    def edist() -> list[int]:
        return [standard_ted(*for_edist(one, [], []), *for_edist(two, [], [])) for one, two in pairs]

    found, times = ours(), [cpu_seconds(ours), cpu_seconds(edist)]
    print_table(
        ["mtwhy, CPU s", "edist", "Faster"],
        [[*(f"{time:.3f}" for time in times), f"{times[1] / times[0]:.1f}x"]],
    )
    equal = sum(
        d == APTED(*map(for_apted, pair)).compute_edit_distance()
        for d, pair in zip(found, pairs, strict=True)
    )
    print(f"{equal} of {len(pairs)} distances equal apted's.")


if __name__ == "__main__":
    main()
