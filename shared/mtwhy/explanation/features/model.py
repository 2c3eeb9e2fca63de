"""Features of the phrase table induced from one system's aligned output, filtered to each sub-document."""

import numpy as np

from mtwhy.arrays import Floats
from mtwhy.explanation.features.base import Evidence, FeatureGroup, ratio

MODEL = FeatureGroup[Evidence]("model")

_CONSISTENCY = (
    "The system translates one phrase in many ways; a glossary or document context makes it consistent."
)
_DISTINCTIONS = "The system merges different source phrases into one wording; add data that tells them apart."
_COVERAGE = (
    "Few or short phrase pairs mean output that is hard to match to its source; read the loosest segments."
)
_RARITY = "Wording that occurs only once marks text far from the rest; add training data of that kind."
_LOOSENESS = "Look inside phrases for function words that are lost or inserted."
_LOCAL_ORDER = "Check local word order, such as that of adjectives and nouns, against the reference."


def _surprise(probabilities: Floats) -> Floats:
    return -probabilities * np.log(probabilities)


def _direct_entropy(system: Evidence, probabilities: Floats) -> Floats:
    return ratio(system.table_total(_surprise(probabilities)), system.source_phrases)


def _inverse_entropy(system: Evidence, probabilities: Floats) -> Floats:
    # Filtering by source keeps only part of a target phrase's distribution, so its entropy is taken whole.
    targets = system.table.target
    return system.per_entry(np.bincount(targets, _surprise(probabilities))[targets])


@MODEL.add(
    "varied phrase translations",
    "The entropy of p(output phrase | source phrase), averaged over source phrases.",
    _CONSISTENCY,
)
def direct_phrase_entropy(system: Evidence) -> Floats:
    return _direct_entropy(system, system.table.direct)


@MODEL.add(
    "varied word translations",
    "The entropy of the word-by-word probabilities of a source phrase's translations, averaged over phrases.",
    _CONSISTENCY,
    code="PT4",
)
def direct_lexical_entropy(system: Evidence) -> Floats:
    return _direct_entropy(system, system.table.direct_lexical)


@MODEL.add(
    "phrases with many sources",
    "The entropy of p(source phrase | output phrase), averaged over phrase pairs.",
    _DISTINCTIONS,
)
def inverse_phrase_entropy(system: Evidence) -> Floats:
    return _inverse_entropy(system, system.table.inverse)


@MODEL.add(
    "words with many sources",
    "The entropy of the word-by-word probabilities of an output phrase's sources, per phrase pair.",
    _DISTINCTIONS,
)
def inverse_lexical_entropy(system: Evidence) -> Floats:
    return _inverse_entropy(system, system.table.inverse_lexical)


@MODEL.add(
    "phrase table size", "The logarithm of one plus the number of phrase pairs.", _COVERAGE, code="PNE"
)
def table_size(system: Evidence) -> Floats:
    return np.log1p(system.entries)


@MODEL.add(
    "one-off source phrases",
    "The share of phrase pairs whose source phrase was extracted only once.",
    _RARITY,
)
def source_singletons(system: Evidence) -> Floats:
    return system.per_entry((system.table.counts == 1) & (system.table.direct == 1))


@MODEL.add(
    "one-off output phrases",
    "The share of phrase pairs whose output phrase was extracted only once.",
    _RARITY,
)
def target_singletons(system: Evidence) -> Floats:
    return system.per_entry((system.table.counts == 1) & (system.table.inverse == 1))


@MODEL.add("source phrase length in the table", "Source words per phrase pair.", _COVERAGE, code="PSL")
def table_source_length(system: Evidence) -> Floats:
    return system.per_entry(system.table.examples.source.lengths)


@MODEL.add("output phrase length in the table", "Output words per phrase pair.", _COVERAGE)
def table_target_length(system: Evidence) -> Floats:
    return system.per_entry(system.table.examples.target.lengths)


@MODEL.add("links within phrases", "Links per phrase pair.", _COVERAGE)
def table_links(system: Evidence) -> Floats:
    return system.per_entry(system.entry_shapes.links)


@MODEL.add("source gaps within phrases", "Unlinked source words per phrase pair.", _LOOSENESS, fault=True)
def table_source_gaps(system: Evidence) -> Floats:
    return system.per_entry(system.entry_shapes.source_gaps)


@MODEL.add("output gaps within phrases", "Unlinked output words per phrase pair.", _LOOSENESS, fault=True)
def table_target_gaps(system: Evidence) -> Floats:
    return system.per_entry(system.entry_shapes.target_gaps)


@MODEL.add("crossings within phrases", "Pairs of crossing links per phrase pair.", _LOCAL_ORDER, code="PCR")
def table_crossings(system: Evidence) -> Floats:
    return system.per_entry(system.entry_shapes.crossings)


@MODEL.add(
    "displacement within phrases",
    "The mean difference between the relative positions of a link's two words in a phrase pair.",
    _LOCAL_ORDER,
)
def table_distortion(system: Evidence) -> Floats:
    return system.per_entry(system.entry_shapes.distortion)


@MODEL.add(
    "straightness of phrases",
    "The mean absolute correlation of the source and output positions of a phrase pair's links.",
    _LOCAL_ORDER,
)
def table_diagonality(system: Evidence) -> Floats:
    return system.per_entry(system.entry_shapes.diagonality)
