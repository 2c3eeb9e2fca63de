"""Why a machine-translation system scores as it does, and what to fix."""

from mtwhy.api import explain, run, save, score
from mtwhy.errors import InputError, MtwhyError

__all__ = ["InputError", "MtwhyError", "explain", "run", "save", "score"]
