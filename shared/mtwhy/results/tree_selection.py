"""The results of `trees distance` and `trees select`."""

from mtwhy.results.base import JobResult


class TreeDistances(JobResult):
    job: str = "trees distance"
    distances: list[int]
    normalised: list[float]
    """Each over the number of nodes in its two trees."""


class Selection(JobResult):
    job: str = "trees select"
    chosen: list[int | None]
    """For each sentence, the candidate's place in its list, from 0."""
    reasons: dict[str, int]
    changed: int
    """How many choices are not the engine's."""
