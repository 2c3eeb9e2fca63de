"""What every result is built from."""

from collections.abc import Callable
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from mtwhy.files import Content
from mtwhy.results.flat import Row, data_frames, flat_numbers

Files = dict[str, Callable[[], Content]]
"""By name, each rendered when it is asked for."""


class Record(BaseModel):
    """Part of a result: plain data, with no times, paths or NaN, so that equal inputs give equal results."""

    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


class JobResult(Record):
    """What a job returns."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
    bulk: ClassVar[set[str]] = set()
    """Fields that other files hold, and that result.json therefore leaves out. Each needs a default."""
    notebook_view: ClassVar[Callable[["JobResult"], str | None]] = lambda result: None
    """`mtwhy.jobs` sets it, since views lie above results."""

    format_version: Literal[1] = 1
    job: str
    files: dict[str, bytes] = Field(default_factory=dict, repr=False)
    """What the job made, such as a model or links, by file name."""

    def _repr_html_(self) -> str | None:
        """How a notebook shows it."""
        return JobResult.notebook_view(self)

    def figures(self) -> dict[str, float]:
        """The result's figures in one flat dict, for an experiment tracker."""
        return dict(flat_numbers(self._fields()))

    def tables(self) -> dict[str, Any]:
        """The result's tables as pandas DataFrames, by name."""
        return data_frames(self._rows())

    def _rows(self) -> dict[str, list[Row]]:
        lists = {name: value for name, value in self._fields().items() if isinstance(value, list) and value}
        return {name: rows for name, rows in lists.items() if isinstance(rows[0], dict)}

    def _fields(self) -> dict[str, Any]:
        return self.model_dump(exclude={"format_version", "files", *self.bulk})

    def to_json(self) -> bytes:
        return self.model_dump_json(indent=1, exclude={"files", *self.bulk}).encode() + b"\n"


class Estimate(Record):
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float
