"""Which writing system a text is in."""

from collections.abc import Sequence

import numpy as np
import regex

from mtwhy.arrays import Bytes, Ints
from mtwhy.text.characters import CODE_POINTS, code_points
from mtwhy.text.ragged import Ragged

SCRIPTS = (
    *("Latin", "Cyrillic", "Greek", "Armenian", "Georgian", "Arabic", "Hebrew", "Ethiopic"),
    *("Devanagari", "Bengali", "Gurmukhi", "Gujarati", "Oriya", "Tamil", "Telugu", "Kannada", "Malayalam"),
    *("Sinhala", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan", "Hangul", "Han", "Hiragana", "Katakana"),
    "another script",
)
_LETTER = regex.compile(r"(?=\p{L})(?:" + "".join(rf"(\p{{{name}}})|" for name in SCRIPTS[:-1]) + "(.))")
_HAN, _HANGUL = SCRIPTS.index("Han"), SCRIPTS.index("Hangul")
_KANA = [SCRIPTS.index("Hiragana"), SCRIPTS.index("Katakana")]
# An ideograph or a syllable says about as much as three letters.
_WEIGHTS = np.ones(len(SCRIPTS), np.int64)
_WEIGHTS[[_HAN, _HANGUL, *_KANA]] = 3

# Filled in as characters are met: 0 until then, 1 for what is no letter, else 2 + the script's number.
_known: Bytes = np.zeros(CODE_POINTS, np.uint8)


def letters_by_script(characters: Ragged) -> Ints:
    """How much of each segment is in each of SCRIPTS, in letters: shape (segments, scripts)."""
    kinds = _known.take(characters.ids)
    if not kinds.all():
        for point in np.flatnonzero(np.bincount(characters.ids[kinds == 0])).tolist():
            letter = _LETTER.match(chr(point))
            _known[point] = 1 + (letter.lastindex or 0 if letter else 0)
        kinds = _known.take(characters.ids)
    width = len(SCRIPTS) + 2
    cells = np.repeat(np.arange(len(characters)) * width, characters.lengths)
    cells += kinds
    counts = np.bincount(cells, minlength=len(characters) * width).reshape(-1, width)
    return counts[:, 2:] * _WEIGHTS


def script_columns(script: str) -> list[int]:
    """Which of SCRIPTS an answer of `main_script` stands for."""
    return [_HAN, *_KANA] if script == "Japanese" else [SCRIPTS.index(script)]


def main_script(segments: Sequence[str]) -> str | None:
    """One of SCRIPTS, or Japanese for ideographs with kana. None if there are no letters."""
    # A sample is enough. Its step is odd, so that it does not keep to one of two interleaved texts.
    sample = "".join(segments[:: len(segments) // 2000 | 1])
    letters = letters_by_script(code_points([sample]))[0]
    kana = letters[_KANA].sum()
    letters[_HAN] += kana
    if not letters.any():
        return None
    if letters.argmax() == _HAN and kana > 0.1 * letters[_HAN]:
        return "Japanese"
    return SCRIPTS[letters.argmax()]
