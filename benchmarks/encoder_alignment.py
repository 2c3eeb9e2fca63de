"""`align --encoder`: its accuracy, and its speed beside SimAlign with the same model.

python -m benchmarks.encoder_alignment accuracy
python -m benchmarks.encoder_alignment speed PYTHON_WITH_SIMALIGN
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np

import mtwhy
from benchmarks.align_sets import AlignmentSet
from benchmarks.common import DATA, command_cost, lines_of, print_table, program
from mtwhy.alignment.links import Links
from mtwhy.alignment.pharaoh import parse_links
from mtwhy.specs.neural import EncoderOptions

FEW = 10


def sets() -> dict[str, AlignmentSet]:
    """No setting was chosen on the last two."""
    found = {name: AlignmentSet.read(name, cased=True) for name in ("xl-es", "xl-it", "xl-ru", "hans0k")}
    rows = [line.split("\t") for line in lines_of(DATA / "align" / "ro-en" / "test.tsv")]
    return found | {"en-ro": AlignmentSet([row[0] for row in rows], [row[1] for row in rows], {"test": rows})}


def accuracy(folder: Path) -> None:
    def error_rate(data: AlignmentSet, starts: range, encoder: bool) -> str:
        parts = (slice(start, start + starts.step) for start in starts)
        results = [
            mtwhy.align(data.source[part], data.target[part], encoder=encoder, threads=1) for part in parts
        ]
        return f"{data.error_rate(Links.join([Links.of(result.links) for result in results]), 'test'):.1f}"

    def row(name: str, data: AlignmentSet) -> list[str]:
        whole, in_tens = range(0, 1, len(data.source)), range(0, len(data.gold["test"]), FEW)
        rates = [
            error_rate(data, starts, encoder) for starts in (whole, in_tens) for encoder in (False, True)
        ]
        return [name, f"{len(data.source):,}", *rates]

    header = ["Test AER", "Pairs", "Default", "`--encoder`", f"Default, {FEW} pairs at a time", "`--encoder`"]
    print_table(header, (row(name, data) for name, data in sets().items()))


def speed(folder: Path, peer_python: str) -> None:
    """Whole commands, on one thread, for the pairs that have gold links."""
    whole, links = AlignmentSet.read("xl-es", cased=True), folder / "links.txt"
    labelled = sum(map(len, whole.gold.values()))
    data = AlignmentSet(whole.source[:labelled], whole.target[:labelled], whole.gold)
    files, model = data.write(folder), EncoderOptions().encoder_model
    lengths = [np.array([len(line.split()) for line in side]) for side in (data.source, data.target)]
    own = [program("mtwhy"), "align", *files, "--encoder", "--threads", 1, "-o", links]
    commands = {
        "`mtwhy align --encoder`": own,
        "The same with `--precision fp32`": [*own, "--precision", "fp32"],
        "SimAlign": [peer_python, Path(__file__).with_name("simalign_peer.py"), model, *files, links],
    }

    def row(name: str) -> list[str]:
        cost = command_cost(commands[name], OMP_NUM_THREADS="1")
        error_rate = data.error_rate(parse_links(name, lines_of(links), *lengths), "test")
        return [name, f"{cost.cpu:.1f}", f"{cost.megabytes:,.0f}", f"{error_rate:.1f}"]

    print_table([f"xl-es, {len(data.source):,} pairs", "CPU s", "Peak MB", "Test AER"], map(row, commands))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MTWHY_STORE"] = f"{scratch}/store"
        {"accuracy": accuracy, "speed": speed}[sys.argv[1]](Path(scratch), *sys.argv[2:])
