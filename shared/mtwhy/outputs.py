"""Writing a result's files where the caller asked: all of them, or none."""

import gzip
import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mtwhy.errors import InputError, MtwhyError
from mtwhy.files import Content, blocks, in_memory, write_whole
from mtwhy.leftovers import find_leftovers, leave_receipt
from mtwhy.specs.catalog import find_kind
from mtwhy.specs.kinds import JobKind, Output


@dataclass(frozen=True)
class Destinations:
    job: str
    paths: dict[Output, Path]
    inputs: Sequence[Path] = ()
    """The job's own files, which no output may replace."""


def take_destinations(
    kind: JobKind, options: Mapping[str, Any], inputs: Sequence[Path] = ()
) -> tuple[Destinations, dict[str, Any]]:
    """Splits the output paths from a job's other options, and refuses a bad one before any work is done."""
    rest, paths = dict(options), {}
    for output in kind.outputs:
        path = rest.pop(output.option, None)
        if path == "":
            raise InputError("The output's name is empty. Write . for the current folder.")
        if path is not None:
            paths[output] = Path(path)
            _require_writable(Path(path), output.is_folder)
            rest |= {output.switch: True} if output.switch else {}
    files = [path for output, path in paths.items() if not output.is_folder]
    for path in files:
        if sum(path.resolve() == other.resolve() for other in paths.values()) > 1:
            raise InputError(f"Two outputs would both be written to {path}. Give each a path of its own.")
    _protect(inputs, [*files, *_owned(paths)])
    return Destinations(kind.name, paths, inputs), rest


def write_outputs(destinations: Destinations, files: Mapping[str, Callable[[], Content]]) -> None:
    job, contents = destinations.job, dict[Path, Content]()
    folders: dict[Output, set[str]] = {}
    apart = {output.member for output in destinations.paths if output.apart}
    for output, path in destinations.paths.items():
        if output.is_folder:
            own = {
                name: render()
                for name, render in files.items()
                if name.startswith(output.member) and name not in apart
            }
            folders[output] = {name.removeprefix(output.member) for name in own}
            for name, data in own.items():
                file = _inside(path, name.removeprefix(output.member))
                contents[file] = _fit_to_replace(job, name, file, data)
        elif output.member not in files:
            raise InputError(f"The job made no {output.member} to write to {path}. Run it with that option.")
        else:
            data = _fit_to_replace(job, output.member, path, files[output.member]())
            contents[path] = _compressed(data) if path.suffix == ".gz" else data
    _protect(destinations.inputs, contents)  # only now are all the names in a folder known
    leftovers = {
        path
        for output, written in folders.items()
        for path in find_leftovers(job, output, destinations.paths[output], written)
        if not _is_among(path, [*destinations.inputs, *contents])
    }
    # A device or a pipe, such as /dev/stdout, is written to and never replaced.
    streams = {path: contents.pop(path) for path in list(contents) if _is_stream(path)}
    try:
        write_whole({path.resolve(): data for path, data in contents.items()})
        for path, data in streams.items():
            with path.open("wb") as stream:
                stream.writelines(blocks(data))
        for path in leftovers:
            path.unlink(missing_ok=True)
    except OSError as error:
        places = ", ".join(map(str, destinations.paths.values()))
        raise MtwhyError(f"Cannot write to {places}: {error.strerror}. Choose another place.") from error
    for output, written in folders.items():
        leave_receipt(job, output, destinations.paths[output], written)


def _compressed(data: Content) -> Content:
    """A path is that of a temporary file, and its compressed form goes beside it."""
    if not isinstance(data, Path):
        return gzip.compress(in_memory(data), 6, mtime=0)
    packed = data.with_name(f"{data.name}.gz")
    try:
        with data.open("rb") as plain, packed.open("wb") as raw, gzip.GzipFile("", "wb", 6, raw, 0) as stream:
            shutil.copyfileobj(plain, stream, 2**22)
    except OSError as error:
        raise MtwhyError(f"Cannot write to {packed.parent}: {error.strerror}. Set TMPDIR.") from error
    return packed


def _fit_to_replace(job: str, member: str, path: Path, data: Content) -> Content:
    """Gives the content back, since a check uses up one that comes in blocks."""
    for output in find_kind(job).outputs:
        if output.member == member and output.objection and path.is_file() and path.stat().st_size:
            existing = path.read_bytes()
            with suppress(OSError, EOFError):
                existing = gzip.decompress(existing) if path.suffix == ".gz" else existing
            data = in_memory(data)
            if objection := output.objection(existing, data):
                raise InputError(f"Cannot replace {path}: {objection}")
    return data


def _is_among(file: Path, others: Iterable[Path]) -> bool:
    return file.is_file() and any(other.is_file() and other.samefile(file) for other in others)


def _owned(paths: Mapping[Output, Path]) -> set[Path]:
    return {folder / name for output, folder in paths.items() for name in output.owns}


def _protect(inputs: Sequence[Path], outputs: Iterable[Path]) -> None:
    for written in outputs:
        if _is_among(written, inputs):
            raise InputError(f"{written} is an input, and would be overwritten. Choose another output.")


def _inside(folder: Path, name: str) -> Path:
    if Path(name).is_absolute() or ".." in Path(name).parts:  # the names may come from a server
        raise MtwhyError(f"The result has a file called {name[:80]}, which would lie outside {folder}.")
    return folder / name


def _is_stream(path: Path) -> bool:
    return path.exists() and not path.is_file() and not path.is_dir()


def _require_writable(path: Path, is_folder: bool) -> None:
    if not is_folder and path.is_dir():
        raise InputError(f"Cannot write to {path}: it is a folder. Name a file.")
    if not is_folder and _is_stream(path):
        return
    folder = path if is_folder else path.parent
    nearest = next(place for place in (folder, *folder.absolute().parents) if os.path.lexists(place))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write to {path}: {nearest} is not a writable folder. Choose another.")
