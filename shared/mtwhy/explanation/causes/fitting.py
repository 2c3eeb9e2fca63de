"""The last resort, for scores that cannot be recomputed: a regression of segments' gaps on their edits."""

import numpy as np

from mtwhy.arrays import Floats, Floats32
from mtwhy.explanation.causes.points import GapSplit, tested_points
from mtwhy.explanation.causes.table import CAUSES, UNEXPLAINED
from mtwhy.metrics.resampling import Resampler

_RIDGE = 0.5


def fit_gap(gaps: Floats, sizes: Floats32, resampler: Resampler) -> GapSplit | None:
    """A cause's points are its slope times its mean size. None if no segment has a gap (NaN if unknown).

    The fit has an intercept, so a cause earns points only if segments with more of it have wider gaps.
    """
    scored = np.flatnonzero(~np.isnan(gaps))
    if not len(scored):
        return None
    resampler, known = resampler.within(scored), gaps[scored]
    edits = np.column_stack([sizes[scored], np.ones(len(scored))])  # the last column is the intercept's
    width = edits.shape[1]
    penalty = np.diag([*[_RIDGE] * len(CAUSES), 0])

    # One fit for each resample.
    products = np.stack([resampler.totals(edits * edits[:, [column]]) for column in range(width)], axis=1)
    moments = resampler.totals(edits * known[:, None])
    slopes = np.linalg.solve(products + penalty, moments[..., None])[..., 0]
    counts = products[:, -1, -1:]
    points = (slopes * products[:, -1] / counts)[:, :-1]
    rest = moments[:, -1] / counts[:, 0] - points.sum(axis=1)

    # Each slope is tested on what the other columns leave of the gaps, which is noise if the slope is 0.
    inverse = np.linalg.inv(products[0] + penalty)
    influence = edits @ inverse
    residuals = known - edits @ slopes[0]
    left_by_others = residuals[:, None] + influence * slopes[0] / np.diag(inverse)
    p_values = [resampler.p_value(shares) for shares in resampler.by_unit(influence * left_by_others).T]
    affected = np.count_nonzero(edits, axis=0).tolist()
    causes = {
        cause.name: tested_points(points[:, column], p_values[column], affected[column])
        for column, cause in enumerate(CAUSES)
    }
    causes[UNEXPLAINED] = tested_points(rest, p_values[-1], len(scored))

    # For examples, a segment's own gap is shared among its causes by the tokens that each edits.
    tokens = np.abs(sizes).astype(np.float64)
    shares = tokens / np.maximum(tokens.sum(axis=1, keepdims=True), 1e-12)
    return GapSplit(causes, {}, shares * np.nan_to_num(gaps)[:, None] / len(scored))
