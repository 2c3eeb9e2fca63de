"""The words and n-grams of the reference that one of two systems gets right more often."""

from collections.abc import Iterator

import numpy as np
import regex

from mtwhy.arrays import Bools, Ints
from mtwhy.explanation.references import CodedReferences
from mtwhy.metrics.resampling import Resampler, estimate
from mtwhy.results.views import NgramContrast
from mtwhy.text.words import UNSPACED

LISTED = 10
_LEAST_LEAD = 2
_LINES_LISTED = 5
_WIDE = rf"[{UNSPACED}\u3000-\u30ff\uff00-\uffef]"
_UNSPACED = regex.compile(_WIDE)
_NEEDLESS_SPACE = regex.compile(rf"(?<={_WIDE}\p{{M}}*) | (?={_WIDE})| (?=[.,:;!?])")


def contrast_ngrams(
    references: CodedReferences, system: Bools, baseline: Bools, resampler: Resampler
) -> tuple[list[NgramContrast], list[NgramContrast], list[NgramContrast], list[NgramContrast]]:
    """Words gained, words lost, n-grams gained and n-grams lost.

    `system[n, t]` says whether the system has the n + 1 words that start at token t of the reference.
    """
    if np.array_equal(system, baseline):
        return [], [], [], []
    table = _Contrasts(references, system, baseline)
    (words_gained, ngrams_gained), (words_lost, ngrams_lost) = table.choose(1), table.choose(-1)
    chosen = [words_gained, words_lost, ngrams_gained, ngrams_lost]
    described = table.describe([ngram for listed in chosen for ngram in listed], resampler)
    first, second, third, fourth = ([next(described) for _ in listed] for listed in chosen)
    return first, second, third, fourth


class _Contrasts:
    def __init__(self, references: CodedReferences, system: Bools, baseline: Bools) -> None:
        self.words, self.rows, self.forms = references.first.ids, references.first.rows, references.folded[1]
        self.system, self.baseline = system, baseline
        self.leads = system.astype(np.int8) - baseline
        self.ngrams, self.orders = references.ngrams
        differing = (self.leads != 0) & (self.ngrams >= 0)
        self.net = np.bincount(self.ngrams[differing], self.leads[differing], len(self.orders))
        self.disputed = np.bincount(self.ngrams[differing], minlength=len(self.orders))

    def choose(self, sign: int) -> tuple[list[int], list[int]]:
        """The words and the longer n-grams that lean most to one side."""
        leaning = np.flatnonzero(sign * self.net >= _LEAST_LEAD)
        # As in a sign test, so that a common word does not lead by its noise alone.
        strength = sign * self.net[leaning] / np.sqrt(self.disputed[leaning] + 1)
        ranked = leaning[np.lexsort((-self.orders[leaning], -strength))]
        words = ranked[self.orders[ranked] == 0][:LISTED].tolist()
        told = np.zeros(len(self.words), np.bool_)
        for word in words:
            # A lone ideograph says less than the n-gram that it is part of.
            tokens = self._tokens(word, sign)
            told[tokens] = not _UNSPACED.match(self.forms[self.words[tokens[0, 0]]])
        ngrams: list[int] = []
        for ngram in ranked[self.orders[ranked] > 0].tolist():
            tokens = self._tokens(ngram, sign)
            if told[tokens].any(axis=1).mean() < 0.5:
                told[tokens] = True
                ngrams.append(ngram)
                if len(ngrams) == LISTED:
                    break
        return words, ngrams

    def describe(self, ngrams: list[int], resampler: Resampler) -> Iterator[NgramContrast]:
        if not ngrams:
            return
        places = [(self.orders[ngram], self._starts(ngram)) for ngram in ngrams]
        segments = len(resampler.units)
        leads = [np.bincount(self.rows[starts], self.leads[n, starts], segments) for n, starts in places]
        for (n, starts), lead, samples in zip(
            places, leads, resampler.totals(np.transpose(leads)).T, strict=True
        ):
            text = " ".join(self.forms[word] for word in self.words[starts[0] : starts[0] + n + 1])
            yield NgramContrast(
                text=_NEEDLESS_SPACE.sub("", text),
                in_references=len(starts),
                system_matches=int(self.system[n, starts].sum()),
                baseline_matches=int(self.baseline[n, starts].sum()),
                difference=estimate(samples),
                lines=(np.flatnonzero(lead * samples[0] > 0)[:_LINES_LISTED] + 1).tolist(),
            )

    def _starts(self, ngram: int) -> Ints:
        return np.flatnonzero(self.ngrams[self.orders[ngram]] == ngram)

    def _tokens(self, ngram: int, sign: int) -> Ints:
        """The tokens of each occurrence that only one side has: shape (occurrences, words)."""
        starts, n = self._starts(ngram), self.orders[ngram]
        return np.asarray(starts[self.leads[n, starts] == sign, None] + np.arange(n + 1))
