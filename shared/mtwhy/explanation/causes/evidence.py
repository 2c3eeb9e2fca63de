"""Which segments show a system's fault plainly enough to be examples, and which words to highlight."""

from dataclasses import dataclass

import numpy as np

from mtwhy.arrays import Bools, Floats, Floats32, Ids, Ints
from mtwhy.explanation.causes.table import CAUSE_OF_STEP, CAUSES, NO_CAUSE, column_of
from mtwhy.explanation.causes.tokens import LOOP, Tokens, TokenTable

DROPPED, ADDED, UNTRANSLATED, REPEATED = map(column_of, ("dropped", "added", "untranslated", "repeated"))
REORDERED, NUMBERS, FORMATTING = map(column_of, ("reordered", "numbers", "formatting"))
INFLECTION, WORD_CHOICE = column_of("inflection"), column_of("word_choice")
SOURCE, BASELINE, SYSTEM = range(3)
# A character of an unspaced script is about half a word.
_CHARACTER = 0.55
# Added to lengths, so that the ratio of two short ones stays near 1.
_SHORT = 10
_BRIDGED = 3


@dataclass(frozen=True, eq=False)
class Evidence:
    plain: Floats32
    """Shape (segments, causes): how many words plainly show the fault; 0 if it is in doubt."""
    marks: Ids
    """The words responsible. Each row is a segment, a cause, which text, a start and an end."""


def gather_evidence(source: Tokens, offsets: Ints, baseline: TokenTable, system: TokenTable) -> Evidence:
    original = TokenTable(source, offsets, system.covered)
    theirs, ours = _causes(baseline), _causes(system)
    before, after = baseline.tokens, system.tokens
    length = (_characters(system) + _SHORT) / (_characters(baseline) + _SHORT)
    missed = _count(original, source["content"] & (system.covered < 0.2) & (baseline.covered > 0.5))
    dropped = _count(baseline, (theirs == DROPPED) & before["content"])
    added = _count(system, (ours == ADDED) & after["content"])
    copied = _count(system, (ours == UNTRANSLATED) & after["copied"] & after["foreign"])
    repeated = _count(system, (ours == REPEATED) & after["word"])
    looped = _count(system, (ours == REPEATED) & after["word"] & (after["echo"] == LOOP))
    moved = _count(system, after["moved"] & after["word"] & (ours == NO_CAUSE))
    reworded = _count(system, (ours == WORD_CHOICE) & after["word"])
    same_words = before["word"] & (before["partner"] >= 0) & ((theirs == NO_CAUSE) | (theirs == FORMATTING))
    longer = np.maximum(_count(baseline, before["word"]), _count(system, after["word"]))
    overlap = _count(baseline, same_words) / np.maximum(longer, 1)
    lost_numbers = (
        (theirs == NUMBERS) & before["number"] & _shared(baseline, original) & ~_shared(baseline, system)
    )

    # Any edit shows a cause plainly, unless the cause has a rule below.
    plain = (_count_by_cause(system, ours) + _count_by_cause(baseline, theirs)).astype(np.float32)
    plain[:, DROPPED] = dropped * (dropped >= 2) * (missed >= 2) * (length < 0.8)
    plain[:, ADDED] = added * (added >= 5) * (length > 1.5) * (added > repeated)
    plain[:, UNTRANSLATED] = copied * (copied >= 2) * (copied > added)
    plain[:, REPEATED] = repeated * (looped >= 3) * (length > 1) * (looped >= added)
    plain[:, REORDERED] = moved * (moved >= 2) * (overlap >= 0.75)
    plain[:, NUMBERS] = _count(baseline, lost_numbers)
    plain[:, INFLECTION] = _count(system, ours == INFLECTION)
    plain[:, WORD_CHOICE] = reworded * (overlap >= 0.4)
    # Only the system's own faults are shown, not the baseline's of the same kind.
    theirs[np.isin(theirs, (ADDED, REPEATED)) | (theirs == UNTRANSLATED) & before["copied"]] = NO_CAUSE
    ours[(ours == DROPPED) | (ours == UNTRANSLATED) & ~after["copied"]] = NO_CAUSE
    marks = [_marks(original, SOURCE, _linked_causes(original, baseline, theirs))]
    for text, output, causes in (BASELINE, baseline, theirs), (SYSTEM, system, ours):
        # A moved word may have another cause too.
        out_of_order = output.tokens["moved"] | (causes == REORDERED)
        marks += [
            _marks(output, text, np.where(causes == REORDERED, NO_CAUSE, causes)),
            _marks(output, text, np.where(out_of_order, REORDERED, NO_CAUSE)),
        ]
    return Evidence(plain, np.vstack(marks))


def signed_sizes(baseline: TokenTable, system: TokenTable) -> Floats32:
    """For each segment and cause, the share of tokens edited; negative where the baseline is at fault."""
    sizes = np.zeros((len(system.offsets) - 1, len(CAUSES)))
    for output, own in (baseline, -1), (system, 1):
        tokens, causes = output.tokens, _causes(output)
        signs = np.select(
            [
                causes == DROPPED,
                (causes == ADDED) | (causes == REPEATED),
                causes == UNTRANSLATED,
                causes != NO_CAUSE,
            ],
            [-own, own, own * tokens["copied"], 1],
        )
        sizes += np.bincount(output.rows * len(CAUSES) + np.maximum(causes, 0), signs, sizes.size).reshape(
            sizes.shape
        )
        sizes[:, REORDERED] += np.bincount(output.rows, tokens["moved"] & (causes != REORDERED), len(sizes))
    lengths = np.diff(baseline.offsets) + np.diff(system.offsets)
    return np.asarray(sizes / np.maximum(lengths, 1)[:, None], np.float32)


def _causes(output: TokenTable) -> Ints:
    return np.asarray(CAUSE_OF_STEP[output.tokens["step"]])


def _count(output: TokenTable, chosen: Bools) -> Floats:
    """Words in each segment."""
    weights = np.where(output.tokens["unspaced"][chosen], _CHARACTER, 1.0)
    return np.asarray(np.bincount(output.rows[chosen], weights, len(output.offsets) - 1), float)


def _count_by_cause(output: TokenTable, causes: Ints) -> Floats:
    """Words in each segment, with a column for each cause."""
    edited, shape = causes != NO_CAUSE, (len(output.offsets) - 1, len(CAUSES))
    weights = np.where(output.tokens["unspaced"][edited], _CHARACTER, 1.0)
    cells = output.rows[edited] * len(CAUSES) + causes[edited]
    return np.asarray(np.bincount(cells, weights, shape[0] * shape[1]), float).reshape(shape)


def _characters(output: TokenTable) -> Floats:
    sizes = output.tokens["end"] - output.tokens["start"]
    return np.asarray(np.bincount(output.rows, sizes, len(output.offsets) - 1), float)


def _shared(output: TokenTable, other: TokenTable) -> Bools:
    """Marks the numbers that the other text has in the same segment."""
    own, others = (one.rows << 32 | one.tokens["key"] for one in (output, other))
    shared = output.tokens["number"].copy()
    shared[shared] = np.isin(own[shared], others[other.tokens["number"]])
    return np.asarray(shared)


def _linked_causes(source: TokenTable, baseline: TokenTable, causes: Ints) -> Ints:
    """For each source token, the cause of the baseline's words for it."""
    linked = ~np.isin(causes, (NO_CAUSE, FORMATTING, REORDERED)) & (baseline.tokens["strength"] > 0.5)
    found = np.full(len(source.tokens), NO_CAUSE)
    found[source.offsets[baseline.rows[linked]] + baseline.tokens["link"][linked]] = causes[linked]
    # Links miss some words inside a dropped passage, and a highlight full of holes is hard to read.
    dropped, rows = np.flatnonzero(found == DROPPED), source.rows
    for gap in range(2, _BRIDGED + 2):
        starts = dropped[:-1][(np.diff(dropped) == gap) & (np.diff(rows[dropped]) == 0)]
        found[starts[:, None] + np.arange(gap)] = DROPPED
    return found


def _marks(output: TokenTable, text: int, causes: Ints) -> Ids:
    """One row for each run of tokens with one cause."""
    rows = output.rows
    runs = rows * 64 + causes
    first = (np.diff(runs, prepend=-2) != 0) & (causes != NO_CAUSE)
    last = (np.diff(runs, append=-2) != 0) & (causes != NO_CAUSE)
    spans = output.tokens["start"][first], output.tokens["end"][last]
    return np.column_stack([rows[first], causes[first], np.full(first.sum(), text), *spans]).astype(np.int32)
