"""Texts in named columns: TSV, CSV and JSON Lines."""

import json
import math
import re
from collections import Counter
from contextlib import suppress
from itertools import chain
from typing import Any

from mtwhy.corpus.columns import JSON_ENDINGS, KNOWN_NAMES, MOST_COLUMNS, Column, one_line, role_of
from mtwhy.corpus.tables import Table, find_table, looks_numeric, numeric_table
from mtwhy.errors import InputError

_ROW_NUMBERS = ("line", "id", "index", "segment")
_NOT_A_TEXT = re.compile(
    r"(.*[ _.-])?(id|key|comments?|notes?|context|status|file|url|lang|language|locale|date|author)"
    r"|(seg|sent|uu)id|lp"
)
_SYSTEM_NAMES = ("system", "system_name", "system name", "system_id", "sysid", "engine", "model")

_Path = tuple[str, ...]
"""The keys that lead to a value in nested JSON."""


def read_sheet(file: str, text: str, part: str | None) -> list[Column] | None:
    """None if no row near the top names a column that mtwhy knows, or the one called `part`."""
    separators = "\t" if ".tsv" in file.lower() and "\t" in text else "\t,;"
    table = find_table(file, text, [part.lower()] if part else KNOWN_NAMES, least=1, separators=separators)
    if table is None or not table.titles:
        return None
    if not table.rows:
        raise InputError(f"{file} has nothing below its header. It needs one row for each segment.")
    cells = [
        [one_line(row[at]) if at < len(row) else "" for _, row in table.rows]
        for at in range(len(table.titles))
    ]
    return _columns(file, [(name, own) for name, own in zip(table.titles, cells, strict=True) if name])


def read_numbers(file: str, text: str, part: str | None) -> dict[str, list[float]]:
    """Each column of numbers, or the one called `part`. With no header, columns are called 1, 2, 3..."""
    table = (
        _json_table(file, text)
        if file.lower().removesuffix(".gz").endswith(JSON_ENDINGS)
        else numeric_table(file, text)
    )
    width = max(len(cells) for _, cells in table.rows)
    names = [*(table.titles or ()), *map(str, range(len(table.titles or ()) + 1, width + 1))]
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(
            f"{file} has two columns called '{twice[0]}'. Name each in the row above its numbers."
        )
    columns = {
        name: [row[at] if at < len(row) else "" for _, row in table.rows] for at, name in enumerate(names)
    }
    wanted = [
        name
        for name, cells in columns.items()
        if (
            name.lower() == part.lower()
            if part
            else name and name.lower() not in _ROW_NUMBERS and _mostly_numbers(cells)
        )
    ]
    if not wanted:
        raise InputError(
            f"{file} has no column of numbers{f' called {part}' if part else ''}. It has: "
            f"{', '.join(names[:20])}."
        )
    found = {name: table.numbers(columns[name]) for name in wanted}
    for values in found.values():
        if missing := [row for row, value in enumerate(values) if math.isnan(value)]:
            raise table.error(missing[0], "a number is missing. Every segment needs one.")
    return found


def _json_table(file: str, text: str) -> Table:
    columns = read_json_lines(file, text)
    rows = map(list, zip(*(column.segments for column in columns), strict=True))
    return Table(file, [str(column.name) for column in columns], list(enumerate(rows, 1)))


def _mostly_numbers(cells: list[str]) -> bool:
    """A few faulty cells do not turn a column of numbers into text."""
    filled = list(filter(None, cells))
    return 0 < len(filled) <= 2 * sum(map(looks_numeric, filled))


def read_json_lines(file: str, text: str) -> list[Column]:
    """Each line is a string or an object. A list or an object inside it gives a column for each member.

    A member goes by its own key, or by all those that lead to it, as in `meta.source`, if another has that.
    """
    if text.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):  # one list of all the segments, unless each line is a list
            text = "\n".join(map(json.dumps, json.loads(text)))
    rows: list[dict[_Path, str]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                value = json.loads(line)
                rows.append(_flat(value if isinstance(value, dict) else {"text": value}))
                "".join(chain(*rows[-1], rows[-1].values())).encode()  # refuses half a surrogate pair
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"{file}, line {number:,}: this is not a line of JSON text ({str(error)[:80]})."
                ) from None
    paths = list(dict.fromkeys(chain.from_iterable(rows)))
    if not 0 < len(paths) <= MOST_COLUMNS:
        raise InputError(
            f"{file} has {len(paths):,} different keys. Give one object with the same keys for each segment."
        )
    uses = Counter(path[-1] for path in paths)
    names = [path[-1] if uses[path[-1]] == 1 else ".".join(path) for path in paths]
    texts = ([row.get(path, "") for row in rows] for path in paths)
    return _columns(file, list(zip(names, texts, strict=True)))


def _flat(entry: dict[str, Any], within: _Path = ()) -> dict[_Path, str]:
    flat: dict[_Path, str] = {}
    for name, value in entry.items():
        if isinstance(value, dict):
            flat |= _flat(value, (*within, name))
        elif isinstance(value, list):
            members = {f"{name.removesuffix('s')}{number}": item for number, item in enumerate(value, 1)}
            flat |= _flat(members, within)
        else:
            flat[*within, name] = "" if value is None else one_line(str(value))
    return flat


def _columns(file: str, named: list[tuple[str, list[str]]]) -> list[Column]:
    texts = dict(named)
    if len(texts) != len(named):
        raise InputError(f"{file} has two columns of one name. Give each its own.")
    roles = {name: role_of(name) for name in texts}
    for name, cells in texts.items():
        if name.lower() in _SYSTEM_NAMES and all(cells) and 2 * len(set(cells)) <= len(cells):
            roles[name] = "system_name"
    if "system" not in roles.values():  # columns of text that go by other names are then the systems
        words = [
            name
            for name, role in roles.items()
            if role == "other" and not _NOT_A_TEXT.fullmatch(name.lower())
        ]
        roles |= {name: "system" for name in words if any(texts[name]) and not _mostly_numbers(texts[name])}
    return [Column(name, roles[name], segments) for name, segments in texts.items()]
