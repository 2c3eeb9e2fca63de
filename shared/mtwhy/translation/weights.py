"""Weights that make n-best lists' first choices score best: MERT (Och 2003), or the downhill simplex."""

from dataclasses import dataclass

import numpy as np

from mtwhy.arrays import Floats, Ints
from mtwhy.kernel import kernel, kernel_with
from mtwhy.metrics.measure import Measure

_LONGEST_STEP = 1.0
_ROUNDS = 8
_LEAST_GAIN = 1e-3


@dataclass(frozen=True, eq=False)
class Candidates:
    """Sentence `s` has rows `offsets[s]:offsets[s + 1]`, and at least one."""

    offsets: Ints
    features: Floats
    statistics: Floats

    @classmethod
    def distinct(cls, sentence: Ints, features: Floats, statistics: Floats) -> "Candidates":
        """From rows in any order, perhaps repeated."""
        marks = np.round(features @ np.random.default_rng(0).random(features.shape[1]), 6)
        order = np.lexsort((marks, sentence))
        order = order[
            (np.diff(marks[order], prepend=np.inf) != 0) | (np.diff(sentence[order], prepend=-1) != 0)
        ]
        _, starts = np.unique(sentence[order], return_index=True)
        return cls(np.append(starts, len(order)), np.asfortranarray(features[order]), statistics[order])

    def quality(self, weights: Floats, metric: Measure) -> float:
        """The metric on the first choices, negated if lower is better."""
        return float(_gain(metric, self.statistics[_winners(self.offsets, self.features @ weights)].sum(0)))


def mert(candidates: Candidates, start: Floats, metric: Measure, seed: int) -> Floats:
    """Exact line searches along each axis and as many random directions, until none gains."""
    rng, weights = np.random.default_rng(seed), normalised(start)
    best = candidates.quality(weights, metric)
    for _ in range(_ROUNDS):
        before = best
        for direction in rng.permutation(
            np.vstack([np.eye(len(start)), rng.normal(size=(len(start), len(start)))])
        ):
            direction = normalised(direction)
            step, quality = line_search(candidates, weights, direction, metric)
            if quality > best + _LEAST_GAIN:
                weights, best = normalised(weights + step * direction), quality
        if best - before < 10 * _LEAST_GAIN:
            break
    return weights


def simplex(candidates: Candidates, start: Floats, metric: Measure, seed: int) -> Floats:
    """Nelder and Mead's method, from corners a tenth of the weights' total size away."""
    from scipy.optimize import minimize

    start, signs = normalised(start), np.random.default_rng(seed).choice([-0.1, 0.1], len(start))
    options = {
        "initial_simplex": np.vstack([start, start + np.diag(signs)]),
        "adaptive": True,
        "maxfev": 100 * len(start),
        "xatol": 1e-3,
    }
    return normalised(
        minimize(
            lambda weights: -candidates.quality(weights, metric), start, method="Nelder-Mead", options=options
        ).x
    )


def line_search(
    candidates: Candidates, weights: Floats, direction: Floats, metric: Measure
) -> tuple[float, float]:
    """The middle of the best stretch of steps along a direction, and the quality there."""
    scores, slopes = candidates.features @ weights, candidates.features @ direction
    first = _winners(candidates.offsets, scores - _LONGEST_STEP * slopes)
    steps, changes = np.empty(len(scores)), np.empty((2, len(scores)), np.int64)
    count = _crossings(candidates.offsets, scores, slopes, first, steps, changes)
    order = np.argsort(steps[:count], kind="stable")
    old, new = changes[:, order]
    statistics, bounds = (
        candidates.statistics,
        np.concatenate([[-_LONGEST_STEP], steps[order], [_LONGEST_STEP]]),
    )
    totals = np.cumsum(np.vstack([statistics[first].sum(0), statistics[new] - statistics[old]]), axis=0)
    quality = np.where(np.diff(bounds) > 1e-9, _gain(metric, totals), -np.inf)
    best = int(quality.argmax())
    return float(bounds[best] + bounds[best + 1]) / 2, float(quality[best])


def normalised(weights: Floats) -> Floats:
    return weights / max(float(np.abs(weights).sum()), 1e-12)


def _gain(metric: Measure, totals: Floats) -> Floats:
    return metric.score(totals) * (1 if metric.higher_is_better else -1)


@kernel_with(allocates=True)
def _winners(offsets: Ints, scores: Floats) -> Ints:
    winners = offsets[:-1].copy()
    for s in range(len(winners)):
        for row in range(offsets[s], offsets[s + 1]):
            if scores[row] > scores[winners[s]]:
                winners[s] = row
    return winners


@kernel
def _crossings(
    offsets: Ints, scores: Floats, slopes: Floats, first: Ints, steps: Floats, changes: Ints
) -> int:
    """Walks each sentence's upper envelope, noting each step at which a steeper line takes the lead."""
    count = 0
    for s in range(len(first)):
        leader = first[s]
        while True:
            nearest, successor = _LONGEST_STEP, -1
            for row in range(offsets[s], offsets[s + 1]):
                lag, rise = scores[leader] - scores[row], slopes[row] - slopes[leader]
                if rise > 1e-12 and lag < nearest * rise:
                    nearest, successor = lag / rise, row
            if successor < 0:
                break
            steps[count], changes[0, count], changes[1, count] = nearest, leader, successor
            count, leader = count + 1, successor
    return count
