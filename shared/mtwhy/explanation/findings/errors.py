"""The findings about what the checks found: critical errors, and major ones that set systems apart."""

from collections.abc import Iterator, Sequence

from mtwhy.results.errors import Severity
from mtwhy.results.findings import Finding
from mtwhy.results.score import Scores, SystemScores
from mtwhy.specs.checks import CHECKS_MEASURE

_MOST_SYSTEMS = 3
"""With more, a finding names the worst systems in each category, and not each system's categories."""
_MOST_CATEGORIES = 6
_MOST_MAJOR = 3


def critical_errors(result: Scores, systems: Sequence[SystemScores]) -> Iterator[Finding]:
    """Its figures are each system's count, and its names each system's main categories."""
    counts = {system.name: _counts(result, system, "critical") for system in systems if system.checked}
    totals = {name: sum(own.values()) for name, own in sorted(counts.items())}
    if not any(totals.values()):
        return
    totals = dict(sorted(totals.items(), key=lambda entry: -entry[1]))
    if len(counts) <= _MOST_SYSTEMS:
        names = {name: list(counts[name])[:_MOST_MAJOR] for name in totals}
    else:
        found = sorted(
            (-count, category, name) for name, own in counts.items() for category, count in own.items()
        )
        names = {}
        for category in list(dict.fromkeys(category for _, category, _ in found))[:_MOST_CATEGORIES]:
            worst, *others = [(name, -count) for count, own, name in found if own == category]
            close = [name for name, count in others if count >= max(10, worst[1] / 4)]
            for name in [worst[0], *close[:2]]:
                names.setdefault(name, []).append(category)
    system = next(iter(totals))
    yield Finding(
        kind="critical", system=system, cause=next(iter(counts[system])), figures=dict(totals), names=names
    )


def major_errors(result: Scores, systems: Sequence[SystemScores]) -> Iterator[Finding]:
    """A lone system's main categories; or those in which a system and the baseline reliably differ."""
    counts = {system.name: _counts(result, system, "major") for system in systems if system.checked}
    if len(result.systems) == 1:
        names = {name: list(own)[:_MOST_MAJOR] for name, own in counts.items() if own}
    else:
        gaps = sorted(
            (-abs(excess), category, system.name if excess > 0 else result.baseline)
            for system in systems
            for category, errors in system.errors.get(CHECKS_MEASURE, {}).items()
            if errors.difference and errors.difference.reliable and result.baseline in counts
            # Where critical errors make the gap, the finding on those has said so.
            if (excess := counts[system.name].get(category, 0) - counts[result.baseline].get(category, 0))
            * errors.difference.points
            > 0
            and abs(excess) >= errors.difference.segments / 4
        )
        worst = {category: name for _, category, name in reversed(gaps)}
        names = {}
        for category in list(dict.fromkeys(category for _, category, _ in gaps))[:_MOST_MAJOR]:
            names.setdefault(worst[category], []).append(category)
    if names:
        system = next(iter(names))
        yield Finding(kind="major", system=system, cause=names[system][0], names=names)


def no_errors(result: Scores) -> Iterator[Finding]:
    """Only where errors are all that was looked at."""
    serious = (_counts(result, system, level) for system in result.systems for level in ("critical", "major"))
    if result.metrics[0].is_checks and not any(serious):
        yield Finding(kind="clean")


def _counts(result: Scores, system: SystemScores, severity: Severity) -> dict[str, int]:
    """By category, largest first."""
    by_category = result.error_counts(system)
    counts = {name: own[severity] for name, own in by_category.items() if own.get(severity)}
    return dict(sorted(counts.items(), key=lambda entry: (-entry[1], entry[0])))


def critical_sentence(finding: Finding, result: Scores) -> str:
    systems = {system.name: system for system in result.systems}
    if len(finding.figures) > _MOST_SYSTEMS:
        affected = sum(count > 0 for count in finding.figures.values())
        worst = "; ".join(
            f"{name}, {_tally(result, systems[name], own, 'critical')}" for name, own in finding.names.items()
        )
        total = len(finding.figures)
        return f"{affected} of {total} systems have critical errors. These have the most of a kind: {worst}."
    clauses: list[str] = []
    for name, count in finding.figures.items():
        noun = "" if clauses else f" critical error{'s' * (count != 1)}"
        checked = systems[name].checked
        has_more = checked and checked.has_more_critical_errors
        against = f", reliably more than {result.baseline}" if has_more else ""
        tally = _tally(result, systems[name], finding.names[name], "critical")
        clauses.append(f"{name} has {count:,.0f}{noun}{against}: {tally}" if count else f"{name} has none")
    return "; ".join(clauses) + "."


def major_sentence(finding: Finding, result: Scores) -> str:
    systems = {system.name: system for system in result.systems}
    tallies = {name: _tally(result, systems[name], own, "major") for name, own in finding.names.items()}
    if len(systems) == 1:
        return f"The most frequent major errors in {finding.system} are: {tallies[result.baseline]}."
    clauses = "; ".join(f"{name} with {tally}" for name, tally in tallies.items())
    return f"In major errors, these stand out reliably: {clauses}."


def clean_sentence(finding: Finding, result: Scores) -> str:
    return "The checks found no critical or major error."


def _tally(result: Scores, system: SystemScores, categories: Sequence[str], severity: Severity) -> str:
    labels = {category.name: category.label for category in result.categories}
    counts = _counts(result, system, severity)
    return ", ".join(f"{labels.get(name, name)} ({counts[name]:,})" for name in categories)
