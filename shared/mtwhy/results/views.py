"""Descriptive views, which read the references: word accuracy, segment length, telling n-grams."""

from mtwhy.results.base import Estimate, Record


class Bucket(Record):
    label: str
    count: int
    """Reference words, or segments, in the bucket."""
    score: Estimate
    difference: Estimate | None
    """Against the baseline. None for the baseline."""


class NgramContrast(Record):
    """A word or n-gram of the references that one of two systems gets right more often."""

    text: str
    in_references: int
    system_matches: int
    baseline_matches: int
    difference: Estimate
    """The system's matches minus the baseline's."""
    lines: list[int]
    """A few lines where only one of the two has it, counted from 1."""


class Views(Record):
    word_accuracy: list[Bucket]
    """Word F-measure, in percent, by the word's frequency."""
    by_length: list[Bucket]
    """The first metric, by the reference's length in words."""
    words_gained: list[NgramContrast]
    words_lost: list[NgramContrast]
    ngrams_gained: list[NgramContrast]
    ngrams_lost: list[NgramContrast]
