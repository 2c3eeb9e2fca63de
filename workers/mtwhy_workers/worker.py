"""A worker: takes a task's lease, computes it unless it is stored, and says how it went."""

import logging
import time
from contextlib import suppress
from functools import cache
from typing import Any

from celery.signals import worker_ready
from redis import RedisError
from threadpoolctl import threadpool_limits

from mtwhy.errors import MtwhyError
from mtwhy.runtime.records import Records
from mtwhy.runtime.store import LostResultError, Store
from mtwhy.runtime.tasks import Call, code_fingerprint, execute
from mtwhy_workers.app import RUN, create_app
from mtwhy_workers.board import MOST_STARTS, Board
from mtwhy_workers.settings import Settings
from mtwhy_workers.warming import warm_up

LOST_INPUT = "a result that it reads is gone"

log = logging.getLogger("mtwhy.worker")


def serve(settings: Settings, slots: int) -> None:
    """Runs until SIGTERM, and then finishes the tasks in hand."""

    @cache  # made in each child, since connections do not survive a fork
    def connections() -> tuple[Board, Store]:
        return Board(settings), Store()

    def run(job: str, ticket: int, code: str, call: dict[str, Any]) -> None:
        try:
            handle(*connections(), job, ticket, code, Call(**call))
        except (RedisError, OSError) as error:
            log.warning("job=%s left a task to be sent again: %s", job, error)

    app = create_app(settings)
    app.task(name=RUN)(run)
    worker_ready.connect(lambda **_: log.info("worker ready"), weak=False)
    warm_up()
    quiet = ["--without-mingle", "--without-gossip", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--pool=prefork", f"--concurrency={slots}", *quiet])


def handle(board: Board, store: Store, job: str, ticket: int, code: str, call: Call[Any]) -> None:
    key, records = call.key_under(code), Records(store.volume)
    board.note_received(ticket)
    token = board.take_lease(key)
    if token is None:
        return
    with board.keeping_lease(key, token):
        if store.has(key) or not records.is_unfinished(job) or board.count_start(key) > MOST_STARTS:
            return
        label = f"job={job} task={call.task} key={key[:12]}"
        log.info("%s started: %r", label, call.about)
        started = time.perf_counter()
        failure = _attempt(call, code, store, label)
        seconds = time.perf_counter() - started
        log.info("%s %s in %.2f s", label, "failed" if failure else "done", seconds)
        if not records.exists(job):  # deleted meanwhile, so nothing else would free this
            store.volume.remove(store.result_name(key))
        with suppress(RedisError):
            board.note_end(call.task, key, seconds, failure)
    store.used.clear()


def _attempt(call: Call[Any], code: str, store: Store, label: str) -> str | None:
    """Why it failed, if it did."""
    if code != code_fingerprint():
        return "a worker runs another version of mtwhy or its libraries; upgrade all parts together"
    try:
        with threadpool_limits(1):
            execute(call, store)
    except LostResultError:
        return LOST_INPUT
    except Exception as error:
        log.exception("%s raised", label)
        return describe(error)
    return None


def describe(error: Exception) -> str:
    """For the job's status, which shows no path of the server."""
    if isinstance(error, OSError):
        return f"the store cannot be used ({error.strerror or type(error).__name__})"
    return str(error) if isinstance(error, MtwhyError) else f"{type(error).__name__}: {error}"
