"""Raw text to words that remember where they stood. For analysis; metrics have their own tokenisers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import regex

from mtwhy.arrays import Ids, Ints
from mtwhy.text.characters import are_spaces, code_points, split_chunks
from mtwhy.text.memo import WordMemo
from mtwhy.text.ragged import Ragged, select_runs
from mtwhy.text.vocabulary import Vocabulary

# Scripts written without spaces: each character, with its marks, counts as a word.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d]--[{UNSPACED}]]"
_WORD = regex.compile(
    rf"""\d++(?:[.,:]\d++)*+          # 1,000.5, 10:30 and the 12 of 12V
       | {LETTER}++(?:['’]{LETTER}++)*+
       | &(?:[a-zA-Z]{{2,8}}|\#\d{{2,6}}|\#x[\da-fA-F]{{2,5}});   # an HTML entity
       | \S\p{{M}}*+""",
    regex.VERBOSE | regex.VERSION1,
)


@dataclass(frozen=True, eq=False)
class Words:
    """Token `t` of `text` is `segment[starts[t]:ends[t]]` of the segment that it came from."""

    text: Ragged
    starts: Ids
    ends: Ids

    def __len__(self) -> int:
        return len(self.text)

    def take(self, rows: Ints) -> "Words":
        positions, offsets = select_runs(self.text.offsets, rows)
        return Words(Ragged(self.text.ids[positions], offsets), self.starts[positions], self.ends[positions])


class WordSplitter:
    """Splits texts of one language into words and punctuation, with ids from one vocabulary."""

    def __init__(self) -> None:
        self.vocabulary = Vocabulary()

    def split(self, segments: Sequence[str]) -> Words:
        characters = code_points(segments)
        return _located(self._code(characters), characters, form_lengths(self.vocabulary))

    def code(self, segments: Sequence[str]) -> Ragged:
        """Without the words' places, which `locate_words` can find later."""
        return self._code(code_points(segments))

    def _code(self, characters: Ragged) -> Ragged:
        """No word holds a space, so each distinct run of text between spaces is searched only once."""
        chunks, spellings = split_chunks(characters)
        in_chunks, forms = split_chunks(code_points(_put_spaces(spellings)))
        positions, offsets = select_runs(in_chunks.offsets, chunks.ids.astype(np.int64))
        return Ragged(self.vocabulary.ids(forms)[in_chunks.ids][positions], offsets[chunks.offsets])


@WordMemo
def _put_spaces(chunks: list[str]) -> list[str]:
    return [
        chunk if chunk.isalpha() and chunk.isascii() else " ".join(_WORD.findall(chunk)) for chunk in chunks
    ]


def form_lengths(forms: Collection[str]) -> Ids:
    return np.fromiter(map(len, forms), np.int32, len(forms))


def locate_words(text: Ragged, segments: Sequence[str], lengths: Ids) -> Words:
    """`text` is the `segments` as a `WordSplitter` coded them, and `lengths` are its `form_lengths`."""
    return _located(text, code_points(segments), lengths)


def _located(text: Ragged, characters: Ragged, lengths: Ids) -> Words:
    """The words take up all the characters but the spaces, in order."""
    sizes = lengths[text.ids]
    starts = np.flatnonzero(~are_spaces(characters.ids))[np.cumsum(sizes, dtype=np.int64) - sizes]
    starts = (starts - np.repeat(characters.offsets[:-1], text.lengths)).astype(np.int32)
    return Words(text, starts, starts + sizes)


def count_words(segment: str) -> int:
    return len(_WORD.findall(segment))
