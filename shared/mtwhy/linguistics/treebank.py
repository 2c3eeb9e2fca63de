"""Penn-style trees without what a parser does not predict."""

import re

from mtwhy.linguistics.trees import Tree

ROOTS = ("ROOT", "TOP")
_FUNCTIONS = re.compile(r"(?<=\w)[-=].*")


def is_tag(tree: Tree) -> bool:
    return len(tree.children) == 1 and isinstance(tree.children[0], str)


def stripped(tree: Tree) -> Tree:
    """Under ROOT, with no function tags, indices, empty elements or phrases that held only those."""
    return Tree("ROOT", _kept(tree.children if tree.label in ROOTS else (tree,)))


def _kept(nodes: tuple[Tree | str, ...]) -> tuple[Tree | str, ...]:
    kept: list[Tree | str] = []
    for node in nodes:
        if isinstance(node, str):
            kept.append(node)
        elif node.label != "-NONE-" and (children := _kept(node.children)):
            kept.append(Tree(node.label if is_tag(node) else _FUNCTIONS.sub("", node.label), children))
    return tuple(kept)
