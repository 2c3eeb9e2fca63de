"""From the inputs of `score` or `explain` to a checked test set."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from mtwhy.corpus.annotations import read_documents
from mtwhy.corpus.catalogue import catalogue_columns
from mtwhy.corpus.columns import KNOWN_NAMES, Column, Role
from mtwhy.corpus.testset import TestSet
from mtwhy.errors import InputError
from mtwhy.jobs.reading import Texts, text_of
from mtwhy.runtime.store import Store
from mtwhy.specs.base import Input
from mtwhy.specs.score import MAX_SYSTEMS, ScoreSpec

MAX_OUTPUT_SEGMENTS = 5_000_000


def read_test_set(spec: ScoreSpec, store: Store) -> TestSet:
    """What the options leave out comes from the named test set, or else from other columns of the files."""
    texts = Texts(store, spec.source_language, spec.target_language)
    name = spec.test_set or ""
    listed = (
        [texts.in_step(name, column) for column in catalogue_columns(name, spec.languages)] if name else []
    )

    def named(files: Sequence[Input], *roles: Role) -> dict[str, list[str]]:
        found = [(file, column) for file in files for column in texts.chosen(file, *roles)]
        names = distinct_names(found) if found else []
        return {name: column.segments for name, (_, column) in zip(names, found, strict=True)}

    def unscored(file: Input, role: Role) -> list[Column]:
        """A text that is being scored cannot be its own reference."""
        scored = {
            own.name
            for system in spec.systems
            if system.sha256 == file.sha256
            for own in texts.chosen(system, "system")
        }
        return [column for column in texts.beside(file, role) if column.name not in scored]

    def elsewhere(role: Role) -> dict[str, list[str]]:
        files = [*spec.references, *([spec.source] if spec.source else []), *spec.systems]
        found = [column for column in listed if column.role == role] or next(
            filter(None, (unscored(file, role) for file in files)), []
        )
        return {column.name or role: column.segments for column in found}

    references = named(spec.references, "reference", "post_edit")
    source = texts.one(spec.source, "source").segments if spec.source else None
    for file in spec.systems:
        for column in texts.beside(file, "system_name"):
            if len(set(column.segments)) > 1:
                raise InputError(
                    f"{file.file} has rows of several systems, by its column '{column.name}'. "
                    "Give each system a column or a file of its own."
                )
    outputs = named(spec.systems, "system")
    references = references or elsewhere("reference") or elsewhere("post_edit")
    count = len(next(iter(outputs.values())))
    if count * len(outputs) > MAX_OUTPUT_SEGMENTS or len(outputs) > MAX_SYSTEMS:
        raise InputError(
            f"{len(outputs)} systems of {count:,} segments are more than one job may have ({MAX_SYSTEMS} "
            f"systems, {MAX_OUTPUT_SEGMENTS:,} outputs). Give fewer systems, or a part of the test set."
        )
    for reference, segments in references.items():
        if not any(map(str.strip, segments)):
            raise InputError(f"The reference {reference} has only blank lines. Give a reference translation.")
    roles: tuple[Role, ...] = "source", "domain", "document"
    held_source, domains, documents = (next(iter(elsewhere(role).values()), None) for role in roles)
    if spec.documents:
        domains, documents = read_documents(spec.documents.file, text_of(spec.documents, store))
        if len(domains) != count:
            raise InputError(
                f"{spec.documents.file} has {len(domains):,} rows but {texts.first and texts.first[0]} has "
                f"{count:,} lines. It needs one row of domain and document for each segment, and no other."
            )
    domains = domains and [domain or "(no domain)" for domain in domains]
    return TestSet(
        source or held_source, references, outputs, domains, documents if all(documents or [""]) else None
    )


def distinct_names(texts: Sequence[tuple[Input, Column]]) -> list[str]:
    """Stems; where two are alike, as in `out.v1` and `out.v2` or `a/out.txt` and `b/out.txt`, more."""
    files = [file for file, _ in texts]
    names = [_name(file, column, files.count(file)) for file, column in texts]
    for longer in (
        lambda path: path.name,
        lambda path: f"{path.parent.name}/{path.stem}".lstrip("/"),
        lambda path: "/".join(path.parts[-3:]),
    ):
        counts = Counter(names)
        clashing = {i: longer(PurePath(files[i].file)) for i, name in enumerate(names) if counts[name] > 1}
        if len(set(clashing.values())) == len(clashing):
            names = [clashing.get(i, name) for i, name in enumerate(names)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} files are called {name}. Give each file once, under a name of its own.")
    return names


def _name(file: Input, column: Column, siblings: int) -> str:
    """A column goes by its own name, unless that only says what it is for."""
    plain = column.name is None or (
        siblings == 1 and not file.part and column.name.lower() in (*KNOWN_NAMES, "text", "system")
    )
    return file.name if plain or (file.label and siblings == 1) else str(column.name)


def find_baseline(spec: ScoreSpec, names: Sequence[str]) -> str | None:
    """The system that --baseline means, by its name or its file."""
    if spec.baseline is None or spec.baseline in names:
        return spec.baseline
    wanted = spec.baseline.casefold()
    files = [file.file for file in spec.systems] if len(spec.systems) == len(names) else names
    found = [
        name
        for name, file in zip(names, files, strict=True)
        if wanted in (name.casefold(), file.casefold(), PurePath(file).name.casefold())
    ]
    if len(found) != 1:
        raise InputError(f"The baseline {spec.baseline} is not a system. Choose one of: {', '.join(names)}.")
    return found[0]
