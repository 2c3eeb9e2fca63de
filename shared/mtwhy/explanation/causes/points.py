"""From edits to points: each cause's part of a gap, with its interval and its test."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mtwhy.arrays import Bools, Floats, Floats32
from mtwhy.explanation.causes.steps import CAUSE_STEPS, CAUSES, KNOWN_NAME, STEPS, WORD_CHOICE, WORD_KINDS
from mtwhy.metrics.base import Scorer
from mtwhy.metrics.resampling import Resampler, estimate
from mtwhy.metrics.significance import LEVEL, holm, mean_gradient, sign_flip_p_value
from mtwhy.results.causes import Points

Table = dict[str, dict[str, Points]]
"""By metric, then cause."""

_RIDGE = 0.5


@dataclass(frozen=True, eq=False)
class Split:
    """One metric's gap. Its p-values are not yet corrected."""

    causes: dict[str, Points]
    word_choice: dict[str, Points]
    shares: Floats
    """Shape (segments, causes): each segment's part of the points."""


def split_gap(
    metric: Scorer, baseline: Floats, present: Bools, changes: Floats32, resampler: Resampler
) -> Split:
    """A step's points are the change that it brings, averaged over the order of steps and its reverse."""
    segments, steps = np.nonzero(present)
    width = baseline.shape[1]
    moves = np.zeros((1 + resampler.resamples, 2, STEPS + 1, width))
    moves[:, :, 0] = resampler.totals(baseline)[:, None]
    for step in np.unique(steps):
        own = steps == step
        totals = resampler.totals(changes[own].reshape(-1, 2 * width), segments[own])
        moves[:, 0, 1 + step], moves[:, 1, STEPS - step] = totals[:, :width], totals[:, width:]
    paths = np.cumsum(moves, axis=2)
    gains = np.diff(metric.score(paths), axis=2)
    samples = (gains[:, 0] + gains[:, 1, ::-1]) / 2

    slopes = mean_gradient(metric, paths[0, :, :-1], paths[0, :, 1:])
    shares = np.zeros(present.shape)
    shares[present] = (
        np.einsum("rok,rok->r", changes, np.stack([slopes[0], slopes[1, ::-1]], axis=1)[steps]) / 2
    )

    def points(columns: slice) -> Points:
        unit_shares = resampler.by_unit(shares[:, columns].sum(axis=1, keepdims=True))[:, 0]
        return _points(
            samples[:, columns].sum(axis=1), unit_shares, int(present[:, columns].any(axis=1).sum())
        )

    kinds = [slice(step, step + 1) for step in range(WORD_CHOICE, KNOWN_NAME)]
    return Split(
        {cause.name: points(own) for cause, own in zip(CAUSES, CAUSE_STEPS, strict=True)},
        {kind.name: points(own) for kind, own in zip(WORD_KINDS, kinds, strict=True)},
        np.column_stack([shares[:, own].sum(axis=1) for own in CAUSE_STEPS]),
    )


def fit_gap(gaps: Floats, sizes: Floats32, resampler: Resampler) -> dict[str, Points]:
    """For scores that cannot be recomputed: regresses segments' gaps (NaN if unknown) on their edits."""
    scored = np.flatnonzero(~np.isnan(gaps))
    if not len(scored):
        return {}
    resampler, gaps, edits = resampler.within(scored), gaps[scored], sizes[scored].astype(float)
    count = len(CAUSES)
    products = resampler.totals(np.einsum("si,sj->sij", edits, edits).reshape(len(gaps), -1))
    products = products.reshape(-1, count, count) + _RIDGE * np.eye(count)
    slopes = np.linalg.solve(products, resampler.totals(edits * gaps[:, None])[..., None])[..., 0]
    totals = resampler.totals(np.column_stack([edits, gaps, np.ones(len(gaps))]))
    means = totals[:, :-1] / totals[:, -1:]
    samples = slopes * means[:, :count]
    shares = np.linalg.solve(products[0], edits.T).T * gaps[:, None] * means[0, :count]
    samples = np.column_stack([samples, means[:, count] - samples.sum(axis=1)])
    unit_shares = resampler.by_unit(np.column_stack([shares, gaps / len(gaps) - shares.sum(axis=1)]))
    affected = [*np.count_nonzero(edits, axis=0), len(gaps)]
    names = [*(cause.name for cause in CAUSES), "unexplained"]
    return {name: _points(samples[:, i], unit_shares[:, i], int(affected[i])) for i, name in enumerate(names)}


def correct(tables: Sequence[Mapping[str, Mapping[str, Points]]], times: float) -> list[Table]:
    """Decides what is reliable, correcting across all the tables as if there were `times` as many."""
    raw = np.array([points.p_value for table in tables for row in table.values() for points in row.values()])
    corrected = iter(holm(raw, round(len(raw) * times)).tolist())

    def decided(points: Points) -> Points:
        p_value = next(corrected)
        return points.model_copy(
            update={"p_value": p_value, "reliable": p_value < LEVEL and points.low * points.high > 0}
        )

    return [
        {metric: {name: decided(p) for name, p in row.items()} for metric, row in table.items()}
        for table in tables
    ]


def _points(samples: Floats, unit_shares: Floats, segments: int) -> Points:
    found, p_value = estimate(samples), sign_flip_p_value(unit_shares)
    return Points(
        points=found.value, low=found.low, high=found.high, p_value=p_value, reliable=False, segments=segments
    )
