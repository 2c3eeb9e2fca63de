"""The result of `check`."""

from pathlib import Path
from typing import ClassVar

from pydantic import Field, PrivateAttr

from mtwhy.results.base import Record
from mtwhy.results.errors import ErrorRecord, Severity
from mtwhy.results.score import Scores, SystemScores


class RiskySegment(Record):
    system: str
    line: int
    risk: float
    source: str
    output: str


class Kept(Record):
    """What `--keep` did."""

    pairs: int
    dropped: dict[str, int]
    """Pairs by reason: the category of the worst error, `risk`, or `unfinished`."""


class Checked(Scores):
    """Its one measure is `errors`. In a very large job, scores and examples are of the first segments."""

    bulk: ClassVar[set[str]] = {"segments", "errors", "risks"}

    job: str = "check"
    counts: dict[str, dict[str, dict[Severity, int]]]
    """All the errors, by system, category and severity."""
    riskiest: list[RiskySegment]
    """Of the segments in which no rule found an error."""
    kept: Kept | None = None
    failures: list[str]
    """Why the command exits with 3, in a sentence for each reason. Empty if the files pass."""
    errors: list[ErrorRecord] | None = Field(default=None, repr=False)
    """Written to errors.tsv, and left out of result.json. None in a very large job, like `risks`."""
    risks: dict[str, list[float]] | None = Field(default=None, repr=False)
    """By system, for each segment. Written to segments.tsv."""

    _large_files: dict[str, Path] = PrivateAttr(default_factory=dict)
    _their_folder: object = PrivateAttr(default=None)

    def error_counts(self, system: SystemScores) -> dict[str, dict[Severity, int]]:
        return self.counts[system.name]

    @property
    def large_files(self) -> dict[str, Path]:
        """Those too large for `files`, by name. They last as long as this object."""
        return self._large_files

    def hold(self, large_files: dict[str, Path], folder: object) -> None:
        self._large_files, self._their_folder = large_files, folder
