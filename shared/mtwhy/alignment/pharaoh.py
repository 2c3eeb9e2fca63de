"""Links as text: `i-j`, with positions from 0. In gold links, `i?j` or `ipj` is one that is only possible."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mtwhy.alignment.links import Links
from mtwhy.arrays import Ints
from mtwhy.errors import InputError
from mtwhy.text.ragged import offsets_of
from mtwhy.text.vocabulary import Vocabulary

POSSIBLE = 0.5
"""The posterior of a gold link that is only possible. A sure one has 1."""
_LINK = re.compile(r"([0-9]{1,6})([-?pP])([0-9]{1,6})")
_LINES_AT_ONCE = 20_000


def format_links(links: Links) -> bytes:
    """One line for each pair."""
    parts = []
    for first in range(0, len(links), _LINES_AT_ONCE):
        part = links.take(np.arange(first, min(first + _LINES_AT_ONCE, len(links))))
        distinct, numbers = np.unique(part.source.astype(np.int64) << 32 | part.target, return_inverse=True)
        words = np.array([f"{code >> 32}-{code & 0xFFFFFFFF}" for code in distinct.tolist()], object)[
            numbers
        ].tolist()
        parts.append(
            "".join(" ".join(words[a:b]) + "\n" for a, b in pairwise(part.offsets.tolist())).encode()
        )
    return b"".join(parts)


def parse_links(
    file: str, lines: Sequence[str], source_lengths: Ints, target_lengths: Ints, places: Sequence[int] = ()
) -> Links:
    """The links of pairs with these numbers of tokens. `places` are the lines' numbers, if not 1, 2, 3..."""

    def where(row: int) -> str:
        return f"{file}, line {places[row] if places else row + 1:,}"

    # The entries of a phrase table have few different sets of links.
    distinct = Vocabulary()
    numbers, rows = distinct.ids(lines), []
    for line in distinct:
        found: dict[tuple[int, int], float] = {}
        for word in line.split():
            if not (link := _LINK.fullmatch(word)):
                raise InputError(
                    f"{where(lines.index(line))}: '{word[:40]}' is no link. "
                    "Write i-j, or i?j for a possible one."
                )
            ends = int(link[1]), int(link[3])
            found[ends] = max(found.get(ends, 0.0), 1.0 if link[2] == "-" else POSSIBLE)
        rows.append([(*ends, weight) for ends, weight in sorted(found.items())])
    source, target, weights = np.array([link for row in rows for link in row]).reshape(-1, 3).T
    offsets = offsets_of([len(row) for row in rows])
    links = Links(offsets, source.astype(np.int32), target.astype(np.int32), weights.astype(np.float32))
    links = links.take(numbers.astype(np.int64))
    pairs = links.rows
    outside = (links.source >= source_lengths[pairs]) | (links.target >= target_lengths[pairs])
    if outside.any():
        at = outside.argmax()
        raise InputError(
            f"{where(pairs[at])}: {links.source[at]}-{links.target[at]} lies outside a pair of "
            f"{source_lengths[pairs[at]]} and {target_lengths[pairs[at]]} tokens. "
            "Count from 0, put the source position first, and keep the text's order of lines."
        )
    return links
