"""Results as tables for spreadsheets and scripts."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import repeat

from mtwhy.results.score import MetricInfo, Segments

_FORMULA_STARTS = ("=", "+", "-", "@")


def as_text(cells: Iterable[str]) -> list[str]:
    """Puts an apostrophe before each cell that a spreadsheet would run as a formula."""
    return ["'" + cell if cell.lstrip().startswith(_FORMULA_STARTS) else cell for cell in cells]


def segments_table(segments: Segments, metrics: Sequence[MetricInfo]) -> bytes:
    """One row for each system and line."""
    optional = {"domain": segments.domains, "document": segments.documents, "source": segments.source}
    texts = {name: as_text(cells) for name, cells in optional.items() if cells}
    for name, cells in segments.references.items():
        texts["reference" if len(segments.references) == 1 else f"reference {name}"] = as_text(cells)
    data = io.BytesIO()
    file = io.TextIOWrapper(data, encoding="utf-8", newline="", write_through=True)
    writer = csv.writer(file, dialect="excel-tab", lineterminator="\n")
    cause = ["cause"] if segments.causes else []
    writer.writerow(as_text(["system", "line", *(m.name for m in metrics), *cause, *texts, "output"]))
    for name, outputs in segments.outputs.items():
        scores = [["" if x is None else f"{x:.4f}" for x in segments.scores[name][m.name]] for m in metrics]
        causes = [segments.causes.get(name) or repeat("") for _ in cause]
        names, lines = repeat(as_text([name])[0]), range(1, len(outputs) + 1)
        writer.writerows(zip(names, lines, *scores, *causes, *texts.values(), as_text(outputs), strict=False))
    return data.getvalue()
