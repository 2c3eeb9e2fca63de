"""The stages of `explain` that compare the systems' texts."""

from dataclasses import replace

import numpy as np

from mtwhy.alignment.links import Links
from mtwhy.arrays import Floats
from mtwhy.explanation.causes.account import Account
from mtwhy.explanation.causes.edits import Edits
from mtwhy.explanation.causes.marks import Spans, mark_tokens
from mtwhy.explanation.causes.table import step_of
from mtwhy.explanation.pooling import Pool
from mtwhy.explanation.references import CodedReferences
from mtwhy.explanation.views import score_by_length
from mtwhy.jobs.explain import tasks
from mtwhy.jobs.explain.accounting import Accountant
from mtwhy.jobs.explain.inputs import ExplainInput
from mtwhy.jobs.score.measuring import Measurements
from mtwhy.jobs.shards import about
from mtwhy.linguistics.entities.names import name_spans
from mtwhy.metrics.resampling import Resampler
from mtwhy.results.views import Views
from mtwhy.runtime.runner import Runner
from mtwhy.runtime.store import Stored
from mtwhy.runtime.tasks import Call
from mtwhy.text.ragged import Ragged
from mtwhy.text.words import Words

_NO_VIEWS = Views(
    word_accuracy=[], by_length=[], words_gained=[], words_lost=[], ngrams_gained=[], ngrams_lost=[]
)


class Analysis:
    """The stages that follow the pooled aligner, each a fan-out over systems."""

    def __init__(
        self,
        given: ExplainInput,
        pool: Pool,
        measured: Measurements,
        baseline: str,
        resampler: Resampler,
        run: Runner,
    ) -> None:
        self.given, self.pool, self.run = given, pool, run
        self.measured, self.baseline, self.resampler = measured, baseline, resampler
        self.stored_resampler = run.store.put(resampler)
        self.source, self.traits = run.store.share(pool.source), run.store.share(pool.traits)
        self.words = dict(zip(given.outputs, pool.outputs, strict=True))
        self.stored_words = {name: run.store.share(words) for name, words in self.words.items()}

    def align(
        self, tables: list[Stored[Floats]], similarities: list[Stored[Links]]
    ) -> tuple[dict[str, Stored[tasks.AlignedSystem]], Floats]:
        """Each system's links and features, and the features that need all systems.

        `tables` has the features of each system's own phrase table, and `similarities` those that an encoder
        finds between its words and the source's. Either may be empty.
        """
        put = self.run.store.put
        aligner, subdocuments = self.run.store.share(self.pool.aligner), put(self.given.subdocuments.numbers)
        calls = [
            tasks.align_system.call(
                name,
                aligner=aligner,
                source=self.source,
                output=words,
                subdocuments=subdocuments,
                table=tables[number : number + 1],
                similarity=similarities[number] if similarities else None,
            )
            for number, (name, words) in enumerate(self.stored_words.items())
        ]
        outputs = list(self.stored_words.values())
        together = tasks.measure_together.call("all outputs", outputs=outputs, subdocuments=subdocuments)
        [pooled], aligned = self.run.together("Aligning and measuring", [together], calls)
        return dict(zip(self.words, aligned, strict=True)), pooled.value

    def diff_and_view(
        self, aligned: dict[str, Stored[tasks.AlignedSystem]]
    ) -> tuple[dict[str, list[Stored[Edits]]], dict[str, Views]]:
        scoring, put = self.given.scoring, self.run.store.put
        rows = [np.arange(shard.start, shard.stop) for shard in scoring.shards]
        marked = _marks(self.given, self.pool.source.words, self.run)
        marks = [put(marked.take(own).ids) for own in rows]
        sources = [put(self.pool.source.words.take(own)) for own in rows]
        linked = {}
        for name, words in self.words.items():
            links = aligned[name].value.links
            linked[name] = [put(tasks.LinkedWords(words.take(own), links.take(own))) for own in rows]
        others = [name for name in self.words if name != self.baseline]
        # Shard by shard, so that what its tasks share is read and tokenised once.
        diffs = [
            tasks.diff.call(
                about(name, shard),
                metrics=scoring.overlap,
                traits=self.traits,
                source=sources[number],
                marks=marks[number],
                texts=[scoring.outputs[own][number] for own in (self.baseline, name)],
                linked=[linked[own][number] for own in (self.baseline, name)],
                statistics=[
                    self.measured.counts[own][number] for own in (self.baseline, name) if scoring.overlap
                ],
                references=scoring.references[number],
                keep_texts=any(measure.rescores for measure in self.measured.uncounted),
            )
            for number, shard in enumerate(scoring.shards)
            for name in others
        ]
        # A copy, so that what it works out for the views is freed with it.
        references = self.run.store.share(replace(self.pool.references))
        viewed, edits = self.run.together("Comparing with the baseline", self._view_calls(references), diffs)
        by_system = {name: edits[number :: len(others)] for number, name in enumerate(others)}
        return by_system, self._with_lengths([found.value for found in viewed], references.value)

    def _view_calls(self, references: Stored[CodedReferences]) -> list[Call[Views]]:
        if not self.pool.references.texts:
            return []
        return [
            tasks.view.call(
                name,
                references=references,
                output=words,
                baseline=None if name == self.baseline else self.stored_words[self.baseline],
                resampler=self.stored_resampler,
            )
            for name, words in self.stored_words.items()
        ]

    def _with_lengths(self, views: list[Views], references: CodedReferences) -> dict[str, Views]:
        if not views:
            return dict.fromkeys(self.words, _NO_VIEWS)
        lengths = references.lengths
        first = self.measured.measures[0]
        statistics = self.measured.statistics[first.name]
        completed = {}
        for name, own in zip(self.words, views, strict=True):
            compared = [statistics[system] for system in dict.fromkeys([name, self.baseline])]
            by_length = score_by_length(lengths, first, compared, self.resampler)
            completed[name] = own.model_copy(update={"by_length": by_length})
        return completed

    def account(self, edits: dict[str, list[Stored[Edits]]]) -> dict[str, Account]:
        baseline, scoring = self.baseline, self.given.scoring
        counted = edits if scoring.overlap else {}
        calls = [
            tasks.account.call(
                name,
                metrics=scoring.overlap,
                edits=shards,
                baseline=self.given.outputs[baseline],
                system=self.given.outputs[name],
                references=self.given.references,
                baseline_statistics=self.measured.counts[baseline],
                statistics=self.measured.counts[name],
                resampler=self.stored_resampler,
            )
            for name, shards in counted.items()
        ]
        settled = self.run.map("Counting points by cause", calls)
        accounts = {name: found.value for name, found in zip(counted, settled, strict=True)}
        if self.measured.uncounted:
            accountant = Accountant(scoring.test_set, self.measured, baseline, self.resampler)
            for name, shards in edits.items():
                own_edits = [shard.value for shard in shards]
                accounts[name] = accountant.complete(accounts.get(name, Account()), name, own_edits)
        return accounts | {baseline: Account()}


def _marks(given: ExplainInput, source: Words, run: Runner) -> Ragged:
    spans: dict[int, Spans] = {step_of("terminology"): given.terms or []}
    if given.names:
        tagged = given.names.tagged(run, entities=True)
        spans[step_of("names")] = [name_spans(*pair) for pair in zip(given.source.value, tagged, strict=True)]
    return mark_tokens(source, spans)
