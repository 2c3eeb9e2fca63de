"""The few sentences that open a report. Each rests on a corrected test or on a plain check."""

from collections.abc import Iterator, Sequence

from mtwhy.explanation.causes.steps import CAUSES
from mtwhy.results.explain import SystemExplanation
from mtwhy.results.regression import Regression
from mtwhy.results.score import MetricInfo, Scores

MOST = 5
_LARGE_FAULT = 0.3
_LABELS = {cause.name: cause.label for cause in CAUSES}
_PLAIN_FAULTS = {
    "dropped": "omit words",
    "added": "add words",
    "untranslated": "copy the source",
    "repeated": "repeat words",
}


def write_findings(scores: Scores, systems: Sequence[SystemExplanation], regression: Regression) -> list[str]:
    metric = scores.metrics[0]
    others = [system for system in systems if system.name != scores.baseline]
    serious = [check for check in scores.checks if check.serious]
    # A shifted or duplicated file voids what is said of it; other checks also show up among the causes.
    opening = [check.message for check in serious if check.kind in ("shifted", "identical")][:2]
    opening = opening or [check.message for check in serious[:1] if len(others) < 3]
    void = {check.system for check in serious if check.kind == "shifted"}
    drivers = list(_drivers(regression, metric))
    if not others:
        return [*opening, *_alone(systems[0], metric), *drivers][:MOST]
    if len(others) > 1:
        opening.append(_standing(scores, others, metric))
    comparable = [system for system in others if not void & {system.name, scores.baseline}]
    told = _most_telling(comparable, metric) if len(others) > 1 else comparable
    sentences = [*opening, *(_gap(system, scores.baseline, metric) for system in told)]
    if len(others) == 1 and told:
        sentences += _other_metrics(told[0], scores)
    return [*sentences, *drivers][:MOST]


def _figure(points: float) -> str:
    size = abs(points)
    return f"{size:.1f}" if size >= 0.095 or size == 0 else f"{size:.1g}"


def _listed(items: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _gain(points: float, metric: MetricInfo) -> float:
    return points if metric.higher_is_better else -points


def _lead(system: SystemExplanation, metric: MetricInfo) -> float:
    score = system.scores.get(metric.name)
    return _gain(score.difference.value, metric) if score and score.difference else 0.0


def _reliable_gains(system: SystemExplanation, metric: MetricInfo) -> list[tuple[str, float]]:
    """Largest first, without those too small beside the largest to be worth a clause."""
    found = system.causes.get(metric.name, {})
    gains = [(name, _gain(p.points, metric)) for name, p in found.items() if p.reliable and name in _LABELS]
    gains.sort(key=lambda gain: -abs(gain[1]))
    return [gain for gain in gains if abs(gain[1]) >= 0.08 * abs(gains[0][1])]


def _standing(scores: Scores, others: Sequence[SystemExplanation], metric: MetricInfo) -> str:
    leads = [_lead(system, metric) for system in others if system.scores[metric.name].significant]
    against = f"{scores.baseline} in {metric.label}"
    if not leads:
        return (
            f"There is no reliable difference between any of the {len(others)} other systems and {against}."
        )
    ahead = sum(lead > 0 for lead in leads)
    if len(leads) == len(others) and ahead in (0, len(leads)):
        everyone = "Both" if len(others) == 2 else f"All {len(others)}"
        return f"{everyone} other systems are reliably {'ahead of' if ahead else 'behind'} {against}."
    counts = {
        "reliably ahead": ahead,
        "reliably behind": len(leads) - ahead,
        "not reliably different": len(others) - len(leads),
    }
    parts = [f"{count} {'is' if count == 1 else 'are'} {state}" for state, count in counts.items() if count]
    return f"Of the {len(others)} systems compared with {against}, {_listed(parts)}."


def _most_telling(systems: Sequence[SystemExplanation], metric: MetricInfo) -> list[SystemExplanation]:
    """For each large fault, the system that it explains best, as faults have fixes; then the widest gaps."""
    best: dict[str, tuple[float, SystemExplanation]] = {}
    for system in systems:
        losses = [(name, -gain) for name, gain in _reliable_gains(system, metric) if gain < 0]
        for name, loss in losses:
            weight = loss * (loss / sum(other for _, other in losses)) ** 2
            if name != "word_choice" and weight > best.get(name, (0.0,))[0]:
                best[name] = weight, system
    faulty = sorted(best.values(), key=lambda found: -found[0])
    differing = [system for system in systems if system.scores[metric.name].significant]
    widest = sorted(differing, key=lambda system: -abs(_lead(system, metric)))
    ordered = [
        *(system for weight, system in faulty if weight >= _LARGE_FAULT),
        *widest[:1],
        *(system for system in widest if _reliable_gains(system, metric)),
        *(system for _, system in faulty),
    ]
    return list({system.name: system for system in ordered}.values())[:3]


def _gap(system: SystemExplanation, baseline: str, metric: MetricInfo) -> str:
    lead, gains = _lead(system, metric), _reliable_gains(system, metric)
    reliable = system.scores[metric.name].significant
    sentence = (
        f"{system.name} is {_figure(lead)} {metric.label} {'ahead of' if lead > 0 else 'behind'} {baseline}"
    )
    if not reliable and not gains:
        return f"There is no reliable difference in {metric.label} between {system.name} and {baseline}."
    if not reliable:
        changes = _listed([_change(name, gain) for name, gain in gains[:2]])
        return f"{sentence}, which could be chance, but it reliably {changes}."
    along = [gain for gain in gains if gain[1] * lead > 0][:3]
    if not along:
        return f"{sentence}; no single cause stands out reliably."
    clauses = [
        f"{_figure(gain)} {'points come ' * (number == 0)}from {_cause(name, gain)}"
        for number, (name, gain) in enumerate(along)
    ]
    against = [f", while it {_change(name, gain)}" for name, gain in gains if gain * lead < 0]
    return f"{sentence}; about {_listed(clauses)}{''.join(against[:1])}."


def _change(cause: str, gain: float) -> str:
    return f"{'gains' if gain > 0 else 'loses'} {_figure(gain)} through {_cause(cause, gain)}"


def _cause(name: str, gain: float) -> str:
    if name == "added" and gain < 0:
        return "added words (commentary or other text that is not in the source)"
    if name in _PLAIN_FAULTS and gain > 0:
        return f"{'less' if name == 'untranslated' else 'fewer'} {_LABELS[name]}"
    return _LABELS[name]


def _other_metrics(system: SystemExplanation, scores: Scores) -> Iterator[str]:
    """Whether they agree with the first."""
    first, *rest = scores.metrics
    differing = [m for m in rest if m.name in system.scores and system.scores[m.name].significant]
    verdict = _lead(system, first) * system.scores[first.name].significant
    agreeing = [metric for metric in differing if _lead(system, metric) * verdict > 0]
    if agreeing:
        verb = "agrees" if len(agreeing) == 1 else "agree"
        yield f"{_listed([metric.label for metric in agreeing])} {verb}."
    for metric in [metric for metric in differing if metric not in agreeing][:1]:
        yield "However, " + _gap(system, scores.baseline, metric)


def _alone(system: SystemExplanation, metric: MetricInfo) -> Iterator[str]:
    score = system.scores[metric.name]
    interval = f"95% interval {score.low:.1f} to {score.high:.1f}"
    yield f"{system.name} scores {score.value:.1f} {metric.label} ({interval})."
    domains = sorted((found[metric.name].value, domain) for domain, found in system.domains.items())
    if len(domains) > 1:
        (low, lowest), (high, highest) = domains[0], domains[-1]
        yield f"By domain it ranges from {low:.1f} ({lowest}) to {high:.1f} ({highest})."
    if faults := [verb for name, verb in _PLAIN_FAULTS.items() if name in system.examples]:
        yield f"Some segments appear to {_listed(faults, 'or')}; add a second system to see what that costs."


def _drivers(regression: Regression, metric: MetricInfo) -> Iterator[str]:
    labels = {feature.name: feature.label for feature in regression.features}
    for model in regression.models:
        driver = next((driver for driver in model.drivers if driver.reliable), None)
        if model.target == metric.name and model.reliable and driver:
            subject = "On the same text, systems score" if model.question == "differences" else "Texts score"
            direction = "better" if _gain(driver.coefficient.value, metric) > 0 else "worse"
            yield (
                f"{subject} {direction} where “{labels[driver.feature]}” is higher "
                f"(the model predicts unseen sub-documents with r = {model.held_out.pearson:.2f})."
            )
