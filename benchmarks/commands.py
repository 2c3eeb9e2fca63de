"""Whole commands beside sacreBLEU and compare-mt, with an empty store."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.common import DATA, Cost, command_cost, print_table, program


def best(command: Sequence[object], repeats: int = 3) -> Cost:
    return min((command_cost(command) for _ in range(repeats)), key=lambda cost: cost.cpu)


def rows(scratch: Path) -> Iterator[list[object]]:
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
    sacrebleu = best([program("sacrebleu"), reference, "-i", *systems, "-m", "bleu", "chrf", "ter"], 1)
    yield row("sacreBLEU: BLEU, chrF and TER, nine systems", sacrebleu)
    yield row("`mtwhy score`, the same", best([*score, *systems]), sacrebleu)
    yield row("`mtwhy explain`, nine systems", best([*explain, *systems]), sacrebleu)
    compare_mt = best([program("compare-mt"), reference, *two, "--output_directory", scratch / "report"])
    yield row("compare-mt's report, two systems", compare_mt)
    yield row("`mtwhy explain`, the same two", best([*explain, *two]), compare_mt)
    yield row("`mtwhy --help`", best([program("mtwhy"), "--help"]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["Command", "CPU s", "Wall s", "Peak MB", "Faster than the peer"], rows(Path(scratch)))
