"""The settings of the default alignment model."""

from typing import Annotated

from pydantic import Field

from mtwhy.specs.base import Spec, Tunable


class JointSettings(Spec):
    ibm1_iterations: Annotated[int, Field(ge=1, le=50)] = 3
    """Default model: rounds of training that ignore word order."""
    hmm_iterations: Annotated[int, Field(ge=0, le=50)] = 3
    """Default model: rounds of training with word order."""
    stem_letters: Annotated[int, Field(ge=0, le=20), Tunable(3, 6)] = 4
    """Default model: the letters of a word that make its stem. With 0, words are taken as written."""
    same_spelling: Annotated[float, Field(ge=0, le=100), Tunable(0.05, 10, True)] = 0.5
    """Default model: the links credited in advance to two words that are spelt alike."""
    smoothing: Annotated[float, Field(ge=0.001, le=1000), Tunable(0.05, 20, True)] = 0.5
    """Default model: the links that each stem spreads over all others, by their frequency."""
    enter_null: Annotated[float, Field(ge=0.001, le=0.9), Tunable(0.02, 0.4)] = 0.1
    """Default model: the chance that a word has no counterpart, after one that has."""
    stay_null: Annotated[float, Field(ge=0.001, le=0.9), Tunable(0.05, 0.7)] = 0.4
    """Default model: the chance that a word has no counterpart, after one that has none."""
