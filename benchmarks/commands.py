"""Whole commands beside sacreBLEU and compare-mt, with an empty store.

python -m benchmarks.commands [COMPARE_MT]

Give a compare-mt in an environment of its own. Beside mtwhy it imports SciPy too, and is slower.
"""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import starmap
from pathlib import Path

import sacrebleu

import mtwhy
from benchmarks.common import DATA, Cost, EvaluationSet, command_cost, cpu_seconds, print_table, program


def best(command: Sequence[object], repeats: int = 3) -> Cost:
    return min((command_cost(command) for _ in range(repeats)), key=lambda cost: cost.cpu)


def rows(scratch: Path, peer: object) -> Iterator[list[object]]:
    folder = DATA / "eval" / "wmt22-de-en"
    reference, systems = folder / "references" / "A.txt", sorted((folder / "systems").iterdir())
    two = [folder / "systems" / "Online-A.txt", folder / "systems" / "LT22.txt"]
    score = [program("mtwhy"), "score", "-r", reference, "-l", "de-en"]
    explain = [program("mtwhy"), "explain", *score[2:], "-s", folder / "source.txt", "-o", scratch / "out"]

    def row(label: str, cost: Cost, peer: Cost | None = None) -> list[object]:
        ratio = f"{peer.cpu / cost.cpu:.1f}x" if peer else ""
        return [label, f"{cost.cpu:.2f}", f"{cost.wall:.2f}", f"{cost.megabytes:.0f}", ratio]

    first = command_cost([*explain, *systems], MTWHY_CACHE=str(scratch / "cache"))
    yield row("`mtwhy explain`, nine systems, first run after install", first)
    all_three = best([program("sacrebleu"), reference, "-i", *systems, "-m", "bleu", "chrf", "ter"], 1)
    yield row("sacreBLEU: BLEU, chrF and TER, nine systems", all_three)
    yield row("`mtwhy score`, the same", best([*score, *systems]), all_three)
    yield row("`mtwhy explain`, nine systems", best([*explain, *systems]), all_three)
    compare_mt = best([peer, reference, *two, "--output_directory", scratch / "report"])
    yield row("compare-mt's report, two systems", compare_mt)
    yield row("`mtwhy explain`, the same two", best([*explain, *two]), compare_mt)
    bleu = best([program("sacrebleu"), reference, "-i", two[0]], 7)
    yield row("sacreBLEU: BLEU, one system", bleu)
    yield row("`mtwhy score -m bleu`, the same", best([*score, "-m", "bleu", two[0]], 7), bleu)
    yield row("`mtwhy --help`", best([program("mtwhy"), "--help"]))


def batches() -> Iterator[list[object]]:
    """BLEU on 32 segments at a time, as in a training loop."""
    data = EvaluationSet.read("wmt22-de-en")
    outputs = data.systems["Online-A"]
    pairs = [(outputs[at : at + 32], data.reference[at : at + 32]) for at in range(0, len(outputs), 32)]
    scorers = {
        "`sacrebleu.corpus_bleu`": lambda texts, reference: sacrebleu.corpus_bleu(texts, [reference]),
        "`mtwhy.corpus_score`": mtwhy.corpus_score,
    }
    for name, scorer in scorers.items():
        scorer(*pairs[0])  # loads what it needs
        # Once over each batch: sacreBLEU remembers the lines that it has tokenised.
        seconds = cpu_seconds(partial(list, starmap(scorer, pairs[1:])), repeats=1)
        yield [name, f"{1000 * seconds / len(pairs[1:]):.2f}"]


if __name__ == "__main__":
    print_table(["Function", "CPU ms for 32 segments"], batches())
    with tempfile.TemporaryDirectory() as scratch:
        measured = rows(Path(scratch), sys.argv[1] if sys.argv[1:] else program("compare-mt"))
        print_table(["Command", "CPU s", "Wall s", "Peak MB", "Faster than the peer"], measured)
