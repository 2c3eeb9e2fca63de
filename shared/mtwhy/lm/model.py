"""A back-off n-gram model as arrays, and as an automaton that kernels can walk."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from mtwhy.arrays import Floats, Floats32, Ids, Ints
from mtwhy.kernel import kernel, kernel_with
from mtwhy.text.ragged import Ragged

UNKNOWN, START, END = range(3)
MARKERS = ["<unk>", "<s>", "</s>"]
LN_10 = math.log(10)

Arcs: TypeAlias = Any
"""A hash table of `ARC`, by state and word."""
States: TypeAlias = Any
"""An array of `STATE`. State 0 is the empty context."""
ARC = np.dtype([("key", "i8"), ("log_probability", "f4"), ("state", "i4")])
STATE = np.dtype([("backoff", "f4"), ("shorter", "i4")])


@dataclass(frozen=True, eq=False)
class Automaton:
    arcs: Arcs
    states: States
    start: int


@dataclass(frozen=True, eq=False)
class LanguageModel:
    """N-grams are numbered from 1, shorter ones first. N-gram `1 + w` is word `w`; 0 is the empty one."""

    words: list[str]
    """`MARKERS` first."""
    counts: list[int]
    """How many n-grams each order has."""
    context: Ids
    """The n-gram without its last word."""
    word: Ids
    log10_probability: Floats32
    """NaN for an n-gram that is listed only as the context of others."""
    log10_backoff: Floats32

    def __post_init__(self) -> None:
        size, words = 1 + sum(self.counts), len(self.words)
        arrays = self.context, self.word, self.log10_probability, self.log10_backoff
        if [(array.shape, array.dtype.str[1:]) for array in arrays] != [
            ((size,), kind) for kind in ("i4", "i4", "f4", "f4")
        ]:
            raise ValueError("the n-gram arrays do not match the counts")
        starts = np.cumsum([0, 1, *self.counts])
        orders = np.repeat(np.arange(len(self.counts)), self.counts)
        if (
            self.words[:3] != MARKERS
            or not np.array_equal(self.word[1 : 1 + self.counts[0]], np.arange(words))
            or np.isnan(self.log10_probability[1 : 1 + words]).any()
            or ((self.word < 0) | (self.word >= words)).any()
            or ((self.context[1:] < starts[orders]) | (self.context[1:] >= starts[orders + 1])).any()
        ):
            raise ValueError("an n-gram's word or context is out of place")

    @property
    def order(self) -> int:
        return len(self.counts)

    @cached_property
    def automaton(self) -> Automaton:
        arcs = np.zeros(1 << (2 * len(self.word)).bit_length(), ARC)
        states = np.zeros(len(self.word), STATE)
        states["backoff"] = LN_10 * self.log10_backoff
        # A context matters only if something follows it or it has a back-off weight; others would just
        # keep equal hypotheses of a decoder apart.
        matters = (np.bincount(self.context, minlength=len(states)) > 0) | (self.log10_backoff != 0)
        matters[len(states) - self.counts[-1] :] = False
        _build(self.context, self.word, np.float32(LN_10) * self.log10_probability, matters, arcs, states)
        return Automaton(arcs, states, int(advance(arcs, states, 0, START)[1]))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)} | dict.fromkeys(MARKERS, UNKNOWN)

    def ids(self, forms: Sequence[str]) -> Ids:
        """Each form's word, or `UNKNOWN`: a table for `Ragged.recode`."""
        return np.array([self._numbers.get(form, UNKNOWN) for form in forms], np.int32)

    def word_log_probabilities(self, text: Ragged, sentences: bool = True) -> tuple[Floats, Floats]:
        """Natural logs for each token and each sentence's end. Phrases have no start, and end with 0."""
        if text.ids.min(initial=0) < 0 or text.ids.max(initial=0) >= len(self.words):
            raise ValueError("the text is not in this model's ids")
        walk, words, ends = self.automaton, np.empty(len(text.ids)), np.zeros(len(text))
        _score(walk.arcs, walk.states, walk.start if sentences else 0, text.ids, text.offsets, words, ends)
        return words, ends * sentences

    def log_probabilities(self, text: Ragged, sentences: bool = True) -> Floats:
        """The natural log of each sentence's probability, or of each phrase's out of context."""
        words, ends = self.word_log_probabilities(text, sentences)
        return np.asarray(np.bincount(text.rows, words, len(text)) + ends)


@kernel_with(inline="always")
def _slot(arcs: Arcs, key: int) -> int:
    """Where the key is, or else the free place where it would be."""
    slot = (key * 0x2545F4914F6CDD1D >> 32) & (len(arcs) - 1)
    while arcs[slot].key != key and arcs[slot].key != 0:
        slot = (slot + 1) & (len(arcs) - 1)
    return slot


@kernel_with(inline="always")
def _key(state: int, word: int) -> int:
    return (state + 1) << 32 | word


@kernel
def advance(arcs: Arcs, states: States, state: int, word: int) -> tuple[float, int]:
    """The natural log probability of a word of the model in a state, and the state after it."""
    total = 0.0
    while True:
        arc = arcs[_slot(arcs, _key(state, word))]
        if arc.key != 0 or state == 0:
            return total + arc.log_probability, arc.state + 0
        total += states[state].backoff
        state = states[state].shorter + 0


@kernel
def _build(
    context: Ids, word: Ids, log_probability: Floats32, matters: Any, arcs: Arcs, states: States
) -> None:
    for ngram in range(1, len(word)):
        own, before, last = log_probability[ngram], context[ngram] + 0, word[ngram] + 0
        if before:
            lower, states[ngram].shorter = advance(arcs, states, states[before].shorter + 0, last)
            own = states[before].backoff + lower if math.isnan(own) else own
        arc = arcs[_slot(arcs, _key(before, last))]
        arc.key, arc.log_probability = _key(before, last), own
        arc.state = ngram if matters[ngram] else states[ngram].shorter


@kernel
def _score(
    arcs: Arcs, states: States, start: int, ids: Ids, offsets: Ints, words: Floats, ends: Floats
) -> None:
    for s in range(len(ends)):
        state = start
        for t in range(offsets[s], offsets[s + 1]):
            words[t], state = advance(arcs, states, state, ids[t] + 0)
        ends[s] = advance(arcs, states, state, END + 0 * state)[0]
