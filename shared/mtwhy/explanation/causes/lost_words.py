"""The words that one output drops or leaves untranslated, and what they would be worth in its own wording.

A step that mends such a fault borrows the other output's words. If those are better than what the faulty
system writes elsewhere, the step earns more than mending would: the rest is word choice. So each lost word
is taken to differ in word choice by as much as the average word that both outputs have.
"""

import numpy as np

from mtwhy.arrays import Floats, Floats32
from mtwhy.explanation.causes.table import CAUSE_OF_STEP, CAUSES, column_of
from mtwhy.explanation.causes.tokens import TokenTable

LOSING_CAUSES = [column_of("dropped"), column_of("untranslated")]
_STEP_IS_FAULT = np.array([*(bool(cause.fault) for cause in CAUSES), False])[CAUSE_OF_STEP]


def count_lost_words(baseline: TokenTable, system: TokenTable) -> Floats32:
    """For each segment: the tokens lost to each of `LOSING_CAUSES`, and last those that both outputs have."""
    counts = np.zeros((len(system.offsets) - 1, len(LOSING_CAUSES) + 1), np.float32)
    for output in baseline, system:
        faults = np.flatnonzero(_STEP_IS_FAULT[output.tokens["step"]])
        tokens, rows = output.tokens[faults], output.rows[faults]
        borrowed = ~tokens["at_fault"] & (tokens["partner"] < 0)
        for column, cause in enumerate(LOSING_CAUSES):
            own = borrowed & (CAUSE_OF_STEP[tokens["step"]] == cause)
            counts[:, column] += np.bincount(rows[own], minlength=len(counts))
        counts[:, -1] += (np.diff(output.offsets) - np.bincount(rows, minlength=len(counts))) / 2
    return counts


def lost_per_shared_word(totals: Floats) -> Floats:
    """From sums of `count_lost_words`, a ratio for each of `LOSING_CAUSES`.

    Together they are at most 1, so that a few shared words never speak for more than their own number.
    """
    lost, shared = totals[..., :-1], totals[..., -1:]
    return np.asarray(lost / np.maximum(shared, lost.sum(axis=-1, keepdims=True)).clip(min=1))
