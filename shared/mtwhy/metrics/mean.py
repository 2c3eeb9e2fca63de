"""Scores that users bring, such as COMET or human ratings, as a metric: a sum and a count."""

from dataclasses import dataclass

import numpy as np

from mtwhy.arrays import Floats


@dataclass(frozen=True)
class MeanScore:
    name: str
    higher_is_better: bool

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
