"""The result of `terms`."""

from mtwhy.results.base import JobResult


class Terms(JobResult):
    job: str = "terms"
    terms: list[str]
    """The best first. `terms.tsv` has their tags, structure and counts."""
    translations: list[str] | None = None
    """One for each term, if the text was parallel."""
