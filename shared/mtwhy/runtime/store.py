"""The store: inputs and task results, each under a hash."""

import hashlib
import os
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Generic, TypeVar, cast
from weakref import WeakValueDictionary

import msgspec
from platformdirs import user_data_path

from mtwhy.errors import InputError, MtwhyError
from mtwhy.files import content_hash
from mtwhy.runtime import codec
from mtwhy.runtime.volumes import open_volume
from mtwhy.specs.base import Input

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

_DECODED_BYTES = 128 * 2**20
_LOST = "Stored results keep vanishing or are damaged. Check the store's disk."


class LostResultError(MtwhyError):
    """A result was evicted or damaged. Running the job's function again makes it anew."""


@dataclass(frozen=True, eq=False)
class _Held:
    value: Any


class Store:
    def __init__(self, location: str | None = None) -> None:
        location = location or os.environ.get("MTWHY_STORE") or str(user_data_path("mtwhy") / "store")
        # In full, since another process may have another working folder.
        self.location = location if "://" in location else str(Path(location).expanduser().absolute())
        self.volume = open_volume(self.location)
        self.used: set[str] = set()
        """The names of the inputs and results that were read, stored or asked for through this object."""
        self.written = 0
        self._decoded: OrderedDict[str, tuple[Any, int]] = OrderedDict()
        self._decoded_bytes = 0
        self._held: WeakValueDictionary[str, _Held] = WeakValueDictionary()
        self._lock = threading.Lock()

    def add_input(self, file: str, content: bytes | Path, label: str | None = None) -> Input:
        added = Input(file=file, sha256=content_hash(content), label=label)
        # Written even if it is there: that mends a damaged copy, and keeps it from eviction.
        self._write(self._use("inputs", added.sha256), content)
        return added

    def read_input(self, wanted: Input) -> bytes:
        with suppress(FileNotFoundError):
            content = self.volume.read(self._use("inputs", wanted.sha256))
            if content_hash(content) == wanted.sha256:
                return content
        raise _absent(wanted)

    @contextmanager
    def open_input(self, wanted: Input) -> Iterator[IO[bytes]]:
        """For an input that may be larger than memory."""
        try:
            stream = self.volume.open(self._use("inputs", wanted.sha256))
        except FileNotFoundError:
            raise _absent(wanted) from None
        with stream:
            if _stream_digest(stream) != wanted.sha256:
                raise _absent(wanted)
            stream.seek(0)
            yield stream

    def result_name(self, key: str) -> str:
        return self._use("results", key)

    def has(self, key: str) -> bool:
        return self.volume.exists(self.result_name(key))

    def save(self, key: str, value: object) -> None:
        self._write(self.result_name(key), codec.encode(value))

    def put(self, value: T, kind: Any = None) -> "Stored[T]":
        """Stores a value under its own hash. `kind` is its type, where `type(value)` says too little."""
        data = codec.encode(value)
        key = hashlib.sha256(data).hexdigest()
        if not self.has(key):
            self._write(self.result_name(key), data)
        return Stored(key, kind or type(value), self)

    def share(self, value: T, kind: Any = None) -> "Stored[T]":
        """`put` for a value that the job holds anyway. While the handle lives, readers get no copy."""
        key = self.put(value).key
        return Stored(key, kind or type(value), self, self._held.setdefault(key, _Held(value)))

    def load(self, key: str, kind: Any) -> Any:
        """The value, shared with other readers: do not change it."""
        # One at a time, or every thread of a stage would decode its own copy of what they share.
        with self._lock:
            return self._load(key, kind)

    def forget_decoded(self) -> None:
        with self._lock:
            self._decoded.clear()
            self._decoded_bytes = 0

    def _load(self, key: str, kind: Any) -> Any:
        name = self.result_name(key)
        if held := self._held.get(key):
            return held.value
        if key in self._decoded:
            self._decoded.move_to_end(key)
            return self._decoded[key][0]
        try:
            data = self.volume.read(name)
            value = codec.decode(data, kind)
        except FileNotFoundError:
            raise LostResultError(_LOST) from None
        except msgspec.DecodeError as error:
            # The wrong type is a bug, unless the file is the zeros that a power cut can leave.
            if isinstance(error, msgspec.ValidationError) and any(data):
                raise
            self.volume.remove(name)
            self._remove_damaged()
            raise LostResultError(_LOST) from None
        self._remember(key, value, len(data))
        return value

    def _remove_damaged(self) -> None:
        """Damage seldom comes singly, and a job is replayed only a few times."""
        for name in [name for name in self.used.copy() if name.startswith("results/")]:
            with suppress(FileNotFoundError):
                try:
                    msgspec.msgpack.decode(self.volume.read(name), type=msgspec.Raw)
                except msgspec.DecodeError:
                    self.volume.remove(name)

    def _use(self, area: str, key: str) -> str:
        self.used.add(name := f"{area}/{key}")
        return name

    def _write(self, name: str, data: bytes | Path) -> None:
        self.volume.write(name, data)
        self.written += data.stat().st_size if isinstance(data, Path) else len(data)

    def _remember(self, key: str, value: Any, size: int) -> None:
        self._decoded_bytes += size
        self._decoded[key] = value, size
        while self._decoded_bytes > _DECODED_BYTES and len(self._decoded) > 1:
            self._decoded_bytes -= self._decoded.popitem(last=False)[1][1]


def _absent(wanted: Input) -> InputError:
    return InputError(f"{wanted.file} is not in the store. Upload it first.")


def _stream_digest(stream: Any) -> str:
    return hashlib.file_digest(stream, "sha256").hexdigest()


@dataclass(frozen=True)
class Stored(Generic[T_co]):
    """A value in the store. Given to a task, it travels as its key and arrives as the value."""

    key: str
    kind: Any
    store: Store = field(repr=False)
    held: _Held | None = field(default=None, repr=False, compare=False)

    @property
    def value(self) -> T_co:
        return cast(T_co, self.store.load(self.key, self.kind))
