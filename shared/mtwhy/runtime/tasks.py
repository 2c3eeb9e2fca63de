"""Tasks: pure functions whose results are stored under a hash of the call."""

import hashlib
import inspect
import json
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar, get_args, get_type_hints

from mtwhy.errors import MtwhyError
from mtwhy.runtime import codec
from mtwhy.runtime.fingerprints import code_fingerprint, partial_fingerprint
from mtwhy.runtime.memory import with_roomy_stack
from mtwhy.runtime.store import Store, Stored
from mtwhy.specs.base import Stream

T_co = TypeVar("T_co", covariant=True)

Queue = Literal["default", "neural"]


@dataclass(frozen=True)
class Call(Generic[T_co]):
    """One use of a task, as plain JSON."""

    task: str
    arguments: dict[str, Any]
    about: str
    """The input that it works on, in the user's terms, for when it fails."""
    fingerprint: str
    """Of the code that the result depends on."""

    @cached_property
    def key(self) -> str:
        text = json.dumps([self.fingerprint, self.task, self.arguments], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()


@dataclass(frozen=True)
class Task(Generic[T_co]):
    function: Callable[..., T_co]
    time_limit: int
    depends_on: Sequence[str] | None
    queue: Queue
    holds_gil: bool

    @cached_property
    def name(self) -> str:
        return f"{self.function.__module__.removeprefix('mtwhy.jobs.')}.{self.function.__name__}"

    @cached_property
    def types(self) -> dict[str, Any]:
        return get_type_hints(self.function)

    @cached_property
    def fingerprint(self) -> str:
        if self.depends_on is None:
            return code_fingerprint()
        if not self.depends_on:
            return ""
        return partial_fingerprint(Path(inspect.getfile(self.function)), self.depends_on)

    @cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    def call(self, about: str, /, **arguments: object) -> Call[T_co]:
        """Each argument is a small value, a `Stored`, a list of those, or a `Stream`, which arrives open."""
        try:
            self._signature.bind_partial(**arguments)  # first, so that a misspelt name is the one reported
            self._signature.bind(**arguments)
        except TypeError as error:
            raise TypeError(f"{self.name}: {error}") from None
        packed = {name: _pack(value) for name, value in arguments.items()}
        return Call(self.name, packed, about, self.fingerprint)


def task(
    time_limit: int = 600,
    *,
    depends_on: Sequence[str] | None = None,
    queue: Queue = "default",
    holds_gil: bool = False,
) -> Callable[[Callable[..., T_co]], Task[T_co]]:
    """Declares a task, in a module of `mtwhy.jobs`. Workers stop it after `time_limit` seconds.

    Any change to mtwhy or its libraries voids the stored results. A costly task can name in `depends_on`
    all that its result depends on, besides its own module: modules or packages of mtwhy, and libraries by
    their names on PyPI. With `depends_on=()`, the result depends on the task's name and arguments alone.

    A task of the `neural` queue runs alone, with one copy of its model, and may use `task_threads()`.
    A local run shares out a task that `holds_gil` among processes, since threads would take turns.
    """
    return lambda function: Task(function, time_limit, depends_on, queue, holds_gil)


def find_task(name: str) -> Task[Any]:
    module, _, function = name.rpartition(".")
    found = getattr(import_module(f"mtwhy.jobs.{module}"), function, None)
    if not isinstance(found, Task):
        raise MtwhyError(f"There is no task called {name}.")
    return found


def execute(call: Call[Any], store: Store) -> None:
    """Computes the call's result and stores it."""
    found = find_task(call.task)
    with ExitStack() as streams:
        arguments = {
            name: _unpack(value, found.types[name], store, streams) for name, value in call.arguments.items()
        }
        store.save(call.key, with_roomy_stack(lambda: found.function(**arguments)))


def _pack(value: object) -> dict[str, Any]:
    if isinstance(value, Stored):
        return {"key": value.key}
    if isinstance(value, list) and value and isinstance(value[0], Stored):
        return {"keys": [item.key for item in value]}
    return {"stream" if isinstance(value, Stream) else "value": codec.to_json(value)}


def _unpack(packed: dict[str, Any], kind: Any, store: Store, streams: ExitStack) -> Any:
    if "stream" in packed:
        return streams.enter_context(store.open_input(Stream(**packed["stream"])))
    if "key" in packed:
        return store.load(packed["key"], kind)
    if "keys" in packed:
        return [store.load(key, get_args(kind)[0]) for key in packed["keys"]]
    return codec.from_json(packed["value"], kind)
