"""BLEU (Papineni et al. 2002), as sacreBLEU computes it."""

from dataclasses import dataclass

import numpy as np

from mtwhy.arrays import Floats
from mtwhy.metrics.measure import Batch, OverlapMetric, ratio
from mtwhy.metrics.ngrams import clipped_matches, ngram_counts
from mtwhy.metrics.tokenisers import Tokeniser

ORDER = 4


@dataclass(frozen=True)
class Bleu(OverlapMetric):
    """Columns: output length, closest reference length, matches by order, output n-grams by order."""

    tokeniser: Tokeniser
    smooth_method: str
    smooth_value: float

    def statistics(self, batch: Batch) -> Floats:
        texts = batch.tokenised
        text, _ = texts.tokens(self.tokeniser)
        outputs = np.arange(len(texts.references))
        lengths, reference_lengths = text.lengths[outputs], text.lengths[texts.pair_references]
        closest = texts.best_pairs(abs(reference_lengths - lengths[texts.pair_outputs]), reference_lengths)
        matches, _ = clipped_matches(text, outputs, texts.references, ORDER)
        columns = [lengths, reference_lengths[closest], matches, ngram_counts(lengths, ORDER)]
        return np.column_stack(columns).astype(np.float64)

    def score(self, totals: Floats) -> Floats:
        return self._score(totals, effective_order=False)

    def segment_scores(self, statistics: Floats) -> Floats:
        """Leaves out the orders that a segment is too short to have."""
        return self._score(statistics, effective_order=True)

    def _score(self, totals: Floats, effective_order: bool) -> Floats:
        length, reference_length, *counts = np.moveaxis(totals, -1, 0)
        product, orders, halving = np.ones(length.shape), np.zeros(length.shape), np.ones(length.shape)
        for n in range(ORDER):
            matches, ngrams = counts[n], counts[ORDER + n]
            if self.smooth_method == "add-k" and n > 0:
                matches, ngrams = matches + self.smooth_value, ngrams + self.smooth_value
            unmatched = matches <= 0
            if np.count_nonzero(unmatched):
                halving = np.where(unmatched, halving / 2, halving)
                floor = self.smooth_value if self.smooth_method == "floor" else 0.0
                matches = np.where(unmatched, halving if self.smooth_method == "exp" else floor, matches)
            product = product * ratio(matches, ngrams, otherwise=float(effective_order))
            orders = orders + (ngrams > 0)
        brevity = np.exp(np.minimum(1 - ratio(reference_length, length), 0))
        mean = product ** (1 / np.maximum(orders, 1)) if effective_order else product ** (1 / ORDER)
        return np.where(counts[0] > 0, 100 * brevity * mean, 0.0)
