"""A trained aligner: its settings, lexicon and jumps."""

from dataclasses import dataclass

import numpy as np

from mtwhy.alignment.blocks import cut_long_pairs, links_of_pieces
from mtwhy.alignment.counts import Counts, require_below
from mtwhy.alignment.joint.posteriors import JUMPS
from mtwhy.alignment.links import Links
from mtwhy.alignment.protocols import Iteration
from mtwhy.alignment.stems import fold_all
from mtwhy.arrays import Floats, Floats32, Ints
from mtwhy.specs.joint import JointSettings
from mtwhy.text.ragged import Ragged

_WORD_LETTERS = 30
_LARGEST_COUNT = 1e12


@dataclass(frozen=True, eq=False)
class JointModel:
    """Only counts, from which every probability follows.

    Both directions share one table of links, and both sides one list of words. Arrays with a first axis of
    2 hold the source side, then the target side.
    """

    settings: JointSettings
    words: list[str]
    links: Counts
    """Expected links between words."""
    occurrences: Floats
    """Tokens of each word in the training text: shape (2, words)."""
    jumps: Floats32
    """Jumps away from each word: shape (2, words, JUMPS)."""
    history: list[Iteration]

    def __post_init__(self) -> None:
        words = len(self.words)
        if self.occurrences.dtype != np.float64 or self.jumps.dtype != np.float32:
            raise ValueError("the counts have the wrong types")
        if (self.occurrences.shape, self.jumps.shape) != ((2, words), (2, words, JUMPS)):
            raise ValueError("the counts have the wrong shapes")
        if not words == len(self.links.partners) == len(set(self.words)):
            raise ValueError("every word needs one row of links")
        require_below(self.links.partners.ids, words)
        for counts in self.links.weights, self.occurrences, self.jumps:
            if not 0 <= counts.min(initial=0) <= counts.max(initial=0) < _LARGEST_COUNT:
                raise ValueError("a count is out of range")


def fold_forms(forms: list[str], settings: JointSettings) -> list[str]:
    """The word that a model has for each form."""
    return fold_all(forms, _WORD_LETTERS) if settings.stem_letters else forms


@dataclass(frozen=True, eq=False)
class Pieces:
    """Pairs that are short enough for the sweep."""

    source: Ragged
    target: Ragged
    similarity: Links | None

    def take(self, rows: Ints) -> "Pieces":
        similarity = None if self.similarity is None else self.similarity.take(rows)
        return Pieces(self.source.take(rows), self.target.take(rows), similarity)


@dataclass(frozen=True, eq=False)
class Folded:
    """A bitext in a model's word ids. Words that the model has not seen follow its own."""

    source: Ragged
    target: Ragged

    def pieces(self, similarity: Links | None) -> Pieces:
        if similarity is not None:
            similarity = links_of_pieces(similarity, self.source, self.target)
        return Pieces(*cut_long_pairs(self.source, self.target), similarity)
