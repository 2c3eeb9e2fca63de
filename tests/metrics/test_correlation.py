import numpy as np
import pytest
from scipy.stats import pearsonr

from mtwhy.metrics.correlation import pearson


def test_it_is_scipys():
    one, two = np.random.default_rng(0).normal(size=(2, 30))
    assert pearson(one, one + two) == pytest.approx(pearsonr(one, one + two).statistic)


@pytest.mark.parametrize("values", [[], [1, 2], [5, 5, 5], [0.3, 0.1 + 0.2, 0.3]])
def test_too_few_or_equal_values_have_none(values):
    assert pearson(np.array(values), np.arange(len(values))) is None
