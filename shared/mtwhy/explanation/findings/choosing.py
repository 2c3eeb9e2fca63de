"""Chooses the findings. Each rests on a corrected test or on a plain check.

Their order is: an unusable file; the verdict, with any disagreement between measures; critical errors;
causes; major errors.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeGuard

from mtwhy.explanation.causes.table import UNEXPLAINED
from mtwhy.explanation.findings.errors import critical_errors, major_errors, no_errors
from mtwhy.results.checks import UNUSABLE
from mtwhy.results.findings import Finding
from mtwhy.results.score import MetricInfo, Scores, SystemScores

if TYPE_CHECKING:
    from mtwhy.results.explain import Explanation

MOST = 5
_MOST_FILES = 2
_MOST_GAPS = 3
_LARGE_FAULT = 0.3
# A cause this much smaller than the largest is not worth a clause.
_NEGLIGIBLE = 0.08


def choose_findings(result: Scores) -> list[Finding]:
    files, drivers = list(_files(result)), list(_drivers(result))
    others = [system for system in result.systems if system.name != result.baseline]
    void = result.misaligned
    sound = [system for system in result.systems if system.name not in void]
    critical, major = [*critical_errors(result, sound), *no_errors(result)], list(major_errors(result, sound))
    if not others:
        alone = [] if result.job == "check" else list(_alone(result.systems[0], result.metrics[0]))
        return [*files, *alone[:1], *critical, *alone[1:], *major, *drivers][:MOST]
    comparable = [system for system in others if not void & {system.name, result.baseline}]
    if not comparable:
        return files
    first = result.metrics[0]
    if len(others) == 1:
        verdict, causes = [_gap(others[0], first), *_second_opinions(others[0], result.metrics)], []
    else:
        verdict = [_standing(comparable, first), *_disagreement(comparable, result.metrics)]
        explained = [system for system in comparable if system.split(first)]
        causes = [_gap(system, first) for system in _most_telling(explained, first)]
    if first.is_checks:  # its causes are these very categories
        major = []
    return [*files, *verdict, *critical, *causes, *major, *([] if void else drivers)][:MOST]


def _files(result: Scores) -> Iterator[Finding]:
    serious = [check for check in result.checks if check.serious]
    unusable = [check for check in serious if check.kind in UNUSABLE]
    # Other faults show among the causes too, so they lead only where few systems share the findings.
    for check in unusable[:_MOST_FILES] or serious[: len(result.systems) <= 3]:
        yield Finding(kind="file", system=check.system, cause=check.kind, figures={"lines": check.count})


def _lead(system: SystemScores, metric: MetricInfo) -> float:
    """The gap to the baseline, signed so that more is better; 0 if there is none to take."""
    score = system.scores.get(metric.name)
    return metric.gain(score.difference.value) if score and score.difference else 0.0


def _reliable_lead(system: SystemScores, metric: MetricInfo) -> float:
    score = system.scores.get(metric.name)
    return _lead(system, metric) if score and score.significant else 0.0


def _is_compared(system: SystemScores, metric: MetricInfo) -> bool:
    return metric.name in system.scores and system.scores[metric.name].difference is not None


def is_explanation(result: Scores) -> "TypeGuard[Explanation]":
    """Spares `score` the import of that class."""
    return result.job == "explain"


def _reliable_causes(system: SystemScores, metric: MetricInfo) -> dict[str, float]:
    """Points by cause, largest first."""
    split = system.split(metric)
    found = {name: part.points for name, part in split.items() if part.reliable and name != UNEXPLAINED}
    largest = max(map(abs, found.values()), default=0)
    ordered = sorted(found, key=lambda name: -abs(found[name]))
    return {name: found[name] for name in ordered if abs(found[name]) >= _NEGLIGIBLE * largest}


def _gap(system: SystemScores, metric: MetricInfo) -> Finding:
    score = system.scores.get(metric.name)
    if not (score and score.difference):
        return Finding(kind="gap", system=system.name, measure=metric.name, reliable=False)
    causes, gap = _reliable_causes(system, metric), score.difference
    return Finding(
        kind="gap",
        system=system.name,
        measure=metric.name,
        cause=next(iter(causes), None),
        reliable=score.significant,
        figures={"gap": gap.value, "low": gap.low, "high": gap.high, **causes},
        names={"causes": list(causes)},
    )


def _second_opinions(system: SystemScores, metrics: Sequence[MetricInfo]) -> Iterator[Finding]:
    """What the other measures say of one pair. Agreement is claimed only if none points the other way."""
    first, *rest = metrics
    verdict = _reliable_lead(system, first)
    opposed = [metric for metric in rest if _lead(system, metric) * verdict < 0]
    dissenting = opposed if verdict else [metric for metric in rest if _reliable_lead(system, metric)]
    if dissenting:
        telling = min(
            dissenting, key=lambda metric: (not _reliable_lead(system, metric), *_least_trusted_last(metric))
        )
        finding = _gap(system, telling)
        alike = [
            metric.name
            for metric in dissenting
            if metric is not telling and _lead(system, metric) * _lead(system, telling) > 0
        ]
        # Where the first measure is only unsure, a sure one of the same sign does not contradict it.
        kind = "disagreement" if _lead(system, first) * _lead(system, telling) < 0 else "second_opinion"
        yield finding.model_copy(update={"kind": kind, "names": finding.names | {"measures": alike}})
    elif agreeing := [metric.name for metric in rest if _reliable_lead(system, metric) * verdict > 0]:
        level = [
            m.name for m in rest if m.name not in agreeing and _is_compared(system, m) and not m.is_overlap
        ]
        yield Finding(kind="agreement", system=system.name, names={"measures": agreeing, "level": level})


def _least_trusted_last(metric: MetricInfo) -> tuple[bool, bool]:
    return not metric.is_human, metric.is_overlap


def _standing(systems: Sequence[SystemScores], metric: MetricInfo) -> Finding:
    groups: dict[str, list[str]] = {"ahead": [], "behind": [], "level": [], "unrated": []}
    for system in sorted(systems, key=lambda system: (-_lead(system, metric), system.name)):
        lead = _reliable_lead(system, metric)
        group = "ahead" if lead > 0 else "behind" if lead < 0 else "level"
        groups[group if _is_compared(system, metric) else "unrated"].append(system.name)
    reliable = bool(groups["ahead"] or groups["behind"])
    return Finding(kind="standing", measure=metric.name, reliable=reliable, names=groups)


def _disagreement(systems: Sequence[SystemScores], metrics: Sequence[MetricInfo]) -> Iterator[Finding]:
    """The most trusted measure that puts systems on the other side of the baseline than the first does.

    One of the two gaps must be reliable. Overlap metrics differ often in small gaps, so there both must be.
    """
    first, *rest = metrics
    for metric in sorted(rest, key=_least_trusted_last):
        needs = all if metric.is_overlap and first.is_overlap else any
        opposed = {
            system.name: _lead(system, metric)
            for system in sorted(systems, key=lambda system: (-abs(_lead(system, metric)), system.name))
            if _lead(system, metric) * _lead(system, first) < 0
            and needs([_reliable_lead(system, metric), _reliable_lead(system, first)])
        }
        if opposed:
            ahead = [name for name, lead in opposed.items() if lead > 0]
            behind = [name for name, lead in opposed.items() if lead < 0]
            yield Finding(kind="disagreement", measure=metric.name, names={"ahead": ahead, "behind": behind})
            return


def _most_telling(systems: Sequence[SystemScores], metric: MetricInfo) -> list[SystemScores]:
    """The best of those ahead; for each large fault, the system that it explains best; the widest gaps."""
    by_fault: dict[str, tuple[float, SystemScores]] = {}
    for system in systems:
        gains = {name: metric.gain(points) for name, points in _reliable_causes(system, metric).items()}
        losses = {name: -gain for name, gain in gains.items() if gain < 0}
        for name, loss in losses.items():
            weight = loss * (loss / sum(losses.values())) ** 2
            if name != "word_choice" and weight > by_fault.get(name, (0.0,))[0]:
                by_fault[name] = weight, system
    faulty = sorted(by_fault.values(), key=lambda found: -found[0])
    differing = [system for system in systems if _reliable_lead(system, metric)]
    widest = sorted(differing, key=lambda system: -abs(_lead(system, metric)))
    ordered = [
        *[system for system in widest if _lead(system, metric) > 0][:1],
        *(system for weight, system in faulty if weight >= _LARGE_FAULT),
        *widest[:1],
        *(system for system in widest if _reliable_causes(system, metric)),
        *(system for _, system in faulty),
    ]
    return list({system.name: system for system in ordered}.values())[:_MOST_GAPS]


def _alone(system: SystemScores, metric: MetricInfo) -> Iterator[Finding]:
    score = system.scores[metric.name]
    figures = {"score": score.value, "low": score.low, "high": score.high}
    yield Finding(kind="score", system=system.name, measure=metric.name, figures=figures)
    domains = sorted(
        (scores[metric.name].value, domain)
        for domain, scores in system.domains.items()
        if metric.name in scores
    )
    if len(domains) > 1:
        extremes = {domain: value for value, domain in (domains[0], domains[-1])}
        yield Finding(kind="domains", system=system.name, measure=metric.name, figures=extremes)


def _drivers(result: Scores) -> Iterator[Finding]:
    if not is_explanation(result):
        return
    advising = {feature.name for feature in result.regression.features if feature.advises}
    for model in result.regression.models:
        driver = next((own for own in model.drivers if own.reliable and own.feature in advising), None)
        if model.target == result.metrics[0].name and model.reliable and driver:
            yield Finding(
                kind="driver",
                measure=model.target,
                cause=driver.feature,
                figures={"coefficient": driver.coefficient.value, "pearson": model.held_out.pearson},
                names={"question": [model.question]},
            )
