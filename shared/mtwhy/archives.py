"""A folder's files as one input: a plain zip archive, the same bytes for the same files."""

import io
import zipfile
import zlib
from collections.abc import Mapping

from mtwhy.errors import InputError
from mtwhy.specs.base import MAX_FILE_BYTES

_UNIX = 3
# zipfile inflates the other methods without bound, whatever size a member declares.
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


class OverfullError(InputError):
    """An archive would unpack to more than the limit."""


def pack(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            member = zipfile.ZipInfo(name)
            member.create_system = _UNIX  # on Windows too, or the bytes would differ
            archive.writestr(member, files[name])
    return buffer.getvalue()


def unpack(folder: str, content: bytes, limit: int | None = None) -> dict[str, bytes]:
    """The files by name, in memory: no name in an archive ever becomes a path."""
    limit = limit or max(MAX_FILE_BYTES, len(content))  # a large model is not compressed, and is no bomb
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > limit:
                raise OverfullError(
                    f"{folder} holds more than {limit // 2**20:,} MB. Unpack it and name the folder."
                )
            files = {}
            for member in archive.infolist():
                if member.compress_type not in _BOUNDED_METHODS:
                    raise InputError(
                        f"{folder} is compressed in an unusual way. Unpack it and name the folder."
                    )
                if not member.filename.endswith("/"):
                    with archive.open(member) as file:
                        files[member.filename] = file.read(member.file_size)
            return _without_top_folder(files)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OverflowError):
        raise InputError(f"{folder} is neither a folder nor a zip archive of one. Name the folder.") from None


def _without_top_folder(files: dict[str, bytes]) -> dict[str, bytes]:
    """Zipping a folder puts its name before each file's, and macOS adds a second folder of its own."""
    own = [name for name in files if not name.startswith("__MACOSX/")]
    if len({name.partition("/")[0] for name in own}) == 1 and all("/" in name for name in own):
        return {name.partition("/")[2]: files[name] for name in own}
    return files
