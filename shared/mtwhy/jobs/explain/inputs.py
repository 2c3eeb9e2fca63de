"""The preparation of `explain`: its inputs, read and checked."""

from dataclasses import dataclass

from mtwhy.alignment.aligners import find_aligner
from mtwhy.arrays import Floats
from mtwhy.corpus.subdocuments import Subdocuments, split_subdocuments
from mtwhy.corpus.testset import TestSet
from mtwhy.errors import InputError
from mtwhy.explanation.causes.marks import Spans
from mtwhy.jobs.measures.catalog import require_errors
from mtwhy.jobs.reading import read_parallel, text_of
from mtwhy.jobs.score.inputs import ScoreInput, shard_test_set
from mtwhy.jobs.tagging import TagSource
from mtwhy.jobs.test_sets import read_test_set
from mtwhy.linguistics.glossary import find_phrases, read_glossary
from mtwhy.neural.models import ModelHandle, find_model
from mtwhy.runtime.store import Store, Stored
from mtwhy.runtime.tasks import Call
from mtwhy.specs.aligner import DEFAULT_ALIGNER
from mtwhy.specs.explain import ExplainSpec
from mtwhy.text.words import count_words

MOST_WORDS = 20_000
"""In a segment. The time to compare two texts grows with the square of their length."""


@dataclass(frozen=True, kw_only=True)
class ExplainInput:
    scoring: ScoreInput
    subdocuments: Subdocuments
    source: Stored[list[str]]
    outputs: dict[str, Stored[list[str]]]
    """In the order of their content, so that no figure depends on the systems' names or order."""
    references: Stored[list[list[str]]]
    training: Stored[list[list[str]]]
    terms: Spans | None
    names: TagSource | None
    tables: dict[str, Call[Floats]]
    """They measure each system's own phrase table, if those were given."""
    decoders: dict[str, Call[Floats]]
    encoder: ModelHandle | None
    """The one that guides the aligner."""


def prepare(spec: ExplainSpec, store: Store) -> ExplainInput:
    find_aligner(spec.aligner)
    test_set = read_test_set(spec, store)
    if test_set.source is None:
        raise InputError("There is no source text. Give it with -s, or name a test set with --test-set.")
    _require_short_segments(test_set)
    scoring = shard_test_set(spec, test_set, store)
    if spec.keep_glossary:
        require_errors("--save-glossary", scoring.measures)
    languages = spec.language_tags
    training = read_parallel(*spec.train, store, *languages) if spec.train else []
    outputs = {name: store.share(lines, list[str]) for name, lines in test_set.outputs.items()}
    subdocuments = split_subdocuments(test_set, spec.subdocument_size)
    source, tables, decoders = store.share(test_set.source, list[str]), {}, {}
    if spec.phrase_tables or spec.nbest:
        # Only here, since the translation package is slow to import.
        from mtwhy.jobs.explain.inside import decoder_calls, table_calls

        parts = store.put(subdocuments)
        decoders = decoder_calls(spec.nbest, outputs, parts) if spec.nbest else {}
        tables = table_calls(spec.phrase_tables, list(outputs), source, parts) if spec.phrase_tables else {}
    return ExplainInput(
        scoring=scoring,
        subdocuments=subdocuments,
        source=source,
        outputs=dict(sorted(outputs.items(), key=lambda item: (item[1].key, item[0]))),
        references=store.share(list(test_set.references.values()), list[list[str]]),
        training=store.put(training, list[list[str]]),
        terms=_find_terms(spec, test_set.source, store),
        names=TagSource.of("the source", test_set.source, spec.recogniser, None, store)
        if spec.names
        else None,
        tables=tables,
        decoders=decoders,
        encoder=find_model(spec.encoder_model) if spec.encoder and spec.aligner == DEFAULT_ALIGNER else None,
    )


def _require_short_segments(test_set: TestSet) -> None:
    for name, segments in (
        ("The source", test_set.source or []),
        *test_set.references.items(),
        *test_set.outputs.items(),
    ):
        for line, segment in enumerate(segments, 1):
            if len(segment) > MOST_WORDS and (words := count_words(segment)) > MOST_WORDS:
                raise InputError(
                    f"{name}, line {line:,}: {words:,} words are more than the {MOST_WORDS:,} that explain "
                    "compares in one segment. Put one sentence or paragraph on each line."
                )


def _find_terms(spec: ExplainSpec, source: list[str], store: Store) -> Spans | None:
    if spec.glossary is None:
        return None
    entries = read_glossary(spec.glossary.file, text_of(spec.glossary, store))
    return find_phrases(source, [entry.source for entry in entries], True, spec.source_language)
