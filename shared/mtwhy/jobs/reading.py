"""From a spec's inputs to their texts."""

from dataclasses import dataclass, replace

from mtwhy.archives import unpack
from mtwhy.corpus.columns import Column, Role, choose, only, role_of
from mtwhy.corpus.formats import read_columns
from mtwhy.corpus.lines import read_segments, read_text, require_parallel
from mtwhy.corpus.parallel import split_columns
from mtwhy.errors import InputError
from mtwhy.runtime.store import Store
from mtwhy.specs.base import Folder, Input


def text_of(file: Input, store: Store) -> str:
    if file.part:
        raise InputError(f"{file.file} is read whole here. Leave out :{file.part}.")
    return read_text(file.file, store.read_input(file))


def files_of(folder: Folder, store: Store) -> dict[str, bytes]:
    return unpack(folder.file, store.read_input(folder))


def segments_of(file: Input, store: Store, *roles: Role) -> list[str]:
    """One text. Of a file with several, it is the one named, or the one with the first role that any has."""
    return Texts(store).one(file, *roles).segments


def read_parallel(
    source: Input,
    target: Input | None,
    store: Store,
    source_language: str | None = None,
    target_language: str | None = None,
) -> list[list[str]]:
    """A source text and its translation, from two files or from one."""
    texts = Texts(store, source_language, target_language)
    if target is None and source.part is None and _has_no_header(source.file, texts.all(source)):
        return split_columns(source.file, read_segments(source.file, store.read_input(source)))[:2]
    first = texts.one(source, "source")
    if target is None:
        others = [column for column in texts.all(source) if column is not first]
        if source.part and len(others) == 1:
            return [first.segments, others[0].segments]
    second = texts.one(target or source.model_copy(update={"part": None}), "reference", "post_edit", "system")
    if target is None and second.name == first.name:
        raise InputError(f"{source.file}:{first.name} would be its own translation. Name both texts.")
    return [first.segments, second.segments]


def _has_no_header(file: str, columns: list[Column]) -> bool:
    """The first pair of a TSV file may hold a word such as "output", and be no header for all that."""
    known = [role for column in columns if (role := role_of(column.name or "")) != "other"]
    if ".tsv" not in file.lower() or len(known) > 1:
        return columns[0].name is None
    if known == ["source"]:
        raise InputError(
            f"{file}: its first row may be a header or a pair. Begin it with a row of source and target."
        )
    return True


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
        wanted = [column for column in found if column.language == self.target_language]
        stated = all(column.language and column.role != "source" for column in found)
        if self.target_language and stated and not (wanted or file.part):
            raise InputError(
                f"{file.file} is translated into {found[0].language}, and not into {self.target_language}. "
                f"Correct -l, or name the text as in {file.file}:{found[0].name}."
            )
        found = wanted or found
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
