"""The texts between two outputs: the baseline with some causes' edits applied."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtwhy.arrays import Bools, Ids, Ints
from mtwhy.explanation.causes.pairing import site_end
from mtwhy.explanation.causes.table import NO_STEP, STEPS, step_of
from mtwhy.explanation.causes.tokens import Tokens, TokenTable
from mtwhy.kernel import kernel, subroutine
from mtwhy.text.characters import code_points

FORMATTING, REORDERED = step_of("formatting"), step_of("reordered")
ALL_STEPS = (1 << STEPS) - 1
_SPACE, _NEWLINE = 32, 10


@dataclass(frozen=True, eq=False)
class OutputPair:
    """Two labelled outputs, with their texts."""

    baseline: TokenTable
    system: TokenTable
    baseline_text: Sequence[str]
    system_text: Sequence[str]
    swapped: Bools

    def steps_present(self) -> Bools:
        """Shape (segments, steps). A segment whose texts differ has at least one."""
        present = np.zeros((len(self.swapped), STEPS), bool)
        for output in self.baseline, self.system:
            tokens, rows = output.tokens, output.rows
            edited = tokens["step"] != NO_STEP
            present[rows[edited], tokens["step"][edited]] = True
            present[rows[tokens["moved"]], REORDERED] = True
        # Anchors are in the same order on both sides, so their spacing can be compared as arrays.
        before, after = (_spacing_between_anchors(output) for output in (self.baseline, self.system))
        present[self.system.rows[self.system.tokens["anchor"]][before * after < 0], FORMATTING] = True
        differs = np.array(
            [one != two for one, two in zip(self.baseline_text, self.system_text, strict=True)]
        )
        present[differs & ~present.any(axis=1), FORMATTING] = True
        return present

    def hybrids(self, segments: Ints, applied: Ints) -> list[str]:
        """For each segment given, its baseline after the steps whose bits are set in `applied`."""
        text = code_points([*self.baseline_text, *self.system_text])
        lengths = text.lengths.reshape(2, -1)
        counts = np.diff(self.baseline.offsets) + np.diff(self.system.offsets)
        # A pair is written once, from either side; a space may precede each token.
        written = np.empty((lengths.sum(0) + counts + 1)[segments].sum(), np.int32)
        size = _write_all(
            self.baseline.tokens,
            self.baseline.offsets,
            self.system.tokens,
            self.system.offsets,
            text.ids,
            text.offsets,
            self.swapped,
            segments,
            applied,
            written,
        )
        return str(written[:size].data, "utf-32-le").split("\n")[:-1]


def _spacing_between_anchors(output: TokenTable) -> Ints:
    """For each anchor: 1 with a space before it, -1 with none, 0 if what precedes is no anchor."""
    tokens = output.tokens
    follows = np.roll(tokens["anchor"], 1) & (np.diff(output.rows, prepend=-1) == 0)
    spacing = np.where(tokens["start"] > np.roll(tokens["end"], 1), 1, -1) * follows
    return np.asarray(spacing[tokens["anchor"]])


@kernel
def _write_all(
    baseline: Tokens,
    baseline_offsets: Ints,
    system: Tokens,
    system_offsets: Ints,
    text: Ids,
    text_offsets: Ints,
    swapped: Bools,
    segments: Ints,
    applied: Ints,
    written: Ids,
) -> int:
    size = 0
    for h in range(len(segments)):
        s, steps = segments[h], applied[h]
        left, left_text = baseline[baseline_offsets[s] : baseline_offsets[s + 1]], text[text_offsets[s] :]
        right, right_text = (
            system[system_offsets[s] : system_offsets[s + 1]],
            text[text_offsets[len(swapped) + s] :],
        )
        if swapped[s]:
            left, left_text, right, right_text, steps = right, right_text, left, left_text, ALL_STEPS ^ steps
        size += _write(left, right, left_text, right_text, steps, written[size:])
    return size


@subroutine
def _write(left: Tokens, right: Tokens, left_text: Ids, right_text: Ids, steps: int, written: Ids) -> int:
    """Walks both outputs together, taking an applied step's tokens from the right, others from the left."""
    size = i = j = 0
    last_i = last_j = -2  # where the token written last stands in each output, if it does
    last_clings = False
    while i < len(left) or j < len(right):
        at_i = at_j = -2
        if i < len(left) and not left[i].anchor and not _right_goes_first(left, right, i, j):
            at_i, i = i, i + 1
        elif j < len(right) and not right[j].anchor:
            at_j, j = j, j + 1
        else:
            at_i, at_j, i, j = i, j, i + 1, j + 1
        token = left[at_i] if at_i >= 0 else right[at_j]
        from_right = token.step != NO_STEP and steps >> token.step & 1 == 1
        placed_right = steps >> REORDERED & 1 == 1 if token.moved else from_right
        if not token.anchor and placed_right != (at_j >= 0):
            continue
        own = at_j if from_right else at_i
        tokens, text = (right, right_text) if from_right else (left, left_text)
        k = own if own >= 0 else token.partner
        on_left, on_right = at_i == last_i + 1, at_j == last_j + 1
        if on_right and (not on_left or steps >> FORMATTING & 1):
            spaced = right[at_j].start > right[last_j].end
        elif on_left:
            spaced = left[at_i].start > left[last_i].end
        else:
            spaced = size > 0 and not last_clings and not _clings(tokens, k, k - 1)
        written[size] = _SPACE
        size += spaced
        for position in range(tokens[k].start, tokens[k].end):
            written[size] = text[position]
            size += 1
        last_i, last_j, last_clings = at_i, at_j, _clings(tokens, k, k + 1)
    written[size] = _NEWLINE
    return size + 1


@subroutine
def _right_goes_first(left: Tokens, right: Tokens, i: int, j: int) -> bool:
    """Within a site, keeps a step's tokens of both sides together, to replace each other in place."""
    if j == len(right) or right[j].anchor or right[j].step == left[i].step:
        return False
    if i > 0 and not left[i - 1].anchor and left[i - 1].step == right[j].step:
        return True
    found = False
    for k in range(j + 1, site_end(right, j)):
        found |= right[k].step == left[i].step
    return found


@subroutine
def _clings(tokens: Tokens, i: int, neighbour: int) -> bool:
    """Whether a token takes no space on that side, whatever stands there."""
    if not 0 <= neighbour < len(tokens):
        return bool(tokens[i].unspaced)
    touching = tokens[max(i, neighbour)].start == tokens[min(i, neighbour)].end
    return bool(touching and (tokens[i].unspaced or not tokens[i].word))
