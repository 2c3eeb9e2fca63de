"""A whole metric: a Scorer that can also count text and describe itself."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from mtwhy.arrays import Floats
from mtwhy.metrics.batch import Batch


@dataclass(frozen=True)
class Metric(ABC):
    """Every score is in percent."""

    name: str
    label: str
    signature: str

    @property
    def higher_is_better(self) -> bool:
        return True

    @abstractmethod
    def statistics(self, batch: Batch) -> Floats:
        """One row per output."""

    @abstractmethod
    def score(self, totals: Floats) -> Floats:
        """Scores from summed statistics, which may be fractional: shape (..., k) to (...). Never NaN."""

    def segment_scores(self, statistics: Floats) -> Floats:
        """The score of each row on its own."""
        return self.score(statistics)


def ratio(above: Floats, below: Floats, otherwise: Floats | float = 0.0) -> Floats:
    """`above / below` where `below` is positive."""
    return np.where(below > 0, above / np.where(below > 0, below, 1), otherwise)
