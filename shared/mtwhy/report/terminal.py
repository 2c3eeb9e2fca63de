"""The pieces of a summary in plain text."""

import textwrap
from collections.abc import Iterable, Sequence

from tabulate import tabulate

_CONTROLS = dict.fromkeys([*range(10), *range(11, 32), *range(127, 160)], "\N{REPLACEMENT CHARACTER}")


def printable(text: str) -> str:
    """Without the control characters through which a name or a word could steer the terminal."""
    return text.translate(_CONTROLS)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    align = ["left"] + ["right"] * (len(header) - 1)
    return tabulate(list(rows), header, disable_numparse=True, preserve_whitespace=True, colalign=align)


def paragraphs(sentences: Iterable[str], bullet: str = "") -> str:
    indent = " " * len(bullet)
    return "\n".join(
        textwrap.fill(s, 100, initial_indent=bullet, subsequent_indent=indent) for s in sentences
    )
