"""One set of links from several: from the two directions, or from several models."""

from collections.abc import Sequence

import numpy as np

from mtwhy.alignment.links import Links
from mtwhy.arrays import Bools, Ids, Ints
from mtwhy.kernel import kernel_with

_POSITION_BITS = 18  # a segment has at most 100,000 characters
# After growing, each adds a link of either direction if this many of its two words are still free.
_HEURISTICS = {"grow-diag": 3, "grow-diag-final": 1, "grow-diag-final-and": 2}


def link_keys(links: Links) -> Ints:
    """One rising number for each link."""
    return np.asarray((links.rows << _POSITION_BITS | links.source) << _POSITION_BITS | links.target)


def mean_links(parts: Sequence[Links]) -> Links:
    """Every link of any part, with its mean posterior; a part that lacks it counts as 0."""
    if len(parts) == 1:
        return parts[0]
    keys, numbers = np.unique(np.concatenate([link_keys(part) for part in parts]), return_inverse=True)
    posterior = np.bincount(numbers, np.concatenate([part.posterior for part in parts]), len(keys)) / len(
        parts
    )
    return _from_keys(keys, posterior, len(parts[0]))


def strongest_links(parts: Sequence[Links]) -> Links:
    """Every link of any part, with its highest posterior."""
    keys, numbers = np.unique(np.concatenate([link_keys(part) for part in parts]), return_inverse=True)
    posterior = np.zeros(len(keys), np.float32)
    np.maximum.at(posterior, numbers, np.concatenate([part.posterior for part in parts]))
    return _from_keys(keys, posterior, len(parts[0]))


def _from_keys(keys: Ints, posterior: np.ndarray, pairs: int) -> Links:
    positions = (1 << _POSITION_BITS) - 1
    return Links(
        np.searchsorted(keys >> 2 * _POSITION_BITS, np.arange(pairs + 1)),
        (keys >> _POSITION_BITS & positions).astype(np.int32),
        (keys & positions).astype(np.int32),
        posterior.astype(np.float32),
    )


def vote(parts: Sequence[Links]) -> Links:
    """The links that more than half of the parts have."""
    return mean_links([_weighted(part, 1) for part in parts]).above(0.5)


def symmetrise(forward: Links, reverse: Links, method: str) -> Links:
    """By `forward`, `reverse`, `intersection`, `union` or a heuristic of Koehn, Och and Marcu (2003)."""
    union = mean_links([_weighted(forward, 2), _weighted(reverse, 4)])
    sides = union.posterior.astype(np.int32)  # bit 0: forward has it; bit 1: reverse has it
    kept = sides == 3
    if method in _HEURISTICS:
        _grow(union.offsets, union.source, union.target, sides, _HEURISTICS[method], kept)
    elif method != "intersection":
        kept = sides & {"forward": 1, "reverse": 2, "union": 3}[method] > 0
    return Links(
        union.offsets, union.source, union.target, np.where(sides == 3, 1, 0.5).astype(np.float32)
    ).where(kept)


def _weighted(links: Links, weight: float) -> Links:
    return Links(links.offsets, links.source, links.target, np.full(len(links.source), weight, np.float32))


@kernel_with(allocates=True)
def _grow(offsets: Ints, source: Ids, target: Ids, sides: Ids, free_words: int, kept: Bools) -> None:
    linked = np.full((2, 1 << _POSITION_BITS), -1)  # holds the pair in which the word was last linked
    for s in range(len(offsets) - 1):
        first, last = offsets[s], offsets[s + 1]
        for k in range(first, last):
            if kept[k]:
                linked[0, source[k]] = linked[1, target[k]] = s
        grew = True
        while grew:
            grew = False
            for k in range(first, last):
                if kept[k] or linked[0, source[k]] == linked[1, target[k]] == s:
                    continue
                near = k
                while near > first and source[near - 1] >= source[k] - 1:
                    near -= 1
                while near < last and source[near] <= source[k] + 1 and not kept[k]:
                    if kept[near] and abs(target[near] - target[k]) <= 1:
                        kept[k] = grew = True
                        linked[0, source[k]] = linked[1, target[k]] = s
                    near += 1
        for side in range(1, 3):
            for k in range(first, last):
                if (
                    sides[k] & side
                    and int(linked[0, source[k]] != s) + int(linked[1, target[k]] != s) >= free_words
                ):
                    kept[k] = True
                    linked[0, source[k]] = linked[1, target[k]] = s
