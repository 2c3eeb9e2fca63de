"""A phrase table with the four scores of Koehn, Och and Marcu (2003), from aligned text."""

from dataclasses import dataclass

import numpy as np

from mtwhy.alignment.geometry import AlignedText
from mtwhy.arrays import Floats, Ids, Ints
from mtwhy.phrases.extract import PhrasePairs, extract_phrases
from mtwhy.phrases.ngrams import Ngrams
from mtwhy.text.keys import group_keys


@dataclass(frozen=True, eq=False, kw_only=True)
class Entries:
    """One entry per distinct phrase pair. "Direct" is target given source, "inverse" the other way."""

    source: Ints
    """The number of each entry's source phrase."""
    target: Ints
    examples: PhrasePairs
    """Each entry's first occurrence, which gives its words and its links."""
    of_occurrence: Ints
    counts: Ints
    direct: Floats
    inverse: Floats
    direct_lexical: Floats
    inverse_lexical: Floats


@dataclass(frozen=True, eq=False)
class PhraseTable(Entries):
    """Entries whose phrases are numbered as n-grams of the text."""

    source_ngrams: Ngrams
    target_ngrams: Ngrams


def build_table(text: AlignedText, max_length: int = 7, tight: bool = False) -> PhraseTable:
    pairs, bitext = extract_phrases(text, max_length, tight), text.bitext
    source_ngrams, target_ngrams = Ngrams.of(bitext.source, max_length), Ngrams.of(bitext.target, max_length)
    entries = count_entries(text, pairs, source_ngrams.at(pairs.source), target_ngrams.at(pairs.target))
    return PhraseTable(**vars(entries), source_ngrams=source_ngrams, target_ngrams=target_ngrams)


def count_entries(text: AlignedText, pairs: PhrasePairs, sources: Ints, targets: Ints) -> Entries:
    """`sources` and `targets` give each occurrence's phrases small numbers, equal for equal words."""
    keys, bitext = sources * (targets.max(initial=0) + 1) + targets, text.bitext
    first, of_occurrence, counts = group_keys(keys)
    source, target, examples = sources[first], targets[first], pairs.take(first)
    direct_words = _log_weights(bitext.source.ids, text.source, bitext.target.ids, text.target)
    inverse_words = _log_weights(bitext.target.ids, text.target, bitext.source.ids, text.source)
    return Entries(
        source=source,
        target=target,
        examples=examples,
        of_occurrence=of_occurrence,
        counts=counts,
        direct=counts / np.bincount(sources)[source],
        inverse=counts / np.bincount(targets)[target],
        direct_lexical=np.exp(examples.target.sums(direct_words)),
        inverse_lexical=np.exp(examples.source.sums(inverse_words)),
    )


def _log_weights(given: Ids, given_ends: Ints, made: Ids, made_ends: Ints) -> Floats:
    """For each token of `made`: the log of its mean w(word | linked word), or of w(word | NULL).

    A phrase pair holds all the links of its words, so its lexical weight is a product of these.
    """
    null = int(given.max(initial=-1)) + 1
    unlinked_given = np.bincount(given_ends, minlength=len(given)) == 0
    unlinked_made = np.flatnonzero(np.bincount(made_ends, minlength=len(made)) == 0)
    tokens = np.concatenate([made_ends, unlinked_made])
    conditions = np.concatenate([given[given_ends], np.full(len(unlinked_made), null)])
    keys = made[tokens].astype(np.int64) * (null + 1) + conditions
    _, pair, counts = group_keys(keys)
    totals = np.bincount(np.concatenate([conditions, given[unlinked_given]]))
    return np.log(np.bincount(tokens, counts[pair] / totals[conditions]) / np.bincount(tokens))
