"""The source words whose translations are marked again and again, and what was accepted for them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from mtwhy.alignment.links import Links
from mtwhy.arrays import Bools, Ints
from mtwhy.corpus.testset import TestSet
from mtwhy.explanation.errors.measure import ErrorMeasure
from mtwhy.explanation.pooling import Pool
from mtwhy.results.errors import ErrorRecord, RecurringError
from mtwhy.text.casing import fold
from mtwhy.text.ragged import Ragged, offsets_of
from mtwhy.text.stems import stem_all
from mtwhy.text.words import Words, locate_words

SHOWN = 30
_SURE_LINK = 0.5
# A longer span is about a clause, and blames none of its words.
_MOST_WORDS_IN_SPAN = 3
# A word that is marked more seldom than this is only common.
_LEAST_SHARE = 0.2


@dataclass
class _Tally:
    segments: set[int] = field(default_factory=set)
    penalty: float = 0
    categories: Counter[str] = field(default_factory=Counter)
    translations: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class _LinkedSystem:
    """Tokens are counted through the whole text."""

    outputs: list[str]
    words: Words
    link_offsets: Ints
    sources: Ints
    targets: Ints

    def translation(self, token: int, segment: int) -> list[int]:
        own = slice(self.link_offsets[segment], self.link_offsets[segment + 1])
        return list(self.targets[own][self.sources[own] == token].tolist())

    def origins(self, tokens: Ints, segment: int) -> Ints:
        own = slice(self.link_offsets[segment], self.link_offsets[segment + 1])
        return np.unique(self.sources[own][np.isin(self.targets[own], tokens)])

    def text(self, tokens: list[int], segment: int) -> str:
        """The words with what stands between them, if they are next to each other."""
        if not tokens or tokens[-1] - tokens[0] >= len(tokens):
            return ""
        return self.outputs[segment][self.words.starts[tokens[0]] : self.words.ends[tokens[-1]]]


class RecurringErrors:
    """Follows each error's span through the word links to the source."""

    def __init__(
        self,
        measure: ErrorMeasure,
        test_set: TestSet,
        pool: Pool,
        words: Mapping[str, Ragged],
        links: Mapping[str, Links],
    ) -> None:
        self.measure, self.source, self.traits = measure, pool.source, pool.traits
        self.language = test_set.target_tag and test_set.target_tag.partition("-")[0]
        self.keys = pool.traits.source.key[pool.source.words.text.ids]
        """For each source token: equal for the same word in any case."""
        self._by_key = np.argsort(self.keys, kind="stable")
        self._key_starts = offsets_of(np.bincount(self.keys))
        self.segment_of = pool.source.words.text.rows
        self.systems = {
            name: self._linked(test_set.outputs[name], words[name], links[name]) for name in words
        }
        self.raters = {
            name: np.ones(len(test_set), np.int64) if measure.raters is None else measure.raters[name]
            for name in words
            if measure.raters is None or name in measure.raters
        }
        self.marked = {name: self._marked_tokens(name) for name in self.raters}
        self._accepted: dict[int, list[str]] = {}

    def of(self, system: str) -> list[RecurringError]:
        """Those with the largest and most regular penalty first."""
        ranked = []
        for key, tally in self._tallies(system).items():
            if len(tally.segments) < 2:
                continue
            tokens = self._occurrences(key, system)
            segments = len(set(self.segment_of[tokens].tolist()))
            if (share := len(tally.segments) / segments) >= _LEAST_SHARE:
                ranked.append((-share * tally.penalty, key, tokens, segments, tally))
        ranked.sort(key=lambda entry: entry[:2])
        return [self._record(*entry[1:]) for entry in ranked[:SHOWN]]

    def _record(self, key: int, tokens: Ints, segments: int, tally: _Tally) -> RecurringError:
        forms = Counter(self.source.words.text.ids[tokens].tolist())
        rejected = set(map(self._stems, tally.translations))
        accepted = [text for text in self._accepted_translations(key) if self._stems(text) not in rejected]
        return RecurringError(
            source=self.source.forms[forms.most_common(1)[0][0]],
            marked=len(tally.segments),
            segments=segments,
            penalty=tally.penalty,
            categories=[name for name, _ in tally.categories.most_common()],
            translations=[text for text, _ in tally.translations.most_common(3)],
            accepted=accepted[0] if accepted else None,
            lines=[segment + 1 for segment in sorted(tally.segments)[:10]],
        )

    def _stems(self, text: str) -> tuple[str, ...]:
        """Another form of a marked word is no other translation."""
        return tuple(stem_all(fold(text, self.language).split(), self.language))

    def _linked(self, outputs: list[str], coded: Ragged, links: Links) -> _LinkedSystem:
        words = locate_words(coded, outputs, self.traits.target_lengths)
        bitext, sure = self.source.beside(coded), links.above(_SURE_LINK)
        sure = sure.where(self.traits.target.content[words.text.ids[sure.tokens(bitext)[1]]])
        return _LinkedSystem(outputs, words, sure.offsets, *sure.tokens(bitext))

    def _errors(self, system: str) -> Iterator[ErrorRecord]:
        return (error for error in self.measure.errors_of(system) if self.measure.weight_of(error))

    def _marked_tokens(self, system: str) -> Bools:
        """An error with no span in the output casts doubt on the whole segment."""
        words = self.systems[system].words
        marked = np.zeros(len(words.text.ids), np.bool_)
        for error in self._errors(system):
            span = error.span if error.span and error.side == "output" else (0, 2**30)
            marked[_tokens_in(words, error.line - 1, span)] = True
        return marked

    def _tallies(self, system: str) -> dict[int, _Tally]:
        linked, source = self.systems[system], self.source.words
        tallies: dict[int, _Tally] = {}
        for error in self._errors(system):
            if error.span is None:
                continue
            segment, in_output = error.line - 1, error.side == "output"
            words, traits = (linked.words, self.traits.target) if in_output else (source, self.traits.source)
            tokens = _tokens_in(words, segment, error.span)
            tokens = tokens[traits.content[words.text.ids[tokens]]]
            if len(tokens) > _MOST_WORDS_IN_SPAN:
                continue
            for token in linked.origins(tokens, segment) if in_output else tokens:
                if self.traits.source.content[source.text.ids[token]]:
                    tally = tallies.setdefault(int(self.keys[token]), _Tally())
                    tally.segments.add(segment)
                    tally.penalty += self.measure.weight_of(error) / int(self.raters[system][segment])
                    tally.categories[error.category] += 1
                    if in_output and (text := linked.text(linked.translation(token, segment), segment)):
                        tally.translations[text] += 1
        return tallies

    def _occurrences(self, key: int, system: str) -> Ints:
        tokens = self._by_key[self._key_starts[key] : self._key_starts[key + 1]]
        return tokens[self.raters[system][self.segment_of[tokens]] > 0]

    def _accepted_translations(self, key: int) -> list[str]:
        """A word's translations, in any system, that passed more often than they were marked; best first.

        One that passed in a single segment may suit only that sentence, or be part of a compound.
        """
        if key not in self._accepted:
            votes, passed_in = Counter[str](), dict[str, set[int]]()
            for system in self.raters:
                linked = self.systems[system]
                for token in self._occurrences(key, system).tolist():
                    segment = int(self.segment_of[token])
                    tokens = linked.translation(token, segment)
                    if text := linked.text(tokens, segment):
                        is_marked = self.marked[system][tokens].any()
                        votes[text] += -1 if is_marked else 1
                        passed_in.setdefault(text, set()).update([] if is_marked else [segment])
            self._accepted[key] = [
                text for text, lead in votes.most_common() if lead > 0 and len(passed_in[text]) > 1
            ]
        return self._accepted[key]


def _tokens_in(words: Words, segment: int, span: tuple[int, int]) -> Ints:
    tokens = np.arange(words.text.offsets[segment], words.text.offsets[segment + 1])
    return np.asarray(tokens[(words.starts[tokens] < span[1]) & (words.ends[tokens] > span[0])])
