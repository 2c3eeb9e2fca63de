"""The `qe train` job."""

from dataclasses import dataclass, replace

import numpy as np

from mtwhy.arrays import Bools, Floats
from mtwhy.errors import InputError
from mtwhy.estimation import stack
from mtwhy.estimation.caveats import caveats
from mtwhy.estimation.encoder import ENCODER_FEATURE, SEGMENT_POWER, Blend, TunedEncoder, word_chances
from mtwhy.estimation.evaluation import best_threshold, evaluate, importance
from mtwhy.estimation.gross_errors import GrossErrorModel, adequacy_features
from mtwhy.estimation.learners import Ensemble
from mtwhy.estimation.model import (
    Estimator,
    Intervals,
    Predicted,
    WordModel,
    matrix,
    own_features,
)
from mtwhy.estimation.saved import dump_estimator
from mtwhy.estimation.text import code, word_tags
from mtwhy.estimation.text_models import Observed, join_features
from mtwhy.jobs import Job
from mtwhy.jobs.qe import learning as qe_learning
from mtwhy.jobs.qe.fine_tuning import LEAST_SEGMENTS, LearntWords, fine_tune_encoder
from mtwhy.jobs.qe.fitting import FITS, Fitted, Rows, held_out_predictions, train_svr
from mtwhy.jobs.qe.learning import FOLDS, PLANTED_PER_FOLD, Fold, Learnt, Prepared
from mtwhy.neural.models import ModelHandle, find_model
from mtwhy.report.estimation import evaluation_files, evaluation_summary
from mtwhy.results.estimation import Evaluation, TrainedEstimator
from mtwhy.runtime.runner import Runner
from mtwhy.runtime.store import Store, Stored
from mtwhy.runtime.tasks import task
from mtwhy.specs.estimation import QeTrainSpec
from mtwhy.text.ragged import select_runs


@dataclass(frozen=True)
class TrainInput:
    learning: Prepared
    base: ModelHandle | None
    """The encoder to fine-tune."""


def prepare(spec: QeTrainSpec, store: Store) -> TrainInput:
    if spec.only_features and not (spec.features and spec.model == "svr"):
        raise InputError("--only-features needs --features and --model svr.")
    if spec.encoder and spec.model == "svr":
        raise InputError("--encoder builds on the default model. Leave out --model svr.")
    given = qe_learning.prepare(spec, store)
    if spec.encoder and len(given.training.sample) < LEAST_SEGMENTS:
        raise InputError(
            f"{spec.source.file}: fine-tuning an encoder needs {LEAST_SEGMENTS} segments or more. "
            "Give more, or leave out --encoder."
        )
    return TrainInput(given, find_model(spec.encoder_model) if spec.encoder else None)


def _joined(folds: list[Fold]) -> tuple[Observed, Observed]:
    seen = Observed.join([fold.observed.tokens_only() for fold in folds])
    return seen, Observed.join([fold.edited for fold in folds])


@task(time_limit=3600)
def number_contexts(folds: list[Fold]) -> stack.Numbers:
    return stack.number_all(*_joined(folds))


@task(time_limit=3600)
def count_all(numbers: stack.Numbers, labels: stack.Labels) -> stack.EditCounts:
    counts = stack.count_edits(numbers, labels, -1)
    return stack.EditCounts(counts.target.compacted(), counts.source.compacted())


@task(time_limit=3600)
def describe_fold(numbers: stack.Numbers, labels: stack.Labels, own: Fold, fold: int) -> stack.Described:
    return stack.describe(own.observed, stack.count_edits(numbers, labels, fold))


@task(time_limit=3600)
def fit_words(described: list[stack.Described], labels: stack.Labels, held_out: int) -> Fitted:
    kept = [fold for fold in range(FOLDS) if fold % FITS != held_out]
    targets = [labels.words[labels.word_folds == fold] for fold in kept]
    learners = stack.fit_words([described[fold].words for fold in kept], targets, held_out)
    return Fitted(
        learners, np.concatenate([learners.predict(own.words) for own in described[held_out::FITS]])
    )


@task(time_limit=3600)
def fit_segments(rows: Rows, names: list[str], held_out: int) -> Fitted:
    values, out = matrix(rows.features, names), rows.folds % FITS == held_out
    learners = stack.fit_segments(values[~out], rows.badness[~out])
    return Fitted(learners, learners.predict(values[out]))


@task(time_limit=3600)
def fit_gross_errors(folds: list[Fold], rows: Rows, held_out: int) -> GrossErrorModel:
    kept = [number for number in range(FOLDS) if number % FITS != held_out]
    real = [adequacy_features(folds[number].observed)[:PLANTED_PER_FOLD] for number in kept]
    badness = [rows.badness[rows.folds == number][:PLANTED_PER_FOLD] for number in kept]
    planted = [folds[number].planted for number in kept]
    return GrossErrorModel.fit(np.vstack(real), np.concatenate(badness), np.vstack(planted))


def _learn_gross_errors(
    run: Runner, learnt: Learnt, rows: Stored[Rows], predicted: Floats
) -> tuple[GrossErrorModel, Floats]:
    """Returns the model, and the first segments' predictions as models that had not seen them adjust them."""
    calls = [
        fit_gross_errors.call(f"fit {fit + 1}", folds=learnt.folds, rows=rows, held_out=fit)
        for fit in range(FITS)
    ]
    fits = [fit.value for fit in run.map("Learning gross errors", calls)]
    adjusted = predicted.copy()
    for number, fold in enumerate(learnt.folds):
        own = learnt.training.folds[: len(predicted)] == number
        if own.any():
            adequacy = adequacy_features(fold.value.observed)
            adjusted[own] = fits[number % FITS].adjusted(predicted[own], adequacy)
    return GrossErrorModel([trees for fit in fits for trees in fit.classifiers]), adjusted


def _label(learnt: Learnt, targets: Floats) -> stack.Labels:
    (seen, edited), folds = _joined([fold.value for fold in learnt.folds]), learnt.training.folds
    return stack.Labels(
        targets,
        stack.source_targets(seen, edited, learnt.badness),
        *(folds[side.rows] for side in (seen.target, seen.source, edited.target)),
    )


def _learn_words(run: Runner, learnt: Learnt, targets: Floats) -> LearntWords:
    """Also adds the words' summary to `learnt.features`."""
    labelled = _label(learnt, targets)
    labels, word_folds = run.store.put(labelled), labelled.word_folds
    numbers = run.one("Listing contexts", number_contexts.call("all segments", folds=learnt.folds))
    [counts], described = run.together(
        "Learning what gets edited",
        [count_all.call("all segments", numbers=numbers, labels=labels)],
        [
            describe_fold.call(f"fold {fold + 1}", numbers=numbers, labels=labels, own=own, fold=fold)
            for fold, own in enumerate(learnt.folds)
        ],
    )
    fits = run.map(
        "Fitting words",
        [
            fit_words.call(f"fit {fit + 1}", described=described, labels=labels, held_out=fit)
            for fit in range(FITS)
        ],
    )
    chances = held_out_predictions(fits, word_folds)
    learnt.features.update(
        join_features(
            [stack.summarise(own.value, chances[word_folds == fold]) for fold, own in enumerate(described)]
        )
    )
    return LearntWords(
        counts.value, Ensemble.join([fit.value.learners for fit in fits]), chances, described, labelled
    )


def _learn_segments(
    run: Runner, rows: Stored[Rows], names: list[str]
) -> tuple[Ensemble, list[Stored[Fitted]]]:
    calls = [fit_segments.call(f"fit {fit + 1}", rows=rows, names=names, held_out=fit) for fit in range(FITS)]
    fits = run.map("Fitting segments", calls)
    return Ensemble.join([fit.value.learners for fit in fits]), fits


def _evaluate(
    model: Estimator,
    learnt: Learnt,
    predicted: Floats,
    chances: Floats,
    tags: Bools | None,
    relied_on: dict[str, float],
) -> Evaluation:
    """Judges the held-out predictions, which are of the first segments of the training sample."""
    training, sample = learnt.training, learnt.training.sample
    text, forms = code(sample.outputs, training.tokenised)
    order = np.argsort(training.lines[: len(predicted)])
    tokens, _ = select_runs(text.offsets, order)
    found = Predicted(
        predicted[order],
        {},
        text.take(order).joined(forms),
        chances[tokens] if model.words else chances,
        text.lengths[order],
    )
    truth = sample.take(order).truth(learnt.badness[order], None if tags is None else tags[tokens])
    return sample.with_file_lines(evaluate(model, found, truth, relied_on), training.lines[order])


def plan(spec: QeTrainSpec, given: TrainInput, run: Runner) -> TrainedEstimator:
    learnt = qe_learning.learn(
        spec, given.learning, run, tables=spec.model == "svr" and not spec.only_features
    )
    training, sample, badness = learnt.training, learnt.training.sample, learnt.badness
    tags = word_tags(sample.outputs, sample.post_edits, training.tokenised) if sample.post_edits else None
    words, chances = None, np.zeros(0)
    if spec.model == "stacked":
        targets = (
            badness[code(sample.outputs, training.tokenised)[0].rows] if tags is None else tags.astype(float)
        )
        words = _learn_words(run, learnt, targets)
        chances = words.chances
    names = list(own_features(sample.features) if spec.only_features else learnt.features)
    rows = run.store.put(Rows(learnt.features, badness, training.folds))
    segments, fits = _learn_segments(run, rows, names) if words else train_svr(run, rows, names)
    predicted = held_out_predictions(fits, training.folds)
    features = learnt.features
    encoder, gross_errors, word_model = None, None, None
    if words and given.base:
        weights, judged = fine_tune_encoder(spec, given.base, run, training, badness, words)
        # From here on, only the segments that the encoder did not learn from can show how good the model is.
        predicted, chances = predicted[: len(judged.segments)], chances[: len(judged.words)]
        encoder = TunedEncoder(
            given.base,
            weights,
            Blend.fit(judged.segments, predicted, badness[: len(predicted)], SEGMENT_POWER),
            Blend.fit(word_chances(judged, chances), chances, words.labels.words[: len(chances)]),
        )
        predicted, chances = encoder.segments.of(judged.segments, predicted), encoder.chances(judged, chances)
        features = features | {ENCODER_FEATURE: judged.segments}
    if words:
        gross_errors, predicted = _learn_gross_errors(run, learnt, rows, predicted)
        threshold = None if tags is None else best_threshold(chances, tags[: len(chances)])
        word_model = WordModel(words.counts, words.learners, threshold)
    model = Estimator(
        languages=spec.languages,
        scale=learnt.scale,
        feature_models=learnt.feature_models,
        analysers=given.learning.analysers,
        words=word_model,
        own_features=list(sample.features),
        features=names,
        segments=segments,
        intervals=Intervals.calibrated(predicted, badness[: len(predicted)]),
        gross_errors=gross_errors,
        encoder=encoder,
    )

    unseen = np.flatnonzero(training.folds[: len(predicted)] % FITS == 0)
    relied_on = importance(
        replace(model, segments=fits[0].value.learners),
        {name: values[unseen] for name, values in features.items()},
        badness[unseen],
    )
    evaluation = _evaluate(model, learnt, predicted, chances, tags, relied_on)
    model = replace(model, held_out_pearson=(evaluation.pearson.low, evaluation.pearson.high))
    return TrainedEstimator(
        files=dump_estimator(model),
        evaluation=evaluation,
        features=names,
        cross_validated=encoder is None,
        notes=learnt.notes + caveats(model),
    )


JOB = Job(prepare, plan, TrainedEstimator, evaluation_summary, evaluation_files)
