"""The sentence of each kind of finding."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from mtwhy.explanation.causes.table import CAUSES
from mtwhy.explanation.findings.choosing import choose_findings, is_explanation
from mtwhy.explanation.findings.errors import clean_sentence, critical_sentence, major_sentence
from mtwhy.results.findings import Finding, FindingKind
from mtwhy.results.score import MetricInfo, Scores

Result = TypeVar("Result", bound=Scores)

_MOST_NAMED = 3
_FAULTS = {cause.name: cause.fault for cause in CAUSES if cause.fault}


def with_findings(result: Result) -> Result:
    records = choose_findings(result)
    sentences = [_SENTENCES[finding.kind](finding, result) for finding in records]
    return result.model_copy(
        update={"finding_records": records, "findings": sentences, "caveat": _caveat(result)}
    )


def _caveat(result: Scores) -> str | None:
    if result.metrics[0].is_checks:
        return "The checks find only what rules can see. Fewer such errors do not mean better style."
    if len(result.systems) == 1 or not result.metrics[0].is_overlap:
        return None
    if better := next(
        (metric.name for metric in result.metrics if not (metric.is_overlap or metric.is_checks)), None
    ):
        return f"This verdict rests on overlap with a reference. To rank by {better}, put it first in -m."
    return "This verdict rests only on overlap with a reference. -m comet agrees better with people."


def _figure(points: float) -> str:
    size = abs(points)
    return f"{size:.1f}" if size >= 0.095 or size == 0 else f"{size:.1g}"


def _listed(items: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _some_of(names: Sequence[str]) -> str:
    if len(names) <= _MOST_NAMED + 1:
        return _listed(names)
    return _listed([*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} more"])


def _labels(names: Sequence[str], result: Scores) -> str:
    return _listed([result.metric(name).label for name in names])


def _file(finding: Finding, result: Scores) -> str:
    return next(
        check.message
        for check in result.checks
        if check.serious and (check.system, check.kind) == (finding.system, finding.cause)
    )


def _standing(finding: Finding, result: Scores) -> str:
    groups, label = finding.names, result.metric(finding.measure).label
    ahead, behind, level, unrated = (groups[name] for name in ("ahead", "behind", "level", "unrated"))
    count, against = len(ahead + behind + level), f"{result.baseline} in {label}"
    if not count:
        return f"No system is rated in {label} on a segment that is rated for {result.baseline}."
    rest = f" {_some_of(unrated)} cannot be compared, for lack of ratings." if unrated else ""
    if count == 1:
        state = (
            "reliably ahead of" if ahead else "reliably behind" if behind else "not reliably different from"
        )
        return f"{(ahead + behind + level)[0]} is {state} {against}.{rest}"
    if len(level) == count:
        return (
            f"There is no reliable difference between any of the {count} other systems and {against}.{rest}"
        )
    if count in (len(ahead), len(behind)):
        everyone = "Both" if count == 2 else f"All {count}"
        return f"{everyone} other systems are reliably {'ahead of' if ahead else 'behind'} {against}.{rest}"
    states = {"reliably ahead": ahead, "reliably behind": behind, "not reliably different": level}
    parts = [
        f"{len(names)} {'is' if len(names) == 1 else 'are'} {state}"
        + (f" ({_some_of(names)})" if names is not behind else "")
        for state, names in states.items()
        if names
    ]
    return f"Of the {count} systems compared with {against}, {_listed(parts)}.{rest}"


def _gap(finding: Finding, result: Scores) -> str:
    metric, system, baseline = result.metric(finding.measure), finding.system, result.baseline
    if not finding.figures:
        return f"{system} and {baseline} cannot be compared: no segment is rated in {metric.label} for both."
    lead = metric.gain(finding.figures["gap"])
    gains = {cause: metric.gain(finding.figures[cause]) for cause in finding.names["causes"]}
    sentence = f"{system} is {_figure(lead)} {metric.label} {'ahead of' if lead > 0 else 'behind'} {baseline}"
    if metric.is_checks:
        side = "lower" if lead > 0 else "higher"
        sentence = f"The error penalty of {system} is {_figure(lead)} {side} than that of {baseline}"
    if not finding.reliable and gains:
        changes = [_change(cause, gain, metric, result) for cause, gain in gains.items()]
        return f"{sentence}, which could be chance, but it reliably {_listed(changes[:2])}."
    if not finding.reliable and finding.kind == "disagreement":
        return f"{sentence}, though that could be chance."
    if not finding.reliable:
        return f"There is no reliable difference in {metric.label} between {system} and {baseline}."
    along = [(cause, gain) for cause, gain in gains.items() if gain * lead > 0][:3]
    if not along and is_explanation(result) and (largest := _largest_categories(finding, result)):
        return f"{sentence}; most of the gap lies in {largest}, but no single category stands out reliably."
    if not along:
        return sentence + ("; no single cause stands out reliably." if is_explanation(result) else ".")
    clauses = [
        f"{_figure(gain)} {'points come ' if number == 0 else ''}from {_cause(cause, gain, metric, result)}"
        for number, (cause, gain) in enumerate(along)
    ]
    against = [
        f", while it {_change(cause, gain, metric, result)}"
        for cause, gain in gains.items()
        if gain * lead < 0
    ]
    return f"{sentence}; about {_listed(clauses)}{''.join(against[:1])}."


def _largest_categories(finding: Finding, result: Scores) -> str:
    """Where counted errors put most of a gap, if one or two categories do. It is a count, and no test."""
    measure, gap = finding.measure or "", finding.figures["gap"]
    if result.metric(measure).split != "errors":
        return ""
    split = next(own for own in result.systems if own.name == finding.system).split(result.metric(measure))
    shares = {name: part.points / gap for name, part in split.items()}
    largest = [name for name in sorted(shares, key=lambda name: -shares[name])[:2] if shares[name] >= 0.2]
    if sum(shares[name] for name in largest) <= 0.5:
        return ""
    labels = result.causes_of(measure)
    return _listed([f"{labels[name].label} ({_figure(split[name].points)})" for name in largest])


def _change(cause: str, gain: float, metric: MetricInfo, result: Scores) -> str:
    return f"{'gains' if gain > 0 else 'loses'} {_figure(gain)} through {_cause(cause, gain, metric, result)}"


def _cause(name: str, gain: float, metric: MetricInfo, result: Scores) -> str:
    label = result.causes_of(metric.name)[name].label
    if metric.split == "errors":
        return f"{'fewer' if label.endswith('s') else 'fewer cases of'} {label}" if gain > 0 else label
    if name == "added" and gain < 0:
        return f"{label} (commentary or other text that is not in the source)"
    if name in _FAULTS and gain > 0:
        return f"{'fewer' if label.endswith('s') else 'less'} {label}"
    return label


def _agreement(finding: Finding, result: Scores) -> str:
    agreeing, level = finding.names["measures"], finding.names["level"]
    sentence = f"{_labels(agreeing, result)} {'agrees' if len(agreeing) == 1 else 'agree'}"
    if level:
        verb = "finds" if len(level) == 1 else "find"
        sentence += f", but {_labels(level, result)} {verb} no reliable difference"
    return sentence + "."


def _gap_elsewhere(finding: Finding, result: Scores) -> str:
    alike = finding.names["measures"]
    verb = "points" if len(alike) == 1 else "point"
    return _gap(finding, result) + (f" {_labels(alike, result)} {verb} that way too." if alike else "")


def _second_opinion(finding: Finding, result: Scores) -> str:
    return f"Another measure does find a gap: {_gap_elsewhere(finding, result)}"


def _disagreement(finding: Finding, result: Scores) -> str:
    if finding.system:
        return f"However, the measures disagree: {_gap_elsewhere(finding, result)}"
    sides = {"ahead of": finding.names["ahead"], "behind": finding.names["behind"]}
    places = [f"{_some_of(names)} {side} {result.baseline}" for side, names in sides.items() if names]
    own, first = result.metric(finding.measure).label, result.metrics[0].label
    return f"However, the measures disagree: {own} puts {', and '.join(places)}, unlike {first}."


def _precise(value: float, metric: MetricInfo, result: Scores) -> str:
    small = all(abs(system.scores[metric.name].value) < 1 for system in result.systems)
    return f"{value:.3f}" if small else f"{value:.1f}"


def _score(finding: Finding, result: Scores) -> str:
    metric = result.metric(finding.measure)
    score, low, high = (_precise(finding.figures[name], metric, result) for name in ("score", "low", "high"))
    return f"{finding.system} scores {score} {metric.label} (95% interval {low} to {high})."


def _domains(finding: Finding, result: Scores) -> str:
    metric = result.metric(finding.measure)
    low, high = (f"{_precise(value, metric, result)} ({name})" for name, value in finding.figures.items())
    return f"By domain it ranges from {low} to {high}."


def _driver(finding: Finding, result: Scores) -> str:
    assert is_explanation(result)
    label = next(feature.label for feature in result.regression.features if feature.name == finding.cause)
    between_systems = finding.names["question"] == ["differences"]
    subject = "On the same text, systems score" if between_systems else "Texts score"
    direction = (
        "better" if result.metric(finding.measure).gain(finding.figures["coefficient"]) > 0 else "worse"
    )
    return (
        f"{subject} {direction} where “{label}” is higher "
        f"(the model predicts unseen sub-documents with r = {finding.figures['pearson']:.2f})."
    )


_SENTENCES: dict[FindingKind, Callable[[Finding, Scores], str]] = {
    "file": _file,
    "score": _score,
    "standing": _standing,
    "gap": _gap,
    "agreement": _agreement,
    "disagreement": _disagreement,
    "second_opinion": _second_opinion,
    "domains": _domains,
    "critical": critical_sentence,
    "major": major_sentence,
    "clean": clean_sentence,
    "driver": _driver,
}
