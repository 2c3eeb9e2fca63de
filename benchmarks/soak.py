"""Real jobs under random kills: each must end with the result of a local run.

python -m benchmarks.soak [--seed N]
"""

import argparse
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import mtwhy
from benchmarks.common import print_table
from benchmarks.service import write_input
from tests.service.cluster import Cluster, Part

JOBS, AT_ONCE = 20, 4
LEAST_KILLS, KILLS_PER_JOB = 50, 3
VICTIMS = ("worker's child", "worker", "aggregator's child", "aggregator", "Redis", "Redis, wiped")
LONGEST_GAP, DEADLINE = 1.5, 420


def strike(cluster: Cluster, victim: str, chance: random.Random) -> bool:
    """Kills with SIGKILL, and restarts as a supervisor would. False if there was none to kill."""
    if victim.startswith("Redis"):
        cluster.running("redis")[0].kill()
        if victim.endswith("wiped"):
            for path in cluster.folder.glob("appendonly*/*"):
                path.unlink()
        time.sleep(chance.uniform(0, 1))
        cluster.start_redis().ready()
        return True
    name = victim.removesuffix("'s child")
    # Only parts that have come up, since killing one that is starting tests nothing.
    parts: list[Part] = [part for part in cluster.running(name) if f"{name} ready" in part.log]
    if name != victim:
        if children := [pid for part in parts for pid in part.children()]:
            with suppress(ProcessLookupError):
                os.kill(chance.choice(children), signal.SIGKILL)
                return True
        return False
    if parts:
        chance.choice(parts).kill()
        (cluster.start_worker if name == "worker" else cluster.start_aggregator)()
    return bool(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    chance = random.Random(parser.parse_args().seed)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["MTWHY_STORE"] = str(folder / "local")
        jobs = [
            ("explain" if n % 2 else "score", write_input(folder / str(n), 1 if n % 2 else 4, 4, seed=n))
            for n in range(JOBS)
        ]
        expected = [mtwhy.run(job, **files).to_json() for job, files in jobs]

        with Cluster(folder / "cluster", lease=2).up(workers=2, aggregators=2) as cluster:
            client, ids, kills, started = cluster.client, [], Counter[str](), time.monotonic()
            while time.monotonic() < started + DEADLINE:
                unfinished = sum(not status.finished for status in client.jobs())
                kill_due = kills.total() < KILLS_PER_JOB * len(ids)
                if unfinished and kill_due:
                    victim = chance.choice(VICTIMS)
                    kills[victim] += strike(cluster, victim, chance)
                    time.sleep(chance.uniform(0, LONGEST_GAP))
                elif len(ids) < JOBS and unfinished < AT_ONCE:
                    job, files = jobs[len(ids)]
                    ids.append(client.submit(job, **files).id)
                elif unfinished:
                    time.sleep(0.1)
                else:
                    break
            seconds, statuses = time.monotonic() - started, [client.status(id) for id in ids]
            right = sum(
                status.state == "done" and client.files(status.id)["result.json"]() == result
                for status, result in zip(statuses, expected, strict=False)
            )
            starts = [line.split("key=")[1].split()[0] for line in _lines(cluster, "worker", " started: ")]
            job_starts = len(_lines(cluster, "aggregator", " started: "))

    print_table(
        ["Killed", "Times"], [*((victim, kills[victim]) for victim in VICTIMS), ("all", kills.total())]
    )
    print_table(
        ["Jobs", "Equal to a local run", "Job starts", "Tasks", "Task starts", "Seconds"],
        [[JOBS, right, job_starts, len(set(starts)), len(starts), f"{seconds:.0f}"]],
    )
    for status in statuses:
        if status.state != "done":
            print(f"{status.id} is {status.state}: {status.error}")
    sys.exit(right < JOBS or kills.total() < LEAST_KILLS)


def _lines(cluster: Cluster, name: str, words: str) -> list[str]:
    return [line for line in cluster.log(name).splitlines() if words in line]


if __name__ == "__main__":
    main()
