"""Features of a system's phrase table, real or induced from its output, filtered to each sub-document."""

import numpy as np

from mtwhy.arrays import Floats
from mtwhy.explanation.counting import ratio
from mtwhy.explanation.features.base import FeatureGroup
from mtwhy.explanation.features.filtered import FilteredTable

MODEL = FeatureGroup[FilteredTable]("model")

_CONSISTENCY = (
    "The system translates one phrase in many ways; a glossary or document context makes it consistent. "
    "In a statistical system, try --source-entropy or --prune-entropy."
)
_DISTINCTIONS = "The system merges different source phrases into one wording; add data that tells them apart."
_COVERAGE = (
    "Few or short phrase pairs mean output that is hard to match to its source; read the loosest segments."
)
_RARITY = "Wording that occurs only once marks text far from the rest; add training data of that kind."
_LOOSENESS = (
    "Look inside phrases for function words that are lost or inserted. "
    "In a statistical system, try --target-gaps or --prune-gaps."
)
_LOCAL_ORDER = "Check local word order, such as that of adjectives and nouns."


def _surprise(probabilities: Floats) -> Floats:
    return -probabilities * np.log(probabilities)


def _direct_entropy(table: FilteredTable, probabilities: Floats) -> Floats:
    return ratio(table.total(_surprise(probabilities)), table.source_phrases)


def _inverse_entropy(table: FilteredTable, probabilities: Floats) -> Floats:
    # Filtering by source keeps only part of a target phrase's distribution, so its entropy is taken whole.
    targets = table.target
    return table.per_entry(np.bincount(targets, _surprise(probabilities))[targets])


@MODEL.add(
    "varied phrase translations",
    "The entropy of p(output phrase | source phrase), averaged over source phrases.",
    _CONSISTENCY,
)
def direct_phrase_entropy(table: FilteredTable) -> Floats:
    return _direct_entropy(table, table.direct)


@MODEL.add(
    "varied word translations",
    "The entropy of the word-by-word probabilities of a source phrase's translations, averaged over phrases.",
    _CONSISTENCY,
    code="PT4",
)
def direct_lexical_entropy(table: FilteredTable) -> Floats:
    return _direct_entropy(table, table.direct_lexical)


@MODEL.add(
    "phrases with many sources",
    "The entropy of p(source phrase | output phrase), averaged over phrase pairs.",
    _DISTINCTIONS,
)
def inverse_phrase_entropy(table: FilteredTable) -> Floats:
    return _inverse_entropy(table, table.inverse)


@MODEL.add(
    "words with many sources",
    "The entropy of the word-by-word probabilities of an output phrase's sources, per phrase pair.",
    _DISTINCTIONS,
)
def inverse_lexical_entropy(table: FilteredTable) -> Floats:
    return _inverse_entropy(table, table.inverse_lexical)


@MODEL.add(
    "phrase table size", "The logarithm of one plus the number of phrase pairs.", _COVERAGE, code="PNE"
)
def table_size(table: FilteredTable) -> Floats:
    return np.log1p(table.entries)


@MODEL.add(
    "one-off source phrases",
    "The share of phrase pairs whose source phrase was extracted only once.",
    _RARITY,
)
def source_singletons(table: FilteredTable) -> Floats:
    return table.per_entry(table.once & (table.direct == 1))


@MODEL.add(
    "one-off output phrases",
    "The share of phrase pairs whose output phrase was extracted only once.",
    _RARITY,
)
def target_singletons(table: FilteredTable) -> Floats:
    return table.per_entry(table.once & (table.inverse == 1))


@MODEL.add("source phrase length in the table", "Source words per phrase pair.", _COVERAGE, code="PSL")
def table_source_length(table: FilteredTable) -> Floats:
    return table.per_entry(table.source_lengths)


@MODEL.add("output phrase length in the table", "Output words per phrase pair.", _COVERAGE)
def table_target_length(table: FilteredTable) -> Floats:
    return table.per_entry(table.target_lengths)


@MODEL.add("links within phrases", "Links per phrase pair.", _COVERAGE)
def table_links(table: FilteredTable) -> Floats:
    return table.per_entry(table.shapes.links)


@MODEL.add("source gaps within phrases", "Unlinked source words per phrase pair.", _LOOSENESS, fault=True)
def table_source_gaps(table: FilteredTable) -> Floats:
    return table.per_entry(table.shapes.source_gaps)


@MODEL.add("output gaps within phrases", "Unlinked output words per phrase pair.", _LOOSENESS, fault=True)
def table_target_gaps(table: FilteredTable) -> Floats:
    return table.per_entry(table.shapes.target_gaps)


@MODEL.add("crossings within phrases", "Pairs of crossing links per phrase pair.", _LOCAL_ORDER, code="PCR")
def table_crossings(table: FilteredTable) -> Floats:
    return table.per_entry(table.shapes.crossings)


@MODEL.add(
    "displacement within phrases",
    "The mean difference between the relative positions of a link's two words in a phrase pair.",
    _LOCAL_ORDER,
)
def table_distortion(table: FilteredTable) -> Floats:
    return table.per_entry(table.shapes.distortion)


@MODEL.add(
    "straightness of phrases",
    "The mean absolute correlation of the source and output positions of a phrase pair's links.",
    _LOCAL_ORDER,
)
def table_diagonality(table: FilteredTable) -> Floats:
    return table.per_entry(table.shapes.diagonality)
