"""Why a machine-translation system scores as it does, and what to fix."""

from mtwhy.api import (
    align,
    explain,
    run,
    save,
    score,
    trees_distance,
    trees_parse,
    trees_select,
    trees_train,
    tune,
)
from mtwhy.errors import InputError, MtwhyError

__all__ = [
    "InputError",
    "MtwhyError",
    "align",
    "explain",
    "run",
    "save",
    "score",
    "trees_distance",
    "trees_parse",
    "trees_select",
    "trees_train",
    "tune",
]
