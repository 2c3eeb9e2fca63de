"""Z-scored ridge regression on moment matrices.

A row of data is z = (1, features..., target), and the moments of some rows are the sum of their z z'.
A fold or a bootstrap sample is then a weighted sum of moments, so one call fits a whole stack of them,
each with its own means and scales. A fit is a vector `w` for which z @ w is the row's residual.
"""

from dataclasses import dataclass

import numpy as np

from mtwhy.arrays import Bools, Floats, Ints

PENALTIES = np.logspace(-3, 2, 11)
"""The values of lambda tried, in: mean squared error + lambda * |coefficients|^2."""


def group_moments(rows: Floats) -> Floats:
    """Shape (groups, rows, columns) to (groups, columns, columns). An absent row is all 0."""
    return np.asarray(rows.mT @ rows)


@dataclass(frozen=True, eq=False)
class Standardised:
    """Stacked regression problems in z-scores. A constant feature has an inverse scale of 0."""

    means: Floats
    """Of the features, then the target."""
    inverse_scales: Floats
    correlations: Floats
    covariances: Floats
    """Of each z-scored feature with the target."""

    @classmethod
    def of(cls, moments: Floats) -> "Standardised":
        products = moments / moments[..., :1, :1]
        means = products[..., 0, 1:]
        centred = products[..., 1:-1, 1:] - means[..., :-1, None] * means[..., None, :]
        variances = np.diagonal(centred, axis1=-2, axis2=-1)
        varies = variances > 1e-10 * np.diagonal(products, axis1=-2, axis2=-1)[..., 1:-1]
        inverse = varies / np.sqrt(np.where(varies, variances, 1))
        centred *= inverse[..., None]
        return cls(means, inverse, centred[..., :-1] * inverse[..., None, :], centred[..., -1])

    def path(self) -> Floats:
        """Coefficients at each of PENALTIES: shape (penalties, ..., features)."""
        return np.moveaxis(ridge_path(self.correlations, self.covariances[..., None])[..., 0], -2, 0)

    def solve(self, penalties: Floats | float, signs: Ints, held: Bools | None = None) -> Floats:
        """Coefficients of shape (problems, features), each with `signs * coefficient >= 0`.

        Block principal pivoting (Júdice and Pires 1994). `held` guesses which coefficients end at 0.
        """
        problems, features = self.covariances.shape
        identity = np.eye(features)
        matrices = self.correlations + np.reshape(penalties, (-1, 1, 1)) * identity
        free = np.tile(np.ones(features, np.bool_) if held is None else ~held, (problems, 1))
        solved, pending, rounds = np.zeros((problems, features)), np.arange(problems), 0
        while len(pending):
            active, whole, right = free[pending], matrices[pending], self.covariances[pending]
            reduced = np.where(active[:, :, None] & active[:, None, :], whole, identity)
            solved[pending] = found = np.linalg.solve(reduced, (right * active)[..., None])[..., 0]
            pull = right - (whole @ found[..., None])[..., 0]
            wrong = np.where(active, signs * found < 0, signs * pull > 1e-9 * np.abs(right).max(1)[:, None])
            rounds += 1
            if rounds > 10:  # Moving all of them at once can cycle; moving only the first cannot.
                wrong &= np.cumsum(wrong, axis=1) == 1
            free[pending] ^= wrong
            pending = pending[wrong.any(1)]
        return solved

    def residual_weights(self, coefficients: Floats) -> Floats:
        slopes = coefficients * self.inverse_scales
        constant = self.means[..., -1:] - (slopes * self.means[..., :-1]).sum(-1, keepdims=True)
        return np.concatenate([-constant, -slopes, np.ones_like(constant)], axis=-1)


def ridge_path(correlations: Floats, covariances: Floats, penalties: Floats = PENALTIES) -> Floats:
    """From (..., features, features) and (..., features, targets) to (..., penalties, features, targets)."""
    values, vectors = np.linalg.eigh(correlations)
    shrunk = vectors[..., None, :, :] / (values[..., None, None, :] + penalties[:, None, None])
    return np.asarray(shrunk @ (vectors.mT @ covariances)[..., None, :, :])


def squared_errors(weights: Floats, moments: Floats) -> Floats:
    return np.asarray(((weights[..., None, :] @ moments)[..., 0, :] * weights).sum(-1))
