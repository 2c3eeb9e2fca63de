"""The edits between a system and the baseline, and what each step of them does to a measure's statistics.

A worked example, with three steps present:

    baseline   Der Zug fährt um 18 Uhr ab und hält in jeder Stadt.
    system     Die Bahn fährt um 19 Uhr ab.

    first order                                        second order
    Der Zug fährt um 19 Uhr ab und ...    numbers      Die Bahn fährt um 18 Uhr ab und ...    word choice
    Die Bahn fährt um 19 Uhr ab und ...   word choice  Die Bahn fährt um 19 Uhr ab und ...    numbers
    Die Bahn fährt um 19 Uhr ab.          dropped      Die Bahn fährt um 19 Uhr ab.           dropped

Each order leads from the baseline to the system, and the system's fault comes last in both. The three texts
in between are scored. A step's change is the statistics after it less those before it, so in either order the
changes sum to the whole difference. `points.py` turns them into points, and averages the two orders.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mtwhy.alignment.links import Links
from mtwhy.arrays import Bools, Floats, Floats32, Ids, Ints, Numbers, narrowed
from mtwhy.explanation.causes.evidence import Evidence, gather_evidence, signed_sizes
from mtwhy.explanation.causes.hybrids import ALL_STEPS, OutputPair
from mtwhy.explanation.causes.labelling import label_edits
from mtwhy.explanation.causes.lost_words import count_lost_words
from mtwhy.explanation.causes.substitutions import find_substitutions
from mtwhy.explanation.causes.table import CAUSES, ORDERS, STEPS, steps_of
from mtwhy.explanation.causes.tokens import output_tokens, source_tokens
from mtwhy.explanation.causes.traits import Traits
from mtwhy.text.words import Words

Rescore = Callable[[Sequence[str], Ints], dict[str, Floats]]
"""Each metric's statistics for some outputs, given the segment of each."""


@dataclass(frozen=True, eq=False)
class LinkedOutput:
    """A system's output on some segments."""

    text: Sequence[str]
    words: Words
    links: Links
    statistics: dict[str, Floats]


@dataclass(frozen=True, eq=False)
class TextsBetween:
    """The texts on the way from the baseline's outputs to the system's."""

    present: Bools
    """Shape (segments, steps): the steps that change each segment."""
    texts: list[str]
    segments: Ints
    """The segment of each text."""
    ends: Ints
    """Shape (true cells of `present`, orders, 2): the texts before and after each step.

    They are numbered through the baseline's outputs, the system's, and then `texts`.
    """

    def changes(self, baseline: Floats, system: Floats, between: Floats) -> Numbers:
        """What each step changes, from the statistics of both outputs and of `texts`.

        Shape (true cells of `present`, orders, statistics), as float32 or int16.
        """
        rows = np.vstack([baseline, system, between.reshape(-1, baseline.shape[1])])
        changes = (rows[self.ends[..., 1]] - rows[self.ends[..., 0]]).astype(np.float32)
        # Most are small counts, and they are the bulk of what a large job stores.
        return narrowed(changes, np.int16)


@dataclass(frozen=True, eq=False, kw_only=True)
class Edits:
    present: Bools
    """Shape (segments, steps). The rows of `changes` are its true cells, in order."""
    changes: dict[str, Numbers]
    """By overlap metric: see `TextsBetween.changes`."""
    between: TextsBetween | None
    """For the other measures to score. They may be costly, so here the kinds of a cause are one step."""
    sizes: Floats32
    """Shape (segments, causes): see `signed_sizes`."""
    lost: Floats32
    """See `count_lost_words`."""
    evidence: Evidence
    substitutions: Ints


def label_pair(
    source: Words, baseline: LinkedOutput, system: LinkedOutput, traits: Traits, marks: Ids | None = None
) -> tuple[OutputPair, Evidence]:
    tokens, offsets = source_tokens(source, traits, marks), source.text.offsets
    before, after = (
        output_tokens(one.words, one.links, tokens, offsets, traits) for one in (baseline, system)
    )
    swapped = np.array([one > two for one, two in zip(baseline.text, system.text, strict=True)])
    label_edits(before, after, tokens, offsets, swapped, traits.length_ratio)
    pair = OutputPair(before, after, baseline.text, system.text, swapped)
    return pair, gather_evidence(tokens, offsets, before, after)


def find_edits(
    source: Words,
    baseline: LinkedOutput,
    system: LinkedOutput,
    traits: Traits,
    marks: Ids,
    rescore: Rescore | None,
    keep_texts: bool,
) -> Edits:
    pair, evidence = label_pair(source, baseline, system, traits, marks)
    present, changes = pair.steps_present(), {}
    if rescore:
        between = texts_between(pair, present, merge_kinds=False)
        changes = {
            metric: between.changes(baseline.statistics[metric], system.statistics[metric], rows)
            for metric, rows in rescore(between.texts, between.segments).items()
        }
    return Edits(
        present=present,
        changes=changes,
        between=texts_between(pair, present, merge_kinds=True) if keep_texts else None,
        sizes=signed_sizes(pair.baseline, pair.system),
        lost=count_lost_words(pair.baseline, pair.system),
        evidence=evidence,
        substitutions=find_substitutions(pair.baseline, pair.system),
    )


def texts_between(pair: OutputPair, present: Bools, merge_kinds: bool) -> TextsBetween:
    """With `merge_kinds`, the steps of a cause's kinds are applied together, in the name of the first."""
    bits = present << np.arange(STEPS)  # a set of steps is an integer, with one bit for each
    for first, *others in (steps_of(cause) for cause in CAUSES if cause.kinds and merge_kinds):
        bits[:, first] += bits[:, others].sum(axis=1)
        bits[:, others] = 0
    taken = bits > 0
    after = np.column_stack(
        [np.cumsum(bits[:, order], axis=1)[:, order.argsort()][taken] for order in ORDERS]
    )
    applied = np.stack([after - bits[taken][:, None], after], axis=-1)
    segments = np.broadcast_to(np.nonzero(taken)[0][:, None, None], applied.shape)
    is_system = applied == bits.sum(axis=1)[segments]
    is_between = (applied > 0) & ~is_system
    keys, numbers = np.unique((segments << STEPS | applied)[is_between], return_inverse=True)
    ends = segments + len(present) * is_system
    ends[is_between] = 2 * len(present) + numbers
    return TextsBetween(taken, pair.hybrids(keys >> STEPS, keys & ALL_STEPS), keys >> STEPS, ends)
