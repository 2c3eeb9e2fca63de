"""What is learnt from all the systems' texts together: one vocabulary, one aligner, the words' traits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mtwhy.alignment.aligners import TrainedAligner, train_aligner
from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.joint.model import JointModel
from mtwhy.alignment.joint.training import train_joint
from mtwhy.alignment.links import Links
from mtwhy.arrays import Ints
from mtwhy.explanation.causes.traits import Traits, learn_traits
from mtwhy.explanation.features.forms import Forms
from mtwhy.explanation.references import CodedReferences
from mtwhy.specs.aligner import DEFAULT_ALIGNER, AlignerOptions
from mtwhy.text.ragged import Ragged
from mtwhy.text.words import Words, WordSplitter

_MOST_PAIRS = 250_000


@dataclass(frozen=True, eq=False)
class CodedSource:
    words: Words
    forms: list[str]
    target_forms: list[str]

    @cached_property
    def described(self) -> Forms:
        return Forms(self.forms, self.target_forms)

    def beside(self, output: Ragged, similarity: Links | None = None) -> Bitext:
        return Bitext(self.words.text, output, self.forms, self.target_forms, similarity)


@dataclass(frozen=True, eq=False)
class PooledAligner:
    """The chosen aligner, and the lexicon that the features read whichever aligner that is."""

    trained: TrainedAligner
    separate_lexicon: JointModel | None
    """None if the aligner's own model is that lexicon."""

    @classmethod
    def learn(cls, bitext: Bitext, name: str) -> "PooledAligner":
        trained = train_aligner(bitext, AlignerOptions(aligner=name))
        return cls(trained, None if isinstance(trained.model, JointModel) else train_joint(bitext))

    @property
    def lexicon(self) -> JointModel:
        return self.separate_lexicon or self.trained.model

    def links(self, bitext: Bitext, floor: float) -> Links:
        return self.trained.links(bitext, floor)


@dataclass(frozen=True, eq=False)
class Pool:
    source: CodedSource
    outputs: list[Ragged]
    """Without their words' places, which would treble a large job's memory."""
    references: CodedReferences
    aligner: PooledAligner
    traits: Traits


def _lines_to_learn(source: Sequence[str], outputs: Sequence[Sequence[str]]) -> Iterator[Ints]:
    """For each system. In a large job the systems take turns, so that every line is still seen."""
    every, seen = min(1 + len(source) * len(outputs) // _MOST_PAIRS, len(outputs)), set[tuple[str, str]]()
    for system, output in enumerate(outputs):
        # A pair counts once however many systems agree on it, or their agreement would pass for evidence.
        new = {(source[line], output[line]): line for line in range(system % every, len(source), every)}
        yield np.array([line for pair, line in new.items() if pair not in seen], np.int64)
        seen.update(new)


def pool_texts(
    source: Sequence[str],
    outputs: Sequence[Sequence[str]],
    references: Sequence[Sequence[str]],
    training: Sequence[Sequence[str]],
    language: str | None,
    aligner_name: str = DEFAULT_ALIGNER,
    similarities: Sequence[Links] = (),
) -> Pool:
    """`training` is empty, or a source text and its translation. `similarities` go by output."""
    sources, targets = WordSplitter(), WordSplitter()
    source_words, output_words = sources.split(source), [targets.code(output) for output in outputs]
    traits = learn_traits(
        source_words, output_words, sources.vocabulary.forms, targets.vocabulary.forms, language
    )
    learnt_lines = list(_lines_to_learn(source, outputs))
    pairs = [
        (source_words.text.take(lines), words.take(lines))
        for words, lines in zip(output_words, learnt_lines, strict=True)
    ]
    if training:
        pairs.append((sources.code(training[0]), targets.code(training[1])))
    coded = CodedSource(source_words, sources.vocabulary.forms, targets.vocabulary.forms)
    one, two = (Ragged.join(side) for side in zip(*pairs, strict=True))
    similarity = None
    if similarities:
        parts = [own.take(lines) for own, lines in zip(similarities, learnt_lines, strict=True)]
        similarity = Links.join([*parts, Links.none(len(training[0]) if training else 0)])
    aligner = PooledAligner.learn(Bitext(one, two, coded.forms, coded.target_forms, similarity), aligner_name)

    # Only now are the references read, so nothing above can depend on them.
    reference_texts = [targets.code(reference) for reference in references]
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
