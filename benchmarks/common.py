"""What the benchmarks share: where the data is, how to time things, how to print a table."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mtwhy.corpus.lines import read_segments

DATA = Path(os.environ.get("MTWHY_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float


def program(name: str) -> Path:
    """A command installed beside this Python."""
    return Path(sys.executable).with_name(name)


# A process inherits its parent's peak memory, so a small one in between starts the command.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
_, status, usage = os.wait4(child, 0)
print(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def command_cost(command: Sequence[object], statuses: Sequence[int] = (0,), **environment: str) -> Cost:
    """Runs a command with an empty store, and measures it with its children."""
    with tempfile.TemporaryDirectory() as store:
        variables = {**os.environ, "MTWHY_STORE": store, **environment}
        variables.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program has its bytecode
        words = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
        ran = subprocess.run(words, env=variables, capture_output=True, check=False)
    if ran.returncode not in statuses:
        raise RuntimeError(f"{command[0]} failed:\n{ran.stderr.decode()[-2000:]}")
    return Cost(*map(float, ran.stdout.split()))


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time that `work` takes in this process."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, each row as soon as it is measured."""
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


@dataclass(frozen=True)
class EvaluationSet:
    """One of the WMT sets, as lists of segments."""

    folder: Path
    languages: str
    source: list[str]
    reference: list[str]
    systems: dict[str, list[str]]

    @classmethod
    def read(cls, name: str) -> "EvaluationSet":
        folder = DATA / "eval" / name
        reference = min((folder / "references").iterdir())
        systems = {path.stem: lines_of(path) for path in sorted((folder / "systems").iterdir())}
        return cls(
            folder, name.split("-", 1)[1], lines_of(folder / "source.txt"), lines_of(reference), systems
        )


def lines_of(path: Path) -> list[str]:
    return read_segments(path.name, path.read_bytes())
