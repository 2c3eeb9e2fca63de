"""What every reader of text gives: columns of segments, each with a name and a role."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from mtwhy.errors import InputError

Role = Literal["source", "reference", "system", "post_edit", "domain", "document", "system_name", "other"]

_NAMES: dict[Role, tuple[str, ...]] = {
    "source": ("source", "src", "original"),
    "reference": ("reference", "references", "ref", "target", "tgt", "trg"),
    "system": ("mt", "hypothesis", "hyp", "output", "translation", "prediction"),
    "post_edit": ("post_edit", "post-edit", "post edit", "postedit", "post_edits", "post-edits", "pe"),
    "domain": ("domain", "genre"),
    "document": ("document", "doc", "docid", "doc_id", "document id", "document_id"),
}
MOST_COLUMNS = 300
JSON_ENDINGS = (".jsonl", ".ndjson", ".json")
KNOWN_NAMES = tuple(name for names in _NAMES.values() for name in names)


@dataclass(frozen=True)
class Column:
    name: str | None
    """None for a plain file, which goes by its own name and serves in any role."""
    role: Role
    segments: list[str]
    keys: list[tuple[str, str]] | None = None
    """Document and segment ids, where the format has them, by which files in another order still match."""
    language: str | None = None


def names_of(role: Role) -> tuple[str, ...]:
    return _NAMES[role]


def role_of(name: str) -> Role:
    """`ref2`, `refA` and `reference B` are references too."""
    name = name.lower()
    if name.rstrip("0123456789") in ("ref", "reference") or name[:-1].rstrip(" _-:.") in ("ref", "reference"):
        return "reference"
    return next((role for role, names in _NAMES.items() if name in names), "other")


def one_line(text: str) -> str:
    return " ".join(text.splitlines()).strip() if "\n" in text or "\r" in text else text.strip()


def choose(file: str, columns: Sequence[Column], roles: Sequence[Role], part: str | None) -> list[Column]:
    """The column called `part`, or else those with the first of these roles that any has."""
    if part is not None:
        named = [column for column in columns if column.name == part]
        found = named or [
            column for column in columns if part.lower() in ((column.name or "").lower(), column.language)
        ]
    elif len(columns) == 1 and (columns[0].role != "source" or "source" in roles or not roles):
        found = list(columns)
    else:
        found = next(
            filter(None, ([column for column in columns if column.role == role] for role in roles)), []
        )
    if not found:
        wanted = f"no {roles[0].replace('_', '-')}" if roles else "several texts"
        if part is not None:
            wanted = f"nothing called '{part}'"
        raise InputError(f"{file} has {wanted}. {_remedy(file, columns)}")
    return found


def only(file: str, found: Sequence[Column]) -> Column:
    if len(found) > 1:
        raise InputError(f"{file} has {len(found)} texts where one is needed. {_remedy(file, found)}")
    return found[0]


def _remedy(file: str, columns: Sequence[Column]) -> str:
    names = [column.name for column in columns if column.name]
    return (
        f"Name one as in {file}:{names[0]}; it has {', '.join(names[:30])}." if names else "It is plain text."
    )
