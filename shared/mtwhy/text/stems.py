"""Snowball stems."""

from collections.abc import Sequence
from functools import cache

import snowballstemmer

from mtwhy.text.memo import WordMemo

# Some languages are served by a neighbour's stemmer.
_CODES = """
    arabic:ar armenian:hy basque:eu catalan:ca czech:cs danish:da dutch:nl english:en esperanto:eo estonian:et
    finnish:fi french:fr german:de greek:el hindi:hi hungarian:hu indonesian:id,ms irish:ga italian:it
    lithuanian:lt nepali:ne norwegian:no,nb,nn persian:fa polish:pl portuguese:pt romanian:ro russian:ru
    serbian:sr,hr,bs sesotho:st spanish:es swedish:sv tamil:ta turkish:tr yiddish:yi
"""
_STEMMERS = {code: entry.split(":")[0] for entry in _CODES.split() for code in entry.split(":")[1].split(",")}


def has_stemmer(language: str | None) -> bool:
    return language in _STEMMERS


def stem_all(forms: Sequence[str], language: str | None) -> list[str]:
    """The stem of each lower-case form, or the form itself if the language (an ISO code) has no stemmer."""
    if language not in _STEMMERS:
        return list(forms)
    return _memo(_STEMMERS[language])(forms)


@cache
def _memo(name: str) -> WordMemo[str]:
    def stem(forms: list[str]) -> list[str]:
        stemmer = snowballstemmer.stemmer(name)  # a new one, as threads cannot share one
        stemmer.maxCacheSize = 0
        return list(stemmer.stemWords(forms))

    return WordMemo(stem)
