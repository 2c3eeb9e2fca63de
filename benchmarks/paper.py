"""The regression paper on Spanish-English: seven tuned systems that differ only in their word alignment.

python -m benchmarks.paper
"""

import html
import os
import tempfile
from pathlib import Path
from typing import Any

import mtwhy
from benchmarks.common import DATA, lines_of, print_table

TEST_PAIRS, DEV_PAIRS, EVERYDAY_PAIRS = 1200, 200, 10_000
SYSTEMS: dict[str, dict[str, Any]] = {
    **{f"posterior-{value}": {"threshold": value} for value in (0.4, 0.5, 0.6, 0.7)},
    **{name: {"symmetrize": name} for name in ("grow-diag", "grow-diag-final", "grow-diag-final-and")},
}

Pairs = list[tuple[str, str]]


def read(name: str) -> Pairs:
    sides = (
        map(html.unescape, lines_of(DATA / "align" / "es-en" / f"{name}.{end}.gz")) for end in ("es", "en")
    )
    return [(source, target) for source, target in zip(*sides, strict=True) if source and target]


def spread(pairs: Pairs, count: int) -> Pairs:
    return pairs[:: len(pairs) // count][:count]


def sides(pairs: Pairs) -> tuple[list[str], list[str]]:
    return [source for source, _ in pairs], [target for _, target in pairs]


def main(folder: Path) -> None:
    parliament, held_out = read("europarl20k"), TEST_PAIRS + DEV_PAIRS
    train = parliament[held_out:] + spread(read("tatoeba.train"), EVERYDAY_PAIRS)
    dev = parliament[TEST_PAIRS:held_out] + spread(read("newstest2012"), DEV_PAIRS)
    dev += spread(read("tatoeba.dev"), DEV_PAIRS)
    domains = {
        "parliament": parliament[:TEST_PAIRS],
        "news": read("newstest2013")[:TEST_PAIRS],
        "everyday": spread(read("tatoeba.test"), TEST_PAIRS),
    }
    source, reference = sides([pair for pairs in domains.values() for pair in pairs])
    documents = [f"{name}\t{name}-{line // 100}" for name in domains for line in range(TEST_PAIRS)]
    for name, options in SYSTEMS.items():
        system = folder / name
        mtwhy.train(
            *sides(train), dev=sides(dev), languages="es-en", tuning_rounds=4, output=system, **options
        )
        mtwhy.translate(system, source, output=folder / f"{name}.txt", nbest=folder / f"{name}.nbest")
        print(f"Trained and ran {name}.", flush=True)
    result = mtwhy.explain(
        [folder / f"{name}.txt" for name in SYSTEMS],
        [reference],
        source,
        languages="es-en",
        documents=documents,
        metrics=["bleu", "meteor", "ter"],
        phrase_tables=[folder / name / "moses" / "phrase-table.gz" for name in SYSTEMS],
        nbest=[folder / f"{name}.nbest" for name in SYSTEMS],
    )
    print_table(["System", "BLEU"], [[one.name, f"{one.scores['bleu'].value:.2f}"] for one in result.systems])
    differences = {one.target: one for one in result.regression.models if one.question == "differences"}
    rows = [
        [
            model.target,
            str(model.rows),
            *(f"{fit.pearson:.2f}" for fit in (model.leave_one_out, model.held_out)),
            f"{differences[model.target].held_out.pearson:.2f}",
            ", ".join(one.feature for one in differences[model.target].drivers if one.reliable),
        ]
        for model in result.regression.paper_models
        if model.domain is None
    ]
    print_table(["Metric", "Rows", "Row left out", "Sub-document left out", "Differences", "Drivers"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MTWHY_STORE"] = f"{scratch}/store"
        main(Path(scratch))
