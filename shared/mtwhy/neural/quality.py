"""What goes into and comes out of the network that estimates quality. It needs no PyTorch."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil
from typing import Any

from mtwhy.arrays import Floats, Floats16


@dataclass(frozen=True, eq=False)
class HintedPairs:
    source: list[str]
    """Each segment's words, with spaces between."""
    outputs: list[str]
    hints: Floats16
    """For each word of the outputs, a row of what the default model knows of it."""


@dataclass(frozen=True, eq=False)
class Lesson:
    """Some training segments, with targets from 0 to 1."""

    pairs: HintedPairs
    segments: Floats
    words: Floats
    source_words: Floats
    post_edits: list[str]
    """With spaces between their words. Empty if there are none."""


@dataclass(frozen=True, eq=False)
class Judged:
    segments: Floats
    words: Floats
    """Each output word's chance of being edited; NaN for a word that has no token."""


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """Tensors in the safetensors format."""

    weights: bytes
    optimiser: bytes
    """Empty once training is over."""


def layers_used(config: Mapping[str, Any]) -> tuple[int, int]:
    """How many of an encoder's layers are kept, and how many of those, from the top, are trained.

    The last layers serve the pretraining task, and the first need no change.
    """
    kept = ceil(3 * config.get("num_hidden_layers", 12) / 4)
    return kept, ceil(2 * kept / 3)
