"""Several results side by side: which of them can be joined, and what got worse."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from mtwhy.corpus.testset import TestSet, fingerprint_of
from mtwhy.metrics.resampling import Resampler
from mtwhy.metrics.significance import LEVEL, holm
from mtwhy.results.base import Estimate
from mtwhy.results.overview import NamedResult, Overview, SegmentScores, Setback, Trend
from mtwhy.results.score import MetricInfo, Score, Scores, SystemScores

CHANGING = "the changing system"


@dataclass(frozen=True)
class _Step:
    """One system in two results that follow each other in a trend."""

    metric: MetricInfo
    earlier: NamedResult
    before: SystemScores
    later: NamedResult
    after: SystemScores


def named_result(name: str, result: Scores, report: Path | None) -> NamedResult:
    """Keeps what an overview needs of the result's segments."""
    segments, fingerprint = result.segments, result.test_set.fingerprint
    if segments is None:
        return NamedResult(name, result, report, None, fingerprint)
    documents = TestSet(None, {}, segments.outputs, segments.domains, segments.documents).units
    scores = {
        system: {measure: np.array(column, float) for measure, column in own.items()}
        for system, own in segments.scores.items()
    }
    return NamedResult(
        name,
        result.model_copy(update={"segments": None}),
        report,
        SegmentScores(documents, scores),
        fingerprint or fingerprint_of(segments.source, segments.references),
    )


def compare_results(results: Sequence[NamedResult]) -> Overview:
    numbers: dict[object, int] = {}
    results = [
        replace(named, test_set=numbers.setdefault(_identity(named) or named.name, len(numbers) + 1))
        for named in results
    ]
    alike: dict[tuple[int, str, str], list[NamedResult]] = defaultdict(list)
    for named in results:
        for metric in named.result.metrics:
            alike[named.test_set, metric.name, metric.signature].append(named)
    trends = [
        Trend(group[0].result.metric(name), group, tracks)
        for (_, name, _), group in alike.items()
        if (tracks := _tracks(group, name))
    ]
    steps = [step for trend in trends for step in _steps(trend)]
    setbacks = [
        *_since_earlier_results(steps),
        *(own for named in results for own in _behind_baseline(named)),
    ]
    comparisons = len(steps) + sum(len(_against_baseline(named.result)) for named in results)
    return Overview(results, trends, _worst_first(setbacks), comparisons)


def _identity(named: NamedResult) -> tuple[str, str | None] | None:
    """None if the result does not show which test set it is of."""
    test_set, texts = named.result.test_set, named.fingerprint
    # References tell target languages apart, but one source is translated into many.
    return (texts, None if test_set.references else test_set.target_language) if texts else None


def _tracks(group: Sequence[NamedResult], measure: str) -> dict[str, list[SystemScores | None]]:
    """The systems that several results have, and any checkpoints: one under a new name in each result."""
    rated = [{s.name: s for s in named.result.systems if measure in s.scores} for named in group]
    uses = Counter(name for systems in rated for name in systems)
    tracks = {name: [systems.get(name) for systems in rated] for name, count in uses.items() if count > 1}
    lone = [[system for name, system in systems.items() if uses[name] == 1] for systems in rated]
    if max(map(len, lone)) == 1 and sum(map(len, lone)) > 1:
        tracks[CHANGING] = [own[0] if own else None for own in lone]
    return tracks


def _steps(trend: Trend) -> Iterator[_Step]:
    for track in trend.tracks.values():
        present = [(named, system) for named, system in zip(trend.results, track, strict=True) if system]
        for earlier, later in pairwise(present):
            if later[0].result.metrics[0].name == trend.metric.name:
                yield _Step(trend.metric, *earlier, *later)


def _since_earlier_results(steps: Sequence[_Step]) -> Iterator[Setback]:
    changes = [_change(step) for step in steps]
    p_values = holm(np.array([1.0 if p_value is None else p_value for _, p_value in changes]))
    for step, (change, tested), p_value in zip(steps, changes, p_values.tolist(), strict=True):
        if step.metric.gain(change) < 0:
            same_name = step.before.name == step.after.name
            yield Setback(
                result=step.later,
                system=step.after.name,
                against=step.earlier.name if same_name else f"{step.before.name} in {step.earlier.name}",
                metric=step.metric,
                change=change,
                level=step.before.scores[step.metric.name].value,
                reliable=None if tested is None else p_value < LEVEL,
            )


def _change(step: _Step) -> tuple[float, float | None]:
    """The change in score, and the p-value of a paired test on segment scores, if both results have them."""
    name = step.metric.name
    change = step.after.scores[name].value - step.before.scores[name].value
    earlier, later = step.earlier.segment_scores, step.later.segment_scores
    if not (earlier and later):
        return change, None
    gaps = later.scores[step.after.name][name] - earlier.scores[step.before.name][name]
    common = np.flatnonzero(~np.isnan(gaps))
    if not len(common):
        return change, None
    if len(common) < len(gaps):
        change = float(gaps[common].mean())
    resampler = Resampler(later.documents[common])
    shares = resampler.by_unit(gaps[common, None])[:, 0]
    return change, resampler.p_value(shares) if shares.sum() * change > 0 else 1.0


def _against_baseline(result: Scores) -> list[tuple[str, Score, Estimate]]:
    """Scores and gaps. To be behind a baseline that was picked for being best is no regression."""
    if not result.baseline_given and result.baseline == result.ranking[0]:
        return []
    scores = {system.name: system.scores.get(result.metrics[0].name) for system in result.systems}
    return [(name, score, score.difference) for name, score in scores.items() if score and score.difference]


def _behind_baseline(named: NamedResult) -> Iterator[Setback]:
    metric = named.result.metrics[0]
    for system, score, gap in _against_baseline(named.result):
        if metric.gain(gap.value) < 0:
            yield Setback(
                result=named,
                system=system,
                against=f"its baseline, {named.result.baseline}",
                metric=metric,
                change=gap.value,
                level=score.value - gap.value,
                reliable=score.significant,
            )


def _worst_first(setbacks: Sequence[Setback]) -> list[Setback]:
    """Reliable ones first. Points of different measures do not compare, so those go by their share."""
    in_points = len({setback.metric.name for setback in setbacks}) == 1

    def size(setback: Setback) -> float:
        return abs(setback.change) / (1 if in_points else max(abs(setback.level), 1e-9))

    return sorted(setbacks, key=lambda setback: (not setback.reliable, -size(setback)))
