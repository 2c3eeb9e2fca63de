"""The words whose wording cannot be compared, since one output drops them, copies them or jumbles them.

A step that mends such a fault borrows the other output's words. If those are better than what the faulty
system writes elsewhere, the step earns more than mending would: the rest is wording. So each lost word
is taken to differ in wording by as much as the average word that both outputs have.
"""

import numpy as np

from mtwhy.arrays import Floats, Floats32
from mtwhy.explanation.causes.table import CAUSE_IS_FAULT, CAUSE_OF_STEP, CAUSES, column_of, step_of, steps_of
from mtwhy.explanation.causes.tokens import TokenTable
from mtwhy.explanation.counting import ratio

_BORROWING_STEPS = [
    step for name in ("dropped", "untranslated") for step in steps_of(CAUSES[column_of(name)])
]
LOSING_STEPS = [*_BORROWING_STEPS, step_of("reordered")]
_STEP_IS_FAULT = CAUSE_IS_FAULT[CAUSE_OF_STEP]


def count_lost_words(baseline: TokenTable, system: TokenTable) -> Floats32:
    """For each segment: the tokens lost at each of `LOSING_STEPS`, and last those that both outputs have."""
    segments = len(system.offsets) - 1
    borrowed = np.zeros((len(_BORROWING_STEPS), segments))
    shared, is_jumble = np.zeros(segments), np.zeros(segments, np.bool_)
    for output in baseline, system:
        steps = output.tokens["step"]
        faults = np.flatnonzero(_STEP_IS_FAULT[steps])
        tokens, rows = output.tokens[faults], output.rows[faults]
        is_borrowed = ~tokens["at_fault"] & (tokens["partner"] < 0)
        for counts, step in zip(borrowed, _BORROWING_STEPS, strict=True):
            counts += np.bincount(rows, is_borrowed & (tokens["step"] == step), segments)
        shared += (np.diff(output.offsets) - np.bincount(rows, minlength=segments)) / 2
        is_jumble[output.rows[steps == step_of("reordered")]] = True
    return np.column_stack([*borrowed, shared * is_jumble, shared * ~is_jumble]).astype(np.float32)


def lost_per_shared_word(totals: Floats) -> Floats:
    """From sums of `count_lost_words`, a ratio for each of `LOSING_STEPS`.

    Together they are at most 1, so that a few shared words never speak for more than their own number.
    """
    lost, shared = totals[..., :-1], totals[..., -1:]
    return ratio(lost, np.maximum(shared, lost.sum(axis=-1, keepdims=True)))
