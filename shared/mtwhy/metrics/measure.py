"""What a measure of quality is: a row of numbers for each segment, and a score from their sum.

Ranking, intervals, tests, the gate, causes, regression and the report know nothing else of a measure.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from mtwhy.arrays import Bools, Floats, Ints
from mtwhy.metrics.batch import TokenisedBatch
from mtwhy.runtime.runner import Runner


@dataclass(frozen=True, eq=False)
class Batch:
    """Outputs to score. Output i translates the segment `segments[i]`."""

    outputs: Sequence[str]
    segments: Ints
    source: Sequence[str] | None
    """By segment."""
    references: Sequence[Sequence[str]]
    """By reference, then segment. A blank one is absent."""
    systems: Sequence[str] = ()
    """If the outputs are those of whole systems, one after another: their names."""

    @cached_property
    def tokenised(self) -> TokenisedBatch:
        """Shared by the metrics that count tokens."""
        return TokenisedBatch(self.outputs, self.references, self.segments)

    def by_system(self) -> dict[str, list[str]]:
        size = len(self.outputs) // len(self.systems)
        return {name: list(self.outputs[i * size : (i + 1) * size]) for i, name in enumerate(self.systems)}

    def references_of(self, segment: int) -> list[str]:
        """Those that are not blank. Where all are blank, the first counts, as an empty sentence."""
        texts = [reference[segment] for reference in self.references]
        return [text for text in texts if text.strip()] or texts[:1]


@dataclass(frozen=True, eq=False)
class Measure(ABC):
    name: str
    label: str
    signature: str
    """All the settings that the scores depend on."""

    rescores: ClassVar[bool] = True
    """Whether it can score any text. Then its gaps are split by edit accounting, and otherwise by a fit."""
    is_overlap: ClassVar[bool] = False
    """Whether it only counts what an output shares with a reference."""

    @property
    def higher_is_better(self) -> bool:
        return True

    @property
    def needs_source(self) -> bool:
        return False

    @property
    def needs_references(self) -> bool:
        return True

    def start(self, run: Runner) -> "Measure":
        """The measure as one job uses it. A costly one keeps the runner, to hand out tasks of its own."""
        return self

    @abstractmethod
    def statistics(self, batch: Batch) -> Floats:
        """One row for each output."""

    @abstractmethod
    def score(self, totals: Floats) -> Floats:
        """Scores from summed rows, which may be fractional: shape (..., k) to (...). Never NaN."""

    def scored(self, statistics: Floats) -> Bools:
        """Which rows have a score. The others are all zeros."""
        return np.ones(len(statistics), np.bool_)

    def segment_scores(self, statistics: Floats) -> Floats:
        """The score of each row on its own; NaN where it has none."""
        return np.where(self.scored(statistics), self.score(statistics), np.nan)

    def notes(self, statistics: Mapping[str, Floats]) -> list[str]:
        """What a reader should know of these scores, given each system's rows."""
        return []

    def gain(self, points: Floats) -> Floats:
        """A change in score, signed so that more is better."""
        return points if self.higher_is_better else -points


@dataclass(frozen=True, eq=False)
class OverlapMetric(Measure):
    """Counts what an output shares with its references. These metrics are computed together, in percent."""

    is_overlap = True


@dataclass(frozen=True, eq=False)
class MeanMeasure(Measure):
    """The mean of segment scores. A row begins with the segment's score and a 1."""

    def score(self, totals: Floats) -> Floats:
        return ratio(totals[..., 0], totals[..., 1])

    def scored(self, statistics: Floats) -> Bools:
        return statistics[:, 1] > 0


def mean_statistics(scores: Floats) -> Floats:
    """The rows of a `MeanMeasure`, from one score for each segment, NaN where there is none."""
    return np.column_stack([np.nan_to_num(scores), ~np.isnan(scores)])


def ratio(above: Floats, below: Floats, otherwise: Floats | float = 0.0) -> Floats:
    """`above / below` where `below` is positive."""
    positive = below > 0
    return np.where(positive, above / np.where(positive, below, 1), otherwise)
