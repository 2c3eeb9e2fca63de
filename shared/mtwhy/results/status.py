"""A job on a server: what was asked, and how far it has come."""

from datetime import datetime
from typing import Any, Literal

from mtwhy.results.base import Record

State = Literal["queued", "running", "done", "failed", "cancelled"]


class Stage(Record):
    name: str
    done: int
    total: int


class Submission(Record):
    format_version: Literal[1] = 1
    id: str
    job: str
    """Which job it is, such as `explain`."""
    options: dict[str, Any]
    submitted: datetime
    inputs: list[str]
    """The names of its files."""
    input_bytes: int


class Outcome(Record):
    format_version: Literal[1] = 1
    state: Literal["done", "failed", "cancelled"]
    finished: datetime
    error: str | None = None
    stages: list[Stage] = []
    files: list[str] = []


class JobStatus(Record):
    id: str
    job: str
    inputs: list[str]
    """The names of its files."""
    state: State
    submitted: datetime
    finished: datetime | None = None
    stages: list[Stage] = []
    error: str | None = None
    files: list[str] = []
    """What can be downloaded, once it is done."""
