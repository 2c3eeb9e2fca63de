"""A trained aligner: its settings, lexicon and jumps."""

from dataclasses import dataclass

import numpy as np

from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.family import Iteration
from mtwhy.alignment.pairs import PairTable
from mtwhy.alignment.stems import fold
from mtwhy.arrays import Floats, Floats32
from mtwhy.specs.joint import JointSettings
from mtwhy.text.ragged import Ragged
from mtwhy.text.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class AlignmentModel:
    """Arrays with a first axis of 2 hold the source side, then the target side.

    Both directions share one table of link counts, and both sides one list of stems:

        p(f | e) = (count(e, f) + same_spelling * [e = f] + smoothing * frequency(f)) / total(e)
    """

    settings: JointSettings
    stems: list[str]
    pairs: PairTable
    counts: Floats32
    """Expected links, by slot of `pairs`."""
    occurrences: Floats
    """Tokens of each stem in the training text: shape (2, stems)."""
    linked: Floats
    """`counts` summed by stem: shape (2, stems)."""
    jumps: Floats
    """Counts of the jumps over each side's positions: shape (2, WINDOW + 1), the far ones last."""
    history: list[Iteration]

    def frequencies(self, stems: int) -> Floats:
        """Add-one relative frequencies, which NULL emits: shape (2, stems), unseen stems included."""
        seen = np.pad(self.occurrences, ((0, 0), (0, stems - len(self.stems))))
        return np.asarray((seen + 1) / (self.occurrences.sum(1, keepdims=True) + max(len(self.stems), 1)))

    def totals(self, stems: int) -> Floats:
        """The denominators of the translation probabilities: shape (2, stems)."""
        linked = np.pad(self.linked, ((0, 0), (0, stems - len(self.stems))))
        return linked + self.settings.same_spelling + self.settings.smoothing


@dataclass(frozen=True, eq=False)
class Stemmed:
    """A bitext in a model's stem ids. Stems that the model has not seen follow its own."""

    source: Ragged
    target: Ragged
    stems: list[str]

    @classmethod
    def of(cls, bitext: Bitext, known: list[str], letters: int) -> "Stemmed":
        stems = Vocabulary(zip(known, range(len(known)), strict=True))

        def recode(text: Ragged, forms: list[str]) -> Ragged:
            used = np.flatnonzero(np.bincount(text.ids))
            table = np.zeros(len(forms), np.int32)
            table[used] = stems.ids(
                fold(forms[form], letters) if letters else forms[form] for form in used.tolist()
            )
            return text.recode(table)

        source, target = (
            recode(bitext.source, bitext.source_forms),
            recode(bitext.target, bitext.target_forms),
        )
        return cls(source, target, stems.forms)
