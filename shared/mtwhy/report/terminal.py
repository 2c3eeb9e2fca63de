"""The pieces of a summary in plain text."""

import textwrap
from collections.abc import Iterable, Sequence

_CONTROLS = dict.fromkeys([*range(10), *range(11, 32), *range(127, 160)], "\N{REPLACEMENT CHARACTER}")


def printable(text: str) -> str:
    """Without the control characters through which a name or a word could steer the terminal."""
    return text.translate(_CONTROLS)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    """The first `text_columns` are set flush left, and the figures after them flush right."""
    body = list(rows)
    widths = [
        max([_width(name) + 2, *map(_width, cells)]) for name, *cells in zip(header, *body, strict=True)
    ]

    def line(cells: Sequence[str]) -> str:
        spaces = [" " * (width - _width(cell)) for cell, width in zip(cells, widths, strict=True)]
        padded = [
            cell + spaces[column] if column < text_columns else spaces[column] + cell
            for column, cell in enumerate(cells)
        ]
        return "  ".join(padded).rstrip()

    return "\n".join(map(line, [header, ["-" * width for width in widths], *body]))


def _width(text: str) -> int:
    """In a terminal's cells. Latin text is spared an import that would slow a small job."""
    if max(text, default="") < "\N{COMBINING GRAVE ACCENT}":
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def paragraphs(sentences: Iterable[str], bullet: str = "") -> str:
    indent = " " * len(bullet)
    return "\n".join(
        textwrap.fill(s, 100, initial_indent=bullet, subsequent_indent=indent) for s in sentences
    )
