"""Raw parallel text as training takes it, and a system's view of the text that it translates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mtwhy.alignment.bitext import Bitext
from mtwhy.text.ragged import Ragged
from mtwhy.text.vocabulary import Vocabulary
from mtwhy.translation.pruning import filtered
from mtwhy.translation.surface import JOINER, detokenise, tokenise, truecase, usually_lower
from mtwhy.translation.system import System

_LONGEST = 100
_MOST_UNEVEN = 9


@dataclass(frozen=True, eq=False)
class TrainingText:
    bitext: Bitext
    """The pairs fit to align."""
    all_targets: Ragged
    lower_first: list[str]

    @property
    def unjoined(self) -> Bitext:
        """For the aligner, to which spacing means nothing."""
        return replace(
            self.bitext, target_forms=[form.strip(JOINER) or form for form in self.bitext.target_forms]
        )


def prepare_text(source: Sequence[str], target: Sequence[str]) -> TrainingText:
    vocabularies, coded, lower = (Vocabulary(), Vocabulary()), [], []
    for side, joiners in (source, False), (target, True):
        sentences = tokenise(side, joiners)
        lower.append(usually_lower(sentences))
        truecase(sentences, lower[-1])
        coded.append(vocabularies[joiners].code(sentences))
    lengths = np.sort([text.lengths for text in coded], axis=0)
    fit = np.flatnonzero((lengths[0] > 0) & (lengths[1] <= np.minimum(_LONGEST, _MOST_UNEVEN * lengths[0])))
    bitext = Bitext(coded[0], coded[1], vocabularies[0].forms, vocabularies[1].forms)
    return TrainingText(bitext.take(fit), coded[1], sorted(lower[0]))


def source_tokens(segments: Sequence[str], lower_first: list[str] | None) -> list[list[str]]:
    if lower_first is None:
        return [segment.split() for segment in segments]
    sentences = tokenise(segments, joiners=False)
    truecase(sentences, set(lower_first))
    return sentences


def target_text(system: System, tokens: Sequence[str], source: str) -> str:
    return " ".join(tokens) if system.lower_first is None else detokenise(tokens, source)


def narrowed_to(system: System, sentences: Sequence[Sequence[str]]) -> System:
    """With only the entries that these sentences can use, which is far less to store and send."""
    words = Vocabulary()
    return replace(system, table=filtered(system.table, words.code(sentences), words.forms))
