"""Pearson's correlation, where the data allow one."""

import numpy as np

from mtwhy.arrays import Floats

_ROUNDING = 1e-12


def pearson(one: Floats, two: Floats) -> float | None:
    """None for a side that does not vary, and for two points, which always lie on a line."""
    varies = len(one) > 2 and np.ptp(one) > _ROUNDING and np.ptp(two) > _ROUNDING
    return float(np.corrcoef(one, two)[0, 1]) if varies else None


def pearson_or_zero(one: Floats, two: Floats) -> float:
    return pearson(one, two) or 0.0
