"""Looking up integer keys, such as hashes of words and phrases."""

import numpy as np

from mtwhy.arrays import Ints


def places_in(rising: Ints, keys: Ints) -> Ints:
    """Where each key is, or -1."""
    order = np.argsort(keys)  # searching in order is several times quicker
    places = np.empty(len(keys), np.int64)
    places[order] = np.searchsorted(rising, keys[order])
    found = places < len(rising)
    found[found] = rising[places[found]] == keys[found]
    return np.where(found, places, -1)
