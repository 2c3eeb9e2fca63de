"""The task that runs the aligner's encoder. Its results outlast most changes to mtwhy."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from mtwhy.alignment.links import Links
from mtwhy.alignment.similarity import likeliest_partners
from mtwhy.jobs.backends import use_task_threads
from mtwhy.neural.models import LIBRARIES, ModelHandle
from mtwhy.runtime.tasks import task
from mtwhy.specs.neural import Backend

if TYPE_CHECKING:
    from mtwhy.neural.encoder import Encoder

_MODULES = ("backends", "encoder", "pairs", "similarity")
_DEPENDS_ON = (
    *(f"mtwhy.neural.{name}" for name in _MODULES),
    "mtwhy.alignment.similarity",
    "mtwhy.alignment.links",
    *LIBRARIES,
)


def layer_to_compare(config: Mapping[str, Any]) -> int:
    """Just above the middle, the words of different languages lie closest."""
    return int(config.get("num_hidden_layers", 12)) // 2 + 1


@task(time_limit=3600, depends_on=_DEPENDS_ON, queue="neural")  # the first may have to download the model
def compare_words(encoder: ModelHandle, backend: Backend, sides: list[list[str]]) -> Links:
    """`sides` has the sources and the targets, with a space between words."""
    from mtwhy.neural.similarity import word_similarities

    use_task_threads()
    return likeliest_partners(word_similarities(_load(encoder, backend), list(zip(*sides, strict=True))))


@lru_cache(maxsize=1)
def _load(encoder: ModelHandle, backend: Backend) -> "Encoder":
    from mtwhy.neural.encoder import Encoder

    return Encoder.load(encoder, backend, layer_to_compare(encoder.config()))
