"""The service's speed: scaling, overhead against a local run, status calls, task sizes and serial share.

python -m benchmarks.service [shares] [status] [scaling] [--job score] [--copies N]
"""

import argparse
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_json

from benchmarks.common import EvaluationSet, command_cost, print_table, program
from mtwhy.files import in_memory
from mtwhy.inputs import resolve_inputs
from mtwhy.jobs import find_job
from mtwhy.runtime.runner import Runner
from mtwhy.runtime.store import Store
from mtwhy.runtime.tasks import Call, execute
from mtwhy.specs.catalog import JOBS
from mtwhy_workers.warming import warm_up
from tests.service.cluster import Cluster

# Enough for a local run on two cores to take over 30 s.
COPIES = {"score": 40, "explain": 4}
QUEUED_JOBS = 200


def write_input(
    folder: Path, copies: int, systems: int | None = None, seed: int = 0, lines: int | None = None
) -> dict[str, Any]:
    """wmt24-en-es several times over, each time in another order, so that no two shards share a task."""
    data, shuffler = EvaluationSet.read("wmt24-en-es"), random.Random(seed)
    every = range(1, len(data.source))  # the first is a canary
    order = [line for _ in range(copies) for line in shuffler.sample(every, lines or len(every))]
    folder.mkdir(parents=True)

    def write(name: str, segments: list[str]) -> Path:
        path = folder / f"{name}.txt"
        path.write_text("".join(segments[line] + "\n" for line in order), "utf-8")
        return path

    return {
        "source": write("source", data.source),
        "references": write("reference", data.reference),
        "systems": [write(name, segments) for name, segments in list(data.systems.items())[:systems]],
    }


def scaling(folder: Path, job: str, copies: int) -> None:
    """Whole commands, from the files to the written result, each with an empty store."""
    files = write_input(folder / "large", copies)
    command = [program("mtwhy"), job, *files["systems"], "-r", files["references"], "-s", files["source"]]
    local = command_cost([*command, "--threads", 2, "-o", folder / "local"]).wall
    served = {}
    for workers in 2, 1:
        with Cluster(folder / f"cluster-{workers}", lease=30).up(workers=workers) as cluster:
            output = cluster.folder / "out"
            served[workers] = command_cost([*command, "--server", cluster.url, "-o", output]).wall
        if (output / "result.json").read_bytes() != (folder / "local" / "result.json").read_bytes():
            raise RuntimeError(f"{workers} workers gave another result than the local run")
    print(f"`{job}` on {len(files['systems'])} systems, {copies} times wmt24-en-es\n")
    print_table(
        ["Run", "Seconds", "Compared"],
        [
            ["Local, two threads", f"{local:.1f}", ""],
            ["One single-slot worker", f"{served[1]:.1f}", ""],
            [
                "Two single-slot workers",
                f"{served[2]:.1f}",
                f"{served[1] / served[2]:.2f}x as fast as one; {served[2] / local - 1:+.0%} on the local run",
            ],
        ],
    )


def status(folder: Path) -> None:
    with Cluster(folder / "status", lease=30).up(workers=0) as cluster:
        client = cluster.client
        ids = [client.submit("score", systems=[f"a {n}"], references=["a b"]).id for n in range(QUEUED_JOBS)]
        rows = []
        for name, calls, ask in (
            ("One job's status", 1000, lambda: client.status(random.choice(ids))),
            ("The list of all", 200, client.jobs),
        ):
            times = []
            for _ in range(calls):
                started = time.perf_counter()
                ask()
                times.append(1000 * (time.perf_counter() - started))
            rows.append([name, calls, *(f"{ms:.1f}" for ms in np.percentile(times, [50, 99]))])
    print_table([f"With {QUEUED_JOBS} jobs queued", "Calls", "Median ms", "p99 ms"], rows)


class _TimingRunner(Runner):
    """Runs one task after another, and books all CPU time to a task or to a step of the plan."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, lambda stage, done, total: self.book(f"plan, up to: {stage}"))
        self.tasks: dict[str, list[float]] = defaultdict(list)
        self.serial: dict[str, float] = defaultdict(float)
        self._workers_store = Store(store.location)  # so that the plan decodes for itself, as on a server
        self._last = time.process_time()

    def book(self, step: str) -> None:
        self.serial[step] += self._lap()

    def compute(self, calls: Sequence[Call[Any]]) -> Iterator[int]:
        for call in calls:
            execute(call, self._workers_store)
            self.tasks[call.task].append(self._lap())
        yield len(calls)

    def _lap(self) -> float:
        earlier, self._last = self._last, time.process_time()
        return self._last - earlier


def shares(folder: Path, name: str, copies: int) -> None:
    kind, job, store = JOBS[name], find_job(name), Store(str(folder / f"store-{name}"))
    files = write_input(folder / name, copies)
    run = _TimingRunner(store)
    spec = kind.validate(resolve_inputs(kind.spec, files, store.add_input))
    run.book("storing the inputs")
    job.prepare(spec, store)
    run.book("prepare, in the producer")
    prepared = job.prepare(spec, store)
    run.book("prepare, in the aggregator")
    result = job.plan(spec, prepared, run)
    run.book("plan, after the last stage")
    to_json(result)
    run.book("the whole result as JSON")
    for file, render in job.files(result).items():
        in_memory(render())
        run.book(f"rendering {file}")

    total = sum(run.serial.values()) + sum(map(sum, run.tasks.values()))
    serial = run.serial | {f"{task}, one task": sum(own) for task, own in run.tasks.items() if len(own) == 1}
    print(f"`{name}` on {len(files['systems'])} systems, {copies} times wmt24-en-es: {total:.1f} CPU s\n")
    print_table(
        ["Task", "Count", "Median s", "Longest s", "Share"],
        (
            [task, len(own), f"{np.median(own):.3f}", f"{max(own):.3f}", f"{sum(own) / total:.1%}"]
            for task, own in run.tasks.items()
        ),
    )
    print_table(
        ["Serial step", "CPU s", "Share"],
        (
            [step, f"{seconds:.2f}", f"{seconds / total:.1%}"]
            for step, seconds in (*serial.items(), ("all", sum(serial.values())))
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["shares", "status", "scaling"])
    parser.add_argument("--job", choices=COPIES, default="explain", help="the large job of `scaling`")
    parser.add_argument("--copies", type=int, help="how many times the input holds wmt24-en-es")
    arguments = parser.parse_args()
    warm_up()
    with tempfile.TemporaryDirectory() as scratch:
        if "shares" in arguments.parts:
            for job in COPIES:
                shares(Path(scratch), job, arguments.copies or 2)
        if "status" in arguments.parts:
            status(Path(scratch))
        if "scaling" in arguments.parts:
            scaling(Path(scratch), arguments.job, arguments.copies or COPIES[arguments.job])


if __name__ == "__main__":
    main()
