"""From a spec's inputs to their texts."""

from dataclasses import dataclass, replace

from mtwhy.archives import unpack
from mtwhy.corpus.columns import Column, Role, choose, only
from mtwhy.corpus.formats import read_columns
from mtwhy.corpus.lines import read_text, require_parallel
from mtwhy.corpus.parallel import split_columns
from mtwhy.errors import InputError
from mtwhy.runtime.store import Store
from mtwhy.specs.base import Folder, Input


def text_of(file: Input, store: Store) -> str:
    return read_text(file.file, store.read_input(file))


def files_of(folder: Folder, store: Store) -> dict[str, bytes]:
    return unpack(folder.file, store.read_input(folder))


def segments_of(file: Input, store: Store, *roles: Role) -> list[str]:
    """One text. Of a file with several, it is the one named, or the one with the first role that any has."""
    return Texts(store).one(file, *roles).segments


def read_parallel(
    source: Input, target: Input | None, store: Store, source_language: str | None = None
) -> list[list[str]]:
    """A source text and its translation, from two files or from one."""
    texts = Texts(store, source_language)
    if target is None and (whole := texts.all(source)[0]).name is None:
        return split_columns(source.file, whole.segments)[:2]
    return [
        texts.one(source, "source").segments,
        texts.one(
            target or source.model_copy(update={"part": None}), "reference", "post_edit", "system"
        ).segments,
    ]


@dataclass
class Texts:
    """Reads the texts of one job: each file once, and every text in step with the first."""

    store: Store
    source_language: str | None = None
    target_language: str | None = None
    first: tuple[str, Column] | None = None

    def __post_init__(self) -> None:
        self._read: dict[tuple[str, str, str | None], list[Column]] = {}

    def all(self, file: Input) -> list[Column]:
        key = file.file, file.sha256, file.part
        if key not in self._read:
            self._read[key] = read_columns(
                file.file, self.store.read_input(file), file.part, self.source_language
            )
        return self._read[key]

    def chosen(self, file: Input, *roles: Role) -> list[Column]:
        found = choose(file.file, self.all(file), roles, file.part)
        found = [column for column in found if column.language == self.target_language] or found
        return [self.in_step(file.file, column) for column in found]

    def one(self, file: Input, *roles: Role) -> Column:
        return only(file.file, self.chosen(file, *roles))

    def beside(self, file: Input, role: Role) -> list[Column]:
        """Any columns in this role that a file holds besides those it was given for."""
        return [self.in_step(file.file, column) for column in self.all(file) if column.role == role]

    def in_step(self, file: str, column: Column) -> Column:
        first_file, first = self.first = self.first or (file, column)
        require_parallel(first_file, len(first.segments), file, len(column.segments))
        if not (first.keys and column.keys) or first.keys == column.keys:
            return column
        by_key = dict(zip(column.keys, column.segments, strict=True))
        if lacking := next((key for key in first.keys if key not in by_key), None):
            raise InputError(
                f"{file} lacks segment {lacking[1]} of {lacking[0]}, which {first_file} has. "
                f"Use the same ids in both."
            )
        return replace(column, segments=[by_key[key] for key in first.keys], keys=first.keys)
