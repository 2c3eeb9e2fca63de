"""A file's bytes to its text and its segments."""

import gzip
import io
import zlib
from collections.abc import Iterator
from typing import IO, Any

from mtwhy.errors import InputError
from mtwhy.specs.base import MAX_FILE_BYTES

MAX_SEGMENT_CHARACTERS = 100_000
_MOST_GROWTH = 100


def decompress(file: str, content: bytes, limit: int = MAX_FILE_BYTES) -> bytes:
    if file.lower().endswith(".gz"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limit + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{file} is not a whole gzip file ({error}). Compress it again.") from None
    if len(content) > limit:
        raise InputError(f"{file} holds more than {limit // 2**20:,} MB of text. Split it into parts.")
    return content


def read_text(file: str, content: bytes) -> str:
    content = decompress(file, content)
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{file}, line {line:,}: this is not UTF-8 text. Save the file as UTF-8.") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{file}, line {line:,}: there is a NUL character. Save the file as UTF-8 text.")
    return text


def read_segments(file: str, content: bytes) -> list[str]:
    """Only LF ends a segment. A CR before it is dropped, and any other counts as a space."""
    text = read_text(file, content)
    if not text:
        raise InputError(f"{file} is empty. It needs one segment per line.")
    _refuse_cr_alone(file, text)
    segments = text.removesuffix("\n").split("\n")
    if "\r" in text:
        segments = [segment.rstrip("\r").replace("\r", " ") for segment in segments]
    require_short(file, segments)
    return segments


def _refuse_cr_alone(file: str, text: str) -> None:
    if "\n" not in text and text.count("\r") > 1:
        raise InputError(f"{file} ends its lines with CR alone. Save it with LF or CRLF line ends.")


def require_short(file: str, segments: list[str]) -> None:
    longest = max(segments, key=len, default="")
    if len(longest) > MAX_SEGMENT_CHARACTERS:
        raise InputError(
            f"{file}, line {segments.index(longest) + 1:,}: {len(longest):,} characters, and a segment may "
            f"have {MAX_SEGMENT_CHARACTERS:,}. Put one sentence or paragraph on each line."
        )


def stream_lines(file: str, raw: IO[bytes]) -> Iterator[str]:
    """The lines of a table too large to unpack at once."""
    most = _MOST_GROWTH * raw.seek(0, io.SEEK_END) + 2**20
    raw.seek(0)
    packed: Any = gzip.GzipFile(fileobj=raw) if file.lower().endswith(".gz") else raw
    text, number, size = io.TextIOWrapper(packed, encoding="utf-8-sig", newline="\n"), 0, 0
    try:
        while line := text.readline(MAX_SEGMENT_CHARACTERS):
            number, size = number + 1, size + len(line)
            if number == 1:
                _refuse_cr_alone(file, line)
            if len(line) == MAX_SEGMENT_CHARACTERS or size > most:
                raise InputError(
                    f"{file}, line {number:,}: too long a line, or far more text than a table packs to."
                )
            yield line
    except (OSError, EOFError, zlib.error, UnicodeDecodeError) as error:
        raise InputError(
            f"{file}, after line {number:,}: {error}. Give whole UTF-8 text, plain or gzipped."
        ) from None


def require_parallel(file: str, count: int, other_file: str, other_count: int) -> None:
    if count != other_count:
        raise InputError(
            f"{other_file} has {other_count:,} lines but {file} has {count:,}. "
            "Each file needs one line per segment; keep an empty line for an empty translation."
        )
