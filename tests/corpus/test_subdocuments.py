import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mtwhy.corpus import testset
from mtwhy.corpus.subdocuments import MIXED_DOMAIN, shards, split_subdocuments


@given(st.lists(st.sampled_from("aaaabbc"), min_size=1, max_size=200), st.integers(5, 40), st.booleans())
def test_only_the_canary_is_left_out_and_domains_stay_apart(domains, size, known):
    lines = ["CANARY GUID 1", *domains]
    test_set = testset.TestSet(None, {"ref": lines}, {"mt": lines}, ["canary", *domains] if known else None)
    parts = split_subdocuments(test_set, size)
    sizes = parts.totals(np.ones((len(lines), 1)))[:, 0]
    assert parts.numbers[0] == -1
    assert sizes.sum() == len(domains)
    assert len(sizes) == len(parts)
    assert 0 < sizes.min() <= sizes.max() < 2 * size
    if known:
        for domain, number in zip(domains, parts.numbers[1:], strict=True):
            assert parts.domains[number] == (domain if 2 * domains.count(domain) >= size else MIXED_DOMAIN)
    else:
        assert len(parts) == max(1, len(domains) // size)
        assert np.ptp(sizes) <= 1


@given(st.integers(1, 5000))
def test_shards_cover_every_segment_once(segments):
    assert [i for shard in shards(segments) for i in range(shard.start, shard.stop)] == list(range(segments))
