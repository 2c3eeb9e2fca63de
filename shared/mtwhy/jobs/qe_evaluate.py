"""The `qe evaluate` job."""

from mtwhy.errors import InputError
from mtwhy.estimation.evaluation import evaluate, importance
from mtwhy.estimation.text import hter, word_tags
from mtwhy.jobs import Job, qe_predict
from mtwhy.report.estimation import evaluation_summary, evaluation_views
from mtwhy.results.estimation import Evaluated
from mtwhy.runtime.runner import Runner
from mtwhy.runtime.store import Store
from mtwhy.specs.estimation import EvaluateSpec


def prepare(spec: EvaluateSpec, store: Store) -> qe_predict.PredictInput:
    given = qe_predict.prepare(spec, store)
    if given.sample.labels is None and given.model.scale.name != "HTER":
        raise InputError(
            "The model was trained on your own labels, which post-edits do not give. Give --labels."
        )
    return given


def plan(spec: EvaluateSpec, given: qe_predict.PredictInput, run: Runner) -> Evaluated:
    model, sample, found = given.model, given.sample, qe_predict.predict_all(spec, given, run)
    labels = (
        hter(sample.outputs, sample.post_edits or [], model.languages)
        if sample.labels is None
        else sample.labels
    )
    actual = model.scale.badness(labels)
    tags = (
        word_tags(sample.outputs, sample.post_edits, model.knowledge.background.tokenised)
        if sample.post_edits
        else None
    )
    relied_on = importance(model.segments, found.features, model.features, actual)
    threshold = model.words.threshold if model.words else None
    return Evaluated(
        evaluation=evaluate(
            found, actual, model.scale, model.intervals, sample.source, tags, threshold, relied_on
        )
    )


JOB = Job(prepare, plan, Evaluated, evaluation_summary, evaluation_views)
