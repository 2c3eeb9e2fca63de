"""Results as a short summary in plain text."""

import textwrap
from collections.abc import Iterable, Sequence
from functools import singledispatch

from tabulate import tabulate

from mtwhy.results.base import Record
from mtwhy.results.explain import Explanation
from mtwhy.results.score import Score, Scores

_MOST_CHECKS = 5
_CONTROLS = dict.fromkeys([*range(10), *range(11, 32), *range(127, 160)], "\N{REPLACEMENT CHARACTER}")


def printable(text: str) -> str:
    """Without the control characters through which a name or a word could steer the terminal."""
    return text.translate(_CONTROLS)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    align = ["left"] + ["right"] * (len(header) - 1)
    return tabulate(list(rows), header, disable_numparse=True, preserve_whitespace=True, colalign=align)


def paragraphs(sentences: Iterable[str], bullet: str = "") -> str:
    indent = " " * len(bullet)
    return "\n".join(
        textwrap.fill(s, 100, initial_indent=bullet, subsequent_indent=indent) for s in sentences
    )


@singledispatch
def summary(result: Record) -> list[str]:
    """Blocks of text, to be set apart by blank lines."""
    raise NotImplementedError(type(result))


@summary.register
def _score_summary(result: Scores) -> list[str]:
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


@summary.register
def _explain_summary(result: Explanation) -> list[str]:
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
