"""Plants one kind of fault in a real system, and asks whether `explain` names and sizes it.

python -m benchmarks.planted [SEED [SET ...]]
"""

import os
import random
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import mean, median

import mtwhy
from benchmarks.common import EvaluationSet, print_table
from benchmarks.faults import FAULTS, spoil

# Systems that translate so little that there is nothing to spoil.
BROKEN = {"CycleL", "TSU-HITs"}
MANY = 6
SETS = "wmt22-de-en", "wmt24-en-es", "wmt24-en-zh"
HEADER = [
    "Trials",
    "Count",
    "Right cause first",
    "Median error",
    "Against another system",
    "Of those, within 20%",
]


@dataclass(frozen=True)
class Trial:
    test_set: str
    cause: str
    shape: str
    many: bool
    first: bool
    own_error: float
    """Relative to the true loss, against the unspoilt system."""
    other_error: float
    """The same for the cause's movement against a different system."""


def points(
    data: EvaluationSet, systems: dict[str, list[str]], name: str, baseline: str, encoder: bool
) -> dict[str, float]:
    options = {"languages": data.languages, "baseline": baseline, "metrics": ["bleu"], "resamples": 100}
    result = mtwhy.explain(
        systems, data.reference, data.source, threads=1, encoder=encoder, check_errors=False, **options
    )
    causes = next(system.causes["bleu"] for system in result.systems if system.name == name)
    return {cause: found.points for cause, found in causes.items()}


def sampled(data: EvaluationSet, segments: int, seed: int) -> EvaluationSet:
    lines = sorted(random.Random(seed).sample(range(len(data.source)), min(segments, len(data.source))))

    def some(text: list[str]) -> list[str]:
        return [text[line] for line in lines]

    systems = {name: some(text) for name, text in data.systems.items()}
    return replace(data, source=some(data.source), reference=some(data.reference), systems=systems)


def trials(name: str, seed: int, segments: int | None = None, encoder: bool = False) -> Iterator[Trial]:
    data, rng = EvaluationSet.read(name), random.Random(f"{name} {seed}")
    data = sampled(data, segments, seed) if segments else data
    for cause, shapes in FAULTS.items():
        for shape in shapes:
            sound, other, *rest = rng.sample(sorted(set(data.systems) - BROKEN), MANY)
            share, many = rng.uniform(0.05, 0.25), rng.random() < 0.3
            texts = {name: data.systems[name] for name in (sound, other, *rest)}
            spaced = not data.languages.endswith("zh")
            texts["spoilt"] = spoil(
                texts[sound], data.source, cause, shape, share, rng.getrandbits(32), spaced
            )
            own, moved, unmoved = (
                points(data, texts if many else {one: texts[one], two: texts[two]}, one, two, encoder)
                for one, two in (("spoilt", sound), ("spoilt", other), (sound, other))
            )
            loss = sum(own.values())
            first = max(own, key=lambda found: abs(own[found])) == cause
            yield Trial(
                name,
                cause,
                shape,
                many,
                first,
                own[cause] / loss - 1,
                (moved[cause] - unmoved[cause]) / loss - 1,
            )


def row(label: str, found: list[Trial]) -> list[object]:
    return [
        label,
        len(found),
        f"{mean(trial.first for trial in found):.0%}",
        f"{median(abs(trial.own_error) for trial in found):.1%}",
        f"{median(abs(trial.other_error) for trial in found):.1%}",
        f"{mean(abs(trial.other_error) <= 0.2 for trial in found):.0%}",
    ]


def main(seeds: str = "1", *names: str) -> None:
    names = names or SETS
    with tempfile.TemporaryDirectory() as store:
        os.environ["MTWHY_STORE"] = store
        found = [trial for seed in seeds.split(",") for name in names for trial in trials(name, int(seed))]
    groups: dict[str, list[Trial]] = {"all": found}
    for label in (
        lambda t: t.cause,
        lambda t: t.test_set,
        lambda t: f"{MANY + 1} systems given" if t.many else "2 systems given",
        lambda t: f"{t.cause}: {t.shape}",
    ):
        for trial in found:
            groups.setdefault(label(trial), []).append(trial)
    print_table(HEADER, (row(label, group) for label, group in groups.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
