"""The result of `align`."""

from typing import ClassVar

from mtwhy.results.base import Estimate, JobResult, Record

Link = tuple[int, int]


class Perplexity(Record):
    view: str
    model: str
    forward: float
    reverse: float


class Accuracy(Record):
    """In percent."""

    pairs: int
    precision: Estimate
    recall: Estimate
    aer: Estimate


class Grid(Record):
    line: int | None
    """None for a gold pair that is not in the text."""
    source: list[str]
    target: list[str]
    links: list[Link]
    sure: list[Link]
    possible: list[Link]
    aer: float | None


class Alignment(JobResult):
    bulk: ClassVar[set[str]] = {"grids"}

    job: str = "align"
    pairs: int
    link_count: int
    empty_pairs: int
    """With no word on a side. They get an empty line."""
    long_pairs: int
    """With more than 100 words on a side."""
    iterations: list[Perplexity]
    """Training perplexity, at the start of each."""
    accuracy: Accuracy | None
    grids: list[Grid] | None = None

    @property
    def links(self) -> list[list[Link]]:
        """For each line: source and target positions, from 0."""
        lines = self.files["links.txt"].decode().split("\n")[:-1]
        return [[(int(i), int(j)) for i, j in (link.split("-") for link in line.split())] for line in lines]
