"""Writing a result's files where the caller asked: all of them, or none."""

import gzip
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mtwhy.errors import InputError, MtwhyError
from mtwhy.files import write_whole
from mtwhy.specs.kinds import JobKind, Output


@dataclass(frozen=True)
class Destinations:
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
    return Destinations(paths, inputs), rest


def write_outputs(destinations: Destinations, files: Mapping[str, Callable[[], bytes]]) -> None:
    contents: dict[Path, bytes] = {}
    for output, path in destinations.paths.items():
        if output.is_folder:
            own = {
                name.removeprefix(output.member): files[name]
                for name in files
                if name.startswith(output.member)
            }
            contents |= {_inside(path, name): render() for name, render in own.items()}
        elif output.member not in files:
            raise InputError(f"The job made no {output.member} to write to {path}. Run it with that option.")
        else:
            data = files[output.member]()
            contents[path] = gzip.compress(data, 6, mtime=0) if path.suffix == ".gz" else data
    _protect(destinations.inputs, contents)  # only now are all the names in a folder known
    # A device or a pipe, such as /dev/stdout, is written to and never replaced.
    streams = {path: contents.pop(path) for path in list(contents) if _is_stream(path)}
    try:
        write_whole({path.resolve(): data for path, data in contents.items()})
        for path, data in streams.items():
            path.write_bytes(data)
        for path in _owned(destinations.paths) - contents.keys():  # they would pass for part of this result
            path.unlink(missing_ok=True)
    except OSError as error:
        places = ", ".join(map(str, destinations.paths.values()))
        raise MtwhyError(f"Cannot write to {places}: {error.strerror}. Choose another place.") from error


def _owned(paths: Mapping[Output, Path]) -> set[Path]:
    return {folder / name for output, folder in paths.items() for name in output.owns}


def _protect(inputs: Sequence[Path], outputs: Iterable[Path]) -> None:
    for written in filter(Path.is_file, outputs):
        if any(read.is_file() and read.samefile(written) for read in inputs):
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
