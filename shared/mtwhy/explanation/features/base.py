"""What a feature is, and the evidence about one system from which all of them are measured."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.geometry import AlignedText
from mtwhy.alignment.joint.aligner import translation_probabilities
from mtwhy.alignment.joint.lexicon import lexicon_for
from mtwhy.alignment.joint.model import JointModel
from mtwhy.alignment.links import Links
from mtwhy.arrays import Floats, Ints
from mtwhy.explanation.counting import distinct, ratio
from mtwhy.explanation.features.filtered import FilteredTable
from mtwhy.explanation.features.forms import Forms
from mtwhy.phrases.extract import PhrasePairs, extract_tuples
from mtwhy.phrases.table import PhraseTable, build_table
from mtwhy.results.regression import FeatureInfo

MAX_PHRASE_LENGTH = 4

Measured = TypeVar("Measured")


class Subdivided:
    """Ways to sum any measure of some segments by sub-document."""

    def __init__(self, subdocuments: Ints) -> None:
        self.subdocuments, self.count = subdocuments, int(subdocuments.max(initial=-1)) + 1

    def total(self, values: NDArray[Any], segments: Ints | None = None) -> Floats:
        """Sums values by sub-document. They are one per segment, or belong to these segments."""
        owners = self.subdocuments if segments is None else self.subdocuments[segments]
        return np.bincount(owners, values, self.count).astype(float)

    def mean(self, values: NDArray[Any], segments: Ints | None = None) -> Floats:
        return ratio(self.total(values, segments), self.total(np.ones(len(values)), segments))


class WholeOutput:
    """What depends on the vocabularies, and so is found once for all the blocks of a large test set."""

    def __init__(self, model: JointModel, bitext: Bitext, forms: Forms) -> None:
        self.model, self.bitext, self.forms = model, bitext, forms
        lexicon = lexicon_for(model, bitext)
        self.folded, self.lexicon = lexicon.fold(bitext), lexicon.back_off


class AlignedOutput(Subdivided):
    """One system's aligned output."""

    def __init__(self, whole: WholeOutput, rows: Ints, links: Links, subdocuments: Ints) -> None:
        """`rows` are the segments to measure, and the other two have an entry for each of those."""
        super().__init__(subdocuments)
        self.whole, self.rows = whole, rows
        self.bitext = bitext = whole.bitext.take(rows)
        self.aligned = AlignedText(bitext, links)
        self.source_rows, self.target_rows = bitext.source.rows, bitext.target.rows

    def per_source_word(self, values: NDArray[Any], segments: Ints | None = None) -> Floats:
        return ratio(self.total(values, segments), self.total(self.bitext.source.lengths))

    def per_link(self, values: Floats) -> Floats:
        """The mean of a value per segment, weighted by the segments' links."""
        links = self.aligned.sentences.links
        return ratio(self.total(values * links), self.total(links))

    @cached_property
    def expected_lengths(self) -> Floats:
        """Each output's length if it kept to the ratio of the aligner's training text."""
        source, target = self.whole.model.occurrences.sum(1)
        return np.asarray(self.bitext.source.lengths * target / max(source, 1))

    @cached_property
    def link_costs(self) -> Floats:
        """-log p(target | source) and -log p(source | target) in the pooled lexicon: shape (2, links)."""
        folded, links = self.whole.folded, self.aligned
        source, target = folded.source.take(self.rows), folded.target.take(self.rows)
        return -np.log(
            translation_probabilities(self.whole.lexicon, source.ids[links.source], target.ids[links.target])
        )

    @cached_property
    def tuples(self) -> PhrasePairs:
        return extract_tuples(self.aligned)

    @cached_property
    def table(self) -> PhraseTable:
        return build_table(self.aligned, MAX_PHRASE_LENGTH, tight=True)

    @cached_property
    def filtered(self) -> FilteredTable:
        table, ngrams = self.table, self.table.source_ngrams
        # The extra entry is for the number -1.
        listed = np.bincount(table.source, minlength=ngrams.count + 1)[ngrams.numbers] > 0
        keys = distinct((self.subdocuments[self.source_rows] * ngrams.count + ngrams.numbers)[listed])
        return FilteredTable(
            source=table.source,
            target=table.target,
            source_lengths=table.examples.source.lengths,
            target_lengths=table.examples.target.lengths,
            once=table.counts == 1,
            direct=table.direct,
            inverse=table.inverse,
            direct_lexical=table.direct_lexical,
            inverse_lexical=table.inverse_lexical,
            shapes=self.aligned.shapes(table.examples.source, table.examples.target),
            visible=np.divmod(keys, max(ngrams.count, 1)),
            subdocuments=self.count,
        )


@dataclass(frozen=True)
class Feature(Generic[Measured]):
    info: FeatureInfo
    fault: bool
    """More of it cannot make a translation better, so a regression may not say that it does."""
    measure: Callable[[Measured], Floats]


class FeatureGroup(list[Feature[Measured]]):
    def __init__(self, group: Literal["hypothesis", "model", "source", "decoder"]) -> None:
        self.group = group

    def add(
        self,
        label: str,
        definition: str,
        advice: str,
        code: str | None = None,
        fault: bool = False,
        advises: bool = True,
    ) -> Callable[[Callable[[Measured], Floats]], Feature[Measured]]:
        """Registers the decorated function as a feature of its own name."""

        def register(measure: Callable[[Measured], Floats]) -> Feature[Measured]:
            info = FeatureInfo(
                name=measure.__name__,
                label=label,
                group=self.group,
                code=code,
                definition=definition,
                advice=advice,
                advises=advises,
            )
            self.append(Feature(info, fault, measure))
            return self[-1]

        return register
