"""Constituency trees, and their bracketed text."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mtwhy.errors import InputError

MAX_DEPTH = 250
_PIECE = re.compile(r"[()]|[^\s()]+")
_BRACKETS = str.maketrans({"(": "-LRB-", ")": "-RRB-", " ": "_"})


class Tree(NamedTuple):
    label: str
    children: "tuple[Tree | str, ...]"
    """A string is a word."""

    def __str__(self) -> str:
        parts = [
            child.translate(_BRACKETS) if isinstance(child, str) else str(child) for child in self.children
        ]
        return f"({' '.join([self.label.translate(_BRACKETS), *parts])})"

    def words(self) -> list[str]:
        return [
            word for child in self.children for word in ([child] if isinstance(child, str) else child.words())
        ]

    def relabelled(self, labels: Mapping[str, str]) -> "Tree":
        children = [child if isinstance(child, str) else child.relabelled(labels) for child in self.children]
        return Tree(labels.get(self.label, self.label), tuple(children))


def read_trees(file: str, text: str, first_line: int = 1) -> Iterator[Tree]:
    """Trees may span lines. An outer bracket with no label gets the label ROOT."""
    stack: list[list[Tree | str]] = []
    opened = first_line
    for number, line in enumerate(text.split("\n"), first_line):
        for piece in _PIECE.findall(line):
            if piece == "(":
                opened = opened if stack else number
                stack.append([])
                if len(stack) > MAX_DEPTH:
                    raise InputError(
                        f"{file}, line {opened:,}: this tree is over {MAX_DEPTH} levels deep. Is a ) missing?"
                    )
            elif not stack:
                raise InputError(
                    f"{file}, line {number:,}: '{piece[:40]}' stands outside any tree. Check the brackets."
                )
            elif piece != ")":
                stack[-1].append(piece)
            else:
                parts = stack.pop()
                label = parts[0] if parts else None
                tree = Tree(label, tuple(parts[1:])) if isinstance(label, str) else Tree("ROOT", tuple(parts))
                if stack:
                    stack[-1].append(tree)
                else:
                    yield tree
    if stack:
        raise InputError(f"{file}, line {opened:,}: this tree is never closed. Add the missing ).")
