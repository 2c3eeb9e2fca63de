"""One system's translations beside their sources, with the measurements that several rules share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mtwhy.arrays import Bools, Floats
from mtwhy.checking.identification import family_of
from mtwhy.checking.lexicon import Support
from mtwhy.checking.profile import Profile
from mtwhy.checking.text import Text, shared_tokens
from mtwhy.specs.languages import language_of

_SHORT = 8
"""Added to sizes, so that the ratio of two short ones stays near 1."""


@dataclass(frozen=True)
class Coverage:
    """By line: how many telling words have a partner on the other side, and how many usually would."""

    found: Floats
    usual: Floats

    @classmethod
    def of(cls, text: Text, support: Support) -> "Coverage":
        """What chance would find counts for nothing."""
        weights = text.word_weights
        return cls(
            text.per_line(weights * (support.found - support.chance)),
            text.per_line(weights * np.maximum(support.usual - support.chance, 0)),
        )

    @property
    def share(self) -> Floats:
        """About 1 for a translation and 0 for unrelated text. With few words it stays near 1."""
        return np.asarray(np.clip((self.found + 1) / (self.usual + 1), 0, 1.3))


@dataclass(frozen=True, eq=False)
class Pairs:
    source: Text
    output: Text
    profile: Profile
    likeness: Floats | None = None
    """The rows of `neural.likeness`, if an encoder has read the pairs."""

    @cached_property
    def languages(self) -> tuple[str | None, str | None]:
        source, target = self.profile.source_tag, self.profile.target_tag
        return source and language_of(source), target and language_of(target)

    @cached_property
    def within_one_language(self) -> bool:
        source, target = self.languages
        return bool(source and target and family_of(source) == family_of(target))

    @cached_property
    def length_shares(self) -> Floats:
        """Each output's size, as a share of what its source suggests."""
        return np.asarray(
            (self.output.sizes + _SHORT) / (self.profile.size_ratio * self.source.sizes + _SHORT)
        )

    @cached_property
    def copied(self) -> Bools:
        """Marks the output's tokens that its source has too."""
        source, output = self.source, self.output
        return shared_tokens(output, output.forms, source, source.forms)

    @cached_property
    def supports(self) -> tuple[Support, Support]:
        return self.profile.lexicon.support(self.source, self.output)

    @cached_property
    def coverages(self) -> tuple[Coverage, Coverage]:
        """The source's, and the output's."""
        return Coverage.of(self.source, self.supports[0]), Coverage.of(self.output, self.supports[1])
