"""What is learnt from all the systems' texts together: one vocabulary, one aligner, the words' traits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtwhy.alignment.aligner import AlignmentModel, train_aligner
from mtwhy.alignment.bitext import Bitext
from mtwhy.arrays import Ints
from mtwhy.explanation.causes.traits import Traits, learn_traits
from mtwhy.text.ragged import Ragged
from mtwhy.text.words import Words, WordSplitter


@dataclass(frozen=True, eq=False)
class CodedSource:
    words: Words
    forms: list[str]
    target_forms: list[str]

    def beside(self, output: Words) -> Bitext:
        return Bitext(self.words.text, output.text, self.forms, self.target_forms)


@dataclass(frozen=True, eq=False)
class CodedReferences:
    texts: list[Ragged]
    forms: list[str]
    """The outputs' forms, then those that only the references have."""
    frequencies: Ints
    """In the training text if there is one, or else in the references."""


@dataclass(frozen=True, eq=False)
class Pool:
    source: CodedSource
    outputs: list[Words]
    references: CodedReferences
    aligner: AlignmentModel
    traits: Traits


def pool_texts(
    source: Sequence[str],
    outputs: Sequence[Sequence[str]],
    references: Sequence[Sequence[str]],
    training: Sequence[Sequence[str]],
    language: str | None,
) -> Pool:
    """`training` is empty, or a source text and its translation."""
    sources, targets = WordSplitter(), WordSplitter()
    source_words, output_words = sources.split(source), [targets.split(output) for output in outputs]
    traits = learn_traits(
        source_words, output_words, sources.vocabulary.forms, targets.vocabulary.forms, language
    )
    # A pair counts once however many systems agree on it, or their agreement would pass for evidence.
    seen = {
        pair: (system, line)
        for system, output in enumerate(outputs)
        for line, pair in enumerate(zip(source, output, strict=True))
    }
    systems, lines = np.array(list(seen.values())).T
    pairs = [
        (
            source_words.text.take(lines),
            Ragged.join([w.text for w in output_words]).take(systems * len(source) + lines),
        )
    ]
    if training:
        pairs.append((sources.split(training[0]).text, targets.split(training[1]).text))
    coded = CodedSource(source_words, sources.vocabulary.forms, targets.vocabulary.forms)
    one, two = (Ragged.join(side) for side in zip(*pairs, strict=True))
    aligner = train_aligner(Bitext(one, two, coded.forms, coded.target_forms))

    # Only now are the references read, so nothing above can depend on them.
    reference_texts = [targets.split(reference).text for reference in references]
    counted = [pairs[-1][1]] if training else reference_texts
    ids = Ragged.join(counted).ids if counted else np.zeros(0, np.int32)
    frequencies = np.bincount(ids, minlength=len(targets.vocabulary))
    return Pool(
        coded,
        output_words,
        CodedReferences(reference_texts, targets.vocabulary.forms, frequencies),
        aligner,
        traits,
    )
