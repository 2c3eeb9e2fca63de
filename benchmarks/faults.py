"""Ways to spoil a system's output, several for each cause."""

import random
from collections.abc import Callable
from dataclasses import dataclass

# Model-written, in the manner of a chat model.
PREAMBLES = ["Here is the translation:", "Sure! Below is the translated text:", "Translation:"]
NOTES = [
    "(Note: this is a literal translation.)",
    "I hope this helps! Let me know if you need anything else.",
]


@dataclass(frozen=True)
class Segment:
    """Split at spaces, or into characters where the script has none."""

    words: list[str]
    source: list[str]
    unrelated: list[str]
    rng: random.Random

    def span(self, least: float, most: float) -> tuple[int, int]:
        size = max(1, round(len(self.words) * self.rng.uniform(least, most)))
        start = self.rng.randint(0, len(self.words) - size)
        return start, start + size

    def inserted(self, words: list[str], at: int) -> list[str]:
        return self.words[:at] + words + self.words[at:]

    def some(self, share: float) -> set[int]:
        return set(self.rng.sample(range(len(self.words)), max(1, round(share * len(self.words)))))


def _drop_span(s: Segment) -> list[str]:
    start, end = s.span(0.2, 0.5)
    return s.words[:start] + s.words[end:]


def _drop_words(s: Segment) -> list[str]:
    gone = s.some(0.25)
    return [word for i, word in enumerate(s.words) if i not in gone]


def _add_words(s: Segment) -> list[str]:
    places = s.some(0.25)
    return [
        new for i, word in enumerate(s.words) for new in [word, *[s.rng.choice(s.unrelated)] * (i in places)]
    ]


def _copy_span(s: Segment) -> list[str]:
    start, end = s.span(0.3, 0.6)
    scale = len(s.source) / len(s.words)
    return s.words[:start] + s.source[int(start * scale) : int(end * scale) + 1] + s.words[end:]


def _repeat_span(s: Segment) -> list[str]:
    start, end = s.span(0.15, 0.4)
    return s.inserted(s.words[start:end] * s.rng.randint(1, 3), end)


def _stutter(s: Segment) -> list[str]:
    places = s.some(0.2)
    return [new for i, word in enumerate(s.words) for new in [word] * (1 + 2 * (i in places))]


def _shuffle_span(s: Segment) -> list[str]:
    start, end = s.span(0.4, 0.6)
    return s.words[:start] + s.rng.sample(s.words[start:end], end - start) + s.words[end:]


def _swap_neighbours(s: Segment) -> list[str]:
    words = list(s.words)
    for i in sorted(s.some(0.2)):
        words[i : i + 2] = words[i : i + 2][::-1]
    return words


FAULTS: dict[str, dict[str, Callable[[Segment], list[str]]]] = {
    "dropped": {
        "second half": lambda s: s.words[: len(s.words) // 2],
        "a span": _drop_span,
        "scattered words": _drop_words,
        "everything": lambda s: [],
    },
    "added": {
        "commentary": lambda s: [s.rng.choice(PREAMBLES) + " ", *s.words, " " + s.rng.choice(NOTES)],
        "another sentence": lambda s: s.words + s.unrelated,
        "a phrase": lambda s: s.inserted(s.unrelated[:5], s.span(0, 0)[0]),
        "scattered words": _add_words,
    },
    "untranslated": {
        "whole segment": lambda s: s.source,
        "second half": lambda s: s.words[: len(s.words) // 2] + s.source[len(s.source) // 2 :],
        "a span": _copy_span,
    },
    "repeated": {
        "whole segment": lambda s: s.words * 2,
        "the ending": lambda s: s.words + s.words[-3:] * s.rng.randint(2, 5),
        "a span": _repeat_span,
        "single words": _stutter,
        "the opening, at the end": lambda s: s.words + s.words[: max(4, len(s.words) // 2)],
    },
    "reordered": {
        "all words": lambda s: s.rng.sample(s.words, len(s.words)),
        "a span": _shuffle_span,
        "neighbours": _swap_neighbours,
        "reversed": lambda s: s.words[::-1],
    },
}


def spoil(
    output: list[str], source: list[str], cause: str, shape: str, share: float, seed: int, spaced: bool = True
) -> list[str]:
    """The output with `share` of its segments spoilt."""
    rng = random.Random(seed)
    split = str.split if spaced else list
    usable = [line for line, text in enumerate(output) if len(split(text)) >= 4]
    spoilt = list(output)
    for line in rng.sample(usable, min(len(usable), round(share * len(output)))):
        copied = [word + " " * (not spaced) for word in source[line].split()]
        segment = Segment(split(output[line]), copied, split(output[rng.choice(usable)]), rng)
        spoilt[line] = " ".join((" " * spaced).join(FAULTS[cause][shape](segment)).split())
    return spoilt
