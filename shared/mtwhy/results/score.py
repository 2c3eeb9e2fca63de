"""The result of `score`, which `explain` extends."""

from collections.abc import Sequence
from typing import ClassVar, Literal

from pydantic import Field

from mtwhy.results.base import Estimate, JobResult, Record
from mtwhy.results.causes import CauseInfo, Points
from mtwhy.results.checks import MISALIGNING, Check
from mtwhy.results.errors import CategoryInfo, ErrorAgreement, ErrorTable, Severity
from mtwhy.results.findings import Finding
from mtwhy.results.flat import Row, flat_numbers
from mtwhy.specs.checks import CHECKS_MEASURE


class MetricInfo(Record):
    name: str
    label: str
    signature: str
    higher_is_better: bool
    is_overlap: bool = False
    """Whether it only counts what an output shares with a reference."""
    is_human: bool = False
    split: Literal["edits", "fit", "errors"] = "edits"
    """How `explain` splits its gaps: by scoring the texts between two outputs, by a regression, or by
    the categories of its errors."""

    @property
    def is_checks(self) -> bool:
        """Whether it is the penalty of the errors that the checks found."""
        return self.name == CHECKS_MEASURE and self.split == "errors"

    def gain(self, points: float) -> float:
        """A change in score, signed so that more is better."""
        return points if self.higher_is_better else -points


class TestSetInfo(Record):
    segments: int
    documents: int | None
    """How many documents the intervals resample; None if they resample runs of adjacent lines."""
    runs: int | None = None
    """How many such runs."""
    domains: dict[str, int]
    """Segments per domain."""
    references: list[str]
    source_language: str | None
    target_language: str | None
    fingerprint: str | None = None
    """A hash of the references, or else of the source. Results with the same one are of one test set."""


class Score(Estimate):
    difference: Estimate | None = None
    """This system's score minus the baseline's. None for the baseline."""
    p_value: float | None = None
    """Of the paired test against the baseline, corrected for the number of systems."""
    significant: bool = False
    segments: int | None = None
    """How many segments have a score."""
    segments_compared: int | None = None
    """How many of those have one for the baseline too. The difference is taken over these."""


class PairGap(Record):
    """A paired test of any two systems. `system` is the one that ranks lower."""

    system: str
    other: str
    difference: Estimate
    """The system's score minus the other's."""
    p_value: float
    significant: bool


class HumanAgreement(Record):
    """How far a measure agrees with people, on the translations that both scored."""

    measure: str
    human: str
    translations: int
    system_pairs: int
    system_pairs_in_order: int
    """How many pairs of systems the measure puts in the people's order."""
    segment_pairs: int
    """Pairs of translations of one segment that people scored differently."""
    segment_accuracy: float | None
    """The share of those in the people's order. A tie counts as half."""
    pearson: float | None
    """Over all translations, signed so that agreement is positive."""


class CheckSummary(Record):
    """What the error checks found in one system."""

    counts: dict[Severity, int]
    penalty: Score
    critical: Score
    """Critical errors per segment."""

    @property
    def has_more_critical_errors(self) -> bool:
        """Reliably, than the baseline."""
        difference = self.critical.difference
        return self.critical.significant and difference is not None and difference.value > 0


class SystemScores(Record):
    name: str
    scores: dict[str, Score]
    """By metric."""
    domains: dict[str, dict[str, Score]]
    """By domain, then metric."""
    checked: CheckSummary | None = None
    """None if the error checks were not run."""
    errors: dict[str, ErrorTable] = {}
    """By measure of errors, then category. Those of the checks are under `errors`."""

    def split(self, metric: MetricInfo) -> dict[str, Points]:
        """The parts of its gap to the baseline, if any are known."""
        table = self.errors.get(metric.name, {}) if metric.is_checks else {}
        return {category: errors.difference for category, errors in table.items() if errors.difference}

    def figures(self) -> dict[str, float]:
        figures = {name: score.value for name, score in self.scores.items()}
        for name, score in self.scores.items():
            figures |= {f"{name}/low": score.low, f"{name}/high": score.high}
            if score.difference and score.p_value is not None:
                figures |= {f"{name}/difference": score.difference.value, f"{name}/p_value": score.p_value}
        for domain, scores in self.domains.items():
            figures |= {f"{name}/domain/{domain}": score.value for name, score in scores.items()}
        return figures

    def rows(self) -> dict[str, list[Row]]:
        """This system's part of each table."""
        return {
            "scores": [{"measure": name, **score.model_dump()} for name, score in self.scores.items()],
            "domains": [
                {"domain": domain, "measure": name, **score.model_dump()}
                for domain, scores in self.domains.items()
                for name, score in scores.items()
            ],
        }


class Segments(Record):
    """One entry per line of the test set in each list."""

    source: list[str] | None
    references: dict[str, list[str]]
    domains: list[str] | None
    documents: list[str] | None
    ids: list[str] | None = None
    outputs: dict[str, list[str]]
    scores: dict[str, dict[str, list[float | None]]]
    """By system, then metric."""
    causes: dict[str, list[str]] = Field(default_factory=dict)
    """By system: the cause that moves the first metric most in each segment, or an empty string."""
    baseline_faults: dict[str, list[int]] = Field(default_factory=dict)
    """By system: the lines where that cause is the baseline's fault, as when the baseline dropped words."""

    def rows(self) -> list[Row]:
        given = {"id": self.ids, "domain": self.domains, "document": self.documents, "source": self.source}
        given |= {self.reference_column(name): lines for name, lines in self.references.items()}
        rows = []
        for system, outputs in self.outputs.items():
            columns = {**self.scores[system], "cause": self.causes.get(system), **given, "output": outputs}
            rows += [
                {
                    "system": system,
                    "line": line + 1,
                    **{name: cells[line] for name, cells in columns.items() if cells},
                }
                for line in range(len(outputs))
            ]
        return rows

    def reference_column(self, name: str) -> str:
        return "reference" if len(self.references) == 1 else f"reference {name}"


class Scores(JobResult):
    bulk: ClassVar[set[str]] = {"segments"}

    job: str = "score"
    baseline: str
    test_set: TestSetInfo
    metrics: list[MetricInfo]
    """The first ranks the systems."""
    systems: Sequence[SystemScores]
    """In the order given."""
    ranking: list[str]
    """System names, best first. Those with no score in the first metric come last."""
    baseline_given: bool | None = None
    """False if the baseline was picked for being best. Tests are then corrected for every pair."""
    findings: list[str] = []
    """At most five sentences."""
    finding_records: list[Finding] = []
    """What each of those sentences says, as data."""
    caveat: str | None = None
    """One line, if the verdict rests only on overlap with a reference."""
    agreement: list[HumanAgreement] = []
    error_agreement: list[ErrorAgreement] = []
    categories: list[CategoryInfo] = []
    """Those of the errors found."""
    checks: list[Check]
    """Most serious first."""
    notes: list[str]
    """What the reader should know of how the input was treated."""
    segments: Segments | None = Field(default=None, repr=False)
    """Written to segments.tsv, and left out of result.json."""

    def figures(self) -> dict[str, float]:
        """Under keys such as `new/bleu` and `new/bleu/difference`."""
        return dict(flat_numbers({system.name: system.figures() for system in self.systems}))

    def _rows(self) -> dict[str, list[Row]]:
        tables = {
            name: rows for name, rows in super()._rows().items() if name not in ("systems", "finding_records")
        }
        for system in self.systems:
            for name, rows in system.rows().items():
                tables.setdefault(name, []).extend({"system": system.name, **row} for row in rows)
        return tables | {"segments": self.segments.rows() if self.segments else []}

    def metric(self, name: str | None) -> MetricInfo:
        return {metric.name: metric for metric in self.metrics}[name or ""]

    def error_counts(self, system: SystemScores) -> dict[str, dict[Severity, int]]:
        """What the checks found, by category and severity."""
        return {name: errors.counts for name, errors in system.errors.get(CHECKS_MEASURE, {}).items()}

    def causes_of(self, measure: str | None) -> dict[str, CauseInfo]:
        """What that measure's gaps are split into, by name."""
        return {own.name: own for own in self.categories} if self.metric(measure).split == "errors" else {}

    @property
    def misalignments(self) -> list[Check]:
        return [check for check in self.checks if check.serious and check.kind in MISALIGNING]

    @property
    def misaligned(self) -> set[str]:
        """Systems whose lines meet the wrong lines: all of them, if a source or reference is at fault."""
        systems = {system.name for system in self.systems}
        at_fault = {check.system for check in self.misalignments}
        return at_fault if at_fault <= systems else systems

    @property
    def new_faults(self) -> list[Check]:
        """The serious faults of systems' files that the baseline's file lacks.

        To equal another system or a reference is not to be worse, but to equal the source is.
        """
        faults = [check for check in self.checks if check.other in (None, "source")]
        known = [check for check in faults if check.system == self.baseline]
        systems = {system.name for system in self.systems}
        return [
            check
            for check in faults
            if check.serious and check.system in systems and not check.inherited
            # The baseline may fall just short of the count that is serious.
            if not any(
                own.kind == check.kind and (own.serious or 2 * own.count > check.count) for own in known
            )
        ]

    @property
    def losses(self) -> list[str]:
        """The systems that are significantly worse than the baseline in the first metric."""
        metric = self.metrics[0]
        scores = {system.name: system.scores.get(metric.name) for system in self.systems}
        return [
            name
            for name, score in scores.items()
            if score
            and score.significant
            and score.difference
            and (score.difference.value < 0) == metric.higher_is_better
        ]

    @property
    def uncompared(self) -> list[str]:
        """The systems that share no scored segment with the baseline in the first metric."""
        scores = {system.name: system.scores.get(self.metrics[0].name) for system in self.systems}
        return [
            name
            for name, score in scores.items()
            if name != self.baseline and not (score and score.difference)
        ]

    @property
    def gate_failures(self) -> list[str]:
        """Why `--fail-if-worse` fails, in a sentence for each reason. Empty if it passes."""
        if self.baseline in self.misaligned:
            return [f"Nothing can be compared with {self.baseline}: {c.message}" for c in self.misalignments]
        label = self.metrics[0].label
        reasons = {
            f"Significantly worse than {self.baseline} in {label}": self.losses,
            f"Not rated in {label} on any segment that is rated for {self.baseline}": self.uncompared,
            f"Reliably more critical errors than {self.baseline}": [
                system.name
                for system in self.systems
                if system.checked and system.checked.has_more_critical_errors
            ],
        }
        failures = [f"{reason}: {', '.join(systems)}." for reason, systems in reasons.items() if systems]
        return failures + [
            f"A fault that {self.baseline} lacks: {check.message}" for check in self.new_faults
        ]
