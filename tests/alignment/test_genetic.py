import math

import pytest

from mtwhy.alignment.genetic import GeneticSearch, Parameter, Track

X, Y, N = Parameter("x", 0, 1), Parameter("y", 1e-6, 1, logarithmic=True), Parameter("n", 3, 6, whole=True)
START = {"label": "kept", "x": 0.2, "y": 0.1, "n": 4}


def bowl(member):
    return (member["x"] - 0.7) ** 2 + (math.log10(member["y"]) / 6 + 0.5) ** 2 + (member["n"] - 5) ** 2 / 9


def search(steps, cost=bowl, start=START, **options):
    return GeneticSearch(**options).run([Track(start, steps)], lambda members: list(map(cost, members)))[0]


@pytest.mark.parametrize("seed", range(5))
def test_one_at_a_time_finds_the_bottom_of_a_bowl(seed):
    history = search([[X], [N], [Y]], seed=seed)
    best = history[-1].ranked()[0]
    assert best == {
        "label": "kept",
        "x": pytest.approx(0.7, abs=0.01),
        "y": pytest.approx(1e-3, 0.15),
        "n": 5,
    }
    assert [len(generation.members) for generation in history] == [16] * 5 + [4] + [16] * 5
    assert [member["n"] for member in history[5].members] == [4, 3, 5, 6]
    assert history[0].members[0] == START
    assert history[6].members[0] == history[5].ranked()[0]
    assert all(member["y"] == 0.1 and member["n"] == 4 for one in history[:5] for member in one.members)


@pytest.mark.parametrize("seed", range(5))
def test_a_joint_search_stays_in_range_never_loses_its_best_and_converges(seed):
    history = search([[X, Y, N]], seed=seed, generations=10)
    bests = [min(generation.costs) for generation in history]
    assert bests == sorted(bests, reverse=True)
    assert bests[-1] < bowl(START) / 50
    for member in (member for generation in history for member in generation.members):
        assert all(one.low <= member[one.name] <= one.high for one in (X, Y, N))
        assert isinstance(member["n"], int)


def test_a_long_move_is_not_rounded_away():
    assert [N.moved(value, distance) for value, distance in ((4, 0.15), (4, -0.15), (6, 0.15))] == [5, 3, 6]


def test_the_seed_decides_the_search():
    assert search([[X, Y]], seed=1) == search([[X, Y]], seed=1) != search([[X, Y]], seed=2)


@pytest.mark.parametrize("value", [None, 7.0])
def test_a_start_outside_the_range_survives_ties_and_unfit_rivals(value):
    start = {**START, "x": value}
    for cost in (lambda member: 1), (lambda member: 5 if member == start else math.inf):
        for steps in [[X], [N]], [[X, Y, N]]:
            assert search(steps, cost, start, population=2)[-1].ranked()[0] == start


def test_tracks_side_by_side_end_as_they_would_alone():
    tracks, sizes = [Track(START, [[X], [Y]]), Track({**START, "label": "other"}, [[Y]])], []

    def evaluate(members):
        sizes.append(len(members))
        return list(map(bowl, members))

    together = GeneticSearch(generations=2).run(tracks, evaluate)
    assert sizes == [32, 32, 16, 16]
    assert GeneticSearch(generations=2).rounds(tracks) == 4
    for track, history in zip(tracks, together, strict=True):
        assert [one.members for one in history] == [
            one.members for one in search(track.steps, start=track.start, generations=2)
        ]
