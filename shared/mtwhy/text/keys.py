"""Looking up and grouping integer keys, such as hashes of words and phrases."""

from typing import NamedTuple

import numpy as np

from mtwhy.arrays import Bools, Ints


def places_in(rising: Ints, keys: Ints) -> Ints:
    """Where each key is, or -1."""
    order = np.argsort(keys)  # searching in order is several times quicker
    places = np.empty(len(keys), np.int64)
    places[order] = np.searchsorted(rising, keys[order])
    found = places < len(rising)
    found[found] = rising[places[found]] == keys[found]
    return np.where(found, places, -1)


class Groups(NamedTuple):
    """Of equal keys, in rising order."""

    firsts: Ints
    """Where each group's key first occurs."""
    numbers: Ints
    """Each key's group."""
    sizes: Ints


def rising_order(keys: Ints) -> Ints:
    """A stable `np.argsort` of keys from 0 up."""
    bits = len(keys).bit_length()
    if keys.max(initial=0) >> (63 - bits):
        return np.argsort(keys, kind="stable")
    # Sorting values is several times as quick as sorting places, so each key carries its place.
    return np.asarray(np.sort(keys << bits | np.arange(len(keys))) & ((1 << bits) - 1))


def group_keys(keys: Ints) -> Groups:
    """What `np.unique` tells of keys from 0 up."""
    order = rising_order(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    sizes, numbers = np.diff(starts, append=len(keys)), np.empty(len(keys), np.int64)
    numbers[order] = np.repeat(np.arange(len(starts)), sizes)
    return Groups(order[starts], numbers, sizes)


def are_among(keys: Ints, others: Ints) -> Bools:
    """`np.isin` for keys that mostly rise, as those do that begin with their line."""
    rising = np.append(np.sort(others), np.iinfo(np.int64).max)
    return np.asarray(rising[np.searchsorted(rising, keys)] == keys)
