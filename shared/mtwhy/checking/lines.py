"""Gross faults of single lines. The file checks count them, and the error rules make records of them.

Each takes `models`: the texts that an output should resemble, which are its source or its references.
"""

import re
from collections.abc import Sequence
from html.entities import html5

import numpy as np

from mtwhy.arrays import Bools, Floats
from mtwhy.text.characters import code_points
from mtwhy.text.scripts import letters_by_script

SENTENCE_ENDS = tuple(".!?…。！？؟۔।።\"'”“’»«)]）」』")
_ENTITY = re.compile(r"&(?:#\d{2,7}|#[xX][\da-fA-F]{2,6}|([a-zA-Z][a-zA-Z\d]{1,31}));")


class Lines:
    """A text, with each line's length and its letters in each script."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines
        self.characters = code_points(list(map(str.strip, lines)))
        self.lengths = self.characters.lengths
        letters = letters_by_script(self.characters)
        self.letters = letters.astype(np.min_scalar_type(letters.max(initial=0)))  # nearly all are 0
        self.letter_counts = letters.sum(axis=1)

    def share_in(self, scripts: list[int]) -> Floats:
        return np.asarray(self.letters[:, scripts].sum(axis=1) / np.maximum(self.letter_counts, 1))


def empty_lines(output: Lines, models: Sequence[Lines]) -> Bools:
    return np.asarray((output.lengths == 0) & np.any([model.lengths > 0 for model in models], axis=0))


def escaped_entities(output: Sequence[str], models: Sequence[Sequence[str]]) -> dict[int, re.Match[str]]:
    """By row, an HTML entity that no model has on that line."""
    return {
        row: entity
        for row, line in enumerate(output)
        if "&" in line
        for entity in _ENTITY.finditer(line)
        if (entity[1] is None or f"{entity[1]};" in html5)
        and not any(entity[0] in model[row] for model in models)
    }


def foreign_lines(output: Lines, scripts: list[int], expected: Floats) -> Bools:
    """Lines of some length that have far less than the `expected` share of their letters in `scripts`."""
    letters = output.letter_counts
    # A name or two can fill most of a short line.
    least = np.where(letters >= 60, 0.45, 0.1) * expected
    return np.asarray((expected >= 0.6) & (letters >= 12) & (output.share_in(scripts) < least))


def short_lines(output: Lines, models: Sequence[Lines], shares: Floats) -> tuple[Bools, Bools]:
    """The lines that are far too short, and those that are somewhat short and break off in mid-sentence.

    `shares` are their lengths as shares of what is expected.
    """
    long_enough = np.max([model.letter_counts for model in models], axis=0) >= 30
    short = long_enough & (output.lengths > 0) & (shares < 0.75)
    broken_off = np.zeros(len(short), np.bool_)
    for row in np.flatnonzero(short).tolist():
        written = filter(None, (model.lines[row].rstrip() for model in models))
        broken_off[row] = not output.lines[row].rstrip().endswith(SENTENCE_ENDS) and all(
            line.endswith(SENTENCE_ENDS) for line in written
        )
    return short & (shares < 0.4), broken_off
