"""One job, in a process of its own, from its record to its outcome."""

import logging
import time
from contextlib import suppress

from pydantic_core import to_json
from redis import RedisError

from mtwhy.errors import MtwhyError
from mtwhy.jobs import find_job
from mtwhy.results.status import Outcome, Stage, Submission
from mtwhy.runtime.records import Records, failure
from mtwhy.runtime.store import Store
from mtwhy.specs.catalog import find_kind
from mtwhy_workers.board import MOST_STARTS, Board
from mtwhy_workers.runner import CeleryRunner
from mtwhy_workers.settings import Settings
from mtwhy_workers.worker import describe

_REPORT_SECONDS = 0.2

log = logging.getLogger("mtwhy.aggregator")


class _WithdrawnError(Exception):
    """The job was cancelled, deleted, or finished by another aggregator."""


class JobRun:
    def __init__(self, submission: Submission, settings: Settings) -> None:
        self.id, self.submission, self.settings = submission.id, submission, settings
        self.board, self.store = Board(settings), Store()
        self.records = Records(self.store.volume)
        self.stages: dict[str, Stage] = {}
        self.inputs = ", ".join(submission.inputs[:10])
        self._report_due = 0.0

    def run(self) -> None:
        try:
            if held := self.board.held_outcome(self.id):
                self._fail(held)
            elif self.board.count_start(self.id, self.id) > MOST_STARTS:
                raise MtwhyError(
                    f"The job was started {MOST_STARTS} times, and each time its process died with no "
                    f"progress. Give the aggregator more memory. Its inputs: {self.inputs}."
                )
            else:
                self._compute()
        except _WithdrawnError:
            log.info("job=%s withdrawn", self.id)
        except RedisError as error:
            log.warning("job=%s left for later: %s", self.id, error)
        except Exception as error:
            log.error("job=%s failed: %s", self.id, error, exc_info=not isinstance(error, MtwhyError))
            message = describe(error)
            if not isinstance(error, MtwhyError):
                message = f"The job failed on {self.inputs}: {message}."
            self._fail(failure(message, list(self.stages.values())))
        if not self.records.exists(self.id):  # deleted while it ran: free what it has stored since
            self.records.note_uses(self.id, self.store.used)
            self.records.delete(self.id)

    def _compute(self) -> None:
        log.info("job=%s started: %s", self.id, self.submission.job)
        kind = find_kind(self.submission.job)
        job, spec = find_job(kind.name), kind.validate(self.submission.options)
        runner = CeleryRunner(self.id, self.store, self.board, self.settings, self._report, self._protect)
        result = job.run(spec, runner)
        self._protect()
        content, stages = to_json(result), list(self.stages.values())
        self.records.complete(self.id, content, job.files(result), stages, job.headline(result))
        log.info("job=%s done", self.id)

    def _fail(self, outcome: Outcome) -> None:
        try:
            self.records.finish(self.id, outcome)
        except OSError:
            self.board.hold_outcome(self.id, outcome)

    def _protect(self) -> None:
        self._check_wanted()
        self.records.note_uses(self.id, self.store.used)

    def _check_wanted(self) -> None:
        if not self.records.is_unfinished(self.id):
            raise _WithdrawnError

    def _report(self, stage: str, done: int, total: int) -> None:
        earlier = self.stages.get(stage)
        self.stages[stage] = Stage(name=stage, done=done, total=total)
        if not earlier or done == total or time.monotonic() >= self._report_due:
            self._report_due = time.monotonic() + _REPORT_SECONDS
            self._check_wanted()
            with suppress(RedisError):
                self.board.show_stages(self.id, list(self.stages.values()))
