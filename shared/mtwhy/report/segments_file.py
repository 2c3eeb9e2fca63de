"""Reads back the segments.tsv of a result."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Sequence

from mtwhy.errors import InputError
from mtwhy.report.tables import FORMULA_STARTS
from mtwhy.results.score import Scores, Segments

_LONGEST_CELL = 2**24


def read_segments_table(file: str, text: str, result: Scores) -> Segments | None:
    """Scores have the four decimals that the file has. None if the file holds no texts."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    try:
        rows = csv.reader(io.StringIO(text, newline=""), "excel-tab")
        header, rows_by_system = _texts(next(rows, [])), defaultdict(list)
        if header and "output" not in header:
            return None
        for row in filter(None, rows):
            rows_by_system[_text(row[0])].append(row)
        by_system = {own.name: _columns(header, rows_by_system[own.name], result) for own in result.systems}
        first = {name: _texts(cells) for name, cells in next(iter(by_system.values())).items()}
        names = result.test_set.references
        return Segments(
            ids=first.get("id"),
            source=first.get("source"),
            references={
                name: first["reference" if len(names) == 1 else f"reference {name}"] for name in names
            },
            domains=first.get("domain"),
            documents=first.get("document"),
            outputs={name: _texts(own["output"]) for name, own in by_system.items()},
            scores={
                name: {
                    m.name: [float(cell) if cell else None for cell in own[m.name]] for m in result.metrics
                }
                for name, own in by_system.items()
            },
            causes={
                name: _texts(own["cause"]) for name, own in by_system.items() if any(own.get("cause", ()))
            },
        )
    except (csv.Error, KeyError, ValueError):
        raise InputError(
            f"{file} does not belong to the result.json beside it. Run the job again, or remove this file."
        ) from None


def _columns(header: list[str], rows: list[list[str]], result: Scores) -> dict[str, Sequence[str]]:
    columns: dict[str, Sequence[str]] = dict(zip(header, zip(*rows, strict=True), strict=True))
    if list(columns["line"]) != [str(line + 1) for line in range(result.test_set.segments)]:
        raise ValueError("the lines differ")
    return columns


def _texts(cells: Iterable[str]) -> list[str]:
    return list(map(_text, cells))


def _text(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return cell[1:] if cell.startswith("'") and cell[1:].lstrip().startswith(FORMULA_STARTS) else cell
