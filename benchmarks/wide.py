"""Every command through the command line, Python and HTTP: at its least, its usual size and ten times that.

python -m benchmarks.wide [--jobs score "qe train"] [--ways cli python http] [--sizes N ...]
"""

import argparse
import multiprocessing
import os
import re
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import click

import mtwhy
from benchmarks.common import command_cost, print_table, program
from benchmarks.neural_peers import comet_checkpoint
from benchmarks.workloads import MULTILINGUAL_BERT, SMALL_ENCODER, Workloads
from mtwhy.specs.catalog import JOBS
from mtwhy_services.cli.run import WORSE, job_command
from tests.judge.stand_in import StandIn
from tests.service.cluster import Cluster

USUAL = {
    **{"score": 2000, "explain": 2000, "align": 10_000, "tune": 1000, "train": 5000, "translate": 1000},
    **{"qe train": 2500, "qe predict": 2500, "qe evaluate": 2500, "qe ablate": 1000},
    **{"trees train": 1800, "trees parse": 200, "trees distance": 1000, "trees select": 100},
    **{"check": 2000, "explain --scores": 2000, "explain --errors": 2000, "score --judge": 200},
    **{"score -m comet": 100, "explain -m bertscore": 100, "align --encoder": 200, "check --encoder": 100},
    **{"terms": 1000, "entities mask": 1000, "entities unmask": 1000, "qe train --encoder": 600},
}
# These refuse ten segments.
LEAST = {"tune": 50, "train": 50, "qe train": 50, "qe ablate": 50, "qe train --encoder": 300}

Options = dict[str, Any]


def by_command(job: str, options: Options) -> tuple[float, float]:
    words: list[object] = [program("mtwhy"), *job.split()]
    for parameter in job_command(JOBS[job]).params:
        given = options.get(parameter.name or "", [])
        for value in given if isinstance(given, list) else [given]:
            words += [] if isinstance(parameter, click.Argument) else [parameter.opts[0]]
            words += [] if value is True else [value]
    cost = command_cost(words, statuses=(0, WORSE))
    return cost.wall, cost.megabytes


def peak_megabytes(process: int, reset: bool = False) -> float:
    if reset:
        Path(f"/proc/{process}/clear_refs").write_text("5")
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]) / 1024


def _second_call(job: str, first: Options, options: Options) -> tuple[float, float]:
    for given in first, options:
        with tempfile.TemporaryDirectory() as store:
            os.environ["MTWHY_STORE"], started = store, time.perf_counter()
            mtwhy.run(job, **given)
            seconds = time.perf_counter() - started
    return seconds, peak_megabytes(os.getpid())


def by_function(job: str, first: Options, options: Options) -> tuple[float, float]:
    """In a new process, after a small call that loads what the job needs."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_second_call, job, first, options).result()


def by_server(cluster: Cluster, job: str, options: Options) -> tuple[float, float]:
    """From the first upload to the last download. The peak is the largest of any process of the server."""

    def peaks(reset: bool = False) -> Iterator[float]:
        for part in cluster.parts:
            for process in part.process.pid, *part.children():
                with suppress(OSError, IndexError):  # it has ended
                    yield peak_megabytes(process, reset)

    list(peaks(reset=True))
    with ThreadPoolExecutor(1) as pool:
        started, peak = time.perf_counter(), 0.0
        running = pool.submit(lambda: (mtwhy.run(job, **options, server=cluster.url), time.perf_counter())[1])
        while wait([running], 0.5).not_done:
            peak = max(peak, *peaks())
    peak = max(peak, *peaks())
    for status in cluster.client.jobs():  # which empties the store
        cluster.client.delete(status.id)
    return running.result() - started, peak


def rows(folder: Path, commands: list[str], ways: list[str], sizes: list[int]) -> Iterator[list[str]]:
    workloads = Workloads(folder)
    with ExitStack() as services:
        judge = services.enter_context(StandIn())
        os.environ.update(judge.environment)
        if "http" in ways:
            models = [
                "en_core_web_sm",
                "stand-in",
                MULTILINGUAL_BERT,
                SMALL_ENCODER,
                "sentence-transformers/LaBSE",
            ]
            models += [str(comet_checkpoint(folder))] if "score -m comet" in commands else []
            settings = {
                "MTWHY_ALLOWED_MODELS": ",".join(models),
                "MTWHY_MAX_UPLOAD": "1GB",
                **judge.environment,
            }
            cluster = services.enter_context(Cluster(folder / "server", lease=30, **settings).up(slots=2))
            if any(" -m " in command or "--encoder" in command for command in commands):
                cluster.start("worker", [*cluster.program, "worker", "--queue", "neural"]).ready()
        for command in commands:
            job = command.partition(" -")[0]
            least, output = LEAST.get(command, 10), {"output": folder / f"{job}.out"}
            first = workloads.of(command)(least)
            for size in sizes or (least, USUAL[command], 10 * USUAL[command]):
                options = workloads.of(command)(size) | output
                costs = [
                    by_command(job, options)
                    if way == "cli"
                    else by_function(job, first, options)
                    if way == "python"
                    else by_server(cluster, job, options)
                    for way in ways
                ]
                yield [
                    f"`{command}`",
                    f"{size:,}",
                    *(f"{seconds:.1f} s, {peak:,.0f} MB" for seconds, peak in costs),
                ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=USUAL, default=list(USUAL))
    parser.add_argument(
        "--ways", nargs="+", choices=["cli", "python", "http"], default=["cli", "python", "http"]
    )
    parser.add_argument("--sizes", nargs="+", type=int, default=[])
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MTWHY_STORE"] = f"{scratch}/store"
        print_table(
            ["Command", "Segments", *chosen.ways], rows(Path(scratch), chosen.jobs, chosen.ways, chosen.sizes)
        )
