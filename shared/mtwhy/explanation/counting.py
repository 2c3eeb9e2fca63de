"""Arithmetic that the features and the causes share."""

import numpy as np

from mtwhy.arrays import Floats, Ints


def ratio(amount: Floats, base: Floats) -> Floats:
    """0 where the base, a count, is 0."""
    return amount / np.maximum(base, 1)


def distinct(keys: Ints) -> Ints:
    """Like `np.unique`, which hashes integers and takes several times as long as this sort."""
    keys = np.sort(keys)
    return np.asarray(keys[np.diff(keys, prepend=-1) != 0])
