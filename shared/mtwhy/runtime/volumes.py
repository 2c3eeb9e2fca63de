"""Where a store's bytes lie: a folder, or anything that fsspec reaches."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from mtwhy.errors import MtwhyError
from mtwhy.files import write_whole


class Entry(NamedTuple):
    name: str
    size: int
    modified: float


class Volume(Protocol):
    """Names are paths with `/`. A write is whole or absent; every failure is an OSError."""

    def read(self, name: str) -> bytes: ...

    def write(self, name: str, data: bytes, *, durable: bool = False) -> None: ...

    def exists(self, name: str) -> bool: ...

    def remove(self, name: str) -> None:
        """Does nothing if it is absent."""

    def entries(self, folder: str) -> Iterator[Entry]:
        """The files directly in a folder."""


def open_volume(location: str) -> Volume:
    return Remote(location) if "://" in location else Folder(Path(location).expanduser())


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)

    def read(self, name: str) -> bytes:
        return (self.root / name).read_bytes()

    def write(self, name: str, data: bytes, *, durable: bool = False) -> None:
        # Only the owner may enter, since the store holds their text, even in a root that others can list.
        (self.root / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole({self.root / name: data}, durable=durable)

    def exists(self, name: str) -> bool:
        return (self.root / name).exists()

    def remove(self, name: str) -> None:
        (self.root / name).unlink(missing_ok=True)

    def entries(self, folder: str) -> Iterator[Entry]:
        if not (self.root / folder).is_dir():
            return
        for entry in list(os.scandir(self.root / folder)):
            with suppress(FileNotFoundError):  # removed since it was listed
                status = entry.stat()
                yield Entry(f"{folder}/{entry.name}", status.st_size, status.st_mtime)


class Remote:
    """An object store, where an object appears only once it is complete."""

    def __init__(self, url: str) -> None:
        try:
            from fsspec.core import url_to_fs

            # Other machines write here, so a remembered listing would be wrong.
            self.files, self.root = url_to_fs(url, use_listings_cache=False)
        except (ImportError, ValueError) as error:
            raise MtwhyError(
                f"Cannot open the store: {error}. For S3, install the extra called s3."
            ) from None

    def read(self, name: str) -> bytes:
        return bytes(self.files.cat_file(f"{self.root}/{name}"))

    def write(self, name: str, data: bytes, *, durable: bool = False) -> None:
        self.files.pipe_file(f"{self.root}/{name}", data)

    def exists(self, name: str) -> bool:
        return bool(self.files.exists(f"{self.root}/{name}"))

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            self.files.rm_file(f"{self.root}/{name}")

    def entries(self, folder: str) -> Iterator[Entry]:
        with suppress(FileNotFoundError):
            for found in self.files.ls(f"{self.root}/{folder}", detail=True):
                modified = found.get("LastModified") or self.files.modified(found["name"])
                yield Entry(
                    f"{folder}/{found['name'].rpartition('/')[2]}", found["size"], modified.timestamp()
                )
