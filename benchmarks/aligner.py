"""The aligner's accuracy, and its whole command beside eflomal's.

python -m benchmarks.aligner [accuracy] [speed] [ibm] [million]
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import mtwhy
from benchmarks.align_sets import SETS, AlignmentSet
from benchmarks.common import Cost, command_cost, lines_of, print_table, program
from mtwhy.alignment.links import Links
from mtwhy.alignment.pharaoh import parse_links
from mtwhy.alignment.symmetrise import symmetrise

SCHEDULE = "1^5 H^5 3^3 4^3"


def accuracy(folder: Path) -> None:
    def row(name: str) -> list[str]:
        data = AlignmentSet.read(name)
        links = Links.of(mtwhy.align(data.source, data.target).links[:500])
        return [name, *(f"{data.error_rate(links, part):.1f}" for part in ("dev", "test"))]

    print_table(["Set", "AER, dev", "AER, test"], map(row, SETS))


def read_links(data: AlignmentSet, path: Path) -> Links:
    lines = lines_of(path)[:500]
    return parse_links(
        path.name,
        lines,
        *(np.array([len(line.split()) for line in side[:500]]) for side in (data.source, data.target)),
    )


def cells(cost: Cost) -> list[str]:
    return [f"{cost.cpu:.1f}", f"{cost.wall:.1f}", f"{cost.megabytes:.0f}"]


def speed(folder: Path) -> None:
    data = AlignmentSet.read("hans100k")
    source, target = data.write(folder)
    forward, reverse, links = (folder / name for name in ("forward", "reverse", "links"))

    def rows() -> Iterator[list[str]]:
        eflomal = [
            program("eflomal-align"),
            "-s",
            source,
            "-t",
            target,
            "-f",
            forward,
            "-r",
            reverse,
            "--overwrite",
        ]
        peer = command_cost(eflomal, OMP_NUM_THREADS="1")
        directions = read_links(data, forward), read_links(data, reverse)
        best = min(
            data.error_rate(symmetrise(*directions, way), "test")
            for way in ("intersection", "grow-diag-final-and")
        )
        yield ["eflomal, one thread", *cells(peer), f"{best:.1f}"]
        for threads in 1, 2:
            command = [program("mtwhy"), "align", source, target, "-o", links, "--threads", threads]
            cost = min((command_cost(command) for _ in range(2)), key=lambda cost: cost.wall)
            yield [
                f"`mtwhy align --threads {threads}`",
                *cells(cost),
                f"{data.error_rate(read_links(data, links), 'test'):.1f}",
            ]

        cost = command_cost([*command[:-1], 1, "--schedule", SCHEDULE, "--symmetrize", "intersection"])
        yield [
            f"`--schedule '{SCHEDULE}'`",
            *cells(cost),
            f"{data.error_rate(read_links(data, links), 'test'):.1f}",
        ]

    print_table(["hans100k", "CPU s", "Wall s", "Peak MB", "AER, test"], rows())


def ibm(folder: Path) -> None:
    def row(name: str) -> list[str]:
        data, links = AlignmentSet.read(name), folder / "links"
        files = data.write(folder)
        command = [
            program("mtwhy"),
            "align",
            *files,
            "--schedule",
            SCHEDULE,
            "-o",
            links,
            "--save-model",
            folder / "model",
        ]
        cost, grown = command_cost(command), read_links(data, links)
        shared = mtwhy.align(
            data.source[:500], data.target[:500], model=folder / "model", symmetrize="intersection"
        )
        return [
            name,
            *cells(cost),
            *(f"{data.error_rate(found, 'test'):.1f}" for found in (grown, Links.of(shared.links))),
        ]

    print_table(
        [f"`{SCHEDULE}`", "CPU s", "Wall s", "Peak MB", "grow-diag-final-and", "Intersection"],
        map(row, ("xl-es", "hans100k")),
    )


def million(folder: Path) -> None:
    """All 261,000 Hansards pairs four times, each time with a vocabulary of its own."""
    data = AlignmentSet.read("hans300k")
    sides = (
        [" ".join(mark + word for word in line.split()) for mark in ("", "q", "w", "z") for line in side]
        for side in (data.source, data.target)
    )
    files = AlignmentSet(*sides, {}).write(folder)
    cost = command_cost([program("mtwhy"), "align", *files, "-o", folder / "links"])
    print_table(["Pairs", "CPU s", "Wall s", "Peak MB"], [[f"{4 * len(data.source):,}", *cells(cost)]])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, speed, ibm, million)}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MTWHY_STORE"] = f"{scratch}/store"
        for chosen in sys.argv[1:] or parts:
            parts[chosen](Path(scratch))
