"""Why a machine-translation system scores as it does, and what to fix."""

from mtwhy.api import (
    align,
    entities_mask,
    entities_unmask,
    explain,
    qe_ablate,
    qe_evaluate,
    qe_predict,
    qe_train,
    run,
    save,
    score,
    terms,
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
    "entities_mask",
    "entities_unmask",
    "explain",
    "qe_ablate",
    "qe_evaluate",
    "qe_predict",
    "qe_train",
    "run",
    "save",
    "score",
    "terms",
    "trees_distance",
    "trees_parse",
    "trees_select",
    "trees_train",
    "tune",
]
