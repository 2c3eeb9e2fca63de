"""The files that a result is written as."""

from collections.abc import Callable
from functools import singledispatch

from mtwhy.report.tables import segments_table
from mtwhy.results.base import Record
from mtwhy.results.explain import Explanation
from mtwhy.results.score import Scores

Files = dict[str, Callable[[], bytes]]
"""By name, each rendered when it is asked for."""


def to_json(result: Record) -> bytes:
    """The result without its bulk, which other files hold."""
    return result.model_dump_json(indent=1, exclude={"segments"}).encode() + b"\n"


@singledispatch
def files_of(result: Record) -> Files:
    return {"result.json": lambda: to_json(result)}


@files_of.register
def _score_files(result: Scores) -> Files:
    files: Files = {"result.json": lambda: to_json(result)}
    if segments := result.segments:
        files["segments.tsv"] = lambda: segments_table(segments, result.metrics)
    return files


@files_of.register
def _explain_files(result: Explanation) -> Files:
    from mtwhy.report.html import render_explanation

    return {**_score_files(result), "report.html": lambda: render_explanation(result).encode()}
