"""The tasks of `explain`. Edits and statistics come as lists, by shard."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mtwhy.alignment.links import Links
from mtwhy.arrays import Floats, Ids, Ints
from mtwhy.explanation.causes.account import Account, all_lost_words, all_substitutions, settle
from mtwhy.explanation.causes.edits import Edits, LinkedOutput, find_edits
from mtwhy.explanation.causes.points import split_gap
from mtwhy.explanation.causes.substitutions import recurring_substitutions
from mtwhy.explanation.causes.traits import Traits
from mtwhy.explanation.features import measure_pool, measure_system
from mtwhy.explanation.pooling import CodedSource, Pool, PooledAligner, pool_texts
from mtwhy.explanation.references import CodedReferences
from mtwhy.explanation.views import describe
from mtwhy.jobs.score.measuring import Counts
from mtwhy.metrics.resampling import Resampler
from mtwhy.metrics.suite import MetricPlan, metrics_of, segment_statistics
from mtwhy.results.views import Views
from mtwhy.runtime.tasks import task
from mtwhy.text.ragged import Ragged
from mtwhy.text.words import Words, locate_words

# Weak links still tell an omission from an addition.
_WEAKEST_LINK = 0.1


@dataclass(frozen=True, eq=False)
class AlignedSystem:
    links: Links
    features: Floats


@dataclass(frozen=True, eq=False)
class LinkedWords:
    words: Ragged
    links: Links


@task(time_limit=7200)
def learn_from_pool(
    source: list[str],
    outputs: list[list[str]],
    references: list[list[str]],
    training: list[list[str]],
    language: str | None,
    aligner: str,
    similarities: list[Links],
) -> Pool:
    return pool_texts(source, outputs, references, training, language, aligner, similarities)


@task(time_limit=1800)
def align_system(
    aligner: PooledAligner,
    source: CodedSource,
    output: Ragged,
    subdocuments: Ints,
    table: list[Floats],
    similarity: Links | None,
) -> AlignedSystem:
    bitext = source.beside(output, similarity)
    links = aligner.links(bitext, _WEAKEST_LINK)
    own_table = table[0] if table else None
    features = measure_system(aligner.lexicon, bitext, links, subdocuments, own_table, source.described)
    return AlignedSystem(links, features)


@task(time_limit=1800)
def measure_together(outputs: list[Ragged], subdocuments: Ints) -> Floats:
    return measure_pool(outputs, subdocuments)


@task()
def diff(
    metrics: MetricPlan | None,
    traits: Traits,
    source: Words,
    marks: Ids,
    texts: list[list[str]],
    linked: list[LinkedWords],
    statistics: list[Counts],
    references: list[list[str]],
    keep_texts: bool,
) -> Edits:
    """Each list of outputs has the baseline's, then the system's. Without metrics, `statistics` is empty."""
    baseline, system = (
        LinkedOutput(text, locate_words(own.words, text, traits.target_lengths), own.links, counts)
        for text, own, counts in zip(texts, linked, statistics or [{}, {}], strict=True)
    )

    def rescore(texts: Sequence[str], lines: Ints) -> Counts:
        assert metrics
        return segment_statistics(metrics, texts, references, lines)

    return find_edits(source, baseline, system, traits, marks, rescore if metrics else None, keep_texts)


@task(time_limit=1800)
def account(
    metrics: MetricPlan,
    edits: list[Edits],
    baseline: list[str],
    system: list[str],
    references: list[list[str]],
    baseline_statistics: list[Counts],
    statistics: list[Counts],
    resampler: Resampler,
) -> Account:
    measures = metrics_of(metrics)
    first = measures[0]
    before = {measure.name: _joined(baseline_statistics, measure.name) for measure in measures}
    present, lost = np.vstack([shard.present for shard in edits]), all_lost_words(edits)
    changes = (np.concatenate([shard.changes[m.name] for shard in edits]) for m in measures)
    splits = [
        split_gap(measure, before[measure.name], present, own, lost, resampler)
        for measure, own in zip(measures, changes, strict=True)
    ]
    only_first = replace(metrics, options=metrics.options.model_copy(update={"metrics": (first.name,)}))
    substitutions = recurring_substitutions(
        all_substitutions(edits),
        (baseline, system),
        (before[first.name], _joined(statistics, first.name)),
        first,
        lambda texts, lines: segment_statistics(only_first, texts, references, lines)[first.name],
    )
    return replace(settle(measures, splits, edits), substitutions=substitutions)


@task()
def view(references: CodedReferences, output: Ragged, baseline: Ragged | None, resampler: Resampler) -> Views:
    return describe(output, baseline, references, resampler)


def _joined(shards: Sequence[Counts], metric: str) -> Floats:
    return np.vstack([shard[metric] for shard in shards])
