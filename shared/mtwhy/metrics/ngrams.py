"""Clipped n-gram matches, for BLEU's words and chrF's characters."""

import numpy as np
from numpy.typing import NDArray

from mtwhy.arrays import Bools, Bytes, Ids, Ints
from mtwhy.kernel import kernel
from mtwhy.text.ragged import Ragged

MAX_ORDER = 32


def ngram_counts(lengths: Ints, order: int) -> Ints:
    """How many n-grams of each order, from 1, sentences of these lengths hold."""
    return (lengths[:, None] - np.arange(order)).clip(min=0)


def clipped_matches(text: Ragged, outputs: Ints, references: Ragged, order: int) -> tuple[Ints, Bools]:
    """How many n-grams of row `outputs[i]` of the text match, shape (outputs, order).

    An n-gram matches at most as often as one of the rows `references[i]` holds it. Also says
    whether the n-gram that starts at each of the outputs' symbols matches, shape (order, symbols).
    """
    if len(outputs) != len(references) or not 0 < order <= MAX_ORDER:
        raise ValueError(f"each output needs its references, and the order must be from 1 to {MAX_ORDER}")
    lengths = text.lengths[outputs]
    longest = max(lengths.max(initial=0), text.lengths[references.ids].max(initial=0))
    flags = np.zeros((order, lengths.sum()), np.uint8)
    matches = np.zeros((len(outputs), order), np.int64)
    _clipped_matches(
        *(text.ids, text.offsets, outputs, references.ids, references.offsets, matches, flags),
        places=np.zeros(text.ids.max(initial=0) + 1, np.uint64),
        found=np.empty(longest, np.uint64),
        starts=np.empty(longest, np.uint64),
        matched=np.empty((order, longest), np.uint8),
    )
    return matches, flags.view(np.bool_)


@kernel
def _clipped_matches(
    ids: Ids,
    offsets: Ints,
    outputs: Ints,
    references: Ids,
    reference_offsets: Ints,
    matches: Ints,
    flags: Bytes,
    places: NDArray[np.uint64],
    found: NDArray[np.uint64],
    starts: NDArray[np.uint64],
    matched: Bytes,
) -> None:
    """Takes a reference 64 symbols at a time, so that one integer says where in it an n-gram starts.

    Each n-gram of the output claims the first such place that is still free. Repeats of an n-gram
    match from the left, so the union of the matches over references is the largest clipped count.
    """
    order = matches.shape[1]
    stride = 65 - order  # windows overlap, so that each n-gram lies wholly in one
    zero, one = np.uint64(0), np.uint64(1)
    done = zero
    for row in range(len(outputs)):
        output = ids[offsets[outputs[row]] : offsets[outputs[row] + 1]]
        length = np.uint64(len(output))
        for r in range(reference_offsets[row], reference_offsets[row + 1]):
            stop = offsets[references[r] + 1]
            for n in range(order):
                for i in range(length):
                    matched[n, i] = 0
            for window in range(offsets[references[r]], stop, stride):
                width = min(64, stop - window)
                for j in range(width):
                    places[ids[window + j]] |= one << np.uint64(j)
                for i in range(length):
                    starts[i], found[i] = i, ~zero >> np.uint64(64 - stride)
                alive = length
                for n in range(order):
                    shift, free, kept = np.uint64(n), ~zero, zero
                    while alive and starts[alive - one] + shift >= length:
                        alive -= one
                    # No branches, and unsigned indices, which need no check for a negative value.
                    for k in range(alive):
                        start = starts[k]
                        where = found[k] & (places[np.uint32(output[start + shift])] >> shift)
                        starts[kept], found[kept] = start, where
                        kept += np.uint64(where != zero)
                        claim = where & (np.uint64(matched[shift, start]) - one) & free
                        free ^= claim & (zero - claim)
                        matched[shift, start] |= claim != zero
                    alive = kept
                for j in range(width):
                    places[ids[window + j]] = zero
            for n in range(order):
                total = 0
                for i in range(length):
                    flags[n, done + i] |= matched[n, i]
                    total += flags[n, done + i]
                matches[row, n] = total
        done += length
