"""Runners compute the calls that a job asks for, unless their results are stored already."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from mtwhy.runtime.memory import release_freed_memory
from mtwhy.runtime.store import Store, Stored
from mtwhy.runtime.tasks import Call, execute, find_task

T = TypeVar("T")

Progress = Callable[[str, int, int], None]
"""Hears a stage's name, how many of its calls are done, and how many it has. It cancels by raising."""

_FEW_CALLS = 8
_LONG_STAGE_SECONDS = 1
# joblib keeps idle processes for minutes, and a caller that is itself a child process cannot end before them.
_IDLE_SECONDS = 10
_task_threads: ContextVar[int | None] = ContextVar("task_threads", default=1)


def task_threads() -> int:
    """The threads that the running task may use: one, unless it runs alone."""
    return _task_threads.get() or usable_cores()


@contextmanager
def granting_threads(threads: int | None) -> Iterator[None]:
    """Sets what `task_threads` says. None means one for each core."""
    token = _task_threads.set(threads)
    try:
        yield
    finally:
        _task_threads.reset(token)


def usable_cores() -> int:
    """The cores that this process may use, within its affinity and its container's quota."""
    from joblib import cpu_count

    return int(cpu_count())


class Runner(ABC):
    def __init__(
        self, store: Store, progress: Progress | None = None, protect: Callable[[], None] | None = None
    ) -> None:
        """`protect` keeps all of `store.used` from eviction."""
        self.store = store
        self.progress = progress or (lambda stage, done, total: None)
        self.protect = protect or (lambda: None)

    def map(self, stage: str, calls: Sequence[Call[T]]) -> list[Stored[T]]:
        """The calls' results, in order."""
        distinct = {call.key: call for call in calls}
        self.store.used.update(map(self.store.result_name, distinct))
        self.protect()
        missing = [call for key, call in distinct.items() if not self.store.has(key)]
        done = len(distinct) - len(missing)
        self.progress(stage, done, len(distinct))
        for finished in self.compute(missing) if missing else ():
            done += finished
            self.progress(stage, done, len(distinct))
        return [Stored(call.key, find_task(call.task).types["return"], self.store) for call in calls]

    def one(self, stage: str, call: Call[T]) -> Stored[T]:
        return self.map(stage, [call])[0]

    def chain(self, stage: str, calls: Sequence[Call[T]]) -> Stored[T]:
        """The last result of calls that each need the one before, such as the steps of a long training.

        It goes on from the furthest result in the store, and keeps only that one, since each may be large.
        """
        names = [self.store.result_name(call.key) for call in calls]
        self.protect()
        done = max((number + 1 for number, call in enumerate(calls) if self.store.has(call.key)), default=0)
        self.progress(stage, done, len(calls))
        for number in range(done, len(calls)):
            for finished in self.compute([calls[number]]):
                self.progress(stage, number + finished, len(calls))
            if number:
                self.store.volume.remove(names[number - 1])
        return Stored(calls[-1].key, find_task(calls[-1].task).types["return"], self.store)

    def together(self, stage: str, *groups: Sequence[Call[Any]]) -> list[list[Stored[Any]]]:
        """`map` over several groups at once, so that one long call leaves no worker idle."""
        results = iter(self.map(stage, [call for group in groups for call in group]))
        return [[next(results) for _ in group] for group in groups]

    def has_spare_core(self) -> bool:
        """Whether tasks run in this process, and a second one could run beside it."""
        return False

    @abstractmethod
    def compute(self, calls: Sequence[Call[Any]]) -> Iterator[int]:
        """Gets every call's result into the store, yielding now and then how many more have landed."""


class LocalRunner(Runner):
    """Uses threads where it can: kernels release the GIL, and a process would load them all again."""

    def __init__(
        self,
        store: Store,
        progress: Progress | None = None,
        protect: Callable[[], None] | None = None,
        threads: int | None = None,
    ) -> None:
        super().__init__(store, progress, protect)
        self.threads = threads
        self._last_stage_was_long = False

    def has_spare_core(self) -> bool:
        return (self.threads or usable_cores()) > 1

    def compute(self, calls: Sequence[Call[Any]]) -> Iterator[int]:
        neural, holding_gil, others = (list[Call[Any]]() for _ in range(3))
        self._free_memory()  # what the plan has read and freed since
        started = time.monotonic()
        for call in calls:
            task = find_task(call.task)
            (neural if task.queue == "neural" else holding_gil if task.holds_gil else others).append(call)
        # A call that runs alone may use all the threads itself.
        yield from self._in_threads(others) if len(others) > 1 else self._one_by_one(others)
        yield from self._in_processes(holding_gil) if len(holding_gil) > 1 else self._one_by_one(holding_gil)
        yield from self._one_by_one(neural)
        self._last_stage_was_long = time.monotonic() - started > _LONG_STAGE_SECONDS
        self._free_memory()

    def _free_memory(self) -> None:
        """Short stages mostly read the same values again, and would not repay the time."""
        if self._last_stage_was_long:
            self.store.forget_decoded()
            release_freed_memory()

    def _in_threads(self, calls: Sequence[Call[Any]]) -> Iterator[int]:
        # Counting the cores imports joblib, which a few calls would not repay.
        pool = ThreadPoolExecutor(
            self.threads or (len(calls) if len(calls) <= _FEW_CALLS else usable_cores())
        )
        try:
            for finished in as_completed([pool.submit(execute, call, self.store) for call in calls]):
                finished.result()
                yield 1
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # an interruption must not wait for a long kernel

    def _in_processes(self, calls: Sequence[Call[Any]]) -> Iterator[int]:
        from joblib import Parallel, delayed, parallel_config

        processes = min(len(calls), self.threads or usable_cores())
        with parallel_config("loky", inner_max_num_threads=1, idle_worker_timeout=_IDLE_SECONDS):
            parallel = Parallel(processes, batch_size=1, return_as="generator_unordered")
        for written in parallel(delayed(_execute_at)(call, self.store.location) for call in calls):
            self.store.written += written
            yield 1

    def _one_by_one(self, calls: Sequence[Call[Any]]) -> Iterator[int]:
        for call in calls:
            with granting_threads(self.threads):
                execute(call, self.store)
            yield 1


def _execute_at(call: Call[Any], location: str) -> int:
    """Runs a call in a process that has yet to open the store, and returns the bytes that it wrote."""
    store = Store(location)
    execute(call, store)
    return store.written
