"""The results of `entities mask` and `entities unmask`."""

from typing import Literal

from mtwhy.results.base import JobResult, Record

Origin = Literal["glossary", "dictionary", "recogniser", "literal"]
"""Why some text was masked. A literal looked like a placeholder already."""


class Masking(JobResult):
    job: str = "entities mask"
    line_count: int
    placeholders: dict[Origin, int]

    @property
    def segments(self) -> list[str]:
        return self.files["masked.txt"].decode().split("\n")[:-1]


class Fault(Record):
    line: int
    """From 1."""
    problem: Literal["lost", "doubled", "altered", "unknown"]
    placeholder: str
    text: str
    """What it stood for in the source."""


class Unmasking(JobResult):
    job: str = "entities unmask"
    placeholders: int
    intact: int
    """How many came back once and unchanged."""
    faults: list[Fault]
    replaced_lines: list[int]
    """Those taken from the fallback."""

    @property
    def segments(self) -> list[str]:
        return self.files["restored.txt"].decode().split("\n")[:-1]
