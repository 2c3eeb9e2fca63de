"""The edits between a system and the baseline on some segments, and what each does to the statistics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mtwhy.alignment.links import Links
from mtwhy.arrays import Bools, Floats, Floats32, Ids, Ints
from mtwhy.explanation.causes.evidence import Evidence, gather_evidence, signed_sizes
from mtwhy.explanation.causes.hybrids import OutputPair
from mtwhy.explanation.causes.labelling import label_edits
from mtwhy.explanation.causes.steps import STEPS
from mtwhy.explanation.causes.substitutions import find_substitutions
from mtwhy.explanation.causes.tokens import output_tokens, source_tokens
from mtwhy.explanation.causes.traits import Traits
from mtwhy.text.words import Words

Rescore = Callable[[Sequence[str], Ints], dict[str, Floats]]
"""Each metric's statistics for some outputs, given the segment of each."""


@dataclass(frozen=True, eq=False)
class Translation:
    """A system's output on some segments."""

    text: Sequence[str]
    words: Words
    links: Links
    statistics: dict[str, Floats]


@dataclass(frozen=True, eq=False)
class Edits:
    present: Bools
    """Shape (segments, steps). The rows of `changes` are its true cells, in order."""
    changes: dict[str, Floats32]
    """By metric, shape (rows, 2, statistics): what a step changes in the forward and the reverse order."""
    sizes: Floats32
    """Shape (segments, causes): see `signed_sizes`."""
    evidence: Evidence
    substitutions: Ints


def label_pair(
    source: Words, baseline: Translation, system: Translation, traits: Traits, marks: Ids | None = None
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
    source: Words, baseline: Translation, system: Translation, traits: Traits, marks: Ids, rescore: Rescore
) -> Edits:
    pair, evidence = label_pair(source, baseline, system, traits, marks)
    present = pair.steps_present()
    segments, steps = np.nonzero(present)
    all_steps: Ints = (present.astype(np.int64) @ (1 << np.arange(STEPS)))[segments]
    # Between a row's step and the next lie two texts: all steps up to it applied, or all those after it.
    inner = all_steps >> steps > 1
    so_far: Ints = all_steps & ((2 << steps) - 1)
    lines = np.repeat(segments[inner], 2)
    between = rescore(
        pair.hybrids(lines, np.column_stack([so_far, all_steps ^ so_far])[inner].ravel()), lines
    )
    opening = ~np.roll(inner, 1)
    changes = {}
    for metric, statistics in between.items():
        ends = np.stack([baseline.statistics[metric][segments], system.statistics[metric][segments]], axis=1)
        after = ends[:, ::-1].copy()
        after[inner] = statistics.reshape(-1, *ends.shape[1:])
        before = np.where(opening[:, None, None], ends, np.roll(after, 1, axis=0))
        changes[metric] = ((after - before) * np.array([[1], [-1]])).astype(np.float32)
    outputs = pair.baseline, pair.system
    return Edits(present, changes, signed_sizes(*outputs), evidence, find_substitutions(*outputs))
