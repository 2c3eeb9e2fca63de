"""What every result is built from."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Part of a result: plain data, with no times, paths or NaN, so that equal inputs give equal results."""

    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


class Estimate(Record):
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float
