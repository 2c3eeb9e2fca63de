"""Raw text to the decoder's tokens, and back to raw, cased text."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
import regex

from mtwhy.text.words import UNSPACED, WordSplitter

JOINER = "\N{HALFWIDTH BLACK SQUARE}"
"""On the side of a target token that takes no space, so that the models learn spacing with the words."""
_SPACED_WORD = regex.compile(rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}]]", regex.VERSION1)
_FIRST_LETTER = regex.compile(r"^[^\p{L}\p{N}]*\p{Ll}")


def tokenise(segments: Sequence[str], joiners: bool) -> list[list[str]]:
    splitter = WordSplitter()
    words = splitter.split(segments)
    forms, ids = splitter.vocabulary.forms, words.text.ids
    tokens = np.array(forms, object)[ids]
    if joiners:
        touches = (
            (words.starts == np.roll(words.ends, 1))
            & (words.starts > 0)
            & (np.diff(words.text.rows, prepend=-1) == 0)
        )
        # The mark goes on punctuation where there is any, so that a word has one form wherever it stands.
        is_word = np.array([bool(_SPACED_WORD.match(form)) for form in forms], bool)[ids]
        on_previous = touches & is_word & ~np.roll(is_word, 1)
        tokens[touches & ~on_previous] = JOINER + tokens[touches & ~on_previous]
        tokens[np.roll(on_previous, -1)] += JOINER
    flat, bounds = tokens.tolist(), words.text.offsets.tolist()
    return [flat[bounds[s] : bounds[s + 1]] for s in range(len(segments))]


def usually_lower(sentences: Sequence[Sequence[str]]) -> set[str]:
    """The capitalised words that are more often in lower case where a capital is not compulsory."""
    inside = Counter(word for sentence in sentences for word in sentence[_opening(sentence) + 1 :])
    return {
        word.capitalize()
        for word in inside
        if word.islower() and inside[word] > inside.get(word.capitalize(), 0)
    }


def truecase(sentences: Sequence[list[str]], lower_first: Collection[str]) -> None:
    for sentence in filter(None, sentences):
        first = _opening(sentence)
        if sentence[first] in lower_first:
            sentence[first] = sentence[first].lower()


def detokenise(tokens: Sequence[str], source: str) -> str:
    """With a capital at the start, unless the source opens in lower case."""
    parts, spaced = [], False
    for token in tokens:
        marked = len(token) > 1
        parts.append(" " * (spaced and not (marked and token[0] == JOINER)) + (token.strip(JOINER) or JOINER))
        spaced = not (marked and token[-1] == JOINER)
    text = "".join(parts)
    return text if _FIRST_LETTER.match(source) else _FIRST_LETTER.sub(lambda found: found[0].upper(), text)


def _opening(sentence: Sequence[str]) -> int:
    """The first word, after any opening punctuation."""
    return next((place for place, token in enumerate(sentence) if token[0].isalnum()), 0)
