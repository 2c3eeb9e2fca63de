"""Settles a job's neural backend on the machine that will run it, and estimates how long its work takes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from mtwhy.runtime.runner import Runner, task_threads
from mtwhy.runtime.tasks import task
from mtwhy.specs.neural import Backend, NeuralOptions, Precision

_BYTES_PER_TOKEN = 3.8
# An encoder reaches about this share of the speed of a bare product of matrices.
_EFFICIENCY = {"fp32": 0.9, "bf16": 0.6}
_WORTH_SAYING = 10  # seconds


@dataclass(frozen=True)
class Machine:
    backend: Backend
    operations_per_second: float

    def estimate(self, texts: Iterable[str], config: Mapping[str, Any], layers: int | None = None) -> str:
        return about_how_long(self.seconds(texts, config, layers))

    def seconds(self, texts: Iterable[str], config: Mapping[str, Any], layers: int | None = None) -> float:
        tokens = sum(len(text.encode()) / _BYTES_PER_TOKEN + 2 for text in texts)
        layers = config.get("num_hidden_layers", 12) if layers is None else layers
        operations = tokens * layers * 24 * config.get("hidden_size", 768) ** 2
        return float(operations / (_EFFICIENCY[self.backend.precision] * self.operations_per_second))


def about_how_long(seconds: float) -> str:
    """A clause for a stage's name, such as `, about 3 minutes`; or nothing for short work."""
    if seconds < _WORTH_SAYING:
        return ""
    if seconds < 90:
        return f", about {round(seconds, -1):.0f} seconds"
    return f", about {seconds / 60:.0f} minutes" if seconds < 5400 else f", about {seconds / 3600:.1f} hours"


@task(depends_on=("mtwhy.neural.backends", "torch"), queue="neural")
def probe(device: str | None, precision: Precision | None) -> Machine:
    from mtwhy.neural.backends import fastest_precision, find_device, operations_per_second

    use_task_threads()
    found = find_device(device)
    precision = precision or fastest_precision(found)
    return Machine(Backend(device, precision), operations_per_second(found, precision))


def settle_machine(options: NeuralOptions, run: Runner) -> Machine:
    """The answer is stored, so every task of a job has one precision, whichever worker takes it."""
    call = probe.call("the device", device=options.device, precision=options.precision)
    return run.one("Choosing a device", call).value


def use_task_threads() -> None:
    """Every neural task begins with this."""
    import torch

    torch.set_num_threads(task_threads())
