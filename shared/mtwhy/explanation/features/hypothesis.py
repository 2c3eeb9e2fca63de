"""Features of the translations themselves."""

import numpy as np

from mtwhy.arrays import Floats
from mtwhy.explanation.counting import distinct, ratio
from mtwhy.explanation.features.base import AlignedOutput, FeatureGroup
from mtwhy.text.keys import are_among

HYPOTHESIS = FeatureGroup[AlignedOutput]("hypothesis")

_LENGTH_TOLERANCE = 0.25
_WORD_ORDER = "Read the most reordered segments: the system may scramble clauses, or just translate freely."
_LITERALNESS = (
    "Compare the system's style with the one you want: long blocks mean that it restructures sentences."
)


@HYPOTHESIS.add(
    "source words left out",
    "The share of source words linked to no output word.",
    "Look for omitted clauses; raise the length penalty, and filter out partial training translations.",
    code="FSG",
    fault=True,
)
def source_gaps(system: AlignedOutput) -> Floats:
    return system.per_source_word(system.aligned.sentences.source_gaps)


@HYPOTHESIS.add(
    "output words with no source",
    "The share of output words linked to no source word.",
    "Look for commentary and invented content; tighten the prompt, or filter misaligned training pairs.",
    code="FTG",
    fault=True,
)
def target_gaps(system: AlignedOutput) -> Floats:
    return system.mean(system.aligned.target_fertility == 0, system.target_rows)


@HYPOTHESIS.add(
    "output length",
    "Output words per source word.",
    "Tune the length penalty, or ask for a terser or fuller translation in the prompt.",
)
def length_ratio(system: AlignedOutput) -> Floats:
    return system.per_source_word(system.bitext.target.lengths)


@HYPOTHESIS.add(
    "outputs far too short",
    "Words by which outputs fall below 75% of the length usual for their source, per source word.",
    "Check the limit on output length and the stop tokens; translate long segments sentence by sentence.",
    fault=True,
)
def shortfall(system: AlignedOutput) -> Floats:
    missing = (1 - _LENGTH_TOLERANCE) * system.expected_lengths - system.bitext.target.lengths
    return system.per_source_word(np.maximum(missing, 0))


@HYPOTHESIS.add(
    "outputs far too long",
    "The share of output words that lie beyond 125% of the length usual for their source.",
    "Strip notes and alternative translations from the output, and cap its length relative to the source.",
    fault=True,
)
def excess(system: AlignedOutput) -> Floats:
    lengths = system.bitext.target.lengths
    extra = np.maximum(lengths - (1 + _LENGTH_TOLERANCE) * system.expected_lengths, 0)
    return ratio(system.total(extra), system.total(lengths))


@HYPOTHESIS.add(
    "words copied from the source",
    "The share of output words that are alphabetic and stand unchanged in the segment's source.",
    "Remove training pairs whose target copies the source; name the target language in the prompt.",
    fault=True,
)
def copied(system: AlignedOutput) -> Floats:
    text = system.bitext
    in_source = system.whole.forms.source_twins[text.target.ids]
    words = len(text.source_forms)
    found = are_among(system.target_rows * words + in_source, system.source_rows * words + text.source.ids)
    return system.mean(found & (in_source >= 0), system.target_rows)


@HYPOTHESIS.add(
    "repeated phrases",
    "The share of output words that start a four-word phrase already used in the segment.",
    "Look for decoding loops; add a repetition penalty or block repeated n-grams.",
    fault=True,
)
def repetition(system: AlignedOutput) -> Floats:
    ngrams = system.table.target_ngrams
    whole = ngrams.numbers[3] >= 0
    rows = system.target_rows[whole]
    first_uses = distinct(rows * ngrams.count + ngrams.numbers[3, whole]) // max(ngrams.count, 1)
    repeats = system.total(np.ones(len(rows)), rows) - system.total(np.ones(len(first_uses)), first_uses)
    return ratio(repeats, system.total(system.bitext.target.lengths))


@HYPOTHESIS.add(
    "unusual word choices",
    "The mean of -log p(output word | source word) over links, in the lexicon pooled from all systems.",
    "Read the recurring substitutions; add in-domain data or a glossary, or lower the sampling temperature.",
    fault=True,
)
def direct_lexical_cost(system: AlignedOutput) -> Floats:
    return system.mean(system.link_costs[0], system.aligned.rows)


@HYPOTHESIS.add(
    "vague word choices",
    "The mean of -log p(source word | output word) over links, in the lexicon pooled from all systems.",
    "Look for general words in place of specific terms; add terminology or in-domain data.",
    code="FT2",
    fault=True,
)
def inverse_lexical_cost(system: AlignedOutput) -> Floats:
    return system.mean(system.link_costs[1], system.aligned.rows)


@HYPOTHESIS.add(
    "punctuation in the output",
    "Output tokens that are neither words nor numbers, per source word.",
    "Look for stray markup, escapes and quotation marks, and for punctuation that was lost.",
)
def punctuation(system: AlignedOutput) -> Floats:
    marks = system.whole.forms.is_mark[system.bitext.target.ids]
    return system.per_source_word(marks, system.target_rows)


@HYPOTHESIS.add(
    "typographic punctuation",
    "Punctuation and symbols outside ASCII, such as curly quotation marks and dashes, per source word.",
    "Metrics count a different style of mark as a wrong word; normalise to your style guide's convention.",
)
def typography(system: AlignedOutput) -> Floats:
    forms = system.whole.forms
    marks = (forms.is_mark & ~forms.is_ascii)[system.bitext.target.ids]
    return system.per_source_word(marks, system.target_rows)


@HYPOTHESIS.add(
    "capitalised words",
    "The share of output words that start with a capital letter.",
    "Check the casing of headlines, product names and sentence starts against your style guide.",
)
def capitals(system: AlignedOutput) -> Floats:
    found = system.whole.forms.is_capitalised[system.bitext.target.ids]
    return system.mean(found, system.target_rows)


@HYPOTHESIS.add(
    "source phrase length",
    "Mean source words in the smallest blocks that are translated one after another, in order.",
    _LITERALNESS,
    code="FPSL",
)
def source_phrase_length(system: AlignedOutput) -> Floats:
    blocks = system.tuples.source
    return system.mean(blocks.lengths, system.source_rows[blocks.starts])


@HYPOTHESIS.add(
    "output phrase length",
    "Mean output words in the smallest blocks that are translated one after another, in order.",
    _LITERALNESS,
    code="FPTL",
)
def target_phrase_length(system: AlignedOutput) -> Floats:
    blocks = system.tuples.target
    return system.mean(blocks.lengths, system.target_rows[blocks.starts])


@HYPOTHESIS.add(
    "crossing links",
    "Pairs of links that cross, per source word. A segment counts at most five per link.",
    _WORD_ORDER,
    code="FCR",
)
def crossings(system: AlignedOutput) -> Floats:
    # Crossings grow with the square of the length, so one scrambled paragraph could outweigh all the rest.
    shapes = system.aligned.sentences
    return system.per_source_word(np.minimum(shapes.crossings, 5 * shapes.links))


@HYPOTHESIS.add(
    "displaced words",
    "The mean difference between the relative positions of a link's two words in their segments.",
    "Look for moved clauses, and for text added or lost at one end, which shifts all the rest.",
)
def distortion(system: AlignedOutput) -> Floats:
    return system.per_link(system.aligned.sentences.distortion)


@HYPOTHESIS.add(
    "closeness to the source order",
    "The absolute correlation of the source and output positions of a segment's links, averaged over links.",
    _WORD_ORDER,
)
def diagonality(system: AlignedOutput) -> Floats:
    return system.per_link(system.aligned.sentences.diagonality)


@HYPOTHESIS.add(
    "reordering distance",
    "The mean number of linked source words passed over, either way, from one output link to the next.",
    _WORD_ORDER,
    code="FD0",
)
def jump_distance(system: AlignedOutput) -> Floats:
    segments, jumps = system.aligned.jumps
    return system.mean(np.where(jumps > 0, jumps - 1, -jumps), segments)


@HYPOTHESIS.add(
    "breaks in word order",
    "The share of steps from one link of the output to the next that skip a linked source word.",
    _WORD_ORDER,
    code="FD3",
)
def discontinuity(system: AlignedOutput) -> Floats:
    segments, jumps = system.aligned.jumps
    return system.mean(np.abs(jumps) > 1, segments)
