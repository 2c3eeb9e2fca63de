"""What editors did to each word in its contexts: counts,
and a sparse logistic model over the same contexts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtwhy.arrays import Floats, Floats32, Ids, Ints
from mtwhy.estimation.background import Side
from mtwhy.kernel import kernel

_MIX = 0x2545F4914F6CDD1D
_EPOCHS = 3
_RATE = 0.06
_PRIOR_COUNT = 2.0
# A context is some of: a word (w), ending (e) or shape (s) of this side, or a word of the other side
# counted from the linked one (l), each at an offset.
_COUNTED = [
    "w0",
    "w-1 w0",
    "w0 w1",
    "w-1 w0 w1",
    "w-2 w-1 w0",
    "w0 w1 w2",
    "w0 l0",
    "w0 l-1 l0",
    "w0 l0 l1",
    "l0",
    "l-1 l0 l1",
    "w-2 w-1 w0 w1 w2",
]
_FURTHER = [
    "w-1",
    "w1",
    "w-2",
    "w2",
    "l-1",
    "l1",
    "w-1 l0",
    "w1 l0",
    "w0 e1",
    "e-1 w0",
    "e-1 e0",
    "e0 e1",
    "s-1 s0 s1",
    "w0 s-1 s1",
    "w0 e2",
    "w0 w2",
    "w-2 w0",
]
CONTEXTS = {"target": _COUNTED + _FURTHER, "source": ["w0", "w-1 w0", "w-1 w0 w1", "w0 l0"]}


@dataclass(frozen=True, eq=False)
class Memory:
    keys: Ints
    """Of the contexts seen, rising."""
    values: Floats32
    """For each, and last for any other: its count, its summed targets, and its logistic weight."""
    mean: float

    def __post_init__(self) -> None:
        shapes = self.keys.shape, self.values.shape
        if (
            self.keys.dtype != np.int64
            or shapes != ((self.keys.size,), (self.keys.size + 1, 3))
            or not 0 < self.mean < 1
        ):
            raise ValueError("the memory's arrays do not match")


def context_keys(side: Side, other: Side, contexts: Sequence[str]) -> Ints:
    """Shape (contexts, tokens)."""
    rows, tokens = side.rows, np.arange(len(side.word))
    parts: dict[str, Ints] = {}
    for name in {name for context in contexts for name in context.split()}:
        linked = name[0] == "l"
        text, at = (other, other.offsets[rows] + side.link) if linked else (side, tokens)
        at = at + int(name[1:])
        inside = (
            (at >= text.offsets[rows]) & (at < text.offsets[rows + 1]) & ((side.link >= 0) | (not linked))
        )
        values = {"e": text.ending, "s": text.shape}.get(name[0], text.word)
        parts[name] = np.append(values, -1)[np.where(inside, at, -1)]
    keys = np.empty((len(contexts), len(tokens)), np.int64)
    for number, context in enumerate(contexts):
        keys[number] = number + 1
        for name in context.split():
            keys[number] = (keys[number] ^ keys[number] >> 29) * _MIX + parts[name]
    return keys


def remember(keys: Ints, targets: Floats) -> Memory:
    """`targets` run from 0 to 1, one for each token."""
    distinct, numbers = np.unique(keys, return_inverse=True)
    ids: Ids = np.ascontiguousarray(numbers.reshape(keys.shape).T, np.int32)
    values = np.zeros((len(distinct) + 1, 3), np.float32)
    mean = float((targets.sum() + 0.5) / (len(targets) + 1))
    _learn(
        ids, targets, np.random.default_rng(0).permutation(len(targets)), math.log(mean / (1 - mean)), values
    )
    return Memory(distinct, values, mean)


def recall(memory: Memory, keys: Ints) -> Floats32:
    """For each token: the logistic model's chance; and by counted context,
    its smoothed mean target and count."""
    order = np.argsort(keys, axis=None)  # searching in order is several times quicker
    places: Ints = np.empty(keys.size, np.int64)
    places[order] = np.searchsorted(memory.keys, keys.ravel()[order])
    places = places.reshape(keys.shape)
    counts, sums, weights = memory.values[
        np.where(np.append(memory.keys, 0)[places] == keys, places, -1)
    ].transpose(2, 0, 1)
    chance = 1 / (1 + (1 / memory.mean - 1) * np.exp(-np.clip(weights.sum(0), -30, 30)))
    counts, sums = counts[: len(_COUNTED)], sums[: len(_COUNTED)]
    word = (sums[0] + _PRIOR_COUNT * memory.mean) / (counts[0] + _PRIOR_COUNT)
    return np.vstack(
        [chance, word, (sums[1:] + _PRIOR_COUNT * word) / (counts[1:] + _PRIOR_COUNT), np.log1p(counts)]
    ).T.astype(np.float32)


@kernel
def _learn(ids: Ids, targets: Floats, order: Ints, bias: float, values: Floats32) -> None:
    """Counts, and AdaGrad on the log loss. A few slow epochs are its only regularisation."""
    squares = np.full(len(values), 0.1, np.float32)
    for epoch in range(_EPOCHS):
        for token in order:
            total = bias
            for context in ids[token]:
                total += values[context, 2]
            slope = targets[token] - 1 / (1 + math.exp(-total))
            for context in ids[token]:
                squares[context] += slope * slope
                values[context, 2] += _RATE * slope / math.sqrt(squares[context])
                if epoch == 0:
                    values[context, 0] += 1
                    values[context, 1] += targets[token]
