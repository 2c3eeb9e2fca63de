"""What each optional feature, and tuning the aligner, does to English-Spanish translation.

python -m benchmarks.effects [tatoeba] [europarl]
"""

import html
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

import mtwhy
from benchmarks.common import DATA, lines_of, print_table
from mtwhy.results.score import Score

PAIRS, DEV_PAIRS, SAMPLE = 20_000, 1000, 2500
SEEDS = (1, 2, 3)
SEARCH = {"population": 6, "generations": 3}
FEATURES: dict[str, dict[str, Any]] = {
    "Baseline": {},
    "Target gaps": {"target_gaps": True},
    "Source entropy": {"source_entropy": True},
    "POS language model": {"tag_model": True},
    "Verb classes": {"verb_classes": True, "generalise_verbs": False},
    "Verb classes, generalised": {"verb_classes": True},
}

Pairs = tuple[list[str], list[str]]


def read(split: str, most: int | None = None) -> Pairs:
    source, target = (
        lines_of(DATA / "align" / "es-en" / f"tatoeba.{split}.{end}.gz") for end in ("en", "es")
    )
    rows = np.sort(np.random.default_rng(0).permutation(len(source))[:most])
    return [source[row] for row in rows], [target[row] for row in rows]


def europarl() -> tuple[Pairs, Pairs, Pairs]:
    """Training, development and test pairs. They stand for the talk's large task: long, formal sentences."""
    source, target = (
        [html.unescape(line) for line in lines_of(DATA / "align" / "es-en" / f"europarl20k.{end}.gz")]
        for end in ("en", "es")
    )
    text, dev, test = (
        (source[part], target[part]) for part in (slice(2000, None), slice(1500, 2000), slice(1500))
    )
    return text, dev, test


def tuned_aligners(text: Pairs, folder: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Nabhan and Rafea's three experiments. The fittest settings are used, adopted or not."""
    searches: dict[str, dict[str, Any]] = {
        f"BLEU on {SAMPLE:,} pairs": {"fitness": "bleu", "sample": SAMPLE},
        "perplexity on all": {"fitness": "perplexity"},
        "perplexity from BLEU's settings": {"fitness": "perplexity", "start": folder / "0" / "fittest.json"},
    }
    for number, (name, options) in enumerate(searches.items()):
        output = folder / str(number)
        result = mtwhy.tune(*text, languages="en-es", tokenize=True, output=output, **SEARCH, **options)
        yield f"Aligner by {name} ({result.verdict})", {"settings": output / "fittest.json"}


def cells(score: Score) -> list[str]:
    change = score.difference
    return [
        f"{score.value:.2f}",
        f"{change.value:+.2f} ({change.low:+.2f} to {change.high:+.2f})" if change else "",
    ]


def rows(
    text: Pairs, dev: Pairs, test: Pairs, experiments: Iterable[tuple[str, dict[str, Any]]]
) -> Iterator[list[str]]:
    """Each system is tuned once for each seed. A test segment is resampled with all its translations."""
    outputs: dict[str, list[str]] = {}
    shared = {"dev": dev, "languages": "en-es", "moses_files": False}
    documents = [f"test\t{line}" for line in range(len(test[0]))] * len(SEEDS)
    for name, options in experiments:
        systems = [mtwhy.train(*text, seed=seed, **shared, **options) for seed in SEEDS]
        found = [line for system in systems for line in mtwhy.translate(system, test[0]).translations]
        outputs["this" if outputs else "baseline"] = found
        scored = mtwhy.score(
            outputs,
            [test[1] * len(SEEDS)],
            metrics=["bleu", "mwer"],
            baseline="baseline",
            documents=documents,
        )
        scores, on_dev = scored.systems[-1].scores, np.mean([max(system.dev_scores) for system in systems])
        yield [name, f"{on_dev:.2f}", *cells(scores["bleu"]), *cells(scores["mwer"])]


def main(folder: Path, tasks: list[str]) -> None:
    columns = ["Dev BLEU", "BLEU", "Change", "mWER", "Change"]
    if "tatoeba" in tasks:
        text = read("train", PAIRS)
        experiments = chain(FEATURES.items(), tuned_aligners(text, folder))
        print_table(["Tatoeba", *columns], rows(text, read("dev", DEV_PAIRS), read("test"), experiments))
    if "europarl" in tasks:
        chosen = [(name, FEATURES[name]) for name in ("Baseline", "Verb classes, generalised")]
        print_table(["Europarl", *columns], rows(*europarl(), chosen))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MTWHY_STORE"] = f"{scratch}/store"
        main(Path(scratch), sys.argv[1:] or ["tatoeba", "europarl"])
