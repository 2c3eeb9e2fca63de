"""The search for errors: what the user asked of it, and its stages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mtwhy.arrays import Floats
from mtwhy.checking.checker import CheckedPairs, Rules, acceptance_key
from mtwhy.checking.profile import Profile
from mtwhy.corpus.subdocuments import shards
from mtwhy.corpus.tables import find_table
from mtwhy.corpus.testset import TestSet
from mtwhy.errors import InputError
from mtwhy.explanation.errors.measure import ErrorMeasure
from mtwhy.jobs.backends import settle_machine
from mtwhy.jobs.check.neural_tasks import compare_pairs
from mtwhy.jobs.check.shards import Shard, sample_pairs, shard_texts
from mtwhy.jobs.check.tasks import check_shard, learn_usual
from mtwhy.jobs.reading import text_of
from mtwhy.jobs.shards import about
from mtwhy.linguistics.glossary import read_glossary
from mtwhy.neural.models import ModelHandle, find_model
from mtwhy.results.errors import ErrorRecord
from mtwhy.runtime.runner import Runner
from mtwhy.runtime.store import Store, Stored
from mtwhy.specs.base import Input
from mtwhy.specs.checks import CHECKS_MEASURE, CheckOptions
from mtwhy.specs.languages import LanguageTags

LABEL = "error penalty"
_PAIRS_IN_A_TASK = 50_000
_PAIRS_ENCODED_AT_ONCE = 200
_ACCEPTED_COLUMNS = ("category", "source", "output")


@dataclass(frozen=True)
class Search:
    options: CheckOptions
    rules: Rules
    encoder: ModelHandle | None

    @classmethod
    def prepare(cls, options: CheckOptions, store: Store) -> "Search":
        glossary = options.glossary
        rules = Rules(
            ignored=sorted(options.ignore),
            accepted=_read_accepted(options.accepted, store) if options.accepted else [],
            glossary=read_glossary(glossary.file, text_of(glossary, store)) if glossary else [],
            max_length=options.max_length,
        )
        return cls(options, rules, find_model(options.encoder_model) if options.encoder else None)

    def check(
        self, parts: Sequence[Shard], tags: LanguageTags, run: Runner, profile: Stored[Profile] | None = None
    ) -> Iterator[tuple[Shard, dict[str, CheckedPairs]]]:
        """Each shard with what was found in each system, loaded one at a time."""
        if profile is None:
            sources, outputs = (run.store.put(lines, list[str]) for lines in sample_pairs(parts))
            call = learn_usual.call("a sample of the pairs", sources=sources, outputs=outputs, tags=tags)
            profile = run.one("Learning which words translate each other", call)
        likeness, rules = self._encode(parts, run), run.store.put(self.rules)
        names, at_once = list(parts[0].outputs), max(1, _PAIRS_IN_A_TASK // len(parts[0]))
        groups = [names[part] for part in shards(len(names), at_once)]
        calls = [
            check_shard.call(
                about(", ".join(group[:3]), shard.rows),
                profile=profile,
                rules=rules,
                source=shard.source.lines,
                source_details=shard.source.details,
                outputs=[shard.outputs[name].lines for name in group],
                output_details=[shard.outputs[name].details for name in group],
                likeness=[rows for name in group for rows in likeness.get((number, name), [])],
            )
            for number, shard in enumerate(parts)
            for group in groups
        ]
        results = iter(run.map("Checking for errors", calls))
        for shard in parts:
            yield (
                shard,
                dict(zip(names, (found for _ in groups for found in next(results).value), strict=True)),
            )

    def _encode(self, parts: Sequence[Shard], run: Runner) -> dict[tuple[int, str], list[Stored[Floats]]]:
        """By shard and system."""
        if self.encoder is None:
            return {}
        machine = settle_machine(self.options, run)
        calls = {
            (number, name): [
                compare_pairs.call(
                    about(name, shard.rows),
                    model=self.encoder,
                    backend=machine.backend,
                    source=shard.source.lines,
                    output=output.lines,
                    start=rows.start,
                    stop=rows.stop,
                )
                for rows in shards(len(shard), _PAIRS_ENCODED_AT_ONCE)
            ]
            for number, shard in enumerate(parts)
            for name, output in shard.outputs.items()
        }
        texts = (
            line
            for shard in parts
            for output in shard.outputs.values()
            for line in (*shard.source.lines.value, *output.lines.value)
        )
        stage = f"Encoding the pairs{machine.estimate(texts, self.encoder.config())}"
        return dict(zip(calls, run.together(stage, *calls.values()), strict=True))

    def measure(self, test_set: TestSet, run: Runner, profile: Stored[Profile] | None = None) -> ErrorMeasure:
        """The errors of a test set. Beside a reference, a whole file in the wrong language shows anyway."""
        search = replace(self, rules=replace(self.rules, thorough=not test_set.references, with_risks=False))
        tags = test_set.source_tag, test_set.target_tag
        errors, accepted = [], 0
        for shard, by_system in search.check(shard_texts(test_set, run.store), tags, run, profile):
            errors += [error for name, found in by_system.items() for error in records(name, shard, found)]
            accepted += sum(found.accepted for found in by_system.values())
        return self.as_measure(errors, test_set, self.notes(accepted, skipped=0))

    def as_measure(
        self, errors: Sequence[ErrorRecord], test_set: TestSet, notes: Sequence[str]
    ) -> ErrorMeasure:
        raters = {name: np.ones(len(test_set), np.int64) for name in test_set.outputs}
        for name, details in test_set.output_details.items():
            if any(is_checked := [own.state == "translated" for own in details]):
                raters[name] = np.array(is_checked, np.int64)
        settings = ["per segment: critical 25, major 5, minor 1"]
        settings += [f"ignored:{','.join(self.rules.ignored)}"] if self.rules.ignored else []
        settings += [self.encoder.signature] if self.encoder else []
        return ErrorMeasure(
            CHECKS_MEASURE, LABEL, "|".join(settings), errors=errors, raters=raters, remarks=notes
        )

    def notes(self, accepted: int, skipped: int) -> list[str]:
        notes = []
        if skipped:
            notes.append(f"Not checked, because their file marks them as untranslated or fuzzy: {skipped:,}.")
        if self.options.accepted:
            notes.append(
                f"Errors that {self.options.accepted.name} accepts, and that are left out: {accepted:,}."
            )
        if self.encoder and "labse" not in self.encoder.name.lower():
            notes.append(
                f"The checks' thresholds were chosen for LaBSE, and may suit {self.encoder.name} less well."
            )
        return notes


def records(system: str, shard: Shard, found: CheckedPairs) -> list[ErrorRecord]:
    return [
        ErrorRecord(system=system, line=shard.rows.start + row + 1, found_by="check", **flaw._asdict())
        for row, flaw in found.flaws
    ]


def _read_accepted(file: Input, store: Store) -> list[str]:
    text = text_of(file, store)
    if not text.strip():
        return []
    table = find_table(file.file, text, _ACCEPTED_COLUMNS, len(_ACCEPTED_COLUMNS), "\t,;")
    if table is None:
        raise InputError(
            f"{file.file} needs the columns category, source and output. "
            "Copy the header and the rows to accept from the errors.tsv of `mtwhy check`."
        )
    columns = (table.column([name], 0) for name in _ACCEPTED_COLUMNS)
    return sorted({acceptance_key(*cells) for cells in zip(*columns, strict=True)})
