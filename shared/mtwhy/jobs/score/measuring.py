"""The tasks of `score`, and the statistics of every measure gathered from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mtwhy.arrays import Floats, Ints, Numbers, narrowed
from mtwhy.checking.files import run_checks
from mtwhy.corpus.testset import TestSet
from mtwhy.explanation.errors.measure import ErrorMeasure
from mtwhy.jobs.score.inputs import ScoreInput
from mtwhy.jobs.shards import about
from mtwhy.metrics.measure import Batch, Measure
from mtwhy.metrics.suite import MetricPlan, segment_statistics
from mtwhy.results.checks import Check
from mtwhy.runtime.runner import Runner
from mtwhy.runtime.store import Store, Stored
from mtwhy.runtime.tasks import Call, task
from mtwhy.specs.checks import CHECKS_MEASURE

Counts = dict[str, Numbers]
"""By overlap metric: one row for each segment of a shard."""


@dataclass(frozen=True, eq=False)
class Measurements:
    measures: list[Measure]
    """As the job started them."""
    statistics: dict[str, dict[str, Floats]]
    """By measure, then system: one row for each segment."""
    counts: dict[str, list[Stored[Counts]]]
    """By system, then shard: the overlap metrics' part of the statistics, for tasks to read."""
    uncounted: list[Measure]
    """The other measures."""

    @property
    def of_checks(self) -> ErrorMeasure | None:
        """The checks' errors, if they are one of the measures."""
        counted = (measure for measure in self.measures if isinstance(measure, ErrorMeasure))
        return next((measure for measure in counted if measure.name == CHECKS_MEASURE), None)


@task()
def count_statistics(metrics: MetricPlan, outputs: list[str], references: list[list[str]]) -> Counts:
    found = segment_statistics(metrics, outputs, references)
    # Most are counts, which take half the memory as integers.
    return {name: narrowed(rows, np.int32) for name, rows in found.items()}


@task()
def check(without_outputs: TestSet, shards: list[list[str]]) -> list[Check]:
    """The outputs come as the shards that are stored anyway, one system's after another's."""
    names, lines = without_outputs.outputs, [line for shard in shards for line in shard]
    size = len(lines) // len(names)
    outputs = {name: lines[number * size : (number + 1) * size] for number, name in enumerate(names)}
    return run_checks(replace(without_outputs, outputs=outputs))


def check_call(
    test_set: TestSet, store: Store, outputs: Mapping[str, Sequence[Stored[list[str]]]] | None = None
) -> Call[list[Check]]:
    """`outputs` are the test set's, by system and shard, if they are stored already."""
    outputs = outputs or {name: [store.put(lines, list[str])] for name, lines in test_set.outputs.items()}
    return check.call(
        "all files",
        without_outputs=store.put(replace(test_set, outputs={name: [] for name in outputs})),
        shards=[shard for shards in outputs.values() for shard in shards],
    )


def counting_calls(given: ScoreInput) -> list[Call[Counts]]:
    """Shard by shard, since the systems' words are most alike on the same lines."""
    if given.overlap is None:
        return []
    return [
        count_statistics.call(
            about(name, shard), metrics=given.overlap, outputs=parts[number], references=references
        )
        for number, (shard, references) in enumerate(zip(given.shards, given.references, strict=True))
        for name, parts in given.outputs.items()
    ]


def measure_systems(given: ScoreInput, counted: Sequence[Stored[Counts]], run: Runner) -> Measurements:
    """Gathers the results of `counting_calls`, and has each other measure score all the outputs."""
    test_set, systems = given.test_set, list(given.outputs)
    counts = {name: list(counted[number :: len(systems)]) for number, name in enumerate(systems)}
    overlap = given.overlap.value.options.metrics if given.overlap else ()
    statistics: dict[str, dict[str, Floats]] = {metric: {} for metric in overlap}
    for name, stored in counts.items():
        parts = [part.value for part in stored]
        for metric in overlap:
            statistics[metric][name] = np.vstack([part[metric] for part in parts])
    measures = [measure.start(run) for measure in given.measures]
    uncounted = [measure for measure in measures if measure.name not in overlap]
    for measure in uncounted:
        outputs = [output for own in test_set.outputs.values() for output in own]
        segments = np.tile(np.arange(len(test_set)), len(systems))
        rows = measure.statistics(batch_of(test_set, outputs, segments, systems))
        statistics[measure.name] = dict(zip(systems, np.split(rows, len(systems)), strict=True))
    return Measurements(measures, statistics, counts, uncounted)


def batch_of(test_set: TestSet, outputs: Sequence[str], segments: Ints, systems: Sequence[str] = ()) -> Batch:
    return Batch(outputs, segments, test_set.source, list(test_set.references.values()), systems)
