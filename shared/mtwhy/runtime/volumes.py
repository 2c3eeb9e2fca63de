"""Where a store's bytes lie: a folder, or anything that fsspec reaches."""

import errno
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol

from mtwhy.errors import InputError, MtwhyError
from mtwhy.files import Content, in_memory, write_whole


class StoredFile(NamedTuple):
    name: str
    size: int
    modified: float


class Volume(Protocol):
    """Names are paths with `/`. A write is whole or absent; every failure is an OSError."""

    def read(self, name: str) -> bytes: ...

    def open(self, name: str) -> IO[bytes]:
        """For a file too large to `read`."""

    def write(self, name: str, data: Content, *, durable: bool = False) -> None: ...

    def create(self, name: str, data: bytes) -> None:
        """A durable write that does nothing if the file exists. Of several at once, one succeeds."""

    def exists(self, name: str) -> bool: ...

    def remove(self, name: str) -> None:
        """Does nothing if it is absent."""

    def entries(self, folder: str) -> Iterator[StoredFile]:
        """The files directly in a folder."""


def open_volume(location: str) -> Volume:
    return RemoteVolume(location) if "://" in location else FolderVolume(Path(location).expanduser())


class FolderVolume:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)

    def read(self, name: str) -> bytes:
        return (self.root / name).read_bytes()

    def open(self, name: str) -> IO[bytes]:
        return (self.root / name).open("rb")

    def write(self, name: str, data: Content, *, durable: bool = False) -> None:
        # Only the owner may enter, since the store holds their text, even in a root that others can list.
        (self.root / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole({self.root / name: data}, durable=durable)

    def create(self, name: str, data: bytes) -> None:
        draft = f"{name}.{secrets.token_hex(8)}.part"
        self.write(draft, data, durable=True)
        try:
            with suppress(FileExistsError):
                (self.root / name).hardlink_to(self.root / draft)
        finally:
            self.remove(draft)

    def exists(self, name: str) -> bool:
        return (self.root / name).exists()

    def remove(self, name: str) -> None:
        (self.root / name).unlink(missing_ok=True)

    def entries(self, folder: str) -> Iterator[StoredFile]:
        if not (self.root / folder).is_dir():
            return
        for entry in list(os.scandir(self.root / folder)):
            with suppress(FileNotFoundError):  # removed since it was listed
                status = entry.stat()
                if entry.is_file():
                    yield StoredFile(f"{folder}/{entry.name}", status.st_size, status.st_mtime)


class RemoteVolume:
    """An object store, where an object appears only once it is complete."""

    def __init__(self, url: str) -> None:
        if "@" in url or "?" in url:  # libraries quote a URL in their errors, which reach logs and users
            raise InputError(
                "The store's URL must hold no credentials or options. "
                "For S3, set AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL."
            )
        self.url = url
        try:
            self.root = _connect(url, os.getpid())[1].rstrip("/")
        except (ImportError, ValueError) as error:
            raise MtwhyError(
                f"Cannot open the store: {error}. For S3, install the extra called s3."
            ) from None

    def read(self, name: str) -> bytes:
        with self._files() as files:
            return bytes(files.cat_file(f"{self.root}/{name}"))

    def open(self, name: str) -> IO[bytes]:
        """A local copy, so that the network cannot fail a reader halfway."""
        copy = tempfile.TemporaryFile()  # noqa: SIM115 (the caller closes it)
        with self._files() as files, files.open(f"{self.root}/{name}", "rb") as remote:
            shutil.copyfileobj(remote, copy, 2**22)
        copy.seek(0)
        return copy

    def write(self, name: str, data: Content, *, durable: bool = False) -> None:
        data = data if isinstance(data, Path) else in_memory(data)
        with self._files() as files:
            if isinstance(data, Path):
                files.put_file(str(data), f"{self.root}/{name}")
            else:
                files.pipe_file(f"{self.root}/{name}", data)

    def create(self, name: str, data: bytes) -> None:
        try:
            with self._files() as files:
                files.pipe_file(f"{self.root}/{name}", data, mode="create")
        except OSError:  # servers differ in how they say that a conditional write lost
            if not self.exists(name):
                raise

    def exists(self, name: str) -> bool:
        # Not fsspec's `exists`, which may take any failure for absence.
        with suppress(FileNotFoundError), self._files() as files:
            files.info(f"{self.root}/{name}")
            return True
        return False

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError), self._files() as files:
            files.rm_file(f"{self.root}/{name}")

    def entries(self, folder: str) -> Iterator[StoredFile]:
        listed = []
        with suppress(FileNotFoundError), self._files() as files:
            for found in files.ls(f"{self.root}/{folder}", detail=True):
                if found["type"] == "file":
                    modified = found.get("LastModified") or files.modified(found["name"])
                    name = f"{folder}/{found['name'].rpartition('/')[2]}"
                    listed.append(StoredFile(name, found["size"], modified.timestamp()))
        return iter(listed)

    @contextmanager
    def _files(self) -> Iterator[Any]:
        try:
            yield _connect(self.url, os.getpid())[0]
        except FileNotFoundError as error:
            if "NoSuchBucket" in str(error.__cause__):  # which must not pass for an empty store
                raise OSError(errno.EIO, "the bucket does not exist") from error
            raise
        except OSError:
            raise
        except Exception as error:  # each of fsspec's back ends has its own family of errors
            raise OSError(errno.EIO, type(error).__name__) from error


@cache
def _connect(url: str, process: int) -> tuple[Any, str]:
    """One connection per process, since it needs a thread that a fork does not copy.

    A child must never free the one it inherits: that would close sockets that its parent still uses.
    """
    from fsspec.core import url_to_fs

    # Other machines write here, so a remembered listing would be wrong.
    files, root = url_to_fs(url, use_listings_cache=False, skip_instance_cache=True)
    return files, root
