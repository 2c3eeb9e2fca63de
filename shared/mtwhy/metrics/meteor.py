"""METEOR with exact and stem matches: the formula and English weights of Denkowski and Lavie (2014)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import regex

from mtwhy.arrays import Floats, Ids, Ints
from mtwhy.kernel import kernel, subroutine
from mtwhy.metrics.batch import TokenisedLines
from mtwhy.metrics.measure import Batch, OverlapMetric, ratio
from mtwhy.metrics.tokenisers import Tokeniser
from mtwhy.text.stems import stem_all
from mtwhy.text.vocabulary import Vocabulary
from mtwhy.text.words import LETTER

ALPHA, BETA, GAMMA, DELTA = 0.85, 0.2, 0.6, 0.75
STEM_WEIGHT = 0.6
FUNCTION_WORD_FREQUENCY = 0.001

# The columns of the statistics.
_LENGTH, _REFERENCE_LENGTH, _MATCHES, _REFERENCE_MATCHES, _CHUNKS, _LINKS = range(6)
# The rows of `scratch`: each output word's link, each reference word's, and where that word next occurs.
_LINK, _BACK_LINK, _NEXT = range(3)

_PLAIN_MARKS = {"‘": "'", "’": "'", "“": '"', "”": '"', "„": '"', "–": "-", "—": "-", "…": "..."}
_TOKEN = regex.compile(
    rf"""(?:\p{{L}}\.){{2,}}                  # an acronym
       | (?:(?<=\p{{L}})')? {LETTER}++ (?:(?<=\d)[.,]\d{LETTER}*+)*+
       | \.++
       | (?!(?<={LETTER})-{LETTER}) \S\p{{M}}*+   # a hyphen within a word only splits it""",
    regex.VERBOSE | regex.VERSION1,
)


def _normalise(text: str) -> str:
    for mark, plain in _PLAIN_MARKS.items():
        text = text.replace(mark, plain)
    tokens = _TOKEN.findall(text)
    return " ".join([token.replace(".", "") or token if token[-1] == "." else token for token in tokens])


@cache
def meteor_tokeniser(unspaced: bool) -> Tokeniser:
    """Lower-cases and splits much as Meteor's -norm does. Scripts without spaces go by character."""
    if unspaced:
        return Tokeniser("norm+char", _normalise, lowercase=True, keeps_words=False, splits_han=True)
    return Tokeniser("norm", _normalise, lowercase=True, splits_final_mark=True)


def function_words(references: Sequence[Sequence[str]], tokeniser: Tokeniser) -> list[str]:
    text, forms = TokenisedLines([line for reference in references for line in reference], 0).tokens(
        tokeniser
    )
    frequent = np.flatnonzero(np.bincount(text.ids) > FUNCTION_WORD_FREQUENCY * len(text.ids))
    return sorted(forms[word] for word in frequent)


@dataclass(frozen=True)
class Meteor(OverlapMetric):
    """Columns: weighted output length, reference length, output matches, reference matches; chunks; links."""

    tokeniser: Tokeniser
    language: str | None
    function_words: frozenset[str]

    def statistics(self, batch: Batch) -> Floats:
        texts = batch.tokenised
        text, forms = texts.tokens(self.tokeniser)
        stems = Vocabulary().ids(stem_all(forms, self.language))
        is_function = np.fromiter(map(self.function_words.__contains__, forms), np.bool_, len(forms))
        pairs = np.zeros((len(texts.pair_outputs), 6))
        _match_pairs(
            *(text.ids, stems[text.ids], text.offsets, texts.pair_outputs, texts.pair_references, pairs),
            weights=np.where(is_function, 1 - DELTA, DELTA),
            firsts=np.full(len(forms), -1),
            scratch=np.empty((3, text.lengths.max(initial=0)), np.int64),
        )
        return pairs[texts.best_pairs(-self.score(pairs))]

    def score(self, totals: Floats) -> Floats:
        length, reference_length, matches, reference_matches, chunks, links = np.moveaxis(totals, -1, 0)
        precision, recall = ratio(matches, length), ratio(reference_matches, reference_length)
        mean = ratio(precision * recall, ALPHA * precision + (1 - ALPHA) * recall)
        return 100 * mean * (1 - GAMMA * np.maximum(ratio(chunks, links), 0) ** BETA)


@kernel
def _match_pairs(
    words: Ids,
    stems: Ids,
    offsets: Ints,
    outputs: Ints,
    references: Ints,
    pairs: Floats,
    weights: Floats,
    firsts: Ints,
    scratch: Ints,
) -> None:
    for pair in range(len(pairs)):
        start, stop = offsets[outputs[pair]], offsets[outputs[pair] + 1]
        first, last = offsets[references[pair]], offsets[references[pair] + 1]
        n, m = stop - start, last - first
        for k in range(max(n, m)):
            scratch[_LINK, k] = scratch[_BACK_LINK, k] = -1
        _link_runs(words[start:stop], words[first:last], firsts, scratch)
        _link_runs(stems[start:stop], stems[first:last], firsts, scratch)
        for j in range(m):
            pairs[pair, _REFERENCE_LENGTH] += weights[words[first + j]]
        chunks = links = 0
        for i in range(n):
            word, j = words[start + i], scratch[_LINK, i]
            pairs[pair, _LENGTH] += weights[word]
            if j >= 0:
                credit = 1.0 if word == words[first + j] else STEM_WEIGHT
                pairs[pair, _MATCHES] += credit * weights[word]
                pairs[pair, _REFERENCE_MATCHES] += credit * weights[words[first + j]]
                chunks += i == 0 or j == 0 or scratch[_LINK, i - 1] != j - 1
                links += 1
        # A segment matched whole and in order is not fragmented at all.
        pairs[pair, _CHUNKS] = 0 if chunks == 1 and links == n == m else chunks
        pairs[pair, _LINKS] = links


@subroutine
def _link_runs(output: Ids, reference: Ids, firsts: Ints, scratch: Ints) -> None:
    """Links as many equal free words as can be, longest runs first, which keeps the chunks few."""
    n, m = len(output), len(reference)
    for j in range(m - 1, -1, -1):
        if scratch[_BACK_LINK, j] < 0:
            scratch[_NEXT, j], firsts[reference[j]] = firsts[reference[j]], j
    wanted = min(n, m)
    while wanted > 0:
        longest_left = 0
        for i in range(n):
            best, best_cost = -1, 0
            j = firsts[output[i]] if scratch[_LINK, i] < 0 else -1
            while j >= 0:
                # Only the start of a run is measured, which bounds the work on repetitive text.
                inside = i > 0 and j > 0 and output[i - 1] == reference[j - 1]
                if not (inside and scratch[_LINK, i - 1] < 0 and scratch[_BACK_LINK, j - 1] < 0):
                    run, room = 0, min(n - i, m - j)
                    while run < room and output[i + run] == reference[j + run]:
                        if scratch[_LINK, i + run] >= 0 or scratch[_BACK_LINK, j + run] >= 0:
                            break
                        run += 1
                    if run < wanted:
                        longest_left = max(longest_left, run)
                    else:
                        # Of equal runs, one that extends a chunk is best, and then the nearest.
                        cost = abs(i - j)
                        cost -= (n + m) * (i > 0 and j > 0 and scratch[_LINK, i - 1] == j - 1)
                        cost -= (n + m) * (run < room and scratch[_LINK, i + run] == j + run)
                        if best < 0 or cost < best_cost:
                            best, best_cost = j, cost
                j = scratch[_NEXT, j]
            if best >= 0:
                for k in range(wanted):
                    scratch[_LINK, i + k], scratch[_BACK_LINK, best + k] = best + k, i + k
        wanted = longest_left
    for word in reference:
        firsts[word] = -1
