"""A word shortened for the aligner: a few plain letters, so that a small corpus sees each one often."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import regex

from mtwhy.arrays import Bools
from mtwhy.text.words import UNSPACED

_ACCENTS = regex.compile(r"[\u0300-\u036f]+")
_NUMBER = regex.compile(r"\d[\d.,:]*")
_UNSPACED = regex.compile(f"[{UNSPACED}]")
_PLAIN_PUNCTUATION = str.maketrans("“”„«»「」『』‘’‚。、–—", '"""""""""\'\'\'.,--')


@lru_cache(maxsize=2**17)  # the outputs of several systems share most of their words
def fold(form: str, letters: int) -> str:
    """The first letters, in lower case and unaccented. A number keeps all its digits and nothing else."""
    plain = form.lower()
    if not plain.isascii():
        plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", plain)).translate(_PLAIN_PUNCTUATION)
        # Recomposed, so that a Hangul syllable counts as one letter.
        plain = unicodedata.normalize("NFC", plain)
    if plain[:1].isdigit() and _NUMBER.fullmatch(plain):
        return "".join(filter(str.isdigit, plain))
    return plain[:letters]


def fold_all(forms: Iterable[str], letters: int) -> list[str]:
    """Most words need only lower case, and are spared the call."""
    return [
        form.lower()[:letters] if form.isalpha() and form.isascii() else fold(form, letters) for form in forms
    ]


def are_unspaced(stems: Sequence[str]) -> Bools:
    """Which stems are characters of a script written without spaces, and so often only part of a word."""
    return np.array([not stem.isascii() and bool(_UNSPACED.match(stem)) for stem in stems], np.bool_)
