"""How well predictions match the labels, and what a team gains by following them."""

from dataclasses import dataclass

import numpy as np

from mtwhy.arrays import Bools, Floats, Ints
from mtwhy.estimation.encoder import ENCODER_FEATURE
from mtwhy.estimation.model import Estimator, Predicted, covered
from mtwhy.estimation.text import code, split_keeping_spaces
from mtwhy.estimation.text_models import Features
from mtwhy.metrics.correlation import pearson_or_zero
from mtwhy.metrics.resampling import Resampler, estimate
from mtwhy.results.estimation import Evaluation, Shown

_POINTS = 2000
_ADVISED_SHARE = 0.2
_SHOWN = 10, 500
_IMPORTANCE_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Truth:
    """The segments that predictions are judged on."""

    source: list[str]
    outputs: list[str]
    post_edits: list[str] | None
    badness: Floats
    edited: Bools | None
    """For each token of the outputs, if there are post-edits."""


def evaluate(model: Estimator, found: Predicted, truth: Truth, importance: dict[str, float]) -> Evaluation:
    from scipy.stats import rankdata

    scale, tokenised = model.scale, model.feature_models.text.tokenised
    predicted, actual, size = found.badness, truth.badness, abs(scale.worst - scale.best)
    resampler = Resampler(np.arange(len(actual)))
    mae, rmse = size * mae_and_rmse(resampler, predicted - actual)
    worst_first = np.argsort(-predicted, kind="stable")
    # Review is paid by the source word. HTER counts edits for each word of the post-edit.
    effort, edited_words = (
        np.maximum(code(texts, tokenised)[0].lengths, 1)
        for texts in (truth.source, truth.post_edits or truth.source)
    )
    edits = np.maximum(actual, 0) * edited_words
    advised = 1 + int(np.searchsorted(np.cumsum(effort[worst_first]), _ADVISED_SHARE * effort.sum()))
    threshold = model.words.threshold if model.words else None
    flagged = None if threshold is None else found.chances > threshold
    starts = np.cumsum(found.lengths) - found.lengths
    scores, labels = scale.scores(predicted), scale.scores(actual)

    def marked(words: Bools | None, row: int) -> list[int]:
        return [] if words is None else np.flatnonzero(words[starts[row] :][: found.lengths[row]]).tolist()

    def shown(row: int) -> Shown:
        pieces = split_keeping_spaces(truth.outputs[row], tokenised)
        return Shown(
            line=row + 1,
            source=truth.source[row],
            tokens=[piece.lstrip() for piece in pieces],
            unspaced=[at for at, piece in enumerate(pieces) if at and not piece[0].isspace()],
            post_edit=truth.post_edits[row] if truth.post_edits else None,
            flagged=marked(flagged, row),
            edited=marked(truth.edited, row),
            predicted=scores[row],
            actual=labels[row],
        )

    word_mcc = None
    if flagged is not None and truth.edited is not None:
        word_mcc = pearson_or_zero(flagged.astype(float), truth.edited.astype(float))
    points = list(zip(labels.round(4).tolist(), scores.round(4).tolist(), strict=True))
    return Evaluation(
        label=scale.name,
        segments=len(actual),
        pearson=estimate(correlations(resampler, predicted, actual)),
        spearman=estimate(correlations(resampler, rankdata(predicted), rankdata(actual))),
        mae=estimate(mae),
        rmse=estimate(rmse),
        delta_avg=size * delta_avg(-actual[worst_first[::-1]]),
        coverage=100 * covered(model.intervals.around(predicted), actual),
        word_mcc=word_mcc,
        effort="words",
        caught=caught_by_review(edits, effort, worst_first).tolist(),
        caught_at_best=caught_by_review(edits, effort, np.argsort(-edits / effort)).tolist(),
        advised=advised,
        importance=importance,
        points=points[:: 1 + len(actual) // _POINTS],
        worst=[shown(row) for row in worst_first[: np.clip(advised, *_SHOWN)].tolist()],
    )


def caught_by_review(edits: Floats, effort: Ints, order: Ints) -> Floats:
    """The percentage of edits that a review in this order has met after 0, 1, ... 100% of the effort."""
    spent, caught = (np.append(0, np.cumsum(own[order])) for own in (effort, edits))
    return np.asarray(100 * np.interp(np.linspace(0, spent[-1], 101), spent, caught) / max(caught[-1], 1e-9))


def mae_and_rmse(resampler: Resampler, errors: Floats) -> Floats:
    """A row for each, with a column for each of the resampler's samples."""
    absolute, squared, count = resampler.totals(
        np.column_stack([np.abs(errors), errors**2, np.ones(len(errors))])
    ).T
    return np.array([absolute / count, np.sqrt(squared / count)])


def correlations(resampler: Resampler, one: Floats, two: Floats) -> Floats:
    one, two = one - one.mean(), two - two.mean()
    totals = resampler.totals(np.column_stack([one, two, one * two, one**2, two**2, np.ones(len(one))]))
    x, y, xy, xx, yy = (totals[:, :5] / totals[:, 5:]).T
    return np.asarray((xy - x * y) / np.sqrt(np.maximum((xx - x**2) * (yy - y**2), 1e-24)))


def delta_avg(quality: Floats) -> float:
    """Of qualities in predicted order, best first: how far the top quantiles' mean lies above the whole's,
    averaged over every way to cut 2 to n/2 quantiles (Callison-Burch et al. 2012)."""
    gains = np.cumsum(quality) / np.arange(1, len(quality) + 1) - quality.mean()
    # Cuts into quantiles of one size differ only in how many they take.
    sums = {
        size: np.cumsum(gains[size - 1 :: size])
        for size in {len(quality) // n for n in range(2, len(quality) // 2 + 1)}
    }
    return float(
        np.mean([sums[len(quality) // n][n - 2] / (n - 1) for n in range(2, len(quality) // 2 + 1)] or [0.0])
    )


def best_threshold(chances: Floats, tags: Bools) -> float:
    """That with the highest Matthews correlation, which for two classes is Pearson's."""
    return max(
        (step / 50 for step in range(5, 35)),
        key=lambda least: pearson_or_zero((chances > least).astype(float), tags.astype(float)),
    )


def importance(model: Estimator, features: Features, actual: Floats) -> dict[str, float]:
    """The Pearson correlation lost when a feature is shuffled among the segments, largest first."""
    names = [*model.features, ENCODER_FEATURE] if model.encoder else model.features
    features, actual = {name: features[name][:_IMPORTANCE_ROWS] for name in names}, actual[:_IMPORTANCE_ROWS]
    order = np.random.default_rng(0).permutation(len(actual))
    whole = pearson_or_zero(model.segment_badness(features), actual)
    losses = {
        name: whole - pearson_or_zero(model.segment_badness(features | {name: features[name][order]}), actual)
        for name in names
    }
    return dict(sorted(losses.items(), key=lambda item: -item[1]))
