"""How often `explain` claims a cause or a driver where there is none.

python -m benchmarks.false_findings [SEEDS]
"""

import os
import random
import sys
import tempfile
from collections.abc import Callable
from itertools import chain

import mtwhy
from benchmarks.common import EvaluationSet, print_table
from mtwhy.results.explain import Explanation

Claims = tuple[bool, bool]
"""Whether a cause is claimed, and whether a driver is."""


def mixed(data: EvaluationSet, rng: random.Random) -> Claims:
    """Two systems, with each segment's two outputs dealt at random. Texts do still differ in difficulty."""
    pair = [data.systems[name] for name in rng.sample(sorted(data.systems), 2)]
    one, two = zip(*(rng.sample(outputs, 2) for outputs in zip(*pair, strict=True)), strict=True)
    result = mtwhy.explain(
        {"one": one, "two": two}, data.reference, data.source, languages=data.languages, threads=1
    )
    return claims(result, [metric.name for metric in result.metrics], ["differences"])


def shuffled(data: EvaluationSet, rng: random.Random) -> Claims:
    """Three systems with their segments' chrF as a user's scores, shuffled over all rows."""
    systems = {name: data.systems[name] for name in random.Random(0).sample(sorted(data.systems), 3)}
    options = {"languages": data.languages, "metrics": ["chrf"], "threads": 1}
    segments = mtwhy.score(systems, data.reference, **options).segments
    values = list(chain.from_iterable(found["chrf"] for found in segments.scores.values()))
    rng.shuffle(values)
    rows = [f"{name}\t{line + 1}\t{values.pop()}" for name in systems for line in range(len(data.source))]
    result = mtwhy.explain(
        systems, data.reference, data.source, scores=["system\tline\tscore", *rows], **options
    )
    return claims(result, ["scores"], ["differences", "difficulty"])


def claims(result: Explanation, targets: list[str], questions: list[str]) -> Claims:
    tables = [table for system in result.systems for table in (system.causes, system.word_choice)]
    models = [
        model for model in result.regression.models if model.target in targets and model.question in questions
    ]
    return (
        any(
            points.reliable
            for table in tables
            for target in targets
            for points in table.get(target, {}).values()
        ),
        any(model.reliable or any(driver.reliable for driver in model.drivers) for model in models),
    )


def row(trial: Callable[[EvaluationSet, random.Random], Claims], seeds: int) -> list[object]:
    sets = [EvaluationSet.read(name) for name in ("wmt22-de-en", "wmt24-en-es")]
    with tempfile.TemporaryDirectory() as store:
        os.environ["MTWHY_STORE"] = store
        found = [trial(sets[seed % 2], random.Random(seed)) for seed in range(seeds)]
    return [trial.__name__, seeds, *map(sum, zip(*found, strict=True)), sum(map(any, found))]


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 200
    print_table(
        ["Null", "Seeds", "A cause", "A driver", "Either"], (row(t, count) for t in (mixed, shuffled))
    )
