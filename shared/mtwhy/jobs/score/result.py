"""From every measure's statistics to the result of `score`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mtwhy.arrays import Floats
from mtwhy.checking.files import mark_inherited
from mtwhy.corpus.testset import TestSet, fingerprint_of
from mtwhy.explanation.errors.measure import ErrorMeasure
from mtwhy.jobs.score.inputs import ScoreInput
from mtwhy.jobs.score.measuring import Measurements
from mtwhy.metrics.agreement import agreement_with_people
from mtwhy.metrics.leaderboard import comparisons, rank, score_systems
from mtwhy.metrics.measure import Measure
from mtwhy.metrics.resampling import MIN_DOCUMENTS, Resampler
from mtwhy.results.checks import Check
from mtwhy.results.score import MetricInfo, Score, Scores, Segments, SystemScores, TestSetInfo
from mtwhy.specs.score import ScoreSpec


def assemble(
    spec: ScoreSpec, given: ScoreInput, measured: Measurements, resampler: Resampler, checks: list[Check]
) -> Scores:
    """All but the findings, which `explain` draws from more, and the segments."""
    test_set, measures, statistics = given.test_set, measured.measures, measured.statistics
    ranking = rank(measures[0], statistics[measures[0].name])
    baseline = given.baseline or ranking[0]
    tests = comparisons(len(ranking), given.baseline is not None)

    def leaderboard(segments: slice | np.ndarray, resampler: Resampler) -> Mapping[str, dict[str, Score]]:
        """By system, then measure."""
        scores: dict[str, dict[str, Score]] = {name: {} for name in ranking}
        for measure in measures:
            rows = {name: own[segments] for name, own in statistics[measure.name].items()}
            for name, score in score_systems(measure, rows, baseline, resampler, tests).items():
                scores[name][measure.name] = score
        return scores

    overall = leaderboard(slice(None), resampler)
    domains = {
        domain: leaderboard(segments, resampler.within(segments))
        for domain, segments in test_set.domain_segments.items()
    }
    humans = [measure for measure in measures if _is_human(measure, spec)]
    return Scores(
        **_of_errors(spec, test_set, measures),
        baseline=baseline,
        baseline_given=given.baseline is not None,
        test_set=describe_test_set(test_set, resampler, spec.source_language, spec.target_language),
        metrics=[describe_measure(measure, measure in humans) for measure in measures],
        systems=[
            SystemScores(
                name=name, scores=overall[name], domains={d: found[name] for d, found in domains.items()}
            )
            for name in test_set.outputs
        ],
        ranking=ranking,
        agreement=[
            agreement_with_people(measure, human, statistics)
            for human in humans
            for measure in measures
            if measure is not human
        ],
        checks=mark_inherited(checks, test_set.outputs[baseline]) if given.baseline else checks,
        notes=_notes(given, measured),
    )


def list_segments(test_set: TestSet, measured: Measurements) -> Segments:
    """Its scores take much memory as Python's numbers, so it is made last."""
    statistics, measures = measured.statistics, measured.measures
    return Segments(
        ids=test_set.ids,
        source=test_set.source,
        references=test_set.references,
        domains=test_set.domains,
        documents=test_set.documents,
        outputs=test_set.outputs,
        scores={
            name: {m.name: _with_nones(m.segment_scores(statistics[m.name][name])) for m in measures}
            for name in test_set.outputs
        },
    )


def _of_errors(spec: ScoreSpec, test_set: TestSet, measures: list[Measure]) -> dict[str, Any]:
    """The fields that only measures of errors fill."""
    counted = [measure for measure in measures if isinstance(measure, ErrorMeasure)]
    if not counted:
        return {}
    from mtwhy.explanation.errors.agreement import error_agreements
    from mtwhy.report.mqm import mqm_table

    return {
        "error_agreement": error_agreements(counted, list(test_set.outputs), len(test_set)),
        "files": {"errors.tsv": mqm_table(counted, test_set)} if spec.keep_errors else {},
    }


def _is_human(measure: Measure, spec: ScoreSpec) -> bool:
    if isinstance(measure, ErrorMeasure) and measure.by_people:
        return True
    name = measure.name.lower()
    return not measure.is_overlap and (name in spec.human or name.removesuffix("-scores") in spec.human)


def describe_measure(measure: Measure, is_human: bool) -> MetricInfo:
    return MetricInfo(
        name=measure.name,
        label=measure.label,
        signature=measure.signature,
        higher_is_better=measure.higher_is_better,
        is_overlap=measure.is_overlap,
        is_human=is_human,
        split="errors" if isinstance(measure, ErrorMeasure) else "edits" if measure.rescores else "fit",
    )


def describe_test_set(
    test_set: TestSet, resampler: Resampler, source_language: str | None, target_language: str | None
) -> TestSetInfo:
    documents = _documents(test_set)
    return TestSetInfo(
        segments=len(test_set),
        documents=documents if documents >= MIN_DOCUMENTS else None,
        runs=None if documents >= MIN_DOCUMENTS else resampler.count,
        domains={domain: len(segments) for domain, segments in test_set.domain_segments.items()},
        references=list(test_set.references),
        source_language=source_language,
        target_language=target_language,
        fingerprint=fingerprint_of(test_set.source, test_set.references),
    )


def _documents(test_set: TestSet) -> int:
    return int(test_set.units.max()) + 1 if test_set.documents else 0


def _notes(given: ScoreInput, measured: Measurements) -> list[str]:
    notes = [*given.test_set.notes, *(given.overlap.value.notes if given.overlap else [])]
    for measure in measured.measures:
        notes += measure.notes(measured.statistics[measure.name])
    if 1 < (documents := _documents(given.test_set)) < MIN_DOCUMENTS:
        notes.append(
            f"With only {documents} documents, intervals resample runs of adjacent lines. "
            "A gap is reliable only if it holds across both the runs and the documents."
        )
    return notes


def _with_nones(scores: Floats) -> list[float | None]:
    listed: list[float | None] = scores.tolist()
    for segment in np.flatnonzero(np.isnan(scores)).tolist():
        listed[segment] = None
    return listed
