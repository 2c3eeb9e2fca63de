"""From edits to points: each cause's part of a gap, with its interval and its test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtwhy.arrays import Bools, Floats, Floats32, Numbers
from mtwhy.explanation.causes.lost_words import LOSING_STEPS, lost_per_shared_word
from mtwhy.explanation.causes.table import (
    CAUSE_OF_STEP,
    CAUSES,
    ORDERS,
    STEP_IS_WORDING,
    STEPS,
    WORD_KINDS,
    step_of,
    steps_of,
)
from mtwhy.explanation.counting import ratio
from mtwhy.metrics.measure import Measure
from mtwhy.metrics.resampling import Resampler, estimate
from mtwhy.metrics.significance import LEVEL, holm, mean_gradient
from mtwhy.results.causes import Points

PointsTable = dict[str, dict[str, Points]]
"""By measure, then cause."""


@dataclass(frozen=True, eq=False)
class GapSplit:
    """One measure's gap. Its p-values are not yet corrected."""

    causes: dict[str, Points]
    word_choice: dict[str, Points]
    shares: Floats
    """Shape (segments, causes): what each segment's own edits do to the score."""


def split_gap(
    measure: Measure, baseline: Floats, present: Bools, changes: Numbers, lost: Floats32, resampler: Resampler
) -> GapSplit:
    """A step's points are the change that it brings, averaged over the two orders of steps.

    `lost` is from `count_lost_words`.
    """
    segments, steps = np.nonzero(present)
    width = baseline.shape[1]
    # Shape (resamples, order, the baseline and then each step, statistics).
    moves = np.zeros((1 + resampler.resamples, 2, STEPS + 1, width))
    moves[:, :, 0] = resampler.totals(baseline)[:, None]
    orders, places = np.arange(len(ORDERS))[:, None], ORDERS.argsort(axis=1)
    of_steps = {step: np.flatnonzero(steps == step) for step in np.flatnonzero(present.any(axis=0)).tolist()}
    for step, own in of_steps.items():
        totals = resampler.totals(changes[own].reshape(-1, 2 * width), segments[own])
        moves[:, orders[:, 0], 1 + places[:, step]] = totals.reshape(-1, 2, width)
    paths = np.cumsum(moves, axis=2)
    gains = np.diff(measure.score(paths), axis=2)
    samples = gains[:, orders, places].mean(axis=1)

    slopes = mean_gradient(measure, paths[0, :, :-1], paths[0, :, 1:])
    slopes_by_step = slopes[orders, places].swapaxes(0, 1)
    shares, unit_shares = np.zeros((len(present), len(CAUSES))), np.zeros((resampler.count, STEPS))
    for step, own in of_steps.items():
        of_step = changes[own].reshape(len(own), -1) @ slopes_by_step[step].ravel() / 2
        shares[segments[own], CAUSE_OF_STEP[step]] += of_step
        unit_shares[:, step] = resampler.by_unit(of_step[:, None], segments[own])[:, 0]
    _value_lost_words(samples, unit_shares, lost, resampler)

    def points(own: list[int]) -> Points:
        p_value = resampler.p_value(unit_shares[:, own].sum(axis=1))
        return tested_points(samples[:, own].sum(axis=1), p_value, int(present[:, own].any(axis=1).sum()))

    return GapSplit(
        {cause.name: points(steps_of(cause)) for cause in CAUSES},
        {kind.name: points([step_of(kind.name)]) for kind in WORD_KINDS},
        shares,
    )


def _value_lost_words(samples: Floats, unit_shares: Floats, lost: Floats32, resampler: Resampler) -> None:
    """Moves the wording of lost words from their faults to the steps of wording. Both arrays go by step."""
    wording, prices = np.flatnonzero(STEP_IS_WORDING), samples[:, LOSING_STEPS]
    in_wording = samples[:, wording].sum(axis=1, keepdims=True)
    moved = in_wording * lost_per_shared_word(resampler.totals(lost))
    # A fault may come to cost nothing, but an estimate must not turn it into a gain.
    moved = np.where(moved * prices >= prices**2, prices, moved)
    samples[:, LOSING_STEPS] -= moved
    samples[:, wording] *= 1 + moved.sum(axis=1, keepdims=True) / np.where(in_wording, in_wording, 1)
    by_unit = resampler.by_unit(lost[:, :-1])
    unit_shares[:, LOSING_STEPS] -= ratio(moved[0] * by_unit, by_unit.sum(axis=0))


def tested_points(samples: Floats, p_value: float, segments: int) -> Points:
    """From the points on each resample, and their uncorrected test. `correct` decides what is reliable."""
    found = estimate(samples)
    return Points(
        points=found.value, low=found.low, high=found.high, p_value=p_value, reliable=False, segments=segments
    )


def correct(tests: Sequence[Points], leading: Sequence[bool], times: float) -> list[Points]:
    """Decides what is reliable, by Holm's method, as if there were `times` as many tests.

    The `leading` tests, on which the findings rest, are one family and the others a second. Each has half
    of the level, so that further measures do not drown what the first one shows.
    """
    p_values, is_leading = np.array([points.p_value for points in tests]), np.array(leading, np.bool_)
    families = [members for members in (is_leading, ~is_leading) if members.any()]
    for members in families:
        p_values[members] = len(families) * holm(p_values[members], round(members.sum() * times))
    return [
        points.model_copy(
            update={"p_value": p_value, "reliable": p_value < LEVEL and points.low * points.high > 0}
        )
        for points, p_value in zip(tests, np.minimum(p_values, 1).tolist(), strict=True)
    ]
