"""Test sets by name, from sacreBLEU's catalogue. It downloads them into its own cache."""

from pathlib import Path

from mtwhy.corpus.columns import Column, Role
from mtwhy.corpus.lines import read_segments
from mtwhy.errors import InputError

_ROLES: dict[str, Role] = {"src": "source", "docid": "document", "domain": "domain", "genre": "domain"}


def catalogue_columns(name: str, languages: str | None) -> list[Column]:
    """The source, the references that sacreBLEU scores against, and any documents and domains."""
    from sacrebleu import DATASETS

    if name not in DATASETS:
        raise InputError(
            f"sacreBLEU has no test set called {name[:40]}. `sacrebleu --list` names those it has."
        )
    dataset = DATASETS[name]
    if languages not in dataset.langpairs:
        raise InputError(f"Give one of the language pairs of {name} with -l: {', '.join(dataset.langpairs)}.")
    try:
        paths = dict(zip(dataset.fieldnames(languages), dataset.get_files(languages), strict=True))
        references = dataset.get_reference_files(languages)
    except (OSError, SystemExit) as error:
        raise InputError(
            f"Cannot fetch {name} ({error}). Fill sacreBLEU's cache with: "
            f"sacrebleu -t {name} -l {languages} --echo src"
        ) from None
    roles = {field: "reference" if path in references else _ROLES.get(field) for field, path in paths.items()}
    return [
        Column(
            field.replace(":", ""), role, read_segments(f"{name} {field}", Path(paths[field]).read_bytes())
        )
        for field, role in roles.items()
        if role
    ]
