"""Arithmetic that the features and the causes share."""

import numpy as np

from mtwhy.arrays import Bools, Floats, Ints


def ratio(amount: Floats, base: Floats) -> Floats:
    """0 where the base, a count, is 0."""
    return amount / np.maximum(base, 1)


def distinct(keys: Ints) -> Ints:
    """Like `np.unique`, which hashes integers and takes several times as long as this sort."""
    keys = np.sort(keys)
    return np.asarray(keys[np.diff(keys, prepend=-1) != 0])


def among(keys: Ints, rising: Ints) -> Bools:
    """No key may be negative."""
    return np.asarray(np.append(rising, -1)[np.searchsorted(rising, keys)] == keys)
