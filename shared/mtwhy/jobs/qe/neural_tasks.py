"""The tasks that fine-tune an encoder. Their results outlast any change to mtwhy but one to the network."""

from functools import lru_cache
from typing import TYPE_CHECKING

from mtwhy.jobs.backends import use_task_threads
from mtwhy.neural.models import LIBRARIES, ModelHandle
from mtwhy.neural.quality import Checkpoint, HintedPairs, Judged, Lesson
from mtwhy.runtime.tasks import task
from mtwhy.specs.neural import Backend

if TYPE_CHECKING:
    from mtwhy.neural.quality_network import QualityNetwork

_MODULES = ("backends", "edit_targets", "encoder", "pairs", "quality", "quality_network", "fine_tuning")
_DEPENDS_ON = (*(f"mtwhy.neural.{name}" for name in _MODULES), *LIBRARIES)
_TIME_LIMIT = 3600  # the first may have to download the model


@task(_TIME_LIMIT, depends_on=_DEPENDS_ON, queue="neural")
def fine_tune(
    base: ModelHandle, backend: Backend, start: Checkpoint | None, lesson: Lesson, turn: int, turns: int
) -> Checkpoint:
    from mtwhy.neural.fine_tuning import learn

    use_task_threads()
    if start is None:
        _network.cache_clear()  # it may hold the weights of another training
    return learn(_network(base, backend, lesson.pairs.hints.shape[1], True), start, lesson, turn, turns)


@task(_TIME_LIMIT, depends_on=_DEPENDS_ON, queue="neural")
def judge_held_out(base: ModelHandle, backend: Backend, trained: Checkpoint, pairs: HintedPairs) -> Judged:
    return judge(base, backend, trained.weights, pairs)


def judge(base: ModelHandle, backend: Backend, weights: bytes, pairs: HintedPairs) -> Judged:
    use_task_threads()
    network = _network(base, backend, pairs.hints.shape[1], False)
    network.restore(weights)
    return network.judge(pairs)


@lru_cache(maxsize=1)
def _network(base: ModelHandle, backend: Backend, hints: int, to_train: bool) -> "QualityNetwork":
    from mtwhy.neural.quality_network import QualityNetwork

    _network.cache_clear()  # or the last network would stay in memory while this one loads
    return QualityNetwork(base, backend, hints, to_train)
