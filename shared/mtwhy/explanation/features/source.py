"""Features of the source text, which are the same for every system."""

import numpy as np

from mtwhy.arrays import Floats, Ints
from mtwhy.explanation.features.base import FeatureGroup, Subdivided
from mtwhy.text.ragged import Ragged


class SourceText(Subdivided):
    def __init__(self, words: Ragged, forms: list[str], subdocuments: Ints) -> None:
        """A segment whose sub-document is -1 is left out."""
        kept = np.flatnonzero(subdocuments >= 0)
        super().__init__(subdocuments[kept])
        self.words, self.forms = words.take(kept), forms
        self.counts = np.bincount(self.words.ids)


SOURCE = FeatureGroup[SourceText]("source")

_RARE = 2


@SOURCE.add(
    "segment length",
    "Source words per segment.",
    "Split long segments into sentences, or train on longer ones; give short ones their context.",
)
def source_length(text: SourceText) -> Floats:
    return text.mean(text.words.lengths)


@SOURCE.add(
    "rare source words",
    "The share of source words whose form occurs at most twice in the test set.",
    "Add in-domain data or a glossary for the terms and names of the hardest texts.",
)
def rare_words(text: SourceText) -> Floats:
    return text.mean(text.counts[text.words.ids] <= _RARE, text.words.rows)


@SOURCE.add(
    "long source words",
    "Characters per source word.",
    "Long words mark compounds and technical prose; check how the subword vocabulary splits them.",
)
def word_length(text: SourceText) -> Floats:
    letters = np.fromiter(map(len, text.forms), np.int64)
    return text.mean(letters[text.words.ids], text.words.rows)


@SOURCE.add(
    "numbers and symbols in the source",
    "The share of source tokens that do not start with a letter.",
    "Such tokens are easy to match, and easy to format wrongly; check the target language's conventions.",
)
def symbols(text: SourceText) -> Floats:
    is_symbol = np.array([not form[:1].isalpha() for form in text.forms], np.bool_)
    return text.mean(is_symbol[text.words.ids], text.words.rows)
