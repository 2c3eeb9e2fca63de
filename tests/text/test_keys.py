import numpy as np
import pytest

from mtwhy.text.keys import are_among, group_keys, places_in, rising_order


def random_keys(seed, highest):
    random = np.random.default_rng(seed)
    return random.choice(random.integers(0, highest, 40), 25 * seed)


# The highest keys leave no bits for their places.
@pytest.mark.parametrize("highest", [3, 2**40, 2**63 - 1])
@pytest.mark.parametrize("seed", range(4))
def test_keys_are_ordered_grouped_and_found_as_numpy_does(seed, highest):
    keys = random_keys(seed, highest)
    assert rising_order(keys).tolist() == np.argsort(keys, kind="stable").tolist()
    _, *expected = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    assert [part.tolist() for part in group_keys(keys)] == [part.tolist() for part in expected]
    some = np.unique(keys)[::2]
    assert are_among(keys, some[::-1]).tolist() == np.isin(keys, some).tolist()
    places = {key: place for place, key in enumerate(some)}
    assert places_in(some, keys).tolist() == [places.get(key, -1) for key in keys]
