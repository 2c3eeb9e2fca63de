"""The result of `explain`."""

from collections.abc import Sequence

from mtwhy.results.causes import CauseInfo, Example, Points, Substitution
from mtwhy.results.errors import RecurringError
from mtwhy.results.flat import Row
from mtwhy.results.regression import Regression
from mtwhy.results.score import MetricInfo, PairGap, Scores, SystemScores
from mtwhy.results.views import Views


class SystemExplanation(SystemScores):
    causes: dict[str, dict[str, Points]]
    """By metric, then cause; they sum to the gap. Empty for the baseline. A measure whose gap
    is split by a fit also has the entry `unexplained`. A measure of errors is split by category."""
    word_choice: dict[str, dict[str, Points]]
    """The cause `word_choice`, split by metric, then kind of source word."""
    substitutions: list[Substitution]
    examples: dict[str, list[Example]]
    """By cause, worst first. The baseline has those that the error checks found."""
    views: Views
    recurring_errors: dict[str, list[RecurringError]] = {}
    """By measure of errors, the costliest first."""

    def split(self, metric: MetricInfo) -> dict[str, Points]:
        return self.causes.get(metric.name, {})

    def figures(self) -> dict[str, float]:
        causes = {f"{row['measure']}/cause/{row['cause']}": row["points"] for row in self._cause_rows()}
        return super().figures() | causes

    def rows(self) -> dict[str, list[Row]]:
        substitutions = [substitution.model_dump() for substitution in self.substitutions]
        return super().rows() | {"causes": self._cause_rows(), "substitutions": substitutions}

    def _cause_rows(self) -> list[Row]:
        return [
            {"measure": measure, "cause": cause, **points.model_dump()}
            for measure, split in self.causes.items()
            for cause, points in split.items()
        ]


class Explanation(Scores):
    job: str = "explain"
    systems: Sequence[SystemExplanation]
    cause_info: list[CauseInfo]
    word_kinds: list[CauseInfo]
    """The parts of `word_choice`."""
    regression: Regression
    pairs: dict[str, list[PairGap]] = {}
    """By measure, every pair of the best systems. Empty with fewer than three systems."""

    def causes_of(self, measure: str | None) -> dict[str, CauseInfo]:
        return super().causes_of(measure) or {cause.name: cause for cause in self.cause_info}
