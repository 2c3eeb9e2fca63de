"""The summaries and files of `score` and `explain`."""

from mtwhy.report.tables import segments_table
from mtwhy.report.terminal import paragraphs, table
from mtwhy.results.base import Files
from mtwhy.results.explain import Explanation
from mtwhy.results.score import Score, Scores

_MOST_CHECKS = 5


def score_views(result: Scores) -> Files:
    segments = result.segments
    return {"segments.tsv": lambda: segments_table(segments, result.metrics)} if segments else {}


def explain_views(result: Explanation) -> Files:
    from mtwhy.report.html import render_explanation

    return {**score_views(result), "report.html": lambda: render_explanation(result).encode()}


def score_summary(result: Scores) -> list[str]:
    checks = [check.message for check in result.checks[:_MOST_CHECKS]]
    if len(result.checks) > _MOST_CHECKS:
        checks.append(f"{len(result.checks) - _MOST_CHECKS} more are in the JSON result.")
    return [
        _leaderboard(result),
        _domains(result),
        paragraphs(checks, "Check: "),
        paragraphs(result.notes, "Note: "),
        "\n".join(f"{metric.label}: {metric.signature}" for metric in result.metrics),
    ]


def explain_summary(result: Explanation) -> list[str]:
    notes = [*result.notes, *([] if result.regression.models else result.regression.notes[:1])]
    return [_leaderboard(result), paragraphs(result.findings, "- "), paragraphs(notes, "Note: ")]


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
        return ""
    digits = 4 if abs(score.value) < 1 else 2
    star = "*" if score.significant else " "
    return f"{score.value:.{digits}f} ± {(score.high - score.low) / 2:.{digits}f}{star}"


def _domains(result: Scores) -> str:
    domains, metric = list(result.test_set.domains)[:10], result.metrics[0]
    if len(domains) < 2:
        return ""
    systems = {system.name: system.domains for system in result.systems}
    rows = [
        [name, *(f"{systems[name][d][metric.name].value:.2f}" for d in domains)] for name in result.ranking
    ]
    return table([f"{metric.label} by domain", *domains], rows)
