"""Word edit distance, plain or with Tercom's shifts, on bit vectors (Myers 1999; Hyyrö 2003).

Row i of the table holds the distances from the first i output words to each prefix of the reference.
It is stored as the distance at its left edge, then three integers for each block of 64 columns, whose
bits say where the distance rises, where it falls, and where a match may lead into the row.

sacreBLEU fills only a beam round the diagonal. Denying matches outside the beam gives the same
distances inside it, since a path without matches gains nothing by leaving. So a row needs only the
one or two blocks that cover the beam.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from mtwhy.arrays import Bools, Ids, Ints
from mtwhy.bits import popcount
from mtwhy.kernel import kernel, subroutine
from mtwhy.text.ragged import Ragged

Bits: TypeAlias = NDArray[np.uint64]

# The limits of sacreBLEU's search, which are part of the metric's definition.
_BEAM = 25
_MAX_SHIFT_WORDS = 10
_MAX_SHIFT_DISTANCE = 50
_MAX_CANDIDATES = 1000

_ZERO, _ONE, _TWO, _THREE, _ALL = map(np.uint64, (0, 1, 2, 3, 2**64 - 1))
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
    n, m = spans[:, 1] - spans[:, 0], spans[:, 3] - spans[:, 2]
    half_slopes, blocks = m / np.maximum(n, 1) / 2, (m + 63) >> 6
    widths = np.where(half_slopes <= _BEAM, _BEAM, np.ceil(half_slopes + _BEAM)).astype(np.int64)
    widths = widths if shifts else m + 1
    kept = np.minimum(blocks, (2 * widths + 126) >> 6)
    # Shifts need the whole table and a spare row to try them in.
    heights = n + 2 if shifts else np.ones_like(n)
    edits, longest = n + m, int(max(n.max(initial=0), m.max(initial=0))) + 1
    forms = text.ids.max(initial=0) + 1
    _count_edits(
        *(text.ids, np.column_stack([spans, widths, kept]), shifts, edits, edited),
        numbers=np.zeros(forms, np.int32),
        texts=np.empty((4, longest), np.int64),
        path=np.empty((3, longest), np.int64),
        beam=np.empty((longest, 3), np.int64),
        all_places=np.zeros(((np.minimum(m, forms) + 1) * blocks).max(initial=0), np.uint64),
        all_rows=np.empty((heights * (1 + 3 * kept)).max(initial=0), np.uint64),
    )
    return edits


@kernel
def _count_edits(
    ids: Ids,
    pairs: Ints,
    shifts: bool,
    edits: Ints,
    edited: Bools,
    numbers: Ids,
    texts: Ints,
    path: Ints,
    beam: Ints,
    all_places: Bits,
    all_rows: Bits,
) -> None:
    """A row of `pairs` has both texts' ends, the beam's width, and how many blocks cover it."""
    for pair in range(len(pairs)):
        start, first, width, kept = pairs[pair, 0], pairs[pair, 2], pairs[pair, 4], pairs[pair, 5]
        n, m = pairs[pair, 1] - start, pairs[pair, 3] - first
        if n == 0 or m == 0:
            continue
        # Words are renumbered within the pair; 0 is any word that the reference lacks.
        words, reference, trial, origins, distinct = texts[0][:n], texts[1][:m], texts[2], texts[3], 0
        for j in range(m):
            if numbers[ids[first + j]] == 0:
                distinct += 1
                numbers[ids[first + j]] = distinct
            reference[j] = numbers[ids[first + j]]
        for i in range(n):
            words[i] = trial[i] = numbers[ids[start + i]]
            origins[i] = i
        blocks, height = (m + 63) >> 6, n + 2 if shifts else 1
        places = all_places[: (distinct + 1) * blocks].reshape((distinct + 1, blocks))
        rows = all_rows[: height * (1 + 3 * kept)].reshape((height, 1 + 3 * kept))
        for j in range(m):
            numbers[ids[first + j]] = 0
            places[reference[j], j >> 6] |= _ONE << np.uint64(j & 63)
        _lay_beam(beam[: n + 1], m, width, rows)
        if shifts:
            edits[pair] = _shift_greedily(words, reference, places, beam, rows, path, origins, trial[:n])
            for i in range(n if len(edited) else 0):
                if origins[i] >= 0 and path[_ERROR, i] != i:
                    edited[start + origins[i]] = False
        else:
            _advance(rows, 0, n + 1, 0, words, places, beam)
            edits[pair] = _distance(rows, 0, m)
        for j in range(m):
            places[reference[j], j >> 6] = 0


@subroutine
def _lowest(count: int) -> np.uint64:
    """The `count` lowest bits, for any count."""
    return _ALL if count >= 64 else (_ONE << np.uint64(max(count, 0))) - _ONE


@subroutine
def _lay_beam(beam: Ints, columns: int, width: int, rows: Bits) -> None:
    """Fills `beam`, the first row of the table, and where the other rows admit a match."""
    n, kept = len(beam) - 1, rows.shape[1] // 3
    slope, last_block = columns / n, ((columns + 63) >> 6) - kept
    for i in range(n + 1):
        diagonal = int(i * slope)
        beam[i, _LOW], beam[i, _HIGH] = max(0, diagonal - width), min(columns + 1, diagonal + width)
        beam[i, _BLOCK] = min(max(beam[i, _LOW] - 1, 0) >> 6, last_block)
    beam[0, _HIGH] = beam[n, _HIGH] = columns + 1
    for k in range(rows.shape[1]):
        rows[0, k] = _ZERO if k == 0 or k % 3 == 2 else _ALL
    for i in range(1, len(rows) - 1):
        # A match steps from one cell of the beam to another.
        low, high = max(beam[i - 1, _LOW], beam[i, _LOW] - 1), min(beam[i - 1, _HIGH], beam[i, _HIGH] - 1)
        for block in range(kept):
            column = 64 * (beam[i, _BLOCK] + block)
            rows[i, 3 + 3 * block] = _lowest(high - column) & ~_lowest(low - column)


@subroutine
def _distance(rows: Bits, row: int, column: int) -> np.int64:
    """The distance in a stored row, `column` cells from its left edge."""
    own, at, end = np.uint64(row), _ONE, np.uint64(rows.shape[1])
    distance = np.int64(rows[own, 0])
    while column > 0 and at < end:
        before = _lowest(column)
        distance += popcount(rows[own, at] & before) - popcount(rows[own, at + _ONE] & before)
        at, column = at + _THREE, column - 64
    return distance


@subroutine
def _advance(rows: Bits, first: int, last: int, spare: int, words: Ints, places: Bits, beam: Ints) -> int:
    """Computes the rows after `first`, and returns the number of the last one computed.

    If `spare` is negative they are stored in place. Otherwise each overwrites that spare row, and work
    stops at a row from `last` on that has its stored shape: the rest would differ only by a constant.
    """
    source, end = np.uint64(first), np.uint64(rows.shape[1])
    edge, first_block = rows[source, 0], np.uint64(beam[source, _BLOCK])
    for i in range(np.uint64(first), np.uint64(len(words))):
        following = i + _ONE
        target = following if spare < 0 else np.uint64(spare)
        stored = min(following, np.uint64(len(rows) - 1))
        read = at = _ONE
        while first_block < np.uint64(beam[following, _BLOCK]):
            edge += np.uint64(popcount(rows[source, read]) - popcount(rows[source, read + _ONE]))
            read, first_block = read + _THREE, first_block + _ONE
        edge += _ONE
        rows[target, 0] = edge
        word, block, carry_up, carry_down, changed = np.uint64(words[i]), first_block, _ONE, _ZERO, _ZERO
        while True:
            rises, falls = _ALL, _ZERO
            if read < end:
                rises, falls = rows[source, read], rows[source, read + _ONE]
            equal = (places[word, block] & rows[stored, at + _TWO]) | carry_down
            level = (((equal & rises) + rises) ^ rises) | equal | falls
            up, down = falls | ~(level | rises), rises & level
            up, carry_up = (up << _ONE) | carry_up, up >> np.uint64(63)
            down, carry_down = (down << _ONE) | carry_down, down >> np.uint64(63)
            rises, falls = down | ~(level | up), up & level
            changed |= (rises ^ rows[stored, at]) | (falls ^ rows[stored, at + _ONE])
            rows[target, at], rows[target, at + _ONE] = rises, falls
            at, read, block = at + _THREE, read + _THREE, block + _ONE
            if at == end:
                break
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
def _next_place(places: Bits, word: int, column: int) -> int:
    """Where the reference next has the word, from `column` on; or else a place past its end."""
    for block in range(column >> 6, places.shape[1]):
        found = places[np.uint64(word), np.uint64(block)] & ~_lowest(column - 64 * block)
        if found:
            return 64 * block + popcount(~found & (found - _ONE))
    return int(64 * places.shape[1])


@subroutine
def _swap(words: Ints, low: int, cut: int, high: int, swapped: Ints) -> None:
    """Writes `words[cut:high]`, then `words[low:cut]`, at `swapped[low:high]`."""
    for k in range(high - cut):
        swapped[low + k] = words[cut + k]
    for k in range(cut - low):
        swapped[low + high - cut + k] = words[low + k]


@subroutine
def _shift_greedily(
    words: Ints, reference: Ints, places: Bits, beam: Ints, rows: Bits, path: Ints, origins: Ints, trial: Ints
) -> np.int64:
    """Makes the best shift until none helps (Snover et al. 2006); returns shifts plus remaining edits.

    Leaves the last trace in `path`, and in `origins` each word's first place, or -1 if it was shifted.
    `trial` starts as a copy of `words`.
    """
    n, m = len(words), len(reference)
    shifts = candidates = 0
    best_low = best_cut = best_high = 0
    while True:
        _advance(rows, best_low, n + 1, -1, words, places, beam)
        edits = shifts + _trace(words, reference, beam, rows, path)
        best_gain, best_length, best_start, best_target = np.int64(0), 0, 0, 0
        for start in range(n):
            if words[start] == 0 or path[_ERROR, start] >= min(n, start + _MAX_SHIFT_WORDS):
                continue
            j = max(0, start - _MAX_SHIFT_DISTANCE) - 1
            while True:
                j = _next_place(places, words[start], j + 1)
                if j >= min(m, start + _MAX_SHIFT_DISTANCE + 1):
                    break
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
