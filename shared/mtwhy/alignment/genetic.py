"""A genetic search over numeric settings (Nabhan and Rafea 2005), one at a time or all together."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from random import Random
from typing import Any

Member = Mapping[str, Any]
"""Settings by name. The search passes on those that it does not vary; None leaves a choice to the model."""
Evaluate = Callable[[Sequence[Member]], Sequence[float]]
"""The cost of each member of a generation: lower is fitter, and infinity is unfit."""

_SURVIVORS = 2
# Distances are shares of a parameter's range.
_FIRST_SPREAD, _MUTATION_SPREAD = 0.25, 0.12
# How far a child may lie beyond its parents, as a share of the distance between them.
_OVERSHOOT = 0.3
_TRIES_FOR_A_NEW_CHILD = 10


@dataclass(frozen=True)
class Parameter:
    name: str
    low: float
    high: float
    logarithmic: bool = False
    whole: bool = False

    def position(self, value: float | None) -> float:
        """From 0 at `low` to 1 at `high`; a value that is left to the model counts as the middle."""
        if value is None:
            return 0.5
        value = min(max(value, self.low), self.high)
        if self.logarithmic:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def value(self, position: float) -> float:
        """To three digits: finer steps would train the same model again."""
        position = min(max(position, 0), 1)
        low, high = self.low, self.high
        exact = low * (high / low) ** position if self.logarithmic else low + (high - low) * position
        return round(exact) if self.whole else float(min(max(float(f"{exact:.3g}"), low), high))

    def moved(self, value: float | None, distance: float) -> float:
        """A long move is not rounded away, however few values a whole number has."""
        moved = self.value(self.position(value) + distance)
        if self.whole and moved == value and abs(distance) > _MUTATION_SPREAD:
            return self.value(self.position(moved + math.copysign(1, distance)))
        return moved


@dataclass(frozen=True)
class Track:
    """One line of search. Each step evolves some parameters, from the best member of the step before."""

    start: Member
    steps: Sequence[Sequence[Parameter]]


@dataclass(frozen=True)
class Generation:
    parameters: Sequence[Parameter]
    members: Sequence[Member]
    costs: Sequence[float]

    def ranked(self) -> list[Member]:
        """The fittest first. A tie goes to the earlier, so a setting changes only for a gain."""
        return [self.members[at] for at in sorted(range(len(self.members)), key=self.costs.__getitem__)]


@dataclass(frozen=True)
class GeneticSearch:
    population: int = 16
    generations: int = 5
    seed: int = 0

    def rounds(self, tracks: Sequence[Track]) -> int:
        """How often `run` evaluates."""
        return max(sum(map(self._length, track.steps)) for track in tracks)

    def run(self, tracks: Sequence[Track], evaluate: Evaluate) -> list[list[Generation]]:
        """Each track's generations; the last one holds its best member.

        The tracks advance side by side and are evaluated in one call, which keeps more workers busy.
        """
        histories: list[list[Generation]] = [[] for _ in tracks]
        for proposals in zip_longest(*map(self._propose, tracks, histories)):
            costs = iter(evaluate([member for found in proposals if found for member in found[1]]))
            for history, found in zip(histories, proposals, strict=True):
                if found:
                    step, members = found
                    history.append(Generation(step, members, [next(costs) for _ in members]))
        return histories

    def _length(self, step: Sequence[Parameter]) -> int:
        return 1 if _is_enumerated(step) else self.generations

    def _propose(
        self, track: Track, history: Sequence[Generation]
    ) -> Iterator[tuple[Sequence[Parameter], list[Member]]]:
        """The caller adds each generation to `history` before it asks for the next."""
        random = Random(self.seed)
        for step in track.steps:
            members = self._first(history[-1].ranked()[0] if history else track.start, step, random)
            seen = list(members)
            yield step, members
            for _ in range(1, self._length(step)):
                yield step, self._bred(history[-1], seen, random)

    def _first(self, current: Member, step: Sequence[Parameter], random: Random) -> list[Member]:
        one, count = step[0], self.population - 1
        changes: list[Member]
        if _is_enumerated(step):
            values = range(int(one.low), int(one.high) + 1)
            changes = [{one.name: value} for value in values if value != current[one.name]]
        elif len(step) == 1:  # one from each slice of the range, so that no part is missed
            changes = [{one.name: one.value((at + random.random()) / count)} for at in range(count)]
        else:  # among many parameters, a member that is random in all is nearly always poor
            changes = [_mutated(current, step, 0.4, _FIRST_SPREAD, random) for _ in range(count)]
        return [current, *({**current, **change} for change in changes)]

    def _bred(self, last: Generation, seen: list[Member], random: Random) -> list[Member]:
        ranked, step = last.ranked(), last.parameters
        parents = ranked[: max(2, min(len(ranked) // 2, sum(map(math.isfinite, last.costs))))]
        members = ranked[: min(_SURVIVORS, self.population - 1)]
        while len(members) < self.population:
            for _ in range(_TRIES_FOR_A_NEW_CHILD):
                # The lesser of two draws favours the fitter parents.
                pair = [parents[int(len(parents) * min(random.random(), random.random()))] for _ in range(2)]
                child = _crossed(pair[0], pair[1], step, random)
                if child in seen or random.random() < 0.5:
                    child = _mutated(child, step, 1 / len(step), _MUTATION_SPREAD, random)
                if child not in seen:
                    break
            seen.append(child)
            members.append(child)
        return members


def _is_enumerated(step: Sequence[Parameter]) -> bool:
    return len(step) == 1 and step[0].whole


def _crossed(mother: Member, father: Member, step: Sequence[Parameter], random: Random) -> Member:
    child = dict(mother)
    for parameter in step:
        values = mother[parameter.name], father[parameter.name]
        if None in values or values[0] == values[1]:
            child[parameter.name] = random.choice(values)
        else:
            one, other = map(parameter.position, values)
            share = random.uniform(-_OVERSHOOT, 1 + _OVERSHOOT)
            child[parameter.name] = parameter.value(one + share * (other - one))
    return child


def _mutated(member: Member, step: Sequence[Parameter], rate: float, spread: float, random: Random) -> Member:
    chosen = [parameter for parameter in step if random.random() < rate] or [random.choice(step)]
    return {**member, **{p.name: p.moved(member[p.name], random.gauss(0, spread)) for p in chosen}}
