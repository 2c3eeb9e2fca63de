"""Several results side by side. An overview is drawn from stored results, and is not stored itself."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mtwhy.results.score import MetricInfo, Scores, SystemScores


@dataclass(frozen=True, eq=False)
class SegmentScores:
    """What a paired test between two results needs of each, in NumPy arrays."""

    documents: Any
    scores: dict[str, dict[str, Any]]
    """By system, then measure; NaN where there is none."""


@dataclass(frozen=True, eq=False)
class NamedResult:
    name: str
    result: Scores
    """Without its segments, whose texts would fill the memory in a long series."""
    report: Path | None
    segment_scores: SegmentScores | None
    fingerprint: str | None
    """Of its test set, if the result shows which that is."""
    test_set: int = 0
    """Results with one number are of one test set."""


@dataclass(frozen=True, eq=False)
class Trend:
    """Results of one test set, in a measure that has one signature in all of them."""

    metric: MetricInfo
    results: list[NamedResult]
    tracks: dict[str, list[SystemScores | None]]
    """By system, with an entry for each result."""


@dataclass(frozen=True, kw_only=True)
class Setback:
    """A system that is worse than in the result before, or than the baseline of its own result."""

    result: NamedResult
    system: str
    against: str
    metric: MetricInfo
    change: float
    level: float
    """The score that it is compared with."""
    reliable: bool | None
    """None if it could not be tested, for lack of segments.tsv."""


@dataclass(frozen=True)
class Overview:
    results: list[NamedResult]
    """In the order given."""
    trends: list[Trend]
    regressions: list[Setback]
    """Worst first."""
    comparisons: int
    """How often a system was compared with an earlier result or with a chosen baseline."""

    @property
    def all_clear(self) -> str:
        """What to say if there is no regression."""
        if not self.comparisons:
            return "Nothing could be compared: no two results share a test set, a system and a signature."
        return f"No system got worse, in {self.comparisons} comparison{'s' * (self.comparisons > 1)}."

    def why_apart(self, named: NamedResult, measure: str) -> str | None:
        """Why this result's scores in that measure join no trend. None if they do."""
        if any(trend.metric.name == measure and named in trend.results for trend in self.trends):
            return None
        if all(metric.name != measure for metric in named.result.metrics):
            return "it lacks this measure"
        signatures = {
            metric.signature
            for other in self.results
            if other is not named and other.test_set == named.test_set
            for metric in other.result.metrics
            if metric.name == measure
        }
        if not signatures:
            return "no other result is of this test set and measure"
        if named.result.metric(measure).signature not in signatures:
            return "its signature differs from that of the other results on this test set"
        return "the other results on this test set have other systems"
