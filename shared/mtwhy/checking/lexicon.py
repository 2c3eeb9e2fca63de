"""Which stems translate each other, learnt from the links of the very text that is being checked.

An aligner links the words of even an unrelated pair that it was trained on. So only links that recur with
different sources count, and a word is expected to find its partner only as often as it does elsewhere.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.links import Links
from mtwhy.alignment.stems import fold_all
from mtwhy.arrays import Bools, Floats, Ids, Ints
from mtwhy.checking.text import STEM_LETTERS, Text
from mtwhy.kernel import kernel
from mtwhy.text.ragged import Ragged, offsets_of
from mtwhy.text.vocabulary import Vocabulary

SURE_LINK = 0.4
_LEAST_SHARE = 0.03
"""Of the sources in which the rarer of two stems occurs, the share in which they must be linked."""
_PRIOR_LINES = 2


@dataclass(frozen=True, eq=False)
class LexiconSide:
    partners: Ragged
    """For each stem, those of the other side that translate it. A stem also translates itself."""
    usual: Floats
    """How often a stem has one of them on its line."""
    chance: Floats
    """How often it would on an unrelated line."""


@dataclass(frozen=True, eq=False)
class Support:
    """By token."""

    found: Bools
    usual: Floats
    chance: Floats


@dataclass(frozen=True, eq=False)
class Lexicon:
    stems: list[str]
    """Of both languages. A stem that is not here is treated like the last, which stands for rare ones."""
    source: LexiconSide
    target: LexiconSide

    def support(self, source_text: Text, output: Text) -> tuple[Support, Support]:
        """Whether each source token and each output token has a partner on its line."""
        numbers = Vocabulary(self._numbers)
        source, target = (own.words.text.recode(numbers.ids(own.stems)) for own in (source_text, output))
        supports = []
        for side, own, other in (self.source, source, target), (self.target, target, source):
            known = np.minimum(own.ids, len(self.stems) - 1)
            found = _has_partner(own, other, side.partners, len(numbers))
            supports.append(Support(found, side.usual[known], side.chance[known]))
        return supports[0], supports[1]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {stem: number for number, stem in enumerate(self.stems)}


def learn_lexicon(bitext: Bitext, links: Links, origins: Ints) -> Lexicon:
    """`origins` numbers each pair's source, so that several translations of one source count once."""
    numbers = Vocabulary()
    source, target = _stemmed(bitext, numbers)
    size = len(numbers) + 1
    sure = links.above(SURE_LINK)
    source_at, target_at = sure.tokens(bitext)
    linked = source.ids[source_at].astype(np.int64) * size + target.ids[target_at]
    pairs, numbered = np.unique(linked, return_inverse=True)
    counts = _origins_by_key(numbered, origins[sure.rows], len(pairs))
    occurrences = [_origins_by_key(side.ids, origins[side.rows], size) for side in (source, target)]
    ends = np.array(np.divmod(pairs, size))
    rarer = np.minimum(occurrences[0][ends[0]], occurrences[1][ends[1]])
    ends = ends[:, (counts >= 2) & (counts >= _LEAST_SHARE * rarer)]
    sides = [
        _learn_side(own, other, (ends[side], ends[1 - side]), occurrences[side], size)
        for side, (own, other) in enumerate([(source, target), (target, source)])
    ]
    return Lexicon([*numbers.forms, ""], *sides)


def _stemmed(bitext: Bitext, numbers: Vocabulary) -> tuple[Ragged, Ragged]:
    def stems(forms: Sequence[str]) -> Ids:
        return numbers.ids(fold_all(forms, STEM_LETTERS))

    return bitext.source.recode(stems(bitext.source_forms)), bitext.target.recode(stems(bitext.target_forms))


def _origins_by_key(keys: Ints | Ids, origins: Ints, size: int) -> Ints:
    """With how many different origins each key occurs."""
    both = np.sort(keys.astype(np.int64) << 32 | origins)
    return np.bincount(both[np.diff(both, prepend=-1) != 0] >> 32, minlength=size)


def _learn_side(
    own: Ragged, other: Ragged, ends: tuple[Ints, Ints], occurrences: Ints, size: int
) -> LexiconSide:
    order = np.argsort(ends[0], kind="stable")
    partners = Ragged(ends[1][order].astype(np.int32), offsets_of(np.bincount(ends[0], minlength=size)))
    found = _has_partner(own, other, partners, size)
    tokens = np.maximum(np.bincount(own.ids, minlength=size), 1)
    # The same sources beside other lines, far enough away to be of other documents.
    unrelated = other.take(np.roll(np.arange(len(other)), len(other) * 2 // 7 + 1))
    by_chance = _has_partner(own, unrelated, partners, size)
    is_rare = occurrences[own.ids] <= 2

    def rate(hits: Bools) -> Floats:
        """Leaves out one occurrence, which is the one that is being judged."""
        prior = (hits[is_rare].sum() + 0.1) / (is_rare.sum() + 1)
        others = np.maximum(occurrences - 1, 0)
        shares = np.bincount(own.ids, hits, size) / tokens
        return np.asarray((shares * others + prior * _PRIOR_LINES) / (others + _PRIOR_LINES))

    return LexiconSide(partners, rate(found), rate(by_chance))


def _has_partner(own: Ragged, other: Ragged, partners: Ragged, size: int) -> Bools:
    found = np.zeros(len(own.ids), np.bool_)
    seen_on = np.full(size, -1, np.int64)
    _find_partners(
        own.ids, own.offsets, other.ids, other.offsets, partners.ids, partners.offsets, seen_on, found
    )
    return found


@kernel
def _find_partners(
    ids: Ids,
    offsets: Ints,
    other_ids: Ids,
    other_offsets: Ints,
    partners: Ids,
    partner_offsets: Ints,
    seen_on: Ints,
    found: Bools,
) -> None:
    for line in range(len(offsets) - 1):
        for at in range(other_offsets[line], other_offsets[line + 1]):
            seen_on[other_ids[at]] = line
        for at in range(offsets[line], offsets[line + 1]):
            stem = ids[at]
            found[at] = seen_on[stem] == line
            if stem < len(partner_offsets) - 1:
                for partner in range(partner_offsets[stem], partner_offsets[stem + 1]):
                    if seen_on[partners[partner]] == line:
                        found[at] = True
                        break
