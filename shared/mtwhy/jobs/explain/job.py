"""The plan of the `explain` job."""

import numpy as np

from mtwhy.explanation.errors.recurring import RecurringErrors
from mtwhy.jobs import Job
from mtwhy.jobs.align.encoding import similarities_by_output
from mtwhy.jobs.check.summary import with_errors
from mtwhy.jobs.explain import tasks
from mtwhy.jobs.explain.checking import find_errors, with_training
from mtwhy.jobs.explain.errors import error_accountants, with_recurring_errors
from mtwhy.jobs.explain.inputs import ExplainInput, prepare
from mtwhy.jobs.explain.pairs import all_pairs
from mtwhy.jobs.explain.regression import regress_scores
from mtwhy.jobs.explain.rehearsal import compiling_meanwhile
from mtwhy.jobs.explain.result import assemble
from mtwhy.jobs.explain.stages import Analysis
from mtwhy.jobs.score import result as score_result
from mtwhy.jobs.score.measuring import check_call, counting_calls, measure_systems
from mtwhy.metrics.resampling import Resampler
from mtwhy.report.scores import explain_files, explain_summary
from mtwhy.results.explain import Explanation
from mtwhy.runtime.runner import Runner
from mtwhy.specs.explain import ExplainSpec


def plan(spec: ExplainSpec, given: ExplainInput, run: Runner) -> Explanation:
    scoring, store = given.scoring, run.store
    similarities = []
    if given.encoder:
        outputs = [output.value for output in given.outputs.values()]
        similarities = similarities_by_output(run, given.encoder, spec, given.source.value, outputs)
    learning = tasks.learn_from_pool.call(
        "the source and all outputs",
        source=given.source,
        outputs=list(given.outputs.values()),
        references=given.references,
        training=given.training,
        language=spec.target_language,
        aligner=spec.aligner,
        similarities=similarities,
    )
    with compiling_meanwhile(lambda: len(given.outputs) > 1 and run.has_spare_core()):
        [learnt], [checks], counted, tables, decoders = run.together(
            "Scoring and training the aligner",
            [learning],
            [check_call(scoring.test_set, store, scoring.outputs)],
            counting_calls(scoring),
            *([calls[name] for name in given.outputs if calls] for calls in (given.tables, given.decoders)),
        )
        measured = measure_systems(scoring, counted, run)
        resampler = Resampler(scoring.test_set.units, spec.resamples, spec.seed)
        scores = score_result.assemble(spec, scoring, measured, resampler, checks.value)

        analysis = Analysis(given, learnt.value, measured, scores.baseline, resampler, run)
        aligned, pooled = analysis.align(tables, similarities)
    edits, views = analysis.diff_and_view(aligned)
    accounts = analysis.account(edits)
    accounts = with_training(analysis, accounts) if spec.train else accounts
    if scoring.search or measured.of_checks:
        scores = with_errors(scores, find_errors(analysis, aligned), scoring.test_set, resampler)
    features = np.stack([found.value.features for found in aligned.values()])
    costs = np.stack([found.value for found in decoders]) if decoders else None
    regression = regress_scores(spec, given, measured, analysis.pool.source, features, pooled, costs)
    errors = error_accountants(scoring.test_set, measured, scores.baseline, resampler)
    links = {name: found.value.links for name, found in aligned.items()} if errors else {}
    finders = [
        RecurringErrors(own.measure, own.test_set, analysis.pool, analysis.words, links) for own in errors
    ]
    del analysis  # a large job's words would not fit beside its segments' scores
    segments = score_result.list_segments(scoring.test_set, measured)
    result = assemble(given, scores, segments, accounts, errors, views, regression)
    result = result.model_copy(update={"pairs": all_pairs(scores, measured, resampler)})
    return with_recurring_errors(result, finders, spec.keep_glossary)


JOB = Job(prepare, plan, Explanation, explain_summary, explain_files)
