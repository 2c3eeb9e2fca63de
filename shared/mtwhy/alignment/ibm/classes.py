"""Word classes by the exchange algorithm (Kneser and Ney 1993).

Each word in turn moves to the class under which a class bigram model finds the text likeliest.
"""

import numpy as np

from mtwhy.arrays import Floats, Ids, Ints
from mtwhy.kernel import kernel
from mtwhy.text.ragged import Ragged, offsets_of

_PASSES = 6


def induce_classes(text: Ragged, words: int, classes: int, passes: int = _PASSES) -> Ids:
    """Each word's class, and then `classes` itself, which is that of the boundary between sentences."""
    if text.ids.min(initial=0) < 0 or text.ids.max(initial=-1) >= words:
        raise ValueError(f"ids must lie between 0 and {words}")
    stream = np.insert(text.ids, text.offsets, words)
    frequency = np.bincount(text.ids, minlength=words)
    commonest_first = np.argsort(-frequency, kind="stable")
    class_of = np.full(words + 1, classes, np.int32)
    class_of[commonest_first] = np.minimum(np.arange(words), classes - 1)
    size = classes + 1
    bigrams = np.bincount(class_of[stream[:-1]] * size + class_of[stream[1:]], minlength=size**2)
    counts = np.arange(len(stream) + 1.0)
    x_log_x = counts * np.log(np.maximum(counts, 1))
    tokens, starts = np.argsort(stream, kind="stable"), offsets_of(frequency)
    table = bigrams.reshape(size, size)
    sizes, beside, gains = table.sum(1), np.zeros((2, size), np.int64), np.zeros(classes)
    for _ in range(passes):
        if not _exchange(
            stream, tokens, starts, commonest_first, x_log_x, class_of, table, sizes, beside, gains
        ):
            break
    return class_of


@kernel
def _exchange(
    stream: Ids,
    tokens: Ints,
    starts: Ints,
    order: Ints,
    x_log_x: Floats,
    class_of: Ids,
    bigrams: Ints,
    sizes: Ints,
    beside: Ints,
    gains: Floats,
) -> int:
    """One pass; returns how many words moved. The likelihood is sum(f(bigrams)) - 2 sum(f(sizes))."""
    before, after, moved = beside[0], beside[1], 0
    for word in order:
        old, frequency, doubled = class_of[word], starts[word + 1] - starts[word], 0
        for token in tokens[starts[word] : starts[word + 1]]:
            doubled += stream[token + 1] == word
            before[class_of[stream[token - 1]]] += stream[token - 1] != word
            after[class_of[stream[token + 1]]] += stream[token + 1] != word
        for other in range(len(sizes)):
            bigrams[other, old] -= before[other]
            bigrams[old, other] -= after[other]
        bigrams[old, old] -= doubled
        sizes[old] -= frequency

        for new in range(len(gains)):
            own = bigrams[new, new]
            gains[new] = x_log_x[own + before[new] + after[new] + doubled] - x_log_x[own]
            gains[new] -= 2 * (x_log_x[sizes[new] + frequency] - x_log_x[sizes[new]])
        for other in range(len(sizes)):
            if before[other] or after[other]:
                for new in range(len(gains)):
                    if new != other:
                        into, out_of = bigrams[other, new], bigrams[new, other]
                        gains[new] += x_log_x[into + before[other]] - x_log_x[into]
                        gains[new] += x_log_x[out_of + after[other]] - x_log_x[out_of]
        best = old
        for new in range(len(gains)):
            if gains[new] > gains[best] + 1e-6:
                best = new

        for other in range(len(sizes)):
            bigrams[other, best] += before[other]
            bigrams[best, other] += after[other]
            before[other] = after[other] = 0
        bigrams[best, best] += doubled
        sizes[best] += frequency
        class_of[word] = best
        moved += best != old
    return moved
