"""The phrase tables and n-best lists that let `explain` look inside its systems."""

import html
from collections.abc import Sequence

import numpy as np

from mtwhy.arrays import Floats
from mtwhy.corpus.lines import stream_lines
from mtwhy.corpus.subdocuments import Subdocuments
from mtwhy.errors import InputError
from mtwhy.explanation.inside import measure_decoder, measure_tables
from mtwhy.runtime.store import Store
from mtwhy.specs.base import Input
from mtwhy.translation.moses_tables import read_phrase_table
from mtwhy.translation.nbest_reading import read_best
from mtwhy.translation.preparing import source_tokens
from mtwhy.translation.pruning import phrase_filter

# Post-processing may rewrite some segments, but another system's list would differ in more.
_LEAST_AGREEMENT = 0.9


def table_features(
    files: Sequence[Input], systems: Sequence[str], source: list[str], parts: Subdocuments, store: Store
) -> dict[str, Floats]:
    _require_one_each("--phrase-table", files, systems)
    # A table's words may be split at spaces, as for Moses, or be mtwhy's tokens, in either case.
    cased = source_tokens(source, [])
    lowered = [[word.lower() for word in sentence] for sentence in cased]
    sentences = [*source_tokens(source, None), *cased, *lowered]
    wanted, tables = phrase_filter(sentences), []
    for given in files:
        table = read_phrase_table(given.file, stream_lines(given.file, store.read_input(given)), wanted)
        if not len(table) or table.scores.shape[1] < 4:
            raise InputError(
                f"{given.file} has no entry with four scores for this source. Give the system's phrase table."
            )
        tables.append(table)
    return dict(zip(systems, measure_tables(tables, sentences, np.tile(parts.numbers, 3)), strict=True))


def decoder_features(
    files: Sequence[Input], outputs: dict[str, list[str]], parts: Subdocuments, store: Store
) -> dict[str, Floats]:
    _require_one_each("--nbest", files, list(outputs))
    measured = {}
    for given, (name, output) in zip(files, outputs.items(), strict=True):
        found = read_best(given.file, stream_lines(given.file, store.read_input(given)))
        if found.keys() != set(range(len(output))):
            raise InputError(
                f"{given.file} lists {len(found):,} segments, but should have numbers 0 to "
                f"{len(output) - 1}, one for each line of {name}. Give the list for this test set."
            )
        best = [found[number] for number in range(len(output))]
        same = sum(_letters("".join(a.words)) == _letters(b) for a, b in zip(best, output, strict=True))
        if same < _LEAST_AGREEMENT * len(output):
            raise InputError(
                f"{given.file} has the words of {name} in only {same:,} of {len(output):,} segments. "
                "Give the lists in the order of the systems."
            )
        measured[name] = measure_decoder(best, parts)
    return measured


def _require_one_each(option: str, files: Sequence[Input], systems: Sequence[str]) -> None:
    if len(files) != len(systems):
        raise InputError(f"Give {option} once for each system, in this order: {', '.join(systems)}.")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, html.unescape(text))).casefold()
