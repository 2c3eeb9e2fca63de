"""Word edit distance, plain or with Tercom's shifts, on bit vectors (Myers 1999; Hyyrö 2003).

Row i of the table holds the distances from the first i output words to each prefix of the reference.
It is stored as the distance at its left edge, then two integers for each block of 64 columns, whose
bits say where the distance rises and where it falls.

sacreBLEU fills only a beam round the diagonal. Denying matches outside the beam gives the same
distances inside it, since a path without matches gains nothing by leaving. So a row needs only the
one or two blocks that cover the beam.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from mtwhy.arrays import Bools, Ids, Ints
from mtwhy.kernel import kernel, subroutine, subroutine_with
from mtwhy.text.ragged import Ragged

Bits: TypeAlias = NDArray[np.uint64]

# The limits of sacreBLEU's search, which are part of the metric's definition.
_BEAM = 25
_MAX_SHIFT_WORDS = 10
_MAX_SHIFT_DISTANCE = 50
_MAX_CANDIDATES = 1000

_ZERO, _ONE, _ALL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)
# The columns of `beam`: a row's first cell, the cell after its last, and its first block.
_LOW, _HIGH, _BLOCK = 0, 1, 2
# The rows of `path`, by position: how many output words the cheapest path has used when it reaches that
# reference position; the first output word from there on that it does not match; the same for the reference.
_USED, _ERROR, _MISS = 0, 1, 2


def count_edits(text: Ragged, outputs: Ints, references: Ints, shifts: bool) -> Ints:
    """Edits from row `outputs[i]` to row `references[i]`: TER's with `shifts`, or else Levenshtein's."""
    return _compare(text, outputs, references, shifts, np.zeros(0, bool))


def edited_words(text: Ragged, pairs: int) -> Bools:
    """Which tokens of the first `pairs` rows TER edits or shifts, to reach the rows that follow."""
    edited = np.ones(text.offsets[pairs], bool)
    _compare(text, np.arange(pairs), np.arange(pairs, 2 * pairs), True, edited)
    return edited


def _compare(text: Ragged, outputs: Ints, references: Ints, shifts: bool, edited: Bools) -> Ints:
    if len(outputs) != len(references):
        raise ValueError(f"{len(outputs)} outputs but {len(references)} references")
    offsets = text.offsets
    spans = np.column_stack(
        [offsets[outputs], offsets[outputs + 1], offsets[references], offsets[references + 1]]
    )
    edits = np.empty(len(outputs), np.int64)
    _count_edits(text.ids, spans, shifts, np.zeros(text.ids.max(initial=0) + 1, np.int32), edits, edited)
    return edits


@kernel
def _count_edits(ids: Ids, spans: Ints, shifts: bool, numbers: Ids, edits: Ints, edited: Bools) -> None:
    for pair in range(len(spans)):
        start, first = spans[pair, 0], spans[pair, 2]
        n, m = spans[pair, 1] - start, spans[pair, 3] - first
        if n == 0 or m == 0:
            edits[pair] = n + m
            continue
        # Words are renumbered within the pair; 0 is any word that the reference lacks.
        words, reference, distinct = np.empty(n, np.int64), np.empty(m, np.int64), 0
        for j in range(m):
            if numbers[ids[first + j]] == 0:
                distinct += 1
                numbers[ids[first + j]] = distinct
            reference[j] = numbers[ids[first + j]]
        for i in range(n):
            words[i] = numbers[ids[start + i]]
        blocks = (m + 63) >> 6
        places = np.zeros((distinct + 1, blocks), np.uint64)
        for j in range(m):
            numbers[ids[first + j]] = 0
            places[reference[j], j >> 6] |= _ONE << np.uint64(j & 63)

        slope = m / n
        width = _BEAM if slope / 2 <= _BEAM else math.ceil(slope / 2 + _BEAM)
        width = width if shifts else m + 1
        kept = min(blocks, (2 * width + 126) >> 6)
        beam = np.empty((n + 1, 3), np.int64)
        for i in range(n + 1):
            diagonal = math.floor(i * slope)
            beam[i, _LOW], beam[i, _HIGH] = max(0, diagonal - width), min(m + 1, diagonal + width)
            beam[i, _BLOCK] = min(max(beam[i, _LOW] - 1, 0) >> 6, blocks - kept)
        beam[0, _HIGH] = beam[n, _HIGH] = m + 1
        # Shifts need the whole table and a spare row to try them in.
        rows = np.zeros((n + 2 if shifts else 1, 1 + 2 * kept), np.uint64)
        for block in range(kept):
            rows[0, 1 + 2 * block] = _ALL
        if shifts:
            path, origins = np.empty((3, max(n, m) + 1), np.int64), np.arange(n)
            edits[pair] = _shift_greedily(words, reference, places, beam, rows, path, origins)
            for i in range(n if len(edited) else 0):
                if origins[i] >= 0 and path[_ERROR, i] != i:
                    edited[start + origins[i]] = False
        else:
            only = len(rows) - 1
            _advance(rows, only, n + 1, only, words, places, beam)
            edits[pair] = _distance(rows, only, m)


@subroutine
def popcount(bits: np.uint64) -> int:
    """LLVM turns this loop into one instruction."""
    count = 0
    while bits:
        bits &= bits - _ONE
        count += 1
    return count


@subroutine
def _lowest(count: int) -> np.uint64:
    """The `count` lowest bits, for any count."""
    return _ALL if count >= 64 else (_ONE << np.uint64(max(count, 0))) - _ONE


@subroutine
def _distance(rows: Bits, row: int, column: int) -> np.int64:
    """The distance in a stored row, `column` cells from its left edge."""
    distance = np.int64(rows[row, 0])
    for block in range(rows.shape[1] >> 1):
        before = _lowest(column - 64 * block)
        distance += popcount(rows[row, 1 + 2 * block] & before) - popcount(rows[row, 2 + 2 * block] & before)
    return distance


@subroutine
def _advance(rows: Bits, first: int, last: int, spare: int, words: Ints, places: Bits, beam: Ints) -> int:
    """Computes the rows after `first`, and returns the number of the last one computed.

    If `spare` is negative they are stored in place. Otherwise each overwrites that spare row, and work
    stops at a row from `last` on that has its stored shape: the rest would differ only by a constant.
    """
    kept, source = rows.shape[1] >> 1, np.uint64(first)
    for i in range(np.uint64(first), np.uint64(len(words))):
        following = i + _ONE
        target = following if spare < 0 else np.uint64(spare)
        dropped = beam[following, _BLOCK] - beam[i, _BLOCK]
        edge = rows[source, 0] + _ONE
        for block in range(dropped):
            edge += np.uint64(popcount(rows[source, 1 + 2 * block]) - popcount(rows[source, 2 + 2 * block]))
        rows[target, 0] = edge
        stored = min(following, np.uint64(len(rows) - 1))
        # A match steps from one cell of the beam to another.
        low = max(beam[i, _LOW], beam[following, _LOW] - 1)
        high = min(beam[i, _HIGH], beam[following, _HIGH] - 1)
        carry_up, carry_down, changed = _ONE, _ZERO, _ZERO
        for block in range(kept):
            rises, falls = _ALL, _ZERO
            if block + dropped < kept:
                at = np.uint64(2 * (block + dropped) + 1)
                rises, falls = rows[source, at], rows[source, at + _ONE]
            column = 64 * (beam[following, _BLOCK] + block)
            inside = _lowest(high - column) & ~_lowest(low - column)
            equal = (places[np.uint64(words[i]), np.uint64(column >> 6)] & inside) | carry_down
            level = (((equal & rises) + rises) ^ rises) | equal | falls
            up, down = falls | ~(level | rises), rises & level
            up, carry_up = (up << _ONE) | carry_up, up >> np.uint64(63)
            down, carry_down = (down << _ONE) | carry_down, down >> np.uint64(63)
            rises, falls, at = down | ~(level | up), up & level, np.uint64(2 * block + 1)
            changed |= (rises ^ rows[stored, at]) | (falls ^ rows[stored, at + _ONE])
            rows[target, at], rows[target, at + _ONE] = rises, falls
        source = target
        if np.int64(following) >= last and not changed:
            return int(np.int64(following))
    return len(words)


@subroutine
def _trace(words: Ints, reference: Ints, beam: Ints, rows: Bits, path: Ints) -> np.int64:
    """Returns the distance, and fills `path`."""
    i, j = len(words), len(reference)
    total = here = _distance(rows, i, j - 64 * beam[i, _BLOCK])
    path[_USED, 0], path[_ERROR, i], path[_MISS, j] = 0, i, j
    while i > 0 or j > 0:
        uses_word, uses_reference, cost = i > 0 and j == 0, j > 0, 1
        if i > 0 and j > 0:
            low, high, column = beam[i - 1, _LOW], beam[i - 1, _HIGH], j - 64 * beam[i - 1, _BLOCK]
            differs = 1 if words[i - 1] != reference[j - 1] else 0
            if low < j <= high and _distance(rows, i - 1, column - 1) + differs == here:
                uses_word, cost = True, differs
            elif j < high and _distance(rows, i - 1, column) + 1 == here:
                uses_word, uses_reference = True, False
        here -= cost
        if uses_reference:
            path[_USED, j] = i
            j -= 1
            path[_MISS, j] = j if cost else path[_MISS, j + 1]
        if uses_word:
            i -= 1
            path[_ERROR, i] = i if cost else path[_ERROR, i + 1]
    return total


@subroutine
def _swap(words: Ints, low: int, cut: int, high: int, swapped: Ints) -> None:
    """Writes `words[cut:high]`, then `words[low:cut]`, at `swapped[low:high]`."""
    for k in range(high - cut):
        swapped[low + k] = words[cut + k]
    for k in range(cut - low):
        swapped[low + high - cut + k] = words[low + k]


@subroutine_with(allocates=True)
def _shift_greedily(
    words: Ints, reference: Ints, places: Bits, beam: Ints, rows: Bits, path: Ints, origins: Ints
) -> np.int64:
    """Makes the best shift until none helps (Snover et al. 2006); returns shifts plus remaining edits.

    Leaves the last trace in `path`, and in `origins` each word's first place, or -1 if it was shifted.
    """
    n, m = len(words), len(reference)
    trial = words.copy()
    shifts = candidates = 0
    best_low = best_cut = best_high = int(np.int64(0))  # a literal would have the callees compiled twice
    while True:
        _advance(rows, best_low, n + 1, -n, words, places, beam)
        edits = shifts + _trace(words, reference, beam, rows, path)
        best_gain, best_length, best_start, best_target = np.int64(0), 0, 0, 0
        for start in range(n):
            if words[start] == 0 or path[_ERROR, start] >= min(n, start + _MAX_SHIFT_WORDS):
                continue
            for j in range(max(0, start - _MAX_SHIFT_DISTANCE), min(m, start + _MAX_SHIFT_DISTANCE + 1)):
                if words[start] != reference[j]:
                    continue
                for length in range(1, min(_MAX_SHIFT_WORDS, n - start, m - j) + 1):
                    end = start + length
                    if words[end - 1] != reference[j + length - 1]:
                        break
                    # Both phrases must hold an error, and the phrase must not be there already.
                    if (
                        path[_ERROR, start] >= end
                        or path[_MISS, j] >= j + length
                        or start < path[_USED, j + 1] <= end
                    ):
                        continue
                    for k in range(j, j + length + 1):
                        target = path[_USED, k]
                        if k > j and target == path[_USED, k - 1]:
                            continue
                        candidates += 1
                        if candidates >= _MAX_CANDIDATES:
                            return edits
                        if target < start:
                            low, cut, high = target, start, end
                        else:
                            low, cut, high = start, end, target if target > end else min(n, target + length)
                        if cut == high:
                            continue
                        _swap(words, low, cut, high, trial)
                        row = _advance(rows, low, high, n + 1, trial, places, beam)
                        for i in range(low, high):
                            trial[i] = words[i]
                        column = m - 64 * beam[row, _BLOCK]
                        gain = _distance(rows, row, column) - _distance(rows, n + 1, column)
                        # Ties go to the longest phrase, then the first, then the first target.
                        earlier = length == best_length and start == best_start and target < best_target
                        if gain > best_gain or (gain == best_gain and (length > best_length or earlier)):
                            best_gain, best_length, best_start, best_target = gain, length, start, target
                            best_low, best_cut, best_high = low, cut, high
        if best_gain == 0:
            return edits
        shifts += 1
        for i in range(best_start, best_start + best_length):
            origins[i] = -1
        _swap(origins, best_low, best_cut, best_high, trial)
        for i in range(best_low, best_high):
            origins[i] = trial[i]
        _swap(words, best_low, best_cut, best_high, trial)
        for i in range(best_low, best_high):
            words[i] = trial[i]
