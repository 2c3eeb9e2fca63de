"""Judging a ridge regression on rows that it has not seen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mtwhy.arrays import Bools, Floats, Ints
from mtwhy.explanation.regression.ridge import (
    PENALTIES,
    Standardised,
    group_moments,
    ridge_path,
    squared_errors,
)
from mtwhy.metrics.correlation import pearson_or_zero
from mtwhy.results.regression import Agreement

FOLDS = 8
_TEST_PENALTIES = np.array([0.03, 0.3, 3.0])


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows (1, features..., target) of shape (sub-documents, systems, columns), all 0 where absent."""

    rows: Floats

    @classmethod
    def of(cls, features: Floats, target: Floats) -> "Sample":
        """From shapes (sub-documents, systems, features) and (sub-documents, systems), NaN where absent."""
        rows = np.concatenate([np.ones_like(target)[..., None], features, target[..., None]], axis=-1)
        return cls(np.where(np.isnan(target)[..., None], 0, rows))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def present(self) -> Bools:
        return np.asarray(self.rows[..., 0] > 0)

    @property
    def actual(self) -> Floats:
        return self.rows[..., -1][self.present]

    @cached_property
    def moments(self) -> Floats:
        return group_moments(self.rows)

    @cached_property
    def folds(self) -> Floats:
        """Moments by fold. Sub-documents are dealt out in turn, so that each fold sees every domain."""
        return np.stack([self.moments[fold::FOLDS].sum(0) for fold in range(FOLDS)])

    @cached_property
    def outside_folds(self) -> Standardised:
        return Standardised.of(_sum_without(self.folds, np.eye(FOLDS)))

    def steady_penalty(self) -> float:
        """The largest lambda within one standard error of the best.

        A smaller one predicts as well, but lets correlated features take large, opposite coefficients.
        """
        training = self.outside_folds
        errors = squared_errors(training.residual_weights(training.path()), self.folds)
        means = errors.mean(1)
        best = means.argmin()
        return float(PENALTIES[means <= means[best] + errors[best].std(ddof=1) / np.sqrt(FOLDS)][-1])

    def predict_held_out(self, signs: Ints) -> Floats:
        """Each present row's prediction by a model whose scaling, lambda and fit never saw the row's fold."""
        # Leaving out folds a and b serves a's inner validation on b, and b's on a.
        a, b = np.triu_indices(FOLDS, 1)
        inner = Standardised.of(_sum_without(self.folds, np.eye(FOLDS)[a] + np.eye(FOLDS)[b]))
        weights = inner.residual_weights(inner.path())
        errors = np.zeros((len(PENALTIES), FOLDS, FOLDS))
        errors[:, a, b] = squared_errors(weights, self.folds[b])
        errors[:, b, a] = squared_errors(weights, self.folds[a])
        outer = self.outside_folds
        fits = outer.residual_weights(outer.solve(PENALTIES[errors.sum(2).argmin(0)], signs))
        predicted = np.zeros(self.present.shape)
        for fold, fit in enumerate(fits):
            own = np.arange(len(self)) % FOLDS == fold
            seen = self.rows[self.present & ~own[:, None]]
            # One looping output can put a feature far outside the range in which the line was fitted.
            predicted[own] = -np.clip(self.rows[own], seen.min(0), seen.max(0))[..., :-1] @ fit[:-1]
        return np.asarray(predicted[self.present])

    def skill(self, targets: Floats) -> Floats:
        """The permutation statistic, for shuffles of the centred target: (sub-documents, systems, versions).

        It is Fisher's z of the unconstrained ridge's held-out correlation, at the best of three penalties.
        That ridge is linear in the target, so every version is refitted by a few matrix products.
        """
        whole = Standardised.of(self.folds.sum(0))
        scores = (self.rows[..., 1:-1] - whole.means[:-1]) * whole.inverse_scales * self.rows[..., :1]
        parts = [scores[fold::FOLDS].reshape(-1, scores.shape[-1]) for fold in range(FOLDS)]
        grams = np.stack([part.T @ part for part in parts])
        crossed = np.stack(
            [part.T @ targets[f::FOLDS].reshape(len(part), -1) for f, part in enumerate(parts)]
        )
        rows, totals = self.present.sum(), (grams.sum(0), crossed.sum(0))
        covariance = variance = np.zeros((len(_TEST_PENALTIES), targets.shape[-1]))
        for gram, cross in zip(grams, crossed, strict=True):
            fits = ridge_path(totals[0] - gram, totals[1] - cross, rows * _TEST_PENALTIES)
            covariance = covariance + np.einsum("pfv,fv->pv", fits, cross)
            variance = variance + np.einsum("pfv,pfv->pv", fits, gram @ fits)
        spread = np.sqrt(np.maximum(variance * (targets[..., 0] ** 2).sum(), 1e-300))
        return np.asarray(np.arctanh(np.clip((covariance / spread).max(0), -0.9999, 0.9999)))


def _sum_without(folds: Floats, left_out: Floats) -> Floats:
    # Summed afresh: subtracting from the total would leave rounding noise in a constant feature.
    return np.tensordot(1 - left_out, folds, 1)


def agreement(actual: Floats, predicted: Floats) -> Agreement:
    return Agreement(
        pearson=pearson_or_zero(actual, predicted),
        spearman=pearson_or_zero(_ranks(actual), _ranks(predicted)),
        rmse=float(np.sqrt(np.mean((actual - predicted) ** 2))),
    )


def _ranks(values: Floats) -> Floats:
    """Ties share their mean rank."""
    _, distinct, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[distinct])
