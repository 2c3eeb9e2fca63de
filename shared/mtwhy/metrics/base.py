"""What a metric is: counts per segment that add, and a function from their sum to a score."""

from typing import Protocol

from mtwhy.arrays import Floats


class Scorer(Protocol):
    """The half of a metric that needs no text."""

    @property
    def name(self) -> str: ...

    @property
    def higher_is_better(self) -> bool: ...

    def score(self, totals: Floats) -> Floats:
        """Scores from summed statistics, which may be fractional: shape (..., k) to (...). Never NaN."""
        ...
