"""Systems' scores with intervals, and their paired differences from a baseline."""

from collections.abc import Mapping

import numpy as np

from mtwhy.arrays import Floats
from mtwhy.metrics.base import Scorer
from mtwhy.metrics.mean import MeanScore
from mtwhy.metrics.resampling import Resampler, estimate
from mtwhy.metrics.significance import LEVEL, holm, mean_gradient, sign_flip_p_value
from mtwhy.results.base import Estimate
from mtwhy.results.score import Score


def rank(metric: Scorer, statistics: Mapping[str, Floats]) -> list[str]:
    """System names, best first; ties by name."""
    sign = -1 if metric.higher_is_better else 1
    return sorted(statistics, key=lambda name: (sign * float(metric.score(statistics[name].sum(0))), name))


def comparisons(systems: int, baseline_given: bool) -> int:
    """How many tests to correct for. A baseline picked for being best was picked from every pair."""
    return systems - 1 if baseline_given else systems * (systems - 1) // 2


def score_systems(
    metric: Scorer, statistics: Mapping[str, Floats], baseline: str, resampler: Resampler, tests: int
) -> dict[str, Score]:
    """Each system's score. A system with no user's score on any of these segments is left out."""
    if isinstance(metric, MeanScore):
        statistics = {name: rows for name, rows in statistics.items() if rows[:, 1].any()}
    units = {name: resampler.by_unit(rows) for name, rows in statistics.items()}
    samples = {name: _samples(metric, rows, resampler) for name, rows in units.items()}
    differences: dict[str, Estimate] = {}
    p_values = []
    for name in statistics if baseline in statistics else ():
        if name == baseline:
            continue
        before, after, gaps = units[baseline], units[name], samples[name] - samples[baseline]
        if isinstance(metric, MeanScore):
            before, after = map(resampler.by_unit, metric.in_common(statistics[baseline], statistics[name]))
            if not before[:, 1].any():
                continue
            gaps = _samples(metric, after, resampler) - _samples(metric, before, resampler)
        differences[name] = estimate(gaps)
        p_values.append(
            sign_flip_p_value((after - before) @ mean_gradient(metric, before.sum(0), after.sum(0)))
        )
    corrected = dict(zip(differences, holm(np.array(p_values), tests).tolist(), strict=True))
    return {
        name: Score(
            **estimate(samples[name]).model_dump(),
            difference=differences.get(name),
            p_value=corrected.get(name),
            significant=corrected.get(name, 1.0) < LEVEL,
        )
        for name in statistics
    }


def _samples(metric: Scorer, units: Floats, resampler: Resampler) -> Floats:
    totals = resampler.weights @ units
    # A resample may miss every segment that has a score; it then says nothing new.
    return metric.score(np.where(totals.any(axis=1, keepdims=True), totals, totals[0]))
