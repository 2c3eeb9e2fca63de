"""Snowball stems."""

from collections.abc import Sequence
from typing import Any

import Stemmer

# Languages that Snowball serves under a neighbour's code.
_SERVED_BY = {"nb": "no", "nn": "no", "hr": "sr", "bs": "sr", "ms": "id"}


def has_stemmer(language: str | None) -> bool:
    return _stemmer(language) is not None


def stem_all(forms: Sequence[str], language: str | None) -> list[str]:
    """The stem of each lower-case form, or the form itself if the language (an ISO code) has no stemmer."""
    stemmer = _stemmer(language)
    return list(stemmer.stemWords(forms) if stemmer else forms)


def _stemmer(language: str | None) -> Any:
    """A new one each time, as threads cannot share one. Callers pass distinct forms, so it has no cache."""
    try:
        return Stemmer.Stemmer(_SERVED_BY.get(language, language), 0) if language else None
    except KeyError:
        return None
