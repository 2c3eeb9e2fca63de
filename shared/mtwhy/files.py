"""Writing files so that a reader, or a crash, never meets half of one."""

import errno
import hashlib
import io
import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

Content = bytes | Path | Iterator[bytes]
"""A file's bytes; a file that holds them; or its blocks, which are made as they are read, once."""

_BLOCK_BYTES = 2**22


def opened(content: bytes | Path) -> BinaryIO:
    return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)


def blocks(content: Content) -> Iterator[bytes]:
    if isinstance(content, Path):
        with content.open("rb") as stream:
            yield from iter(lambda: stream.read(_BLOCK_BYTES), b"")
    else:
        yield from [content] if isinstance(content, bytes) else content


def in_memory(content: Content) -> bytes:
    return content.read_bytes() if isinstance(content, Path) else b"".join(blocks(content))


def content_hash(content: bytes | Path) -> str:
    if isinstance(content, bytes):  # `file_digest` would copy them
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def write_whole(contents: Mapping[Path, Content], *, durable: bool = False) -> None:
    """Writes every file under a temporary name, and only then gives each its own.

    `durable` also waits for the disk, for what cannot be computed again after a power cut.
    """
    drafts = {path: path.with_name(f".{secrets.token_hex(8)}.part") for path in contents}
    try:
        for path, draft in drafts.items():
            if path.is_dir():  # found only on renaming, it would leave the earlier files replaced
                raise IsADirectoryError(errno.EISDIR, f"{path.name} is a folder", str(path))
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("xb") as file:
                with suppress(OSError):  # a file that was made private stays so
                    shutil.copymode(path, draft)
                file.writelines(blocks(contents[path]))
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            if draft.exists():
                draft.unlink()
