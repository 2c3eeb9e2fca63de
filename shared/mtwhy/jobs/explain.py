"""The `explain` job: its preparation and its plan."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mtwhy.arrays import Floats
from mtwhy.corpus.annotations import read_scores
from mtwhy.corpus.subdocuments import Subdocuments, split_subdocuments
from mtwhy.errors import InputError
from mtwhy.explanation.causes.account import Account, all_sizes
from mtwhy.explanation.causes.edits import Edits, Translation
from mtwhy.explanation.causes.examples import with_texts
from mtwhy.explanation.causes.marks import Spans, mark_tokens
from mtwhy.explanation.causes.points import correct, fit_gap
from mtwhy.explanation.causes.steps import CAUSES, KNOWN_NAME, TERM, WORD_KINDS
from mtwhy.explanation.findings import write_findings
from mtwhy.explanation.pooling import Pool
from mtwhy.explanation.regression import Target, regress
from mtwhy.jobs import Job, score
from mtwhy.jobs import explain_tasks as tasks
from mtwhy.jobs.reading import read_parallel, text_of
from mtwhy.jobs.tagging import TagSource
from mtwhy.linguistics.entities import name_spans
from mtwhy.linguistics.glossary import find_phrases, read_glossary
from mtwhy.metrics.base import Scorer
from mtwhy.metrics.leaderboard import comparisons
from mtwhy.metrics.mean import MeanScore
from mtwhy.metrics.resampling import Resampler
from mtwhy.metrics.suite import metrics_of
from mtwhy.report.scores import explain_summary, explain_views
from mtwhy.results.explain import Explanation, SystemExplanation
from mtwhy.results.regression import Regression
from mtwhy.results.score import Scores
from mtwhy.results.views import Views
from mtwhy.runtime.runner import Runner
from mtwhy.runtime.store import Store, Stored
from mtwhy.specs.explain import ExplainSpec
from mtwhy.text.ragged import Ragged
from mtwhy.text.words import Words


@dataclass(frozen=True)
class ExplainInput:
    scoring: score.ScoreInput
    subdocuments: Subdocuments
    source: Stored[list[str]]
    outputs: dict[str, Stored[list[str]]]
    """In the order of their content, so that no figure depends on the systems' names or order."""
    references: Stored[list[list[str]]]
    training: Stored[list[list[str]]]
    rated: score.Rated | None
    terms: Spans | None
    names: TagSource | None


def prepare(spec: ExplainSpec, store: Store) -> ExplainInput:
    scoring = score.prepare(spec, store)
    test_set = scoring.test_set
    if test_set.source is None:
        raise InputError("There is no source text. Give it with -s, or name a test set with --test-set.")
    training = read_parallel(*spec.train, store) if spec.train else []
    outputs = {name: store.put(lines, list[str]) for name, lines in test_set.outputs.items()}
    return ExplainInput(
        scoring,
        split_subdocuments(test_set, spec.subdocument_size),
        store.put(test_set.source, list[str]),
        dict(sorted(outputs.items(), key=lambda item: (item[1].key, item[0]))),
        store.put(list(test_set.references.values()), list[list[str]]),
        store.put(training, list[list[str]]),
        _read_rated(spec, list(test_set.outputs), len(test_set), store),
        _find_terms(spec, test_set.source, store),
        TagSource.of("the source", test_set.source, spec.recogniser, None, store) if spec.names else None,
    )


def _find_terms(spec: ExplainSpec, source: list[str], store: Store) -> Spans | None:
    if spec.glossary is None:
        return None
    entries = read_glossary(spec.glossary.file, text_of(spec.glossary, store))
    return find_phrases(source, [entry.source for entry in entries], ignore_case=True)


def _marks(given: ExplainInput, source: Words, run: Runner) -> Ragged:
    spans: dict[int, Spans] = {TERM: given.terms or []}
    if given.names:
        tagged = given.names.tagged(run, entities=True)
        spans[KNOWN_NAME] = [name_spans(*pair) for pair in zip(given.source.value, tagged, strict=True)]
    return mark_tokens(source, spans)


def _read_rated(spec: ExplainSpec, systems: list[str], segments: int, store: Store) -> score.Rated | None:
    if spec.scores is None:
        return None
    text = text_of(spec.scores, store)
    values, unknown = read_scores(spec.scores.file, text, spec.scores_column, systems, segments)
    name = spec.scores.name
    name += "-scores" if name.lower() in (*spec.metrics, "system", "line", "cause") else ""
    notes = (
        [f"{name} also has scores for {', '.join(unknown[:10])}, which were not given."] if unknown else []
    )
    if np.isnan(values).any():
        notes.append(f"Differences in {name} are taken over the segments scored for both systems.")
    return score.Rated(
        MeanScore(name, not spec.scores_lower_is_better), dict(zip(systems, values, strict=True)), notes
    )


def plan(spec: ExplainSpec, given: ExplainInput, run: Runner) -> Explanation:
    scoring, store = given.scoring, run.store
    learning = tasks.learn_from_pool.call(
        "the source and all outputs",
        source=given.source,
        outputs=list(given.outputs.values()),
        references=given.references,
        training=given.training,
        language=spec.target_language,
    )
    [learnt], [checks], counted = run.together(
        "Scoring and training the aligner",
        [learning],
        [score.check_call(scoring, store)],
        score.statistics_calls(scoring),
    )
    by_shard = score.by_system(scoring, counted)
    statistics = score.gather_statistics(scoring, by_shard, given.rated)
    resampler = Resampler(scoring.test_set.units, spec.resamples, spec.seed)
    scores = score.assemble(spec, scoring, statistics, resampler, checks.value, given.rated)

    analysis = _Analysis(given, learnt.value, by_shard, scores.baseline, store.put(resampler), run)
    measured, pooled = analysis.measure()
    edits, views = analysis.diff_and_view(measured)
    accounts = analysis.account(edits, measured[scores.baseline])
    if given.rated:
        for name, shards in edits.items():
            gaps = given.rated.values[name] - given.rated.values[scores.baseline]
            if fitted := fit_gap(gaps, all_sizes([shard.value for shard in shards]), resampler):
                accounts[name] = replace(
                    accounts[name], causes={**accounts[name].causes, given.rated.metric.name: fitted}
                )
    features = np.stack([found.value.features for found in measured.values()])
    return _assemble(given, scores, accounts, views, _regress(given, features, pooled, statistics, spec.seed))


class _Analysis:
    """The stages that follow the pooled aligner, each a fan-out over systems."""

    def __init__(
        self,
        given: ExplainInput,
        pool: Pool,
        statistics: dict[str, list[Stored[dict[str, Floats]]]],
        baseline: str,
        resampler: Stored[Resampler],
        run: Runner,
    ) -> None:
        self.given, self.pool, self.statistics, self.baseline, self.run = (
            given,
            pool,
            statistics,
            baseline,
            run,
        )
        self.shared: dict[str, Any] = {"metrics": given.scoring.metrics, "resampler": resampler}
        self.source, self.traits = run.store.put(pool.source), run.store.put(pool.traits)
        self.words = dict(zip(given.outputs, pool.outputs, strict=True))
        self.stored_words = {name: run.store.put(words) for name, words in self.words.items()}

    def measure(self) -> tuple[dict[str, Stored[tasks.Measured]], Floats]:
        """Each system's links and features, and the features that need all systems."""
        put = self.run.store.put
        aligner, subdocuments = put(self.pool.aligner), put(self.given.subdocuments.numbers)
        calls = [
            tasks.measure.call(
                name, aligner=aligner, source=self.source, output=words, subdocuments=subdocuments
            )
            for name, words in self.stored_words.items()
        ]
        outputs = list(self.stored_words.values())
        together = tasks.measure_together.call("all outputs", outputs=outputs, subdocuments=subdocuments)
        [pooled], measured = self.run.together("Aligning and measuring", [together], calls)
        return dict(zip(self.words, measured, strict=True)), pooled.value

    def diff_and_view(
        self, measured: dict[str, Stored[tasks.Measured]]
    ) -> tuple[dict[str, list[Stored[Edits]]], dict[str, Views]]:
        scoring, put = self.given.scoring, self.run.store.put
        rows = [np.arange(shard.start, shard.stop) for shard in scoring.shards]
        marked = _marks(self.given, self.pool.source.words, self.run)
        marks = [put(marked.take(own).ids) for own in rows]
        sources = [put(self.pool.source.words.take(own)) for own in rows]
        translations = {
            name: [
                put(
                    Translation(
                        scoring.test_set.outputs[name][shard],
                        words.take(own),
                        measured[name].value.links.take(own),
                        counted.value,
                    )
                )
                for shard, own, counted in zip(scoring.shards, rows, self.statistics[name], strict=True)
            ]
            for name, words in self.words.items()
        }
        diffs = {
            name: [
                tasks.diff.call(
                    score.about(name, shard),
                    metrics=scoring.metrics,
                    traits=self.traits,
                    source=sources[number],
                    marks=marks[number],
                    baseline=translations[self.baseline][number],
                    system=translations[name][number],
                    references=scoring.references[number],
                )
                for number, shard in enumerate(scoring.shards)
            ]
            for name in self.words
            if name != self.baseline
        }
        references = put(self.pool.references)
        views = [
            tasks.view.call(
                name,
                references=references,
                output=words,
                statistics=self.statistics[name],
                baseline=None if name == self.baseline else self.stored_words[self.baseline],
                baseline_statistics=self.statistics[self.baseline],
                **self.shared,
            )
            for name, words in self.stored_words.items()
        ]
        viewed, *edits = self.run.together("Comparing with the baseline", views, *diffs.values())
        return dict(zip(diffs, edits, strict=True)), {
            name: found.value for name, found in zip(self.words, viewed, strict=True)
        }

    def account(
        self, edits: dict[str, list[Stored[Edits]]], measured: Stored[tasks.Measured]
    ) -> dict[str, Account]:
        """The baseline, having no other to compare with, gets the faults that show on its own."""
        baseline = self.baseline
        alone = tasks.account_alone.call(
            baseline,
            source=self.source,
            output=self.stored_words[baseline],
            measured=measured,
            traits=self.traits,
        )
        calls = [
            tasks.account.call(
                name,
                edits=shards,
                baseline=self.given.outputs[baseline],
                system=self.given.outputs[name],
                references=self.given.references,
                baseline_statistics=self.statistics[baseline],
                statistics=self.statistics[name],
                **self.shared,
            )
            for name, shards in edits.items()
        ]
        accounts = self.run.map("Counting points by cause", [*calls, alone])
        return {name: found.value for name, found in zip([*edits, baseline], accounts, strict=True)}


def _regress(
    given: ExplainInput, features: Floats, pooled: Floats, statistics: score.Statistics, seed: int
) -> Regression:
    subdocuments = given.subdocuments
    scorers: list[Scorer] = [
        *metrics_of(given.scoring.metrics.value),
        *([given.rated.metric] if given.rated else []),
    ]
    targets = []
    for scorer in scorers:
        totals = np.stack([subdocuments.totals(statistics[scorer.name][name]) for name in given.outputs])
        values = np.where(totals.any(axis=-1), scorer.score(totals), np.nan)
        targets.append(Target(scorer.name, scorer.higher_is_better, values))
    return regress(features, targets, list(given.outputs), subdocuments.domains, seed, pooled)


def _assemble(
    given: ExplainInput,
    scores: Scores,
    accounts: dict[str, Account],
    views: dict[str, Views],
    regression: Regression,
) -> Explanation:
    test_set = given.scoring.test_set
    count = len(test_set.outputs)
    unasked = {
        name for name, asked in (("names", given.names), ("terminology", given.terms)) if asked is None
    }
    tables = [
        {
            metric: {name: found for name, found in row.items() if name not in unasked}
            for metric, row in table.items()
        }
        for account in accounts.values()
        for table in (account.causes, account.word_choice)
    ]
    tables = correct(tables, comparisons(count, given.scoring.baseline is not None) / max(count - 1, 1))
    causes, kinds = (dict(zip(accounts, tables[part::2], strict=True)) for part in (0, 1))
    systems = []
    for system in scores.systems:
        name, account = system.name, accounts.get(system.name, Account())
        examples = {
            cause: [with_texts(pick, test_set, name, scores.baseline) for pick in picks]
            for cause, picks in account.examples.items()
        }
        systems.append(
            SystemExplanation(
                **dict(system),
                causes=causes.get(name, {}),
                word_choice=kinds.get(name, {}),
                substitutions=account.substitutions,
                examples=examples,
                views=views[name],
            )
        )
    by_segment = {name: found.segment_causes for name, found in accounts.items() if found.segment_causes}
    segments = scores.segments and scores.segments.model_copy(update={"causes": by_segment})
    return Explanation(
        **{**dict(scores), "job": "explain", "systems": systems, "segments": segments},
        findings=write_findings(scores, systems, regression),
        cause_info=[cause for cause in CAUSES if cause.name not in unasked],
        word_kinds=WORD_KINDS,
        regression=regression,
    )


JOB = Job(prepare, plan, Explanation, explain_summary, explain_views)
