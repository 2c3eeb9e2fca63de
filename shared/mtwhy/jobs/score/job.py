"""The plan of the `score` job."""

from mtwhy.explanation.findings.wording import with_findings
from mtwhy.jobs import Job
from mtwhy.jobs.score.inputs import ScoreInput, prepare
from mtwhy.jobs.score.measuring import check_call, counting_calls, measure_systems
from mtwhy.jobs.score.result import assemble, list_segments
from mtwhy.metrics.resampling import Resampler
from mtwhy.report.scores import score_files, score_summary
from mtwhy.results.score import Scores
from mtwhy.runtime.runner import Runner
from mtwhy.specs.score import ScoreSpec


def plan(spec: ScoreSpec, given: ScoreInput, run: Runner) -> Scores:
    checking = check_call(given.test_set, run.store, given.outputs)
    [checks], counted = run.together("Scoring", [checking], counting_calls(given))
    measured = measure_systems(given, counted, run)
    resampler = Resampler(given.test_set.units, spec.resamples, spec.seed)
    scores = assemble(spec, given, measured, resampler, checks.value)
    if errors := measured.of_checks or (given.search and given.search.measure(given.test_set, run)):
        from mtwhy.jobs.check.summary import with_errors

        scores = with_errors(scores, errors, given.test_set, resampler)
    elif spec.wants_checks:
        note = "Errors such as broken placeholders were not looked for. That needs the source, in -s."
        scores = scores.model_copy(update={"notes": [*scores.notes, note]})
    return with_findings(scores.model_copy(update={"segments": list_segments(given.test_set, measured)}))


JOB = Job(prepare, plan, Scores, score_summary, score_files)
