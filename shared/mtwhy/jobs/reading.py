"""From a spec's inputs to a checked test set."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from mtwhy.archives import unpack
from mtwhy.corpus.annotations import read_documents
from mtwhy.corpus.lines import read_segments, read_text, require_parallel
from mtwhy.corpus.testset import TestSet
from mtwhy.errors import InputError
from mtwhy.runtime.store import Store
from mtwhy.specs.base import Folder, Input
from mtwhy.specs.score import ScoreSpec

MAX_OUTPUT_SEGMENTS = 5_000_000


def segments_of(file: Input, store: Store) -> list[str]:
    return read_segments(file.file, store.read_input(file))


def text_of(file: Input, store: Store) -> str:
    return read_text(file.file, store.read_input(file))


def files_of(folder: Folder, store: Store) -> dict[str, bytes]:
    return unpack(folder.file, store.read_input(folder))


def read_test_set(spec: ScoreSpec, store: Store) -> TestSet:
    first = spec.references[0]
    first_segments = segments_of(first, store)
    count = len(first_segments)
    if count * len(spec.systems) > MAX_OUTPUT_SEGMENTS:
        raise InputError(
            f"{len(spec.systems)} systems of {count:,} segments are more than the {MAX_OUTPUT_SEGMENTS:,} "
            "outputs that one job may have. Give fewer systems, or a part of the test set."
        )

    def parallel(file: Input) -> list[str]:
        segments = first_segments if file is first else segments_of(file, store)
        require_parallel(first.file, count, file.file, len(segments))
        return segments

    def named(files: Sequence[Input]) -> dict[str, list[str]]:
        return dict(zip(distinct_names(files), map(parallel, files), strict=True))

    source = parallel(spec.source) if spec.source else None
    references, outputs = named(spec.references), named(spec.systems)
    for file, segments in zip(spec.references, references.values(), strict=True):
        if not any(map(str.strip, segments)):
            raise InputError(f"{file.file} has only blank lines. Give a reference translation.")
    domains = documents = None
    if spec.documents:
        domains, documents = read_documents(spec.documents.file, text_of(spec.documents, store))
        if len(domains) != count:
            raise InputError(
                f"{spec.documents.file} has {len(domains):,} rows but {first.file} has {count:,} lines. "
                "It needs one row of domain and document for each segment, and no other."
            )
    return TestSet(source, references, outputs, domains, documents)


def distinct_names(files: Sequence[Input]) -> list[str]:
    """Stems; where two are alike, as in `out.v1` and `out.v2` or `a/out.txt` and `b/out.txt`, more."""
    names = [file.name for file in files]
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


def find_baseline(spec: ScoreSpec, names: Sequence[str]) -> str | None:
    """The system that --baseline means, by its name or its file."""
    if spec.baseline is None or spec.baseline in names:
        return spec.baseline
    wanted = spec.baseline.casefold()
    found = [
        name
        for name, file in zip(names, spec.systems, strict=True)
        if wanted in (name.casefold(), file.file.casefold(), PurePath(file.file).name.casefold())
    ]
    if len(found) != 1:
        raise InputError(f"The baseline {spec.baseline} is not a system. Choose one of: {', '.join(names)}.")
    return found[0]
