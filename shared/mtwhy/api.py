"""The public functions. Each takes the options of its command, with `_` for `-`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from mtwhy.errors import InputError, MtwhyError
from mtwhy.files import write_whole
from mtwhy.inputs import PathLike, Text, Texts, resolve_inputs
from mtwhy.specs.catalog import JOBS

if TYPE_CHECKING:
    from mtwhy.results.base import Record
    from mtwhy.results.explain import Explanation
    from mtwhy.results.score import Scores
    from mtwhy.runtime.runner import Progress


def score(systems: Texts, references: Texts, **options: Any) -> "Scores":
    """Scores systems against references, with intervals and paired tests.

    >>> score({"old": "old.txt", "new": ["a segment", "another"]}, "reference.txt", baseline="old")
    """
    return cast("Scores", run("score", systems=systems, references=references, **options))


def explain(systems: Texts, references: Texts, source: Text, **options: Any) -> "Explanation":
    """Explains why systems score as they do. With `output=`, writes the report to that folder."""
    return cast(
        "Explanation", run("explain", systems=systems, references=references, source=source, **options)
    )


def run(
    job: str,
    /,
    *,
    output: PathLike | None = None,
    threads: int | None = None,
    progress: "Progress | None" = None,
    **options: Any,
) -> "Record":
    """Runs any job by name."""
    from mtwhy.runtime.runner import LocalRunner
    from mtwhy.runtime.store import Store

    if job not in JOBS:
        raise InputError(f"There is no job called {job}. Choose one of: {', '.join(JOBS)}.")
    kind = JOBS[job]
    if output == "":
        raise InputError("The output folder's name is empty. Write . for the current folder.")
    if output is not None:
        _require_writable(Path(output))
    try:
        store = Store()
        spec = kind.validate(resolve_inputs(kind.spec, options, store.add_input))
        from mtwhy.jobs import find_job

        result: Record = find_job(job).run(spec, LocalRunner(store, progress, threads))
    except OSError as error:
        raise MtwhyError(f"Cannot use the store: {error}. Free some space, or set MTWHY_STORE.") from error
    if output is not None:
        save(result, output)
    return result


def save(result: "Record", folder: PathLike) -> None:
    """Writes the result's files: all of them, or none."""
    from mtwhy.report.files import files_of

    contents: Mapping[Path, bytes] = {
        Path(folder, name): render() for name, render in files_of(result).items()
    }
    try:
        write_whole(contents)
    except OSError as error:
        raise MtwhyError(f"Cannot write to {folder}: {error.strerror}. Choose another folder.") from error


def _require_writable(folder: Path) -> None:
    """Refuses before the work is done, not after."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write to {folder}: {nearest} is not a writable folder. Choose another.")
