"""The table of tokens that the kernels of edit accounting read and mark."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

import numpy as np

from mtwhy.alignment.links import Links
from mtwhy.arrays import Floats32, Ids, Ints
from mtwhy.explanation.causes.table import NO_STEP
from mtwhy.explanation.causes.traits import FormTraits, Traits
from mtwhy.kernel import kernel, subroutine
from mtwhy.text.keys import rising_order
from mtwhy.text.words import Words

Tokens: TypeAlias = Any
"""An array of `TOKEN`. Kernels read its fields as attributes."""
Token: TypeAlias = Any

TOKEN = np.dtype(
    [
        ("letters", "i8"),  # these nine are the form and its traits
        ("form", "i4"),
        ("key", "i4"),
        ("stem", "i4"),
        ("word", "?"),
        ("number", "?"),
        ("unspaced", "?"),
        ("content", "?"),
        ("negation", "?"),
        ("start", "i4"),  # in the segment's text
        ("end", "i4"),
        ("link", "i4"),  # the source word that it most likely translates, or -1
        ("strength", "f4"),  # the chance that it translates any
        ("support", "f4"),  # above 0 if it translates what the other output lacks; below if nothing
        ("partner", "i4"),  # its counterpart in the other output, or -1
        ("site", "i4"),  # how many tokens common to both outputs come before it
        ("kind", "i1"),  # of a source word: its step within word choice
        ("foreign", "?"),
        ("copied", "?"),  # from the source, untranslated
        ("echo", "i1"),
        ("anchor", "?"),  # common to both outputs, in place
        ("moved", "?"),
        ("at_fault", "?"),  # if its step is a fault: that it is its own output's
        ("step", "i1"),  # at which it comes, goes or turns into its partner
    ],
    align=True,
)
# Values of `echo`: a later copy of earlier words, and one that follows them at once.
DISTANT_ECHO, LOOP = 1, 2
_LONGEST_PERIOD = 1000


@dataclass(frozen=True, eq=False)
class TokenTable:
    """A system's tokens, and how surely it translates each source token."""

    tokens: Tokens
    offsets: Ints
    covered: Floats32

    @cached_property
    def rows(self) -> Ints:
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))


def source_tokens(source: Words, traits: Traits, marks: Ids | None = None) -> Tokens:
    """`marks` has, for each token, the step of `names` or `terminology`, or 0."""
    tokens = _tokens(source, traits.source)
    tokens["kind"] = np.maximum(traits.kinds[source.text.ids], 0 if marks is None else marks)
    _mark_source(tokens, source.text.offsets)
    return tokens


def output_tokens(
    words: Words, links: Links, source: Tokens, source_offsets: Ints, traits: Traits
) -> TokenTable:
    if not len(words) == len(links) == len(source_offsets) - 1:
        raise ValueError("the source, the output and its links differ in length")
    tokens, rows = _tokens(words, traits.target), links.rows
    ends = words.text.offsets[rows] + links.target
    # Floats above 0 rise with their bits.
    weakest_first = rising_order(links.posterior.view(np.int32).astype(np.int64))
    tokens["link"][ends[weakest_first]] = links.source[weakest_first]
    tokens["strength"] = np.minimum(np.bincount(ends, links.posterior, len(tokens)), 1)
    in_address = np.roll(traits.target.joiner[words.text.ids], 1) & (np.roll(words.ends, 1) == words.starts)
    tokens["foreign"] = traits.foreign[tokens["key"]] & tokens["word"] & ~tokens["number"] & ~in_address
    covered = np.minimum(np.bincount(source_offsets[rows] + links.source, links.posterior, len(source)), 1)
    _mark_output(tokens, words.text.offsets, source, source_offsets)
    return TokenTable(tokens, words.text.offsets, covered.astype(np.float32))


def _tokens(words: Words, traits: FormTraits) -> Tokens:
    tokens = _first_tokens(traits).take(words.text.ids)
    tokens["start"], tokens["end"] = words.starts, words.ends
    return tokens


@lru_cache(maxsize=2)  # a source's and a target's
def _first_tokens(traits: FormTraits) -> Tokens:
    """For each form, a token that is not yet linked, paired or labelled."""
    tokens = np.zeros(len(traits.key), TOKEN)
    for name in "letters", "key", "stem", "number", "unspaced", "content", "negation":
        tokens[name] = getattr(traits, name)
    tokens["form"], tokens["word"] = np.arange(len(tokens)), traits.letters != 0
    tokens["link"], tokens["partner"], tokens["step"] = -1, -1, NO_STEP
    return tokens


@kernel
def _mark_source(tokens: Tokens, offsets: Ints) -> None:
    for s in range(len(offsets) - 1):
        _mark_echoes(tokens[offsets[s] : offsets[s + 1]], True)


@kernel
def _mark_output(tokens: Tokens, offsets: Ints, sources: Tokens, source_offsets: Ints) -> None:
    for s in range(len(offsets) - 1):
        output, source = (
            tokens[offsets[s] : offsets[s + 1]],
            sources[source_offsets[s] : source_offsets[s + 1]],
        )
        source_loops = False
        for k in range(len(source)):
            source_loops |= source[k].echo == LOOP
        _mark_echoes(output, not source_loops)
        _mark_copies(output, source)


@subroutine
def _mark_echoes(tokens: Tokens, loops_are_faults: bool) -> None:
    for period in range(1, min(len(tokens), _LONGEST_PERIOD)):
        run = words = 0
        for end in range(period, len(tokens) + 1):
            if end < len(tokens) and tokens[end].key == tokens[end - period].key:
                run += 1
                words += tokens[end].word
                continue
            if words:
                unspaced = tokens[end - run].unspaced
                at_once = not (unspaced and words == 1)  # a doubled character is usually one word
                for between in range(end - period, end - run):
                    if tokens[between].word:
                        at_once = False
                        break
                echo = DISTANT_ECHO if at_once or words >= (5 if unspaced else 3) else 0
                for i in range(end - run, end):
                    tokens[i].echo = max(tokens[i].echo, LOOP if at_once and loops_are_faults else echo)
            run = words = 0


@subroutine
def _mark_copies(output: Tokens, source: Tokens) -> None:
    """Marks each run of source tokens in the output that holds a word which is usually translated."""
    for i in range(len(output)):
        if not output[i].foreign or output[i].copied:
            continue
        for k in range(len(source)):
            if source[k].key != output[i].key:
                continue
            for direction in (1, -1):
                at, origin = i, k
                while (
                    0 <= at < len(output)
                    and 0 <= origin < len(source)
                    and output[at].key == source[origin].key
                ):
                    output[at].copied, output[at].link, output[at].strength = True, origin, 1.0
                    at, origin = at + direction, origin + direction
