"""Hashes of source code and library versions, so that no stored result outlives the code that made it."""

import hashlib
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_EXTRAS_WITHOUT_EFFECT = {"service", "s3", "test", "bench", "lint"}
"""They carry, store or check results. The libraries of every other extra can change one."""
_REQUIREMENT = re.compile(r"^Requires-Dist: ([\w.-]+)(?:\[(.*?)\])?(?:.*extra == .([\w.-]+))?", re.MULTILINE)


@cache
def code_fingerprint() -> str:
    """A hash of all of mtwhy's source, and of the versions of the libraries that it declares."""
    return _digest([_PACKAGE], declared_libraries())


def partial_fingerprint(own_file: Path, names: Iterable[str]) -> str:
    """A hash of one file and of what is named: mtwhy's modules or packages, and libraries by PyPI name."""
    modules = {name for name in names if name.partition(".")[0] == "mtwhy"}
    return _digest([own_file, *map(_source_of, sorted(modules))], set(names) - modules)


def declared_libraries() -> set[str]:
    """What mtwhy and its extras require, with what `library[extra]` adds. They need not be installed."""
    if "mtwhy" not in _installed():  # a bare checkout declares nothing, so any library may matter
        return set(_installed())
    libraries = set()
    for library, wanted_extras, extra in _requirements("mtwhy"):
        if extra not in _EXTRAS_WITHOUT_EFFECT:
            libraries.add(library)
            if wanted_extras:
                libraries |= {name for name, _, part in _requirements(library) if part in wanted_extras}
    return libraries


def _digest(sources: Iterable[Path], libraries: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for source in sources:
        for path in _files(source):
            # Git may check the same source out with other line ends.
            with io.FileIO(path) as file:  # a Path for each of 500 files would take twice as long
                digest.update(file.read().replace(b"\r\n", b"\n"))
    versions = {name: _version(name) for name in sorted(map(_normalised, libraries))}
    digest.update(repr({name: version for name, version in versions.items() if version}).encode())
    return digest.hexdigest()


def _source_of(module: str) -> Path:
    path = _PACKAGE.joinpath(*module.split(".")[1:])
    return path if path.is_dir() else path.with_suffix(".py")


def _files(source: Path) -> Iterator[str]:
    if not source.is_dir():
        yield str(source)
    for folder, subfolders, names in os.walk(source):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        yield from (f"{folder}/{name}" for name in sorted(names) if not name.startswith("."))


@cache
def _installed() -> dict[str, str]:
    """Each library's `NAME-VERSION.dist-info` folder. Importing importlib.metadata costs a small job 5%."""
    found: dict[str, str] = {}
    for folder in sys.path:
        with suppress(OSError), os.scandir(folder or ".") as entries:
            for entry in entries:
                if entry.name.endswith(".dist-info"):
                    found.setdefault(_normalised(entry.name.partition("-")[0]), entry.path)
    return found


def _version(library: str) -> str | None:
    """Without the build's label, so that workers with PyTorch for a CPU and for a GPU agree."""
    folder = _installed().get(library)
    return Path(folder).stem.partition("-")[2].partition("+")[0] if folder else None


def _requirements(library: str) -> list[tuple[str, list[str], str]]:
    """Each is a library, the extras asked of it, and the extra that asks for it."""
    if library not in _installed():
        return []
    metadata = Path(_installed()[library], "METADATA").read_text(encoding="utf-8")
    return [
        (_normalised(name), re.findall(r"[\w.-]+", wanted_extras), extra)
        for name, wanted_extras, extra in _REQUIREMENT.findall(metadata)
    ]


def _normalised(library: str) -> str:
    return library.lower().replace("-", "_").replace(".", "_")
