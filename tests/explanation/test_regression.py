import numpy as np
import pytest

from mtwhy.explanation.features import ALL_FEATURES, FEATURES
from mtwhy.explanation.regression import Target, regress

COLUMN = {feature.info.name: k for k, feature in enumerate(FEATURES)}
GAPS, RARE = COLUMN["source_gaps"], COLUMN["rare_words"]


def world(seed=0, systems=5, subdocuments=24, steady=1.0):
    """Noise for features, but systems differ steadily in source gaps; and a little noise for the scores."""
    random = np.random.default_rng(seed)
    features = random.normal(size=(systems, subdocuments, len(FEATURES)))
    of_source = [feature.info.group == "source" for feature in FEATURES]
    features[..., of_source] = features[:1, :, of_source]
    features[..., GAPS] += steady * np.arange(systems)[:, None]
    return features, 0.3 * random.normal(size=(systems, subdocuments))


def run(features, *values, domains=None, higher=True, pooled=None):
    targets = [Target(f"m{k}", higher, scores) for k, scores in enumerate(values)]
    return regress(features, targets, [f"system{k}" for k in range(len(features))], domains, 0, pooled)


def claims(result):
    return {(m.question, d.feature) for m in result.models for d in m.drivers if d.reliable}


def test_finds_each_questions_driver_with_its_size():
    features, noise = world()
    result = run(features, 30 - 2 * features[..., GAPS] - 3 * features[..., RARE] + noise)
    assert claims(result) == {("differences", "source_gaps"), ("difficulty", "rare_words")}
    gaps, driver = features[..., GAPS], result.models[0].drivers[0].coefficient
    assert driver.value == pytest.approx(-2 * (gaps - gaps.mean(0)).std(), rel=0.1)
    assert driver.low < driver.value < driver.high < 0


@pytest.mark.parametrize("higher", [True, False])
def test_a_fault_is_never_credited(higher):
    features, noise = world()
    result = run(features, (1 if higher else -1) * features[..., GAPS] + noise, higher=higher)
    [gaps] = [driver for driver in result.models[0].drivers if driver.feature == "source_gaps"]
    assert (gaps.coefficient.low, gaps.coefficient.high, gaps.reliable) == (0, 0, False)


def test_a_weak_systems_harmless_habit_is_not_a_driver():
    features, noise = world(steady=0)
    features[0, :, COLUMN["capitals"]] += 20
    noise[0] -= 5
    result = run(features, noise)
    assert result.models[0].held_out.pearson > 0.9
    assert claims(result) == set()


def test_chance_differences_between_equal_systems_have_no_driver():
    features, noise = world(steady=0)
    result = run(features, noise - 2 * features[..., GAPS])
    assert result.models[0].held_out.pearson > 0.9
    assert not result.models[0].reliable
    assert "no system is steadily ahead" in result.notes[0]


def test_noise_is_rarely_a_reliable_model():
    trials = (run(*world(seed, systems=3, subdocuments=10)) for seed in range(100))
    assert sum(any(model.reliable for model in result.models) for result in trials) <= 6


def test_leave_one_out_leaks_where_grouped_validation_does_not():
    features, noise = world()
    features = features[:1] + 0.05 * features
    [paper] = run(features, noise + 5 * np.random.default_rng(1).normal(size=24)).paper_models
    assert paper.leave_one_out.pearson > 0.9
    assert paper.held_out.pearson < 0.5


def test_domains_get_a_model_from_eight_subdocuments():
    features, noise = world()
    scores = noise - 2 * features[..., GAPS]
    result = run(features, scores, 2 * scores, domains=["news"] * 17 + ["talk"] * 7)
    assert [(model.domain, model.rows) for model in result.paper_models] == [(None, 120)] * 2 + [
        ("news", 85)
    ] * 2
    assert [shared.features[0] for shared in result.shared_features] == ["source_gaps"] * 2
    assert "talk (7)" in result.notes[0]


def test_missing_scores_are_left_out():
    features, noise = world()
    scores = noise - 2 * features[..., GAPS]
    scores[0], scores[:, 3], scores[2:, 5], scores[1, 7] = np.nan, np.nan, np.nan, np.nan
    result = run(features, scores, np.where(np.arange(24) < 8, scores, np.nan))
    differences, difficulty = result.models
    assert (differences.rows, difficulty.rows) == (4 * 22 - 1, 23)
    assert {row.subdocument for row in differences.predictions} == set(range(24)) - {3, 5}
    assert ("differences", "source_gaps") in claims(result)
    assert "m1 has scores for 7 sub-documents" in result.notes[0]


def test_too_little_data_is_said():
    few, alone = run(*world(subdocuments=7)), run(*world(systems=1))
    assert (few.models, few.paper_models) == ([], [])
    assert "gives 7" in few.notes[0]
    assert [model.question for model in alone.models] == ["difficulty"]
    assert "one system" in alone.notes[0]


def test_identical_systems_and_constant_inputs_claim_nothing():
    features, noise = world(systems=3)
    twins = run(features[[0, 0, 0]], noise[[0, 0, 0]])
    assert [model.question for model in twins.models] == ["difficulty"]
    assert run(features, np.full_like(noise, 100)).models == []
    flat = run(np.full_like(features, 0.1), noise)
    assert [(model.p_value, model.drivers[0].coefficient.value) for model in flat.models] == [(1, 0)] * 2


def test_pooled_features_join_the_models_and_runs_repeat():
    features, noise = world()
    pooled = np.random.default_rng(1).normal(size=(5, 24, len(ALL_FEATURES) - len(FEATURES)))
    pooled[..., 0] += np.arange(5)[:, None]
    result = run(features, noise - pooled[..., 0], pooled=pooled)
    assert claims(result) == {("differences", "lone_wording")}
    assert result == run(features, noise - pooled[..., 0], pooled=pooled)
