"""Results as tab-separated tables for spreadsheets and scripts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, repeat

from mtwhy.results.score import MetricInfo, Segments

SEGMENT_COLUMNS = ("system", "line", "id", "cause", "domain", "document", "source", "reference", "output")
"""Those of `segments_table` whose names no metric may take."""
FORMULA_STARTS = ("=", "+", "-", "@")


def text_cells(texts: Iterable[str]) -> list[str]:
    """With an apostrophe before what a spreadsheet would run as a formula, and quoted as `csv` reads it.

    `csv.writer` would take ten times as long over long segments, and again for each system.
    """
    cells = ("'" + text if text.lstrip().startswith(FORMULA_STARTS) else text for text in texts)
    return [
        '"' + c.replace('"', '""') + '"' if '"' in c or "\t" in c or "\n" in c or "\r" in c else c
        for c in cells
    ]


def tsv(columns: Mapping[str, Sequence[str] | Sequence[float]]) -> bytes:
    cells = [
        [str(c) for c in column]
        if column and not isinstance(column[0], str)
        else text_cells(map(str, column))
        for column in columns.values()
    ]
    return _lines([text_cells(columns)]) + _lines(zip(*cells, strict=True))


def segments_table(segments: Segments, metrics: Sequence[MetricInfo]) -> Iterator[bytes]:
    """One row for each system and line. It comes system by system, since the whole can take gigabytes."""
    optional = {
        "id": segments.ids,
        "domain": segments.domains,
        "document": segments.documents,
        "source": segments.source,
    }
    texts = {name: cells for name, cells in optional.items() if cells}
    for name, cells in segments.references.items():
        texts[segments.reference_column(name)] = cells
    # These are most of the table, and the same for every system, so they are encoded once.
    shared = [("\t".join(row) + "\t").encode() for row in zip(*map(text_cells, texts.values()), strict=True)]
    cause = ["cause"] if segments.causes else []
    header = text_cells(["system", "line", *(m.name for m in metrics), *cause, *texts, "output"])
    yield _lines([header])
    for name, outputs in segments.outputs.items():
        scores = [["" if x is None else f"{x:.4f}" for x in segments.scores[name][m.name]] for m in metrics]
        causes = [segments.causes.get(name) or repeat("") for _ in cause]
        system, lines = repeat(text_cells([name])[0]), map(str, range(1, len(outputs) + 1))
        own = map("\t".join, zip(system, lines, *scores, *causes, repeat(""), strict=False))
        parts = (
            map(str.encode, own),
            shared or repeat(b""),
            map(str.encode, text_cells(outputs)),
            repeat(b"\n"),
        )
        yield b"".join(chain.from_iterable(zip(*parts, strict=False)))


def _lines(rows: Iterable[Sequence[str]]) -> bytes:
    return b"\n".join([*map(str.encode, map("\t".join, rows)), b""])
