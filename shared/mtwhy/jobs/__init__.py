"""One file per job: its preparation, its tasks and its plan."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Generic, TypeVar, cast

from threadpoolctl import threadpool_limits

from mtwhy.results.base import Record
from mtwhy.runtime.runner import Runner
from mtwhy.runtime.store import Store
from mtwhy.specs.base import Spec

SpecType = TypeVar("SpecType", bound=Spec)
Prepared = TypeVar("Prepared")
Result = TypeVar("Result", bound=Record)


@dataclass(frozen=True)
class Job(Generic[SpecType, Prepared, Result]):
    prepare: Callable[[SpecType, Store], Prepared]
    """Reads, validates, splits and stores the input. Every fault of the input is raised here."""
    plan: Callable[[SpecType, Prepared, Runner], Result]
    """Fans out and gathers. Deterministic, so that after a crash it finds its tasks' results."""
    result: type[Result]

    def run(self, spec: SpecType, runner: Runner) -> Result:
        # How BLAS splits a sum between threads changes its last digits.
        with threadpool_limits(1):
            return self.plan(spec, self.prepare(spec, runner.store), runner)


def find_job(name: str) -> Job[Any, Any, Any]:
    return cast(Job[Any, Any, Any], import_module(f"mtwhy.jobs.{name.replace(' ', '_')}").JOB)
