import numpy as np
import pytest
from scipy import optimize, stats
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from mtwhy.explanation.regression.evidence import corrected_p_values, critical_t
from mtwhy.explanation.regression.paper import paper_model
from mtwhy.explanation.regression.ridge import PENALTIES, Standardised
from mtwhy.explanation.regression.validation import FOLDS, Sample, agreement


def problem(seed=0, subdocuments=11, systems=3, features=5):
    random = np.random.default_rng(seed)
    x = random.normal(size=(subdocuments, systems, features)) @ random.normal(size=(features, features)) + 4
    y = x @ random.normal(size=features) + 3 * random.normal(size=(subdocuments, systems))
    y[2, 1] = np.nan
    present = np.isfinite(y)
    return Sample.of(x, y), x[present], y[present], np.nonzero(present)[0]


def fit(x, y, penalty):
    scaler = StandardScaler().fit(x)
    ridge = Ridge(alpha=penalty * len(y)).fit(scaler.transform(x), y)
    return lambda new: ridge.predict(scaler.transform(new))


def test_nested_validation_matches_refitting_with_scikit_learn():
    sample, x, y, groups = problem()
    folds, expected = groups % FOLDS, np.zeros(len(y))

    def inner_error(outer, penalty):
        splits = [((folds != outer) & (folds != k), folds == k) for k in range(FOLDS) if k != outer]
        return sum(
            ((fit(x[train], y[train], penalty)(x[test]) - y[test]) ** 2).sum() for train, test in splits
        )

    for outer in range(FOLDS):
        train = folds != outer
        penalty = PENALTIES[np.argmin([inner_error(outer, penalty) for penalty in PENALTIES])]
        expected[~train] = fit(x[train], y[train], penalty)(
            np.clip(x[~train], x[train].min(0), x[train].max(0))
        )
    np.testing.assert_allclose(sample.predict_held_out(np.zeros(5, np.int64)), expected)


@pytest.mark.parametrize("seed", range(20))
def test_sign_constraints_match_bounded_least_squares(seed):
    sample, x, y, _ = problem(seed, features=12)
    signs = np.random.default_rng(seed).integers(-1, 2, 12)
    design = np.vstack([stats.zscore(x), np.sqrt(0.01 * len(y)) * np.eye(12)])
    bounds = np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf)
    expected = optimize.lsq_linear(design, np.append(y - y.mean(), np.zeros(12)), bounds, "bvls", 1e-13).x
    found = Standardised.of(sample.moments.sum(0, keepdims=True)).solve(0.01, signs)
    np.testing.assert_allclose(found[0], expected, atol=1e-7)


def test_the_papers_model_matches_leaving_out_each_row():
    sample, x, y, _ = problem()
    model, z = paper_model(sample, list("abcde"), "bleu", None), stats.zscore(x)
    fits = [
        Ridge(alpha=model.penalty * len(y)).fit(np.delete(z, k, 0), np.delete(y, k)) for k in range(len(y))
    ]
    predicted = np.array([ridge.predict(z[[k]])[0] for k, ridge in enumerate(fits)])
    assert model.leave_one_out.rmse == pytest.approx(np.sqrt(np.mean((predicted - y) ** 2)))
    assert list(model.coefficients.values()) == pytest.approx(np.mean([ridge.coef_ for ridge in fits], 0))
    assert model.constant == pytest.approx(np.mean([ridge.intercept_ for ridge in fits]))


def test_agreement_matches_scipy_with_ties():
    first, second = np.random.default_rng(0).integers(5, size=(2, 40)).astype(float)
    found = agreement(first, second)
    assert found.pearson == pytest.approx(stats.pearsonr(first, second).statistic)
    assert found.spearman == pytest.approx(stats.spearmanr(first, second).statistic)


@pytest.mark.parametrize("degrees", [7, 18, 999])
@pytest.mark.parametrize("level", [0.1, 0.01, 0.0002])
def test_critical_t_matches_scipy(level, degrees):
    assert critical_t(level, degrees) == pytest.approx(stats.t.isf(level / 2, degrees), rel=0.02)


def test_correction_costs_nothing_for_copies_and_more_for_independent_tests():
    statistics = np.random.default_rng(0).normal(size=(4, 2000))
    statistics[0, 0] = 2
    alone = np.mean(statistics[0] >= 2)
    assert corrected_p_values([statistics[0], 5 * statistics[0]]) == [alone, alone]
    assert corrected_p_values(list(statistics))[0] == pytest.approx(1 - (1 - alone) ** 4, abs=0.025)
