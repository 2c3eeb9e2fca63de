"""Raw text to words that remember where they stood. For analysis; metrics have their own tokenisers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex

from mtwhy.arrays import Ids, Ints
from mtwhy.text.ragged import Ragged, select_runs
from mtwhy.text.vocabulary import Vocabulary

# Scripts written without spaces: each character, with its marks, counts as a word.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d]--[{UNSPACED}]]"
_SPACED_WORD = regex.compile(
    rf"""\s*+(?: \d++(?:[.,:]\d++)*+          # 1,000.5, 10:30 and the 12 of 12V
               | {LETTER}++(?:['’]{LETTER}++)*+
               | &(?:[a-zA-Z]{{2,8}}|\#\d{{2,6}}|\#x[\da-fA-F]{{2,5}});   # an HTML entity
               | \S\p{{M}}*+ )""",
    regex.VERBOSE | regex.VERSION1,
)
_LEADING_SPACE = regex.compile(r"\s*")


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
        # A piece is a word with the spaces before it; their lengths add up to positions.
        self._pieces = Vocabulary()
        self._shapes = np.empty((0, 3), np.int32)  # per piece: word id, word length, piece length

    def split(self, segments: Sequence[str]) -> Words:
        # Trailing spaces would make the search quadratic, and hold no word.
        pieces = self._pieces.code(_SPACED_WORD.findall(segment.rstrip()) for segment in segments)
        new = [self._shape(piece) for piece in self._pieces.forms[len(self._shapes) :]]
        self._shapes = np.concatenate([self._shapes, np.array(new, np.int32).reshape(-1, 3)])
        ids, word_lengths, piece_lengths = (column[pieces.ids] for column in self._shapes.T)
        running = np.concatenate([[0], np.cumsum(piece_lengths, dtype=np.int64)])
        ends = (running[1:] - np.repeat(running[pieces.offsets[:-1]], pieces.lengths)).astype(np.int32)
        return Words(Ragged(ids, pieces.offsets), ends - word_lengths, ends)

    def _shape(self, piece: str) -> tuple[int, int, int]:
        word = _LEADING_SPACE.sub("", piece, count=1)
        return self.vocabulary[word], len(word), len(piece)
