"""The part of `qe train --encoder` that fine-tunes the encoder, as a chain of short tasks."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from mtwhy.arrays import Floats, Ints
from mtwhy.corpus.subdocuments import shards
from mtwhy.estimation import stack
from mtwhy.estimation.encoder import hints
from mtwhy.estimation.learners import Ensemble
from mtwhy.estimation.text import code, code_pairs
from mtwhy.jobs.backends import Machine, settle_machine
from mtwhy.jobs.qe.learning import FOLDS, Training
from mtwhy.jobs.qe.neural_tasks import fine_tune, judge_held_out
from mtwhy.neural.models import ModelHandle
from mtwhy.neural.quality import Checkpoint, HintedPairs, Judged, Lesson, layers_used
from mtwhy.runtime.runner import Runner
from mtwhy.runtime.store import Stored
from mtwhy.runtime.tasks import Call
from mtwhy.specs.estimation import QeTrainSpec

LEAST_SEGMENTS = 300
_LEAST_HELD_OUT = 200
# Of both sides: about a minute's work for one core with a base model in bf16, and three in fp32.
_LESSON_WORDS = 40_000
# A layer's gradients and their use take about as long as this many passes forwards.
_PASSES_TO_TRAIN = {"fp32": 2, "bf16": 4}


@dataclass(frozen=True, eq=False)
class LearntWords:
    """What the default model made of the training text's words."""

    counts: stack.EditCounts
    learners: Ensemble
    chances: Floats
    """Each from learners that had not seen its segment."""
    described: list[Stored[stack.Described]]
    labels: stack.Labels


def fine_tune_encoder(
    spec: QeTrainSpec, base: ModelHandle, run: Runner, training: Training, badness: Floats, words: LearntWords
) -> tuple[bytes, Judged]:
    """Returns the trained weights, and their estimates for the first folds, which are held out."""
    machine = settle_machine(spec, run)
    lessons = [_lessons(run, training, badness, words, fold) for fold in range(FOLDS)]
    held_out_folds = min(ceil(_LEAST_HELD_OUT * FOLDS / len(badness)), FOLDS // 3)
    held_out = [lesson for of_fold in lessons[:held_out_folds] for lesson in of_fold]
    taught = [lesson for of_fold in lessons[held_out_folds:] for lesson in of_fold]
    trained = _train(run, base, machine, taught * spec.epochs)
    calls = [
        judge_held_out.call(
            "the held-out segments",
            base=base,
            backend=machine.backend,
            trained=trained,
            pairs=run.store.put(own.value.pairs),
        )
        for own in held_out
    ]
    parts = [part.value for part in run.map("Trying the encoder on held-out segments", calls)]
    judged = Judged(
        np.concatenate([part.segments for part in parts]), np.concatenate([part.words for part in parts])
    )
    return trained.value.weights, judged


def _lessons(
    run: Runner, training: Training, badness: Floats, words: LearntWords, fold: int
) -> list[Stored[Lesson]]:
    """One fold's segments, in parts that each suit one task."""
    rows, labels = np.flatnonzero(training.folds == fold), words.labels
    sample = training.sample.take(rows)
    pairs = code_pairs(sample.source, sample.outputs, training.tokenised)
    source, outputs = pairs.source.joined(pairs.source_forms), pairs.target.joined(pairs.target_forms)
    edited, forms = code(sample.post_edits or [], training.tokenised)
    post_edits = edited.joined(forms)
    in_fold = labels.word_folds == fold
    hinted = hints(words.learners, words.described[fold].value.words, words.chances[in_fold])
    word_targets, source_targets = labels.words[in_fold], labels.source_words[labels.source_folds == fold]
    count = ceil((len(word_targets) + len(source_targets)) / _LESSON_WORDS)
    lessons = []
    for part in shards(len(rows), ceil(len(rows) / count)):
        own, of_source = _words_of(pairs.target.offsets, part), _words_of(pairs.source.offsets, part)
        texts = HintedPairs(source[part], outputs[part], hinted[own])
        targets = badness[rows[part]], word_targets[own], source_targets[of_source]
        lessons.append(run.store.put(Lesson(texts, *targets, post_edits[part])))
    return lessons


def _words_of(offsets: Ints, segments: slice) -> slice:
    return slice(offsets[segments.start], offsets[segments.stop])


def _train(
    run: Runner, base: ModelHandle, machine: Machine, lessons: Sequence[Stored[Lesson]]
) -> Stored[Checkpoint]:
    calls: list[Call[Checkpoint]] = []
    for turn, lesson in enumerate(lessons):
        start: Stored[Checkpoint] | None = Stored(calls[-1].key, Checkpoint, run.store) if calls else None
        about = f"part {turn + 1} of the fine-tuning"
        calls.append(
            fine_tune.call(
                about,
                base=base,
                backend=machine.backend,
                start=start,
                lesson=lesson,
                turn=turn,
                turns=len(lessons),
            )
        )
    config, example = base.config(), lessons[0].value.pairs
    kept, trained = layers_used(config)
    passes = (kept + _PASSES_TO_TRAIN[machine.backend.precision] * trained) * len(lessons)
    how_long = machine.estimate([*example.source, *example.outputs], config, passes)
    return run.chain(f"Fine-tuning the encoder{how_long}", calls)
