"""Phrase and reordering tables in Moses's text format."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from mtwhy.alignment.links import Links
from mtwhy.alignment.pharaoh import format_links, parse_links
from mtwhy.arrays import Floats32
from mtwhy.errors import InputError
from mtwhy.text.ragged import Ragged
from mtwhy.text.vocabulary import Vocabulary
from mtwhy.translation.table import Table

BARS = "|||"
# Moses's floor for the log of a score.
_LOWEST = -100.0
_ROWS_AT_ONCE = 100_000


def escaped(forms: Iterable[str]) -> list[str]:
    """A bar would part factors or fields."""
    return [form.replace("|", "&#124;") for form in forms]


def read_phrase_table(file: str, lines: Iterable[str], wanted: Callable[[str], bool]) -> Table:
    """Keeps only the entries whose source phrase is wanted, so that the whole table is never in memory."""
    sources, targets = Vocabulary(), Vocabulary()
    rows = list(_rows(file, lines, wanted, None))
    source, target = (
        words.code([row[1][side].split() for row in rows]) for side, words in enumerate((sources, targets))
    )
    links = parse_links(
        file, [fields[3] for _, fields, _ in rows], source.lengths, target.lengths, [row[0] for row in rows]
    )
    counts = [fields[4].split()[2:3] or ["0"] for _, fields, _ in rows]
    return Table(
        sources.forms,
        targets.forms,
        source,
        target,
        links,
        _logs([scores for _, _, scores in rows], 4),
        np.zeros((len(rows), 0), np.float32),
        np.array(
            [_numbers(file, row[0], count)[0] for row, count in zip(rows, counts, strict=True)], np.float32
        ),
        Ragged.of([[]] * len(rows)),
        np.zeros(len(rows), np.int32),
    )


def with_reordering(table: Table, file: str, lines: Iterable[str]) -> Table:
    """Adds an msd-bidirectional-fe table. An entry that it lacks costs nothing, as in Moses."""
    pairs = list(
        zip(table.source.joined(table.source_forms), table.target.joined(table.target_forms), strict=True)
    )
    rows = _rows(file, lines, {source for source, _ in pairs}.__contains__, 6)
    found = {(fields[0], fields[1]): scores for _, fields, scores in rows}
    return replace(table, reordering=_logs([found.get(pair, [1.0] * 6) for pair in pairs], 6))


def write_table(table: Table, reordering: bool) -> Iterator[bytes]:
    """The phrase table or its reordering table, in pieces."""
    source_forms, target_forms = escaped(table.source_forms), escaped(table.target_forms)
    for first in range(0, len(table), _ROWS_AT_ONCE):
        part = table.take(np.arange(first, min(first + _ROWS_AT_ONCE, len(table))))
        scores = np.exp((part.reordering if reordering else part.scores).astype(float))
        pattern = " ".join(["%.6g"] * scores.shape[1])
        fields = [
            part.source.joined(source_forms),
            part.target.joined(target_forms),
            [pattern % row for row in map(tuple, scores.tolist())],
        ]
        if not reordering:
            counts = np.column_stack(
                [part.counts / scores[:, 0], part.counts / scores[:, 2], part.counts]
            ).round()
            fields += [_link_lines(part.links), [f"{a:.0f} {b:.0f} {c:.0f}" for a, b, c in counts.tolist()]]
        yield "".join(f" {BARS} ".join(row) + "\n" for row in zip(*fields, strict=True)).encode()


def _link_lines(links: Links) -> list[str]:
    return format_links(links).decode().split("\n")[:-1]


def _rows(
    file: str, lines: Iterable[str], wanted: Callable[[str], bool], width: int | None
) -> Iterator[tuple[int, list[str], list[float]]]:
    """Each wanted line's number, its five fields and its scores, which are as many on every line."""
    filled = False
    for number, line in enumerate(lines, 1):
        source, bars, _ = line.partition(BARS)
        if not (bars or source.strip()):
            continue
        if filled and bars and not wanted(source.strip()):
            continue
        fields = [field.strip() for field in line.split(BARS)]
        if len(fields) < 3 or not fields[0] or not fields[2]:
            raise InputError(
                f"{file}, line {number:,}: expected `source ||| target ||| scores`. "
                f"Give a table in Moses's text format."
            )
        scores = _numbers(file, number, fields[2].split())
        width, filled = width or len(scores), True
        if len(scores) != width:
            raise InputError(
                f"{file}, line {number:,}: {len(scores)} scores where {width} are expected. "
                f"Is it the right table?"
            )
        if wanted(fields[0]):
            yield number, [*fields, "", ""][:5], scores
    if not filled:
        raise InputError(f"{file} has no entries. Give a table in Moses's text format.")


def _numbers(file: str, number: int, words: list[str]) -> list[float]:
    try:
        values = [float(word) for word in words]
    except ValueError:
        values = [-1.0]
    if not all(0 <= value < 1e30 for value in values):
        raise InputError(
            f"{file}, line {number:,}: '{' '.join(words)[:60]}' should be probabilities or counts, "
            f"and not logs or words."
        )
    return values


def _logs(rows: list[list[float]], usual_width: int) -> Floats32:
    values = np.array(rows).reshape(len(rows), -1) if rows else np.zeros((0, usual_width))
    return np.log(np.maximum(values, np.exp(_LOWEST))).astype(np.float32)
