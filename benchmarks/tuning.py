"""What tuning gains, how long the paper's search takes, and how it spreads over workers.

python -m benchmarks.tuning [effects] [paper] [workers] [--sets A B] [--pairs N] [--part dev] [-- OPTIONS]
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import mtwhy
from benchmarks.align_sets import SETS, AlignmentSet
from benchmarks.common import command_cost, print_table, program
from mtwhy.results.tune import Tuning
from mtwhy_workers.warming import warm_up
from tests.service.cluster import Cluster


def tuned(files: tuple[Path, Path], output: Path, *options: object) -> tuple[Tuning, float, float]:
    """The whole command, with an empty store: its result, its CPU time and its wall time."""
    cost = command_cost([program("mtwhy"), "tune", *files, "-o", output, *options])
    return Tuning.model_validate_json((output / "result.json").read_bytes()), cost.cpu, cost.wall


def error_rate(files: tuple[Path, Path], part: str, **options: object) -> float:
    accuracy = mtwhy.align(*files, gold=files[0].with_name(f"{part}.tsv"), **options).accuracy
    assert accuracy
    return accuracy.aer.value


def changes(files: tuple[Path, Path], part: str, output: Path, result: Tuning) -> list[str]:
    """AER under the starting settings, and its change under the fittest and under settings.json."""
    fittest = json.loads((output / "fittest.json").read_bytes())
    (output / "start.json").write_text(json.dumps(fittest | result.trials[0].values))
    start, *others = (
        error_rate(files, part, settings=output / f"{name}.json") for name in ("start", "fittest", "settings")
    )
    return [f"{start:.2f}", *(f"{other - start:+.2f}" for other in others)]


def effects(folder: Path, sets: list[str], part: str, options: list[str]) -> None:
    """Only the search by AER is given gold links, those of dev. The correlation is over its members."""

    def rows() -> Iterator[list[object]]:
        for name in sets:
            files, output = AlignmentSet.read(name).write(folder / name), folder / "out"
            for fitness in "aer", "perplexity", "held-out":
                gold = ["--gold", folder / name / "dev.tsv"] * (fitness == "aer")
                result, cpu, wall = tuned(files, output, "--fitness", fitness, *gold, *options)
                yield [
                    *(name, result.fitness.label, *changes(files, part, output, result)),
                    *(f"{result.changed_links:.1f}%", result.verdict),
                    "" if result.correlation is None else f"{result.correlation:.2f}",
                    *(f"{cpu:.0f}", f"{wall:.0f}"),
                ]

    header = ["Set", "Fitness", f"AER on {part}", "Fittest", "settings.json", "Links changed", "Verdict"]
    print_table([*header, "Spearman, training perplexity and AER", "CPU s", "Wall s"], rows())


def hansards(folder: Path, pairs: int) -> tuple[tuple[Path, Path], list[object]]:
    """A text with enough to spare for what is held out, and the options of the paper's search on it."""
    files = AlignmentSet.read(f"hans{pairs + 1000}").write(folder / "hansards")
    return files, ["--search", "paper", "--sample", pairs]


def paper(folder: Path, pairs: int, part: str, options: list[str]) -> None:
    files, search = hansards(folder, pairs)
    result, cpu, wall = tuned(files, folder / "paper", *search, "--threads", 2, *options)
    first, best = (result.trials[at].scores["perplexity"] for at in (0, result.best))
    row = {
        "Pairs": f"{result.pairs:,}",
        "Parameters": len(result.parameters),
        "Members": len(result.trials),
        "CPU s": f"{cpu:.0f}",
        "Wall s, two threads": f"{wall:.0f}",
        "Training perplexity": f"{first:.2f} to {best:.2f}",
        "Best scheme": result.trials[result.best].values["schedule"],
        "Verdict": result.verdict,
    }
    header = [*row, f"AER on {part}", "Fittest", "settings.json"]
    print_table(header, [[*row.values(), *changes(files, part, folder / "paper", result)]])


def workers(folder: Path, pairs: int, options: list[str]) -> None:
    """The paper's search, by default over a parameter that shares no stage and one that shares most."""
    files, search = hansards(folder, pairs)
    search += options or ["--parameters", "probsmooth,model4smoothfactor", "--generations", 2]
    local, _, wall = tuned(files, folder / "local", *search, "--threads", 2)
    walls = {}
    for count in 2, 1:
        with Cluster(folder / f"cluster-{count}", lease=30).up(workers=count) as cluster:
            served, _, walls[count] = tuned(files, cluster.folder / "out", *search, "--server", cluster.url)
        if served != local:
            raise RuntimeError(f"{count} workers gave another result than the local run")
    print_table(
        [f"{len(local.trials)} members on {local.pairs:,} pairs, with equal results", "Wall s"],
        [
            ["Local, two threads", f"{wall:.1f}"],
            ["One single-slot worker", f"{walls[1]:.1f}"],
            ["Two single-slot workers", f"{walls[2]:.1f} ({walls[1] / walls[2]:.2f}x)"],
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["effects", "paper", "workers"])
    parser.add_argument("--sets", nargs="+", default=SETS[:4], help="for `effects`")
    parser.add_argument("--pairs", type=int, default=2500, help="for `paper` and `workers`")
    parser.add_argument("--part", choices=["test", "dev"], default="test", help="the gold links to score on")
    words = [*sys.argv[1:], "--"]
    arguments, options = parser.parse_args(words[: words.index("--")]), words[words.index("--") + 1 : -1]
    warm_up()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MTWHY_STORE"] = f"{scratch}/store"
        if "effects" in arguments.parts:
            effects(Path(scratch), arguments.sets, arguments.part, options)
        if "paper" in arguments.parts:
            paper(Path(scratch), arguments.pairs, arguments.part, options)
        if "workers" in arguments.parts:
            workers(Path(scratch), arguments.pairs, options)


if __name__ == "__main__":
    main()
