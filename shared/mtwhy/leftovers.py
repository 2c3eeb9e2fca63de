"""Finds what an earlier run left in an output folder, where it would pass for part of a new result.

A file is known to be mtwhy's by its hash, in a receipt that each run leaves in the cache. So the output
folder holds nothing but outputs, and a file that the user wrote or changed is never taken.
"""

from collections.abc import Set
from contextlib import suppress
from pathlib import Path

import msgspec

from mtwhy.files import content_hash, write_whole
from mtwhy.folders import cache_folder
from mtwhy.specs.catalog import JOBS
from mtwhy.specs.kinds import Output

_RESULT, _REPORT = "result.json", "report.html"
_REPORT_MARK = b'<p class="brand">mtwhy</p>'


class _Receipt(msgspec.Struct):
    job: str
    hashes: dict[str, str]
    """By the file's name in the folder."""


class _ResultHeading(msgspec.Struct):
    job: str
    format_version: int


def find_leftovers(job: str, output: Output, folder: Path, written: Set[str]) -> set[Path]:
    """The earlier run's files that this one does not write again. Call it before writing."""
    candidates = {_REPORT, *output.owns}
    receipt = _read_receipt(output, folder)
    if not any((folder / name).is_file() for name in {*candidates, *receipt.hashes} - written):
        return set()
    if _RESULT in written and receipt.hashes.get(_RESULT, "") != _hash_of(folder / _RESULT):
        names = _recognised(job, output, folder)
    else:
        names = {name for name, known in receipt.hashes.items() if _hash_of(folder / name) == known}
        if receipt.job != job and _holds_a_product(receipt):
            names &= {_REPORT}
    return {folder / name for name in names - written if not (folder / name).is_symlink()}


def leave_receipt(job: str, output: Output, folder: Path, written: Set[str]) -> None:
    receipt = _Receipt(job, {name: known for name in written if (known := _hash_of(folder / name))})
    with suppress(OSError):  # without it, the next run only removes less
        write_whole({_receipt_path(output, folder): msgspec.json.encode(receipt)})


def _holds_a_product(receipt: _Receipt) -> bool:
    """Whether the files have a use of their own, as a model, tuned settings or a translation has."""
    if receipt.job not in JOBS or any(name.endswith(".npz") for name in receipt.hashes):
        return True
    main = JOBS[receipt.job].outputs[0]
    return not main.is_folder or bool(main.owns)


def _recognised(job: str, output: Output, folder: Path) -> set[str]:
    """For a folder with no receipt, as one from another machine: what its result.json vouches for."""
    try:
        earlier = msgspec.json.decode((folder / _RESULT).read_bytes(), type=_ResultHeading)
    except (OSError, msgspec.DecodeError):
        return set()
    names = set()
    with suppress(OSError):
        if _REPORT_MARK in (folder / _REPORT).read_bytes():
            names.add(_REPORT)
    return names | set(output.owns if earlier.job == job else ())


def _read_receipt(output: Output, folder: Path) -> _Receipt:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(_receipt_path(output, folder).read_bytes(), type=_Receipt)
    return _Receipt("", {})


def _receipt_path(output: Output, folder: Path) -> Path:
    return cache_folder("receipts") / content_hash(bytes(folder.resolve() / output.member))


def _hash_of(path: Path) -> str | None:
    with suppress(OSError):
        return content_hash(path) if path.is_file() else None
    return None
