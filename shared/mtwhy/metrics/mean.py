"""Scores that users bring, such as COMET or human ratings, as a metric: a sum and a count."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mtwhy.arrays import Floats


@dataclass(frozen=True)
class MeanScore:
    name: str
    higher_is_better: bool
    signature: str = "given by the user; mean over segments"

    @property
    def label(self) -> str:
        return self.name

    def segment_scores(self, statistics: Floats) -> NDArray[np.object_]:
        """None where a segment has no score."""
        return np.where(statistics[:, 1] > 0, statistics[:, 0].astype(object), np.array(None))

    def score(self, totals: Floats) -> Floats:
        return totals[..., 0] / np.where(totals[..., 1] > 0, totals[..., 1], 1.0)

    @staticmethod
    def statistics(values: Floats) -> Floats:
        """From one value per segment, NaN where there is none."""
        return np.column_stack([np.nan_to_num(values), ~np.isnan(values)])

    @staticmethod
    def in_common(first: Floats, second: Floats) -> tuple[Floats, Floats]:
        """Both systems' statistics on the segments scored for both, since only those compare."""
        both = first[:, 1:] * second[:, 1:]
        return first * both, second * both
