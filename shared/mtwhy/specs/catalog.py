"""The list of jobs. The command line, the Python functions and the service all follow from it."""

from mtwhy.errors import InputError
from mtwhy.specs import (
    align,
    entities,
    estimation,
    explain,
    score,
    terms,
    translation,
    tree_selection,
    trees,
    tune,
)
from mtwhy.specs.kinds import JobKind

_MODULES = score, explain, estimation, align, tune, translation, trees, tree_selection, terms, entities
JOBS: dict[str, JobKind] = {kind.name: kind for module in _MODULES for kind in module.KINDS}

GROUPS: dict[str, str] = {
    "qe": "Estimate quality without a reference.",
    "entities": "Shield names and terms from an engine, and restore them.",
    "trees": "Train a grammar, parse, and compare or select trees.",
}
"""The help of each first word that several commands share."""


def find_kind(name: str) -> JobKind:
    if name not in JOBS:
        raise InputError(f"There is no job called {name[:40]}. Choose one of: {', '.join(JOBS)}.")
    return JOBS[name]
