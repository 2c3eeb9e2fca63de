"""Texts in XML: WMT's test sets, TMX and XLIFF."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from mtwhy.corpus.columns import MOST_COLUMNS, Column, Role, one_line
from mtwhy.errors import InputError

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# Inline elements whose content is the original's markup, and not text.
_CODES = {"bpt", "ept", "it", "ph", "ut"}

_Cells = dict[tuple[str, Role, str | None], str]
"""One segment's texts, by name, role and language."""


def read_xml(file: str, content: bytes, source_language: str | None) -> list[Column]:
    """Entities of a document's own are refused, so none can expand; and nothing outside it is read."""
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, load_dtd=False, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"{file}, line {error.lineno or 1:,}: this is not well-formed XML ({error.msg})."
        ) from None
    declared: Any = root.getroottree().docinfo.internalDTD
    if (declared and declared.entities()) or next(root.iter(etree.Entity), None) is not None:
        raise InputError(
            f"{file} uses XML entities of its own, which are not expanded. Replace them with their text."
        )
    kind = etree.QName(root).localname
    readers = {
        "dataset": lambda: _wmt(file, root),
        "tmx": lambda: _tmx(root, source_language),
        "xliff": lambda: _xliff(root),
    }
    if kind not in readers:
        raise InputError(
            f"{file} is XML that begins with <{kind[:40]}>. mtwhy reads WMT's XML, TMX and XLIFF."
        )
    rows = list(readers[kind]())
    keys = list(dict.fromkeys(key for row in rows for key in row))
    if not 0 < len(keys) <= MOST_COLUMNS:
        raise InputError(f"{file} has {'too many different texts' if keys else 'no translated segment'}.")
    return [Column(key[0], key[1], [row.get(key, "") for row in rows], language=key[2]) for key in keys]


def _language(code: str | None) -> str | None:
    return code.lower().replace("_", "-").partition("-")[0] if code else None


def _text(element: Any) -> str:
    def pieces(node: Any) -> Iterator[str]:
        yield node.text or ""
        for child in node:
            if etree.QName(child).localname not in _CODES:
                yield from pieces(child)
            yield child.tail or ""

    return one_line("".join(pieces(element)))


def _wmt(file: str, root: Any) -> Iterator[_Cells]:
    """Where the file has references, a segment with none, as in a test suite, is left out."""
    referenced = root.find(".//ref") is not None
    for document in root.iter("doc"):
        rows: dict[str, _Cells] = {}
        for part in document.iter("src", "ref", "hyp"):
            names: dict[str, tuple[str, Role]] = {
                "src": ("source", "source"),
                "ref": (f"ref{part.get('translator', '')}", "reference"),
                "hyp": (part.get("system", "hyp"), "system"),
            }
            name, role = names[part.tag]
            for place, segment in enumerate(part.iter("seg")):
                row, text = rows.setdefault(segment.get("id", place), {}), _text(segment)
                if row.setdefault((name, role, _language(part.get("lang"))), text) != text:
                    raise InputError(
                        f"{file}, line {segment.sourceline:,}: {name} already has a segment with this id. "
                        "Give each segment of a document its own id, and each translator or system a name."
                    )
        for row in rows.values():
            if not referenced or any(text for (_, role, _), text in row.items() if role == "reference"):
                row["document", "document", None] = document.get("id", "")
                if domain := document.get("domain"):
                    row["domain", "domain", None] = domain
                yield row


def _tmx(root: Any, source_language: str | None) -> Iterator[_Cells]:
    header = root.find("{*}header")
    first: Any = next(root.iter("{*}tuv"), {})
    stated = _language(None if header is None or header.get("srclang") == "*all*" else header.get("srclang"))
    source = source_language or stated or _language(first.get(_XML_LANG) or first.get("lang"))
    for unit in root.iter("{*}tu"):
        row: _Cells = {}
        for variant in unit.iter("{*}tuv"):
            code = (variant.get(_XML_LANG) or variant.get("lang") or "").lower()
            language, segment = _language(code), variant.find("{*}seg")
            if segment is not None:
                role: Role = "source" if language == source else "reference"
                row.setdefault((code, role, language), _text(segment))
        yield row


def _xliff(root: Any) -> Iterator[_Cells]:
    """Versions 1.2 and 2. A unit's first alternative translation, or match, is its machine translation."""
    files = root.findall("{*}file")
    stated = {_language(file.get("target-language") or root.get("trgLang")) for file in files}
    target = stated.pop() if len(stated) == 1 else None
    for unit in root.iter("{*}trans-unit", "{*}segment"):
        alone = etree.QName(unit).localname == "segment" and len(unit.getparent().findall("{*}segment")) == 1
        suggested = (
            unit.getparent().find(".//{*}match/{*}target") if alone else unit.find("{*}alt-trans/{*}target")
        )
        found: list[tuple[str, Role, Any]] = [
            ("source", "source", unit.find("{*}source")),
            ("target", "reference", unit.find("{*}target")),
            ("mt", "system", suggested),
        ]
        if next(filter(None, (node.get("translate") for node in (unit, *unit.iterancestors()))), "") != "no":
            yield {
                (name, role, None if role == "source" else target): _text(element)
                for name, role, element in found
                if element is not None
            }
