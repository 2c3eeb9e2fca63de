"""Word classes induced from the training text. They stand in for parts of speech, with no tagger."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtwhy.alignment.ibm.classes import induce_classes
from mtwhy.arrays import Ids, Ints
from mtwhy.estimation.text import code, form_hashes
from mtwhy.text.keys import places_in
from mtwhy.text.ragged import Ragged
from mtwhy.text.vocabulary import Vocabulary

_SOURCE, _FINE, _COARSE = 48, 64, 20
_LEAST_COUNT = 3
_MOST_SEGMENTS = 50_000
CLASS_NAMES = [str(number) for number in range(_FINE + 1)]


@dataclass(frozen=True, eq=False)
class Clustering:
    keys: Ints
    """Hashes, rising, of the common words and of the rare ones' outlines."""
    classes: Ids
    """For each key, and last for any other."""

    def __post_init__(self) -> None:
        if (
            self.keys.dtype != np.int64
            or self.classes.dtype != np.int32
            or (self.keys.shape, self.classes.shape) != ((self.keys.size,), (self.keys.size + 1,))
            or not 0 <= self.classes.min() <= self.classes.max() < len(CLASS_NAMES)
        ):
            raise ValueError("the word classes do not match their words")

    def of(self, text: Ragged, forms: list[str]) -> Ragged:
        own, outlined = (places_in(self.keys, form_hashes(keys)) for keys in (forms, _outlines(forms)))
        return text.recode(self.classes[np.where(own < 0, outlined, own)])


@dataclass(frozen=True, eq=False)
class WordClasses:
    source: Clustering
    fine: Clustering
    coarse: Clustering


def learn_classes(source: Sequence[str], target: Sequence[str], tokenised: bool) -> WordClasses:
    return WordClasses(*_cluster(source, tokenised, _SOURCE), *_cluster(target, tokenised, _FINE, _COARSE))


def _cluster(segments: Sequence[str], tokenised: bool, *sizes: int) -> list[Clustering]:
    text, forms = code(segments[:: 1 + len(segments) // _MOST_SEGMENTS], tokenised)
    common, names = np.bincount(text.ids, minlength=len(forms)) >= _LEAST_COUNT, Vocabulary()
    text = text.recode(
        names.ids(np.where(common, np.array(forms, object), np.array(_outlines(forms), object)))
    )
    keys = form_hashes(names.forms)
    order = np.argsort(keys)
    return [Clustering(keys[order], induce_classes(text, len(keys), size)[[*order, -1]]) for size in sizes]


def _outlines(forms: list[str]) -> list[str]:
    """What a rare word is known by. The space keeps it apart from any word."""
    return [f"{form[:1].isupper():d} {form[-2:]}" for form in forms]
