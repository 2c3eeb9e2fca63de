"""Runs every rule on one system's translations."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from mtwhy.arrays import Floats
from mtwhy.checking.flaw import Flaw, quote
from mtwhy.checking.lines import escaped_entities
from mtwhy.checking.numerals import numerals_of
from mtwhy.checking.pairs import Pairs
from mtwhy.checking.risk import SEVERITY_RISKS, risks
from mtwhy.checking.rules import commentary, conventions, coverage, language, markup
from mtwhy.checking.rules.links import check_links
from mtwhy.checking.rules.numbers import check_numbers, digits_agree
from mtwhy.checking.rules.placeholders import check_placeholders
from mtwhy.checking.rules.repetition import check_repetition
from mtwhy.corpus.details import SegmentDetails
from mtwhy.linguistics.glossary import Entry

_PLAIN = SegmentDetails()
_MOST_OF_A_KIND = 5
"""Errors of one category in one segment."""
_EXPLAINED_BY = {
    "hallucination": ("commentary", "repetition", "wrong_language"),
    "wrong_language": ("commentary",),
    "number": ("omission", "cut_short", "placeholder", "markup", "link"),
}


@dataclass(frozen=True, kw_only=True)
class Rules:
    """What the user has asked of the checks."""

    ignored: list[str] = field(default_factory=list)
    """Categories."""
    accepted: list[str] = field(default_factory=list)
    """The `acceptance_key` of each error that is to stay quiet."""
    glossary: list[Entry] = field(default_factory=list)
    max_length: int | None = None
    thorough: bool = True
    """False if other checks would notice a whole file in the wrong language."""
    with_risks: bool = True
    """False if only the errors are wanted."""


@dataclass(frozen=True, eq=False)
class CheckedPairs:
    flaws: list[tuple[int, Flaw]]
    """Each with its row, in order."""
    risks: Floats
    """Empty unless the rules ask for them."""
    accepted: int
    skipped: int


def acceptance_key(category: str, source: str, output: str) -> str:
    """By text and not by line, so that it holds when lines move, and lapses when the text changes."""
    # A table's cell may have gained or lost the apostrophe that keeps a spreadsheet from running it.
    texts = [category.lower(), *(" ".join(text.lstrip("' ").split()) for text in (source, output))]
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:20]


def check_pairs(
    pairs: Pairs,
    rules: Rules,
    source_details: Sequence[SegmentDetails] | None = None,
    output_details: Sequence[SegmentDetails] | None = None,
) -> CheckedPairs:
    source, output = pairs.source.written, pairs.output.written
    details = output_details or [_PLAIN] * len(source)
    skipped = [own.state != "translated" for own in details]
    numbers, unmatched_numbers = compare_numbers(pairs)
    # A line that is no translation has one error, and not also every number and tag that it lacks.
    gross: dict[int, Flaw] = {}
    remarks: dict[int, Flaw] = {}
    others = [*numbers, *_codes(pairs, details, source_details if output_details else None)]
    for row, flaw in _whole_lines(pairs, rules):
        if flaw.severity == "critical" and flaw.category not in rules.ignored:
            # A remark that drowns the translation is why the line is foreign or unrelated.
            remark = remarks.get(row) if flaw.category in ("wrong_language", "hallucination") else None
            gross.setdefault(row, remark._replace(severity="critical") if remark else flaw)
        else:
            remarks |= (
                {row: flaw} if flaw.category == "commentary" and "commentary" not in rules.ignored else {}
            )
            others.append((row, flaw))
    others += _conventions(pairs, rules, details, skipped)
    found = [*gross.items(), *_without_echoes([(row, flaw) for row, flaw in others if row not in gross])]
    found = [(row, flaw) for row, flaw in found if not skipped[row] and flaw.category not in rules.ignored]
    accepted = set(rules.accepted)
    flaws = [
        (row, flaw)
        for row, flaw in sorted(found, key=lambda entry: entry[0])
        if not accepted or acceptance_key(flaw.category, source[row], output[row]) not in accepted
    ]
    ranking = (
        np.where(skipped, 0, _risks(pairs, unmatched_numbers, flaws)) if rules.with_risks else np.zeros(0)
    )
    return CheckedPairs(flaws, ranking, len(found) - len(flaws), sum(skipped))


def _risks(pairs: Pairs, unmatched_numbers: Floats, flaws: list[tuple[int, Flaw]]) -> Floats:
    safety = 1 - risks(pairs, unmatched_numbers)
    for row, severity in {(row, flaw.severity): None for row, flaw in flaws}:
        safety[row] *= 1 - SEVERITY_RISKS[severity]
    return 1 - safety


def compare_numbers(pairs: Pairs) -> tuple[list[tuple[int, Flaw]], Floats]:
    """The flaws, and for each line how many numbers have no counterpart."""
    numerals = numerals_of(pairs.profile.source_tag), numerals_of(pairs.profile.target_tag)
    found, unmatched = [], np.zeros(len(pairs.source.lines))
    for row in np.flatnonzero(pairs.source.has_digits | pairs.output.has_digits).tolist():
        source, output = pairs.source.lines[row], pairs.output.lines[row]
        if not digits_agree(source, output):
            flaws, unmatched[row] = check_numbers(source, output, numerals)
            found += [(row, flaw) for flaw in flaws]
    return found, unmatched


def _whole_lines(pairs: Pairs, rules: Rules) -> Iterator[tuple[int, Flaw]]:
    """In the order in which one explains the next: a refusal is also in the wrong language."""
    source, output = pairs.source.written, pairs.output.written
    yield from coverage.check_empty(pairs)
    for row in pairs.output.rows_with(commentary.SIGNS):
        share, into_english = pairs.length_shares[row], pairs.languages[1] == "en"
        yield from (
            (row, flaw) for flaw in commentary.check_commentary(source[row], output[row], share, into_english)
        )
    yield from check_repetition(pairs)
    yield from language.check_copies(pairs)
    yield from language.check_language(pairs, rules.thorough)
    yield from coverage.check_unrelated(pairs)
    yield from coverage.check_invented(pairs)
    yield from coverage.check_omitted(pairs)


def _codes(
    pairs: Pairs, details: Sequence[SegmentDetails], source_details: Sequence[SegmentDetails] | None
) -> Iterator[tuple[int, Flaw]]:
    for row, (source, output) in enumerate(zip(pairs.source.written, pairs.output.written, strict=True)):
        flaws = []
        if row in pairs.source.codes or row in pairs.output.codes:
            wanted, given = pairs.source.codes_of(row), pairs.output.codes_of(row)
            flaws += check_placeholders(
                wanted.unlinked, given.unlinked, wanted.placeholders, given.placeholders, details[row]
            )
            if wanted.tags or given.tags:
                flaws += markup.check_tags(source, output, wanted.tags, given.tags)
            if wanted.links or given.links:
                flaws += check_links(source, output, wanted.links, given.links)
            source, output = wanted.unlinked, given.unlinked
        flaws += markup.check_markdown(source, output)
        if source_details and (source_details[row].codes or details[row].codes):
            flaws += markup.check_codes(source, output, source_details[row].codes, details[row].codes)
        yield from ((row, flaw) for flaw in flaws)
    for row, entity in escaped_entities(pairs.output.written, [pairs.source.written]).items():
        is_html = pairs.source.codes_of(row).tags or re.search(r"&#?\w+;", pairs.source.written[row])
        if not is_html:
            message = f"The HTML entity {quote(entity[0])} stands in plain text."
            yield (
                row,
                Flaw("markup", "minor" if entity[1] == "nbsp" else "major", "output", entity.span(), message),
            )


def _conventions(
    pairs: Pairs, rules: Rules, details: Sequence[SegmentDetails], skipped: Sequence[bool]
) -> Iterator[tuple[int, Flaw]]:
    source, output = pairs.source.written, pairs.output.written
    if rules.glossary:
        yield from conventions.check_terms(pairs, rules.glossary)
    is_exempt = [skip or own.plural_form is not None for skip, own in zip(skipped, details, strict=True)]
    yield from conventions.check_consistency(source, output, is_exempt)
    for row, own in enumerate(details):
        if rules.max_length or own.max_length:
            yield from ((row, flaw) for flaw in conventions.check_length(output[row], own, rules.max_length))


def _without_echoes(found: list[tuple[int, Flaw]]) -> Iterator[tuple[int, Flaw]]:
    """Leaves out what another error on the line explains, and more than a few errors of one kind."""
    present = {
        (row, flaw.category)
        for row, flaw in found
        if flaw.category != "markup" or flaw.severity == "critical"
    }
    counts: dict[tuple[int, str], int] = {}
    for row, flaw in found:
        counts[row, flaw.category] = count = counts.get((row, flaw.category), 0) + 1
        is_explained = any((row, cause) in present for cause in _EXPLAINED_BY.get(flaw.category, ()))
        if count <= _MOST_OF_A_KIND and not is_explained:
            yield row, flaw
