"""The results of `train` and `translate`."""

from mtwhy.results.base import JobResult


class TrainedSystem(JobResult):
    job: str = "train"
    pairs: int
    skipped_pairs: int
    """Empty on a side, or too long or uneven to align well."""
    dev_pairs: int
    entries: int
    ngrams: list[int]
    """Of the target language model, by order."""
    metric: str
    dev_scores: list[float]
    """Before tuning, and after each round. The system has the weights of the best."""
    weights: dict[str, list[float]]


class Translated(JobResult):
    job: str = "translate"
    segments: int
    words: int
    unknown_words: int
    """Source words that the table lacks, which are passed through."""
    model_score: float
    """Summed over the segments."""

    @property
    def translations(self) -> list[str]:
        return self.files["translation.txt"].decode().split("\n")[:-1]
