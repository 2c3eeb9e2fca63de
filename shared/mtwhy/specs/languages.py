"""Language pairs as people write them."""

import re
from typing import Annotated

from pydantic import field_validator

from mtwhy.specs.base import Flags, Spec

# Three-letter codes (ISO 639-2 and 639-3) of widely translated languages, by their two-letter code.
_LONG_CODES = """
    ar:ara,arb bg:bul bn:ben bo:bod,tib ca:cat cs:ces,cze da:dan de:deu,ger dz:dzo el:ell,gre en:eng es:spa
    et:est eu:eus,baq fa:fas,per,pes fi:fin fr:fra,fre ga:gle he:heb hi:hin hr:hrv hu:hun hy:hye,arm id:ind
    is:isl,ice it:ita ja:jpn km:khm ko:kor lo:lao lt:lit lv:lav,lvs my:mya,bur nb:nob ne:nep,npi nl:nld,dut
    nn:nno no:nor pl:pol ps:pus pt:por ro:ron,rum ru:rus sk:slk,slo sl:slv sr:srp sv:swe ta:tam th:tha tr:tur
    uk:ukr ur:urd vi:vie yi:yid,ydd zh:zho,chi,cmn
"""
_SHORT_CODE = {long: entry[:2] for entry in _LONG_CODES.split() for long in entry[3:].split(",")}
_LOCALE = re.compile(r"zh-(cn|tw|hk|sg)|en-(us|gb|au)|pt-(br|pt)|es-(es|mx)|fr-(fr|ca)|de-(de|at|ch)", re.I)
_LANGUAGE = r"([a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_]([a-z]{2}|\d{3}))?"


def plain_pair(pair: str) -> str:
    """`EN-zh_CN`, `en-zh-TW` and `eng_Latn-zho_Hans` all give `en-zh`."""
    pair = pair.strip()
    readings = []
    for hyphen in re.finditer("-", pair):
        halves = pair[: hyphen.start()], pair[hyphen.end() :]
        source, target = (re.fullmatch(_LANGUAGE, half, re.I | re.A) for half in halves)
        if source and target:
            readings.append((source, target))
    if len(readings) > 1:
        readings = [reading for reading in readings if all(map(_region_is_evident, reading))]
    # pt-BR is one language with its region.
    if len(readings) != 1 or re.fullmatch("[a-z]{2}-[A-Z]{2}", pair):
        raise ValueError(
            f"{pair!r} is not a source and a target language; write a pair like de-en or en-zh_TW"
        )
    codes = [language[1].lower() for language in readings[0]]
    return "-".join(_SHORT_CODE.get(code, code) for code in codes)


def _region_is_evident(language: re.Match[str]) -> bool:
    """Whether what follows the language, if anything, cannot be mistaken for another language."""
    code, region = language.groups()
    if region is None or region.isdigit() or f"_{region}" in language[0]:
        return True
    return (code.islower() and region.isupper()) or bool(_LOCALE.fullmatch(f"{code}-{region}"))


class LanguageOptions(Spec):
    languages: Annotated[str | None, Flags("-l")] = None
    """The language pair, such as de-en. It chooses the tokenisers and the stemmer."""

    @field_validator("languages")
    @classmethod
    def _plain_pair(cls, languages: str | None) -> str | None:
        return None if languages is None else plain_pair(languages)

    @property
    def source_language(self) -> str | None:
        """A lower-case ISO code, without script or region."""
        return self.languages.split("-")[0] if self.languages else None

    @property
    def target_language(self) -> str | None:
        return self.languages.split("-")[1] if self.languages else None
