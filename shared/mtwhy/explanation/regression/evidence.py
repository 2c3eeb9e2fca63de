"""What a regression must pass before anything is claimed: permutation tests and the bootstrap."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from mtwhy.arrays import Bools, Floats, Ints
from mtwhy.explanation.regression.ridge import Standardised
from mtwhy.explanation.regression.validation import Sample

PERMUTATIONS = 499
RESAMPLES = 200
_BATCH_CELLS = 2**21


@dataclass(frozen=True, eq=False)
class Permuted:
    """Statistics for the real scores, then for each permutation of them. Larger is more remarkable."""

    skill: Floats
    separation: Floats
    """How far apart the systems' mean scores are."""


def permute(sample: Sample, strata: Ints, seed: int) -> Permuted:
    """Shuffles scores among rows of the same stratum; `strata` has shape (sub-documents, systems).

    One seed gives every target the same shuffles, which lets `corrected_p_values` use their correlation.
    """
    present = sample.present
    centred = np.where(present, sample.rows[..., -1] - sample.actual.mean(), 0).ravel()
    # Absent rows form a stratum of their own.
    labels, counts = np.where(present, strata, -1).ravel(), np.maximum(present.sum(0), 1)
    places = np.argsort(labels, kind="stable")
    skill, separation = [], []
    for keys in _shuffling_keys(len(centred), seed):
        versions = np.empty((len(centred), len(keys)))
        versions[places] = centred[np.argsort(labels + keys)].T
        targets = versions.reshape(*present.shape, -1)
        skill.append(sample.skill(targets))
        separation.append((targets.sum(0) ** 2 / counts[:, None]).sum(0))
    return Permuted(np.concatenate(skill), np.concatenate(separation))


def _shuffling_keys(rows: int, seed: int) -> Iterator[Floats]:
    """Batches of sort keys in [0, 1). The very first keeps the rows in order."""
    random, batch = np.random.default_rng(seed), max(_BATCH_CELLS // rows, 1)
    for start in range(0, PERMUTATIONS + 1, batch):
        keys = random.random((min(batch, PERMUTATIONS + 1 - start), rows))
        if start == 0:
            keys[0] = np.arange(rows) / rows
        yield keys


def corrected_p_values(statistics: Sequence[Floats]) -> list[float]:
    """Family-wise p-values by the single-step maxT method of Westfall and Young (1993)."""
    scores = [(row - row.mean()) / (row.std() + 1e-6 * np.abs(row).max() + 1e-300) for row in statistics]
    # The margin makes a shuffle that changes nothing count as a tie, despite rounding.
    return [float(np.mean(np.max(scores, axis=0) >= own[0] - 1e-6)) for own in scores]


def bootstrap(sample: Sample, signs: Ints, seed: int) -> Floats:
    """Coefficients per standard deviation, for the sample and then for resamples of its sub-documents."""
    penalty, whole = sample.steady_penalty(), Standardised.of(sample.folds.sum(0, keepdims=True))
    fit = whole.solve(penalty, signs)
    draws = np.random.default_rng(seed).multinomial(
        len(sample), np.full(len(sample), 1 / len(sample)), RESAMPLES
    )
    drawn = Standardised.of(np.tensordot(draws.astype(float), sample.moments, 1))
    slopes = drawn.solve(penalty, signs, held=(fit[0] == 0) & (signs != 0)) * drawn.inverse_scales
    return np.vstack([fit, slopes / np.where(whole.inverse_scales > 0, whole.inverse_scales, np.inf)])


def critical_t(level: float, degrees: int) -> float:
    """The two-sided critical value of Student's t, from the normal one; within 2% from 7 degrees up."""
    z = NormalDist().inv_cdf(1 - level / 2)
    return math.sqrt(degrees * math.expm1(z**2 * (degrees - 1.5) / (degrees - 1) ** 2))


def sets_systems_apart(sample: Sample, level: float) -> Bools:
    """For each feature, centred by sub-document: is some system steadily above or below the rest?"""
    counts = sample.present.sum(0)
    features, counts = sample.rows[:, counts > 1, 1:-1], counts[counts > 1]
    means = features.sum(0) / counts[:, None]
    variances = np.maximum((features**2).sum(0) / counts[:, None] - means**2, 0) / (counts[:, None] - 1)
    bars = np.array([critical_t(level / len(counts), max(int(count) - 1, 2)) for count in counts])
    return np.asarray((np.abs(means) > bars[:, None] * np.sqrt(variances)).any(0))


def tracks_score(sample: Sample, directions: Floats, level: float) -> Bools:
    """For each feature: does it also go with the score, in this direction, within single systems?

    Without this, any habit of a weak system would pass for the reason that it is weak.
    """
    means = sample.rows.sum(0) / np.maximum(sample.present.sum(0), 1)[:, None]
    within = (sample.rows - means) * sample.rows[..., :1]
    products = np.einsum("gsf,gs->gf", within[..., 1:-1], within[..., -1]) * np.sign(directions)
    error = products.std(0, ddof=1) / math.sqrt(len(sample))
    return np.asarray(products.mean(0) > critical_t(2 * level, len(sample) - 1) * error)
