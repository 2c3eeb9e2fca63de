"""What each optional feature, and tuning the aligner, does to English-Spanish translation of Tatoeba.

python -m benchmarks.effects [PAIRS]
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import mtwhy
from benchmarks.common import DATA, lines_of, print_table
from mtwhy.results.score import Score

PAIRS, DEV_PAIRS, SAMPLE = 20_000, 1000, 2500
SEARCH = {"population": 6, "generations": 3}
FEATURES: dict[str, dict[str, Any]] = {
    "Baseline": {},
    "Baseline, another MERT seed": {"seed": 1},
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
        f"{change.value:+.2f} [{change.low:+.2f}, {change.high:+.2f}]" if change else "",
    ]


def rows(pairs: int, folder: Path) -> Iterator[list[str]]:
    text, dev, test = read("train", pairs), read("dev", DEV_PAIRS), read("test")
    outputs: dict[str, list[str]] = {}
    for experiments in FEATURES.items(), tuned_aligners(text, folder):
        for name, options in experiments:
            system = mtwhy.train(*text, dev=dev, languages="en-es", moses_files=False, **options)
            found = mtwhy.translate(system, test[0]).translations
            outputs["this" if outputs else "baseline"] = found
            scored = mtwhy.score(outputs, [test[1]], metrics=["bleu", "mwer"], baseline="baseline")
            scores = scored.systems[-1].scores
            yield [name, f"{max(system.dev_scores):.2f}", *cells(scores["bleu"]), *cells(scores["mwer"])]


def main() -> None:
    pairs = int(sys.argv[1]) if sys.argv[1:] else PAIRS
    print(
        f"{pairs:,} training pairs, {DEV_PAIRS:,} for MERT, and the whole test set. Aligner searches have "
        f"{SEARCH['generations']} generations of {SEARCH['population']}. Changes have paired 95% intervals.\n"
    )
    with tempfile.TemporaryDirectory() as folder:
        os.environ.setdefault("MTWHY_STORE", f"{folder}/store")
        print_table(["System", "Dev BLEU", "BLEU", "Change", "mWER", "Change"], rows(pairs, Path(folder)))


if __name__ == "__main__":
    main()
