"""The summaries and files of `score` and `explain`."""

from typing import TYPE_CHECKING

from mtwhy.report.tables import segments_table
from mtwhy.report.terminal import paragraphs, table
from mtwhy.results.base import Files
from mtwhy.results.score import HumanAgreement, Score, Scores

if TYPE_CHECKING:  # `score` is spared the import
    from mtwhy.results.explain import Explanation

_MOST_CHECKS = 5


def score_files(result: Scores) -> Files:
    segments = result.segments
    return {"segments.tsv": lambda: segments_table(segments, result.metrics)} if segments else {}


def explain_files(result: "Explanation") -> Files:
    from mtwhy.report.html import render_explanation

    return {**score_files(result), "report.html": lambda: render_explanation(result).encode()}


def score_summary(result: Scores) -> list[str]:
    # A lone system's findings would only repeat the table.
    verdict = _verdict(result) if len(result.systems) > 1 else []
    return [
        _leaderboard(result),
        _domains(result),
        paragraphs(verdict, "- "),
        _checks(result, verdict, _MOST_CHECKS),
        *_agreement(result),
        _error_agreement(result),
        paragraphs(result.notes, "Note: "),
        "\n".join(f"{metric.label}: {metric.signature}" for metric in result.metrics),
    ]


def explain_summary(result: "Explanation") -> list[str]:
    notes = [*result.notes, *([] if result.regression.models else result.regression.notes[:1])]
    return [
        _leaderboard(result),
        paragraphs(_verdict(result), "- "),
        _checks(result, result.findings, 0),
        *_agreement(result),
        _error_agreement(result),
        paragraphs(notes, "Note: "),
    ]


def _verdict(result: Scores) -> list[str]:
    return [*result.findings, *([result.caveat] if result.caveat else [])]


def _checks(result: Scores, said: list[str], least: int) -> str:
    """Every serious check that the findings do not have, and smaller ones up to `least` in all."""
    unsaid = [check for check in result.checks if check.message not in said]
    shown = max(least, sum(check.serious for check in unsaid))
    messages = [check.message for check in unsaid[:shown]]
    if least and len(unsaid) > shown:
        messages.append(f"{len(unsaid) - shown} more are in the JSON result.")
    return paragraphs(messages, "Check: ")


def _agreement(result: Scores) -> list[str]:
    """A table for each of the people's measures."""

    def row(found: HumanAgreement) -> list[str]:
        return [
            result.metric(found.measure).label,
            f"{found.system_pairs_in_order} of {found.system_pairs}",
            "" if found.segment_accuracy is None else f"{found.segment_accuracy:.1%}",
            "" if found.pearson is None else f"{found.pearson:.3f}",
        ]

    return [
        table(
            [f"Agreement with {human}", "System pairs", "Pairs within a segment", "Pearson"],
            [row(found) for found in result.agreement if found.human == human],
        )
        for human in dict.fromkeys(found.human for found in result.agreement)
    ]


def _error_agreement(result: Scores) -> str:
    rows = []
    for found in result.error_agreement:
        first, second = result.metric(found.measure).label, result.metric(found.other).label
        figures = found.pearson, found.kappa, found.span_overlap, found.same_category
        who = f"two raters of {first}" if first == second else f"{first} and {second}"
        rows.append([who, f"{found.translations:,}", *("" if x is None else f"{x:.2f}" for x in figures)])
    header = ["Agreement between", "Translations", "Pearson", "Kappa, major", "Span overlap", "Same category"]
    return table(header, rows) if rows else ""


def _leaderboard(result: Scores) -> str:
    systems = {system.name: system for system in result.systems}
    rows = [
        [name, *(_cell(systems[name].scores.get(m.name)) for m in result.metrics)] for name in result.ranking
    ]
    key = "± half the 95% interval"
    if len(systems) > 1:
        key += f"; * differs from the baseline, {result.baseline} (p < 0.05, corrected)"
    return table(["System", *(metric.label for metric in result.metrics)], rows) + "\n" + key


def _cell(score: Score | None) -> str:
    if score is None:
        return "unrated "
    digits = decimals_of(score.value)
    star = "*" if score.significant else " "
    return f"{score.value:.{digits}f} ± {(score.high - score.low) / 2:.{digits}f}{star}"


def decimals_of(score: float) -> int:
    """A measure of the user's may run from 0 to 1."""
    return 4 if abs(score) < 1 else 2


def _value(score: Score | None) -> str:
    return "" if score is None else f"{score.value:.{decimals_of(score.value)}f}"


def _domains(result: Scores) -> str:
    domains, metric = list(result.test_set.domains)[:10], result.metrics[0]
    if len(domains) < 2:
        return ""
    systems = {system.name: system.domains for system in result.systems}
    rows = [
        [name, *(_value(systems[name][domain].get(metric.name)) for domain in domains)]
        for name in result.ranking
    ]
    return table([f"{metric.label} by domain", *domains], rows)
