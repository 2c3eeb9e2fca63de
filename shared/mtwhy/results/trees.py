"""The results of `trees train` and `trees parse`."""

from mtwhy.results.base import Estimate, JobResult, Record


class TrainedGrammar(JobResult):
    job: str = "trees train"
    trees: int
    words: int
    symbols: int
    rules: int


class BracketScores(Record):
    """Labelled, in percent."""

    precision: Estimate
    recall: Estimate
    f1: Estimate


class Parses(JobResult):
    job: str = "trees parse"
    sentences: int
    pieced_lines: list[int]
    """The lines, from 1, that were too long or not derivable, and whose trees are pieced together."""
    scores: BracketScores | None

    @property
    def lines(self) -> list[str]:
        """For each sentence its tree or, with `best`, its JSON."""
        return self.files["trees.txt"].decode().split("\n")[:-1]
