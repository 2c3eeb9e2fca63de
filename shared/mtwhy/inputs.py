"""What callers give for a file (a path, or a list of segments) becomes content in the store."""

import io
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import IO, Any

from mtwhy.archives import pack
from mtwhy.errors import InputError
from mtwhy.results.base import JobResult
from mtwhy.specs.base import MAX_FILE_BYTES, MAX_FOLDER_BYTES, Folder, Input, Nameable, Numeric, Spec, Stream
from mtwhy.specs.kinds import Shape

PathLike = str | os.PathLike[str]
Text = PathLike | Iterable[str]
"""A file's path, its segments, or a pandas DataFrame or Series."""
Texts = Text | Iterable[Text] | Mapping[str, Text]
"""One text, several, or several by name."""
Model = PathLike | JobResult
"""A model's folder, the result of the job that trained it, or `job:ID` for such a job on a server."""

AddInput = Callable[[str, bytes | Path, str | None], Input]

_JOB = "job:"
_BLOCK_BYTES = 2**22
_LONGEST_LABEL = 200


def resolve_inputs(spec: type[Spec], options: Mapping[str, Any], add: AddInput) -> dict[str, Any]:
    """The options with each file replaced by the `Input` that `add` makes of its name, content and label."""
    resolved = {name: value for name, value in options.items() if value is not None}
    add = _one_standard_input(add)
    for name, field in spec.model_fields.items():
        shape = Shape.of(field.annotation)
        if name not in resolved or not shape.is_input:
            continue
        if isinstance(resolved[name], Input):
            resolved[name] = dict(resolved[name])
        elif shape.item is Folder:
            resolved[name] = dict(add(*_folder_content(resolved[name], name), None))
        elif shape.repeated or shape.count > 1:
            nameable = any(isinstance(mark, Nameable) for mark in field.metadata)
            texts = (
                _named(resolved[name], name) if nameable else _several(resolved[name], name.removesuffix("s"))
            )
            added = _streamed if shape.item is Stream else _added
            resolved[name] = [dict(added(add, text, title, label)) for title, label, text in texts]
        elif shape.item is Stream:
            resolved[name] = dict(_streamed(add, resolved[name], name, None))
        else:
            text = _spelt_out(resolved[name]) if Numeric() in field.metadata else resolved[name]
            resolved[name] = _added(add, text, name, None)
    return resolved


def _spelt_out(numbers: Any) -> Any:
    is_list = not isinstance(numbers, str | os.PathLike) and not _is_from_pandas(numbers)
    return [str(number) for number in numbers] if is_list else numbers


def _one_standard_input(add: AddInput) -> AddInput:
    seen: set[str] = set()

    def checked(name: str, content: bytes | Path, label: str | None) -> Input:
        if name == "stdin" and name in seen and not content:
            raise InputError(
                "Standard input (-) can stand for one file only. Give the others by their paths."
            )
        seen.add(name)
        return add(name, content, label)

    return checked


def input_paths(spec: type[Spec], options: Mapping[str, Any]) -> list[Path]:
    """The paths among the options' files."""
    given = [
        options[name]
        for name, field in spec.model_fields.items()
        if name in options and Shape.of(field.annotation).is_input
    ]
    lists = [
        value.values()
        if isinstance(value, Mapping)
        else value
        if isinstance(value, list | tuple)
        else [value]
        for value in given
    ]
    return [
        Path(path)
        for items in lists
        if len(items) < 1000
        for item in items
        if isinstance(item, str | os.PathLike)
        for file in (item, _split_name(item)[1])
        for path in (file, os.fspath(file).rpartition(":")[0])
        if os.path.isfile(path)  # noqa: PTH113 (a segment may be too long for Path.is_file)
    ]


def job_references(spec: type[Spec], options: Mapping[str, Any]) -> dict[str, str]:
    """By option, the id in each model written `job:ID`."""
    return {
        name: options[name].removeprefix(_JOB)
        for name, field in spec.model_fields.items()
        if Shape.of(field.annotation).item is Folder and _names_job(options.get(name))
    }


def _names_job(model: object) -> bool:
    return isinstance(model, str) and model.startswith(_JOB)


def _folder_content(folder: Model, title: str) -> tuple[str, bytes]:
    if _names_job(folder):
        raise InputError(f"{folder} names a job on a server. Give that server too, or the model's folder.")
    if isinstance(folder, JobResult):
        return title, pack({name.rpartition("/")[2]: data for name, data in folder.files.items()})
    name, remedy = os.fspath(folder), "Name the model's own folder."
    if not os.path.isdir(name):  # noqa: PTH112 (Path takes an empty name for the current folder)
        return _read(name, MAX_FOLDER_BYTES, remedy)
    try:
        paths = [path for path in Path(name).iterdir() if path.is_file() and not path.name.startswith(".")]
        size = sum(path.stat().st_size for path in paths)
    except OSError as error:
        raise _unreadable(name, error) from None
    if size > MAX_FOLDER_BYTES:
        raise InputError(f"{name} holds more than {MAX_FOLDER_BYTES // 2**20:,} MB. {remedy}")
    files = {_printable(path.name): _read(str(path), MAX_FOLDER_BYTES, remedy)[1] for path in paths}
    return _printable(name), pack(files)


def _several(texts: Any, title: str) -> list[tuple[str, str | None, Any]]:
    """For each text: what to call it if it has no path, the name that the caller chose, and itself."""
    if isinstance(texts, Mapping):
        named = [(_printable(str(name)), text) for name, text in texts.items()]
        if not all(0 < len(name) <= _LONGEST_LABEL for name, _ in named):
            raise InputError(f"Give each {title} a name of 1 to {_LONGEST_LABEL} characters.")
        return [(name, name, text) for name, text in named]
    if isinstance(texts, str | os.PathLike) or _is_from_pandas(texts):
        return [(title, None, texts)]
    texts = list(texts)
    if texts and all(isinstance(text, str) for text in texts) and not _are_paths(texts):
        return [(title, None, texts)]
    return [
        (f"{title}{number}" if len(texts) > 1 else title, None, text) for number, text in enumerate(texts, 1)
    ]


def _named(texts: Any, title: str) -> list[tuple[str, str | None, Any]]:
    """`_several`, where `NAME=FILE` gives a file its name."""
    if isinstance(texts, list | tuple) and texts and any(_names_a_file(text) for text in texts):
        # As strings, they would pass for the lines of one text.
        texts = [Path(text) if isinstance(text, str) else text for text in texts]
    found = []
    for fallback, label, text in _several(texts, title):
        name, path = _split_name(text)
        found.append((fallback, label or name, path))
    return found


def _names_a_file(text: Any) -> bool:
    name, path = _split_name(text)
    return bool(name) and "\t" not in path and bool(Path(path).suffix or os.path.lexists(path))


def _split_name(text: Any) -> tuple[str | None, Any]:
    """A path with `=` in it is still a path, if it exists."""
    if isinstance(text, str | os.PathLike):
        whole = os.fspath(text)
        name, _, path = whole.partition("=")
        exists = os.path.lexists(whole) or os.path.lexists(whole.rpartition(":")[0])
        if path and 0 < len(name) <= _LONGEST_LABEL and not exists:
            return _printable(name), path
    return None, text


def _are_paths(strings: list[str]) -> bool:
    """Whether a flat list names files, as from a glob. A mistyped path must not be scored as text."""
    if not all(Path(string).suffix or os.sep in string for string in strings):
        return all(map(os.path.isfile, strings))
    endings = (
        ".txt",
        ".gz",
        ".out",
        ".hyp",
        ".ref",
        ".tsv",
        ".csv",
        ".jsonl",
        ".xml",
        ".sgm",
        ".xlsx",
        ".po",
    )
    return any(map(os.path.isfile, [*strings, *(string.rpartition(":")[0] for string in strings)])) or all(
        s.endswith(endings) and " " not in s for s in strings
    )


def _added(add: AddInput, text: Any, title: str, label: str | None) -> Input:
    """`table.csv:column` is a part of `table.csv`, unless a file has that very name."""
    if isinstance(text, str | os.PathLike) and not os.path.lexists(text):
        path, _, part = os.fspath(text).rpartition(":")
        if part and (path == "-" or os.path.lexists(path)):
            return add(*_read(path), label).model_copy(update={"part": part[:200]})
    return add(*_content(text, title), label)


def _streamed(add: AddInput, text: Any, title: str, label: str | None) -> Input:
    """A file is handed on by its path, unread. A pipe can be read only once, so it is held in memory."""
    if not isinstance(text, str | os.PathLike) or not os.path.lexists(text):
        return _added(add, text, title, label)
    path = os.fspath(text)
    if os.access(path, os.R_OK) and Path(path).is_file():
        return add(_printable(path), Path(path), label)
    return add(*_read(path, MAX_FILE_BYTES, "Give the file's own path, which may be gzipped."), label)


def _printable(path: str) -> str:
    return path.encode(errors="replace").decode()


def _content(text: Any, title: str) -> tuple[str, bytes]:
    if isinstance(text, str | os.PathLike):
        return _read(os.fspath(text))
    if _is_from_pandas(text):
        if hasattr(text, "columns") or any(text.index.names):
            return f"{title}.jsonl", _json_lines(text, title)
        text = ["" if is_missing else str(value) for value, is_missing in zip(text, text.isna(), strict=True)]
    segments = list(text)
    for line, segment in enumerate(segments, 1):
        if not isinstance(segment, str):
            raise InputError(f"{title}, line {line:,}: {segment!r:.40} is not a string. Use '' for no text.")
    # Lone surrogates pass, so that the reader refuses them with their line.
    lines = "".join(segment.removesuffix("\n").replace("\n", " ") + "\n" for segment in segments)
    return title, lines.encode(errors="surrogatepass")


def _is_from_pandas(value: object) -> bool:
    """Whether it is a DataFrame or a Series. pandas is optional, so it is never imported."""
    return all(hasattr(value, name) for name in ("to_json", "isna", "reset_index"))


def _json_lines(table: Any, title: str) -> bytes:
    """A DataFrame, or a Series with its ids. An index with a name is a column."""
    frame = table if hasattr(table, "columns") else table.to_frame("text")
    try:
        frame = frame.reset_index(drop=not any(frame.index.names) or frame.index.name in frame.columns)
        return str(
            frame.to_json(orient="records", lines=True, double_precision=15, date_format="iso")
        ).encode()
    except (ValueError, OverflowError) as error:
        raise InputError(f"{title} cannot be read as a table: {error}") from None


def _read(path: str, limit: int = MAX_FILE_BYTES, remedy: str = "Split it into parts.") -> tuple[str, bytes]:
    name = "stdin" if path == "-" else _printable(path)
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            content = b"" if size > limit else file.read() if size else _read_pipe(file, limit)
    except OSError as error:
        raise _unreadable(name, error) from None
    if max(size, len(content)) > limit:
        raise InputError(f"{name} is larger than {limit // 2**20:,} MB. {remedy}")
    return name, content


def _read_pipe(pipe: IO[bytes], limit: int) -> bytes:
    """To its end, or just past the limit. In blocks, since `read(limit)` would first allocate it all."""
    content = io.BytesIO()
    while content.tell() <= limit and (block := pipe.read(_BLOCK_BYTES)):
        content.write(block)
    return content.getvalue()


def _unreadable(name: str, error: OSError) -> InputError:
    return InputError(f"Cannot read {name[:300] or 'an empty path'}: {error.strerror}. Check the path.")
