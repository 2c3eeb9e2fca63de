"""One system's account: its gaps by cause, its recurring substitutions and its worst segments."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from mtwhy.arrays import Floats32, Ints
from mtwhy.explanation.causes.edits import Edits
from mtwhy.explanation.causes.evidence import Evidence
from mtwhy.explanation.causes.examples import Pick, pick_examples
from mtwhy.explanation.causes.points import GapSplit, PointsTable
from mtwhy.explanation.causes.table import CAUSE_IS_FAULT, CAUSES, NO_CAUSE
from mtwhy.metrics.measure import Measure
from mtwhy.results.causes import Substitution
from mtwhy.text.ragged import offsets_of

_Integer = TypeVar("_Integer", bound=np.signedinteger[Any])


@dataclass(frozen=True, eq=False)
class Account:
    causes: PointsTable = field(default_factory=dict)
    word_choice: PointsTable = field(default_factory=dict)
    examples: dict[str, list[Pick]] = field(default_factory=dict)
    segment_causes: list[str] = field(default_factory=list)
    """The cause that moves the first measure most in each segment, or an empty string."""
    baseline_faults: list[int] = field(default_factory=list)
    """The lines where that cause is a fault of the baseline's."""
    substitutions: list[Substitution] = field(default_factory=list)

    def __post_init__(self) -> None:
        # Read from the store, each segment would have its own copy of the name.
        self.segment_causes[:] = map(sys.intern, self.segment_causes)


def settle(measures: Sequence[Measure], splits: Sequence[GapSplit], shards: Sequence[Edits]) -> Account:
    """Examples are chosen by their harm in all these measures, and have their points in the first."""
    harm = np.zeros_like(splits[0].shares)
    for measure, split in zip(measures, splits, strict=True):
        harm -= measure.gain(split.shares) / max(np.abs(split.shares).sum(), 1e-12)
    marks = _renumbered([edits.evidence.marks for edits in shards], shards)
    evidence = Evidence(np.vstack([edits.evidence.plain for edits in shards]), marks)
    shares = splits[0].shares
    main = np.abs(shares).argmax(axis=1)
    main[np.abs(shares[np.arange(len(main)), main]) <= 1e-12] = NO_CAUSE
    is_fault = CAUSE_IS_FAULT[main]
    in_baseline = all_sizes(shards)[np.arange(len(main)), main] < 0
    named = {measure.name: split for measure, split in zip(measures, splits, strict=True)}
    return Account(
        causes={name: split.causes for name, split in named.items()},
        word_choice={name: split.word_choice for name, split in named.items() if split.word_choice},
        examples=pick_examples(evidence, harm, shares, 1 if measures[0].higher_is_better else -1),
        segment_causes=np.array([*(cause.name for cause in CAUSES), ""], object)[main].tolist(),
        baseline_faults=(np.flatnonzero(is_fault & in_baseline) + 1).tolist(),
    )


def all_sizes(shards: Sequence[Edits]) -> Floats32:
    return np.vstack([edits.sizes for edits in shards])


def all_lost_words(shards: Sequence[Edits]) -> Floats32:
    return np.vstack([edits.lost for edits in shards])


def all_substitutions(shards: Sequence[Edits]) -> Ints:
    return _renumbered([edits.substitutions for edits in shards], shards)


def _renumbered(tables: Sequence[NDArray[_Integer]], shards: Sequence[Edits]) -> NDArray[_Integer]:
    """Stacks tables whose rows begin with a segment of their shard, to number it in the whole test set."""
    starts = offsets_of([len(edits.present) for edits in shards])[:-1]
    joined = np.vstack(tables)
    joined[:, 0] += np.repeat(starts, [len(table) for table in tables])
    return joined
