"""Values to bytes and back: MessagePack, typed on reading, with arrays. Never pickle."""

from typing import Any

import msgspec
import numpy as np
from pydantic import BaseModel

_ARRAY = 1


def encode(value: object) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=_plain)


def decode(data: bytes, kind: Any) -> Any:
    return msgspec.msgpack.decode(data, type=kind, ext_hook=_array, dec_hook=_typed)


def to_json(value: object) -> Any:
    """A small value in the form that it has in a message."""
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=_plain))


def from_json(value: Any, kind: Any) -> Any:
    return msgspec.convert(value, kind, dec_hook=_typed)


def _plain(value: object) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        data = np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
        return msgspec.msgpack.Ext(_ARRAY, msgspec.msgpack.encode((value.dtype.str, value.shape, data)))
    raise TypeError(f"cannot store a {type(value).__name__}")


def _array(code: int, payload: memoryview) -> Any:
    dtype, shape, data = msgspec.msgpack.decode(payload, type=tuple[str, tuple[int, ...], memoryview])
    # Copied, since a read-only array would make Numba compile each kernel a second time.
    return np.frombuffer(data, dtype).reshape(shape).copy()


def _typed(kind: Any, value: Any) -> Any:
    return kind.model_validate(value) if isinstance(kind, type) and issubclass(kind, BaseModel) else value
