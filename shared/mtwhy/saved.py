"""Results that were saved in folders: one opened again, or several on one page."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

import msgspec
from pydantic import ValidationError

from mtwhy.errors import InputError, MtwhyError
from mtwhy.files import write_whole
from mtwhy.inputs import PathLike
from mtwhy.results.base import JobResult
from mtwhy.specs.catalog import JOBS

if TYPE_CHECKING:
    from mtwhy.results.overview import Overview

MAX_RESULTS = 200
_FORMAT_VERSION = JobResult.model_fields["format_version"].default


class _Heading(msgspec.Struct):
    job: str
    format_version: int


def load(folder: PathLike) -> JobResult:
    """The result that a job wrote to this folder. See its `tables()` and `figures()`."""
    from mtwhy.corpus.lines import read_text
    from mtwhy.jobs import find_job
    from mtwhy.report.segments_file import read_segments_table
    from mtwhy.results.score import Scores

    file = _result_file(folder)
    try:
        content = file.read_bytes()
        heading = msgspec.json.decode(content, type=_Heading)
        if heading.format_version > _FORMAT_VERSION or heading.job not in JOBS:
            raise InputError(f"{file} was written by a later mtwhy. Upgrade mtwhy to open it.")
        result = cast(JobResult, find_job(heading.job).result.model_validate_json(content))
        table = file.with_name("segments.tsv")
        if isinstance(result, Scores) and table.is_file():
            segments = read_segments_table(str(table), read_text(str(table), table.read_bytes()), result)
            return result.model_copy(update={"segments": segments})
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Give a folder that -o wrote.") from None
    except (msgspec.DecodeError, ValidationError):
        raise InputError(f"{file} is damaged, or is not a result of mtwhy's. Run the job again.") from None
    return result


def overview(
    results: Iterable[PathLike] | Mapping[str, PathLike], output: PathLike | None = None
) -> "Overview":
    """Compares the result folders of several test sets or checkpoints, in the order given.

    With `output=`, writes report.html to that folder.
    """
    from mtwhy.explanation.trends import compare_results, named_result
    from mtwhy.report.overview import render_overview
    from mtwhy.results.score import Scores

    given = [results] if isinstance(results, str | os.PathLike) else results
    files = [_result_file(folder) for folder in (given.values() if isinstance(given, Mapping) else given)]
    if not 0 < len(files) <= MAX_RESULTS:
        raise InputError(f"An overview takes 1 to {MAX_RESULTS} results, and was given {len(files):,}.")
    if output is not None and Path(output, "result.json").exists():
        raise InputError(f"{output} holds a result, whose report would be replaced. Choose another folder.")
    named = []
    for name, file in zip(given if isinstance(given, Mapping) else _names(files), files, strict=True):
        result, report = load(file), file.resolve().with_name("report.html")
        if not isinstance(result, Scores):
            raise InputError(f"{file} is from `{result.job}`. Give results of score, explain or check.")
        named.append(named_result(str(name), result, report if report.is_file() else None))
    compared = compare_results(named)
    if output is not None:
        try:
            write_whole(
                {Path(output, "report.html").resolve(): render_overview(compared, Path(output)).encode()}
            )
        except OSError as error:
            raise MtwhyError(f"Cannot write to {output}: {error.strerror}. Choose another place.") from error
    return compared


def _result_file(place: PathLike) -> Path:
    return Path(place) if Path(place).is_file() else Path(place, "result.json")


def _names(files: Sequence[Path]) -> list[str]:
    """Each folder's name, with as many of its parents as it takes to tell them all apart."""
    places = [file.parent if file.name == "result.json" else file for file in map(Path.resolve, files)]
    for depth in range(1, max(len(place.parts) for place in places) + 1):
        names = ["/".join(place.parts[-depth:]).encode(errors="replace").decode() for place in places]
        if len(set(names)) == len(names):
            return names
    raise InputError(f"{max(places, key=places.count)} is given twice. Give each result once.")
