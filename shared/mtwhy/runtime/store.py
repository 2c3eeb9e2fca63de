"""The store: inputs and task results, each under a hash."""

import hashlib
import os
import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import msgspec
from platformdirs import user_data_path

from mtwhy.errors import InputError, MtwhyError
from mtwhy.files import write_whole
from mtwhy.runtime import codec
from mtwhy.specs.base import Input

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

_DECODED_BYTES = 128 * 2**20


class Store:
    def __init__(self, location: str | None = None) -> None:
        self.root = Path(location or os.environ.get("MTWHY_STORE") or user_data_path("mtwhy") / "store")
        # Only the owner may enter, since the store holds their text.
        for folder in (self.root, self.root / "inputs", self.root / "results"):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._decoded: OrderedDict[str, tuple[Any, int]] = OrderedDict()
        self._decoded_bytes = 0
        self._lock = threading.Lock()

    def add_input(self, file: str, content: bytes, label: str | None = None) -> Input:
        added = Input(file=file, sha256=hashlib.sha256(content).hexdigest(), label=label)
        path = self.root / "inputs" / added.sha256
        if not path.exists() or path.stat().st_size != len(content):
            write_whole({path: content})
        return added

    def read_input(self, wanted: Input) -> bytes:
        try:
            return (self.root / "inputs" / wanted.sha256).read_bytes()
        except FileNotFoundError:
            raise InputError(f"{wanted.file} is not in the store. Upload it first.") from None

    def has(self, key: str) -> bool:
        return (self.root / "results" / key).exists()

    def save(self, key: str, value: object) -> None:
        write_whole({self.root / "results" / key: codec.encode(value)})

    def put(self, value: T, kind: Any = None) -> "Stored[T]":
        """Stores a value under its own hash. `kind` is its type, where `type(value)` says too little."""
        data = codec.encode(value)
        key = hashlib.sha256(data).hexdigest()
        if not self.has(key):
            write_whole({self.root / "results" / key: data})
        return Stored(key, kind or type(value), self)

    def load(self, key: str, kind: Any) -> Any:
        """The value, shared with other readers: do not change it."""
        with self._lock:
            if key in self._decoded:
                self._decoded.move_to_end(key)
                return self._decoded[key][0]
        path = self.root / "results" / key
        data = path.read_bytes()
        try:
            value = codec.decode(data, kind)
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError:
            path.unlink(missing_ok=True)
            raise MtwhyError(
                "A stored result was damaged, and has been removed. Run the job again."
            ) from None
        self._remember(key, value, len(data))
        return value

    def _remember(self, key: str, value: Any, size: int) -> None:
        with self._lock:
            self._decoded_bytes += size * (key not in self._decoded)
            self._decoded[key] = value, size
            while self._decoded_bytes > _DECODED_BYTES and len(self._decoded) > 1:
                self._decoded_bytes -= self._decoded.popitem(last=False)[1][1]


@dataclass(frozen=True)
class Stored(Generic[T_co]):
    """A value in the store. Given to a task, it travels as its key and arrives as the value."""

    key: str
    kind: Any
    store: Store = field(repr=False)

    @property
    def value(self) -> T_co:
        return cast(T_co, self.store.load(self.key, self.kind))
