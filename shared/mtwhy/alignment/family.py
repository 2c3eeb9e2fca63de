"""What every family of alignment models offers, so that jobs treat the default and the IBM models alike."""

from dataclasses import dataclass
from typing import Protocol, TypeVar

from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.links import Links
from mtwhy.arrays import Floats, Ids

Model = TypeVar("Model")
Settings_contra = TypeVar("Settings_contra", contravariant=True)


@dataclass(frozen=True)
class Iteration:
    model: str
    """Such as `IBM 1` or `HMM`."""
    forward: float
    """Training perplexity per target word, under the parameters that the iteration began with."""
    reverse: float


@dataclass(frozen=True, eq=False)
class Directions:
    forward: Links
    """At most one link for each target word."""
    reverse: Links
    mean: Links
    """Every link whose mean posterior passes the floor asked for."""


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Pairs of words, as the model sees them."""

    source_words: list[str]
    target_words: list[str]
    source: Ids
    target: Ids
    counts: Floats
    forward: Floats
    """p(target | source)."""
    reverse: Floats


class Family(Protocol[Model, Settings_contra]):
    """Training is a list of stages. No result depends on `threads`, which counts as in joblib."""

    def stages(self, settings: Settings_contra) -> list[frozenset[str]]:
        """For each stage, the names of the settings that it reads; so a search can share the others."""
        ...

    def train(
        self, bitext: Bitext, settings: Settings_contra, stages: range, earlier: Model | None, threads: int
    ) -> Model:
        """Runs some stages, after those that gave `earlier`. How they are split changes nothing."""
        ...

    def history(self, model: Model) -> list[Iteration]: ...

    def directions(self, model: Model, bitext: Bitext, floor: float, threads: int) -> Directions:
        """For any text, unseen words and empty or very long pairs included."""
        ...

    def perplexity(self, model: Model, bitext: Bitext, threads: int) -> float:
        """Per word, over both directions, from tables that are normalised whatever the settings."""
        ...

    def lexicon(self, model: Model) -> Lexicon: ...
