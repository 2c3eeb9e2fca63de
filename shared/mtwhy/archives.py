"""A folder's files as one input: a plain zip archive, the same bytes for the same files."""

import io
import zipfile
import zlib
from collections.abc import Mapping

from mtwhy.errors import InputError
from mtwhy.specs.base import MAX_FILE_BYTES


def pack(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name])
    return buffer.getvalue()


def unpack(folder: str, content: bytes, limit: int = MAX_FILE_BYTES) -> dict[str, bytes]:
    """The files by name, in memory: no name in an archive ever becomes a path."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > limit:
                raise InputError(
                    f"{folder} holds more than {limit // 2**20:,} MB, which is the most allowed."
                )
            files = {}
            for member in archive.infolist():
                with archive.open(member) as file:
                    files[member.filename] = file.read(member.file_size)
            return files
    except (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError, EOFError):
        raise InputError(f"{folder} is neither a folder nor a zip archive of one. Name the folder.") from None
