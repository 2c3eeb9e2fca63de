"""Keeps the store under its size cap, without taking what a job still needs.

Each job lists the inputs and results that it uses under `uses/`, and is under `queue/` or `local/`
while it is unfinished.
"""

import os
import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from pydantic import ByteSize, TypeAdapter, ValidationError

from mtwhy.errors import InputError
from mtwhy.runtime.store import Store
from mtwhy.runtime.volumes import Volume

DEFAULT_LIMIT = 5 * 10**9
# Evicting somewhat more than is needed spares the next jobs a listing each.
_REFILL = 0.8
# A local run that has begun no stage for this long has crashed.
_ABANDONED_SECONDS = 24 * 3600


def size_limit() -> int:
    text = os.environ.get("MTWHY_STORE_LIMIT")
    try:
        return int(TypeAdapter(ByteSize).validate_python(text)) if text else DEFAULT_LIMIT
    except ValidationError:
        raise InputError(f"MTWHY_STORE_LIMIT is '{text}'. Write a size such as 500MB or 20GB.") from None


def read_names(volume: Volume, lists: Iterable[str]) -> set[str]:
    names: set[str] = set()
    for name in lists:
        with suppress(FileNotFoundError):
            names.update(volume.read(name).decode().split())
    return names


def write_names(volume: Volume, name: str, names: set[str]) -> None:
    volume.write(name, "\n".join(sorted(names)).encode())


def in_use(volume: Volume, *, by_finished_jobs: bool = False) -> set[str]:
    jobs = volume.entries("uses" if by_finished_jobs else "queue")
    running = [run.name for run in volume.entries("local") if time.time() - run.modified < _ABANDONED_SECONDS]
    return read_names(volume, [*(f"uses/{job.name.partition('/')[2]}" for job in jobs), *running])


def trim(volume: Volume, limit: int, spare_seconds: float = 0) -> tuple[int, int]:
    """Evicts the oldest inputs and task results if they pass the limit. Returns the bytes freed and left.

    What was written in the last `spare_seconds` stays, such as an upload whose job is yet to be submitted.
    """
    entries = [entry for area in ("inputs", "results") for entry in volume.entries(area)]
    left = total = sum(entry.size for entry in entries)
    if total > limit:
        needed, now = in_use(volume), time.time()
        for entry in sorted(entries, key=lambda entry: entry.modified):
            draft = entry.name.endswith(".part")
            spared = now - entry.modified < (_ABANDONED_SECONDS if draft else spare_seconds)
            if left > _REFILL * limit and entry.name not in needed and not spared:
                volume.remove(entry.name)
                left -= entry.size
    volume.write("size", str(left).encode())
    return total - left, left


@contextmanager
def local_run(store: Store) -> Iterator[Callable[[], None]]:
    """Gives a function that protects all that the run has used so far. Afterwards, enforces the cap."""
    limit, name, volume = size_limit(), f"local/{secrets.token_hex(8)}", store.volume
    try:
        yield lambda: write_names(volume, name, store.used)
    finally:
        volume.remove(name)
        # A running estimate, because listing a large store would take longer than a small job.
        with suppress(OSError):
            size = store.written + sum(map(int, read_names(volume, ["size"])))
            volume.write("size", str(size).encode())
            if size > limit:
                trim(volume, limit)
