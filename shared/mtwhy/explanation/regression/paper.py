"""The regression of Guzmán and Vogel (2012) as published, leaving out one row at a time."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from mtwhy.explanation.regression.ridge import Standardised
from mtwhy.explanation.regression.validation import Sample, agreement
from mtwhy.results.regression import PaperModel, SharedFeatures

TOP_FEATURES = 5
# The other systems' rows give a left-out row away, which favours far less shrinkage than grouped folds do.
_PENALTIES = np.logspace(-6, 2, 17)


def paper_model(sample: Sample, names: Sequence[str], target: str, domain: str | None) -> PaperModel:
    whole, actual = Standardised.of(sample.folds.sum(0)), sample.actual
    rows = len(actual)
    scores = (sample.rows[sample.present][:, 1:-1] - whole.means[:-1]) * whole.inverse_scales
    values, vectors = np.linalg.eigh(whole.correlations)
    rotated, shrinkage = scores @ vectors, 1 / (rows * (values[:, None] + _PENALTIES))
    fits = shrinkage * (rotated.T @ actual)[:, None]
    # Leaving a row out divides its residual by 1 - leverage, and moves the fit in proportion to the result.
    leverage = 1 / rows + rotated**2 @ shrinkage
    residuals = ((actual - actual.mean())[:, None] - rotated @ fits) / (1 - leverage)
    best = int((residuals**2).sum(0).argmin())
    left_out = residuals[:, best]
    averaged = vectors @ (fits[:, best] - shrinkage[:, best] * (rotated.T @ left_out) / rows)
    return PaperModel(
        target=target,
        domain=domain,
        rows=rows,
        penalty=float(_PENALTIES[best]),
        constant=float(actual.mean() - left_out.mean() / rows),
        leave_one_out=agreement(actual, actual - left_out),
        held_out=agreement(actual, sample.predict_held_out(np.zeros(len(names), np.int64))),
        coefficients=dict(zip(names, (averaged * (whole.inverse_scales > 0)).tolist(), strict=True)),
    )


def shared_features(models: Sequence[PaperModel]) -> list[SharedFeatures]:
    """For each domain that has several models, the features in the top five of at least two."""
    shared = []
    for domain in dict.fromkeys(model.domain for model in models):
        tops = [_top(model.coefficients) for model in models if model.domain == domain]
        votes = Counter(name for top in tops for name in top)
        if len(tops) > 1:
            shared.append(
                SharedFeatures(domain=domain, features=[f for f, n in votes.most_common() if n > 1])
            )
    return shared


def _top(coefficients: dict[str, float]) -> list[str]:
    used = [name for name, value in coefficients.items() if value]
    return sorted(used, key=lambda name: -abs(coefficients[name]))[:TOP_FEATURES]
