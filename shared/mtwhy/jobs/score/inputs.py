"""The preparation of `score`: its test set and its measures, checked and stored in shards."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from mtwhy.corpus.subdocuments import SHARD_SEGMENTS, shards
from mtwhy.corpus.testset import TestSet
from mtwhy.jobs.measures.catalog import choose_measures
from mtwhy.jobs.test_sets import find_baseline, read_test_set
from mtwhy.metrics.measure import Measure
from mtwhy.metrics.suite import MetricPlan
from mtwhy.runtime.store import Store, Stored
from mtwhy.specs.score import ScoreSpec

if TYPE_CHECKING:
    from mtwhy.jobs.check.search import Search


@dataclass(frozen=True, kw_only=True)
class ScoreInput:
    test_set: TestSet
    baseline: str | None
    measures: list[Measure]
    """The first ranks the systems."""
    overlap: Stored[MetricPlan] | None
    """The overlap metrics among them, which are counted together, shard by shard."""
    shards: list[slice]
    references: list[Stored[list[list[str]]]]
    """By shard."""
    outputs: dict[str, list[Stored[list[str]]]]
    """By system, then shard."""
    search: "Search | None"
    """The error checks, if they are wanted and there is a source."""


def prepare(spec: ScoreSpec, store: Store) -> ScoreInput:
    return shard_test_set(spec, read_test_set(spec, store), store)


def shard_test_set(spec: ScoreSpec, test_set: TestSet, store: Store) -> ScoreInput:
    references, parts = list(test_set.references.values()), _shards(len(test_set))
    baseline = find_baseline(spec, list(test_set.outputs))
    chosen = choose_measures(spec, test_set, store)
    return ScoreInput(
        test_set=test_set,
        baseline=baseline,
        measures=chosen.measures,
        overlap=store.put(chosen.overlap) if chosen.overlap else None,
        shards=parts,
        search=_prepare_search(spec, store) if spec.wants_checks and test_set.source is not None else None,
        references=[store.share([lines[part] for lines in references], list[list[str]]) for part in parts],
        outputs={
            name: [store.share(lines[part], list[str]) for part in parts]
            for name, lines in test_set.outputs.items()
        },
    )


def _shards(segments: int) -> list[slice]:
    """A task's words are looked up once however often they occur, so a large test set gets larger tasks."""
    return shards(segments, SHARD_SEGMENTS * min(max(segments // 10_000, 1), 4))


def _prepare_search(spec: ScoreSpec, store: Store) -> "Search":
    from mtwhy.jobs.check.search import Search  # slow to import

    return Search.prepare(spec, store)
