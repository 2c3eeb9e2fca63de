"""A source or a translation, taken apart once for all the rules."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from mtwhy.alignment.stems import are_unspaced, fold_all
from mtwhy.arrays import Bools, Floats, Ids, Ints
from mtwhy.checking.flaw import Item, blanked
from mtwhy.checking.lines import Lines
from mtwhy.checking.rules.links import find_links
from mtwhy.checking.rules.markup import find_tags
from mtwhy.checking.rules.placeholders import find_placeholders
from mtwhy.results.causes import Span
from mtwhy.text.keys import are_among
from mtwhy.text.vocabulary import Vocabulary
from mtwhy.text.words import WordSplitter

STEM_LETTERS = 5
_PERCENT_ESCAPE = re.compile(r"%[\dA-Fa-f]{2}")
_PIECE = re.compile(r"[a-zà-ÿа-я]+|\S")
"""No piece of a text spans two of its words."""
_ESCAPE = re.compile(r"&#?\w{2,8};|\\u[\da-fA-F]{4}|\\[nt]")
_SIGN_OF_CODE = re.compile(r"[%{$<@/\\&]|\[\[|__|\.(?:com|org|net|edu|gov|io)|www\.")


@dataclass(frozen=True)
class Codes:
    """What is not prose in a line."""

    links: list[Item]
    placeholders: list[Item]
    tags: list[Item]
    unlinked: str
    """The line with its links blanked."""
    prose: str
    """The line with all of them blanked, and its escapes too."""

    @classmethod
    def of(cls, line: str) -> "Codes":
        placeholders = find_placeholders(line)
        # A URL may hold a placeholder, and its percent escapes are none.
        links = find_links(
            blanked(line, (item for item in placeholders if not _PERCENT_ESCAPE.match(line, item.span[0])))
        )
        unlinked = blanked(line, links)
        placeholders = find_placeholders(unlinked) if links and placeholders else placeholders
        bare = blanked(unlinked, placeholders)
        tags = find_tags(bare)
        prose = _ESCAPE.sub(lambda escape: " " * len(escape[0]), blanked(bare, tags))
        return cls(links, placeholders, tags, unlinked, prose)


class Text(Lines):
    """Its lengths, letters and words are those of the prose alone."""

    def __init__(self, written: Sequence[str]) -> None:
        self.written = written
        self.codes = {row: Codes.of(line) for row, line in enumerate(written) if _SIGN_OF_CODE.search(line)}
        prose = list(written)
        for row, codes in self.codes.items():
            prose[row] = codes.prose
        super().__init__(prose)
        splitter = WordSplitter()
        self.words = splitter.split(prose)
        self.forms = splitter.vocabulary.forms
        self.ids, self.offsets, self.rows = self.words.text.ids, self.words.text.offsets, self.words.text.rows

    def codes_of(self, row: int) -> Codes:
        return self.codes.get(row) or Codes([], [], [], self.written[row], self.written[row])

    @cached_property
    def stems(self) -> list[str]:
        """By form."""
        return fold_all(self.forms, STEM_LETTERS)

    @cached_property
    def caseless_ids(self) -> Ids:
        return Vocabulary().ids(map(str.lower, self.forms))[self.ids]

    @cached_property
    def counts(self) -> dict[str, int]:
        """How often each form occurs."""
        return dict(zip(self.forms, np.bincount(self.ids).tolist(), strict=True))

    @cached_property
    def is_word(self) -> Bools:
        """By token, like the next three."""
        return self._tokens(form[0].isalpha() for form in self.forms)

    @cached_property
    def is_capitalised(self) -> Bools:
        return self._tokens(form != form.lower() for form in self.forms)

    @cached_property
    def is_unspaced(self) -> Bools:
        return are_unspaced(self.forms)[self.ids]

    @cached_property
    def word_weights(self) -> Floats:
        """1 for a word. A character of an unspaced script is about half of one."""
        return np.asarray(self.is_word * np.where(self.is_unspaced, 0.55, 1.0))

    @cached_property
    def has_digits(self) -> Bools:
        """By line."""
        return (
            self.per_line(
                self._tokens(not form.isalpha() and any(map(str.isdecimal, form)) for form in self.forms)
            )
            > 0
        )

    @cached_property
    def word_counts(self) -> Floats:
        return self.per_line(self.word_weights)

    @cached_property
    def sizes(self) -> Floats:
        """Each line's length without spaces, in which an ideograph counts as three letters."""
        others = self.per_line(~self.is_word * (self.words.ends - self.words.starts))
        return np.asarray(self.letter_counts + others)

    def per_line(self, by_token: Floats | Bools | Ints) -> Floats:
        return np.asarray(np.bincount(self.rows, by_token, len(self.lines)), float)

    def tokens_of(self, row: int) -> slice:
        return slice(self.offsets[row], self.offsets[row + 1])

    def span(self, first: int, last: int) -> Span:
        """From one token of a line to another."""
        return int(self.words.starts[first]), int(self.words.ends[last])

    def whole(self, row: int) -> Span:
        return 0, len(self.written[row])

    def rows_with(self, signs: Sequence[str]) -> list[int]:
        """The lines that have any of these lower-case strings."""
        # Prose can hold a sign only if its vocabulary holds each piece, which rules out most.
        vocabulary = " ".join(self.forms).lower()
        possible = [sign for sign in signs if all(piece in vocabulary for piece in _PIECE.findall(sign))]
        with_codes = {row: self.written[row] for row in self.codes}
        return sorted({*_rows_with(possible, dict(enumerate(self.written))), *_rows_with(signs, with_codes)})

    def _tokens(self, by_form: Iterable[bool]) -> Bools:
        return np.fromiter(by_form, np.bool_, len(self.forms))[self.ids]


def _rows_with(signs: Sequence[str], lines: Mapping[int, str]) -> Iterator[int]:
    """One search of the whole text for each sign is quickest."""
    rows, lowered = list(lines), list(map(str.lower, lines.values()))
    joined, ends = "\n".join(lowered), list(accumulate(len(line) + 1 for line in lowered))
    for sign in signs:
        at = joined.find(sign)
        while at >= 0:
            number = bisect_right(ends, at)
            yield rows[number]
            at = joined.find(sign, ends[number])


def shared_tokens(text: Text, keys: Sequence[str], other: Text, other_keys: Sequence[str]) -> Bools:
    """Marks the tokens whose key the other text has on the same line. The keys are by form."""
    numbers = {key: number for number, key in enumerate(other_keys)}
    own, others = (np.array([numbers.get(key, -1) for key in side], np.int64) for side in (keys, other_keys))
    return are_among(text.rows << 32 | own[text.ids], other.rows << 32 | others[other.ids])


def longest_run(chosen: Bools, weights: Floats) -> tuple[int, int, float]:
    """The first and last place of the run of chosen tokens that weighs most, and its weight."""
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
    if not len(edges):
        return 0, 0, 0.0
    totals = np.append(0, np.cumsum(weights))
    best = int((totals[edges[1::2]] - totals[edges[::2]]).argmax())
    start, stop = edges[2 * best : 2 * best + 2].tolist()
    return start, stop - 1, float(totals[stop] - totals[start])
