"""`mtwhy overview` on more and more results of `explain`. It reads folders, so it has no HTTP form."""

import os
import shutil
import tempfile
from functools import partial
from pathlib import Path

import mtwhy
from benchmarks.common import command_cost, cpu_seconds, print_table, program
from benchmarks.workloads import Workloads


def row(result: Path, count: int) -> list[object]:
    copies = [result.with_name(f"{count}-{number}") for number in range(count)]
    for copy in copies:
        shutil.copytree(result, copy, copy_function=os.link)
    page = result.with_name("overview")
    cost = command_cost([program("mtwhy"), "overview", *copies, "-o", page])
    in_python = cpu_seconds(partial(mtwhy.overview, copies, page), repeats=1)
    return [count, f"{cost.cpu:.1f}", f"{in_python:.1f}", f"{cost.megabytes:.0f}"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MTWHY_STORE"], result = f"{scratch}/store", Path(scratch, "result")
        mtwhy.explain(**Workloads(Path(scratch)).explain(2000), output=result)
        header = ["Results", "Command line, CPU s", "Python, CPU s", "Command line, MB"]
        print_table(header, (row(result, count) for count in (2, 10, 100)))
