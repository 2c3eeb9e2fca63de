"""Raw text to a treebank's words. The grammar's lexicon tells which conventions its treebank follows."""

import re
from collections.abc import Container, Sequence

from mtwhy.text.words import WordSplitter

CONTRACTIONS = {
    **{"cannot": "can not", "gonna": "gon na", "wanna": "wan na"},
    **{"del": "de el", "al": "a el"},
    **{"im": "in dem", "ins": "in das", "am": "an dem", "beim": "bei dem", "vom": "von dem"},
    **{"zum": "zu dem", "zur": "zu der"},
}
_ENDING = re.compile(r"(.+?)(n['’]t|['’]\w{1,2})", re.IGNORECASE)
_ELISION = re.compile(r"(\w+['’])(.+)")
# 1990s and 3rd; initials; dashes and dots
_ONE_WORD = re.compile(r"\d+[a-z]{1,2}|(?:[A-Z]\.)+|-+|\.+")
_MOST_JOINED = 8


def treebank_words(lines: Sequence[str], known: Container[str]) -> list[list[str]]:
    lines = [" ".join(line.split()) for line in lines]
    split = WordSplitter().split(lines)
    offsets, spans = (
        split.text.offsets.tolist(),
        list(zip(split.starts.tolist(), split.ends.tolist(), strict=True)),
    )
    return [
        [part for word in _joined(line, spans[first:last], known) for part in _parts(word, known)]
        for line, first, last in zip(lines, offsets, offsets[1:], strict=False)
    ]


def _joined(line: str, spans: list[tuple[int, int]], known: Container[str]) -> list[str]:
    """Rejoins the likes of `Mr.`, but leaves a sentence its full stop."""
    words, at = [], 0
    while at < len(spans):
        for last in reversed(range(at, min(at + _MOST_JOINED, len(spans)))):
            word = line[spans[at][0] : spans[last][1]]
            takes_stop = last == len(spans) - 1 and word.endswith(".") and word.strip(".")
            if last == at or (
                " " not in word and not takes_stop and (word in known or _ONE_WORD.fullmatch(word))
            ):
                break
        words.append(word)
        at = last + 1
    return words


def _parts(word: str, known: Container[str]) -> list[str]:
    # Even if the whole is known, since a treebank may have left one `it's` unsplit.
    if (match := _ENDING.fullmatch(word)) and match[2].lower() in known:
        return list(match.groups())
    if word in known or word.lower() in known:
        return [word]
    parts = CONTRACTIONS.get(word.lower(), "").split()
    if parts and all(part in known for part in parts):
        return [parts[0].title() if word[0].isupper() else parts[0], *parts[1:]]
    if (match := _ELISION.fullmatch(word)) and match[1].lower() in known:
        return list(match.groups())
    return [word]
