"""The settings of the default alignment model."""

from typing import Annotated

from pydantic import Field

from mtwhy.specs.base import Spec, Tunable


class JointSettings(Spec):
    ibm1_iterations: Annotated[int, Field(ge=1, le=50)] = 4
    """Default model: rounds of training that ignore word order."""
    hmm_iterations: Annotated[int, Field(ge=1, le=50)] = 4
    """Default model: rounds of training with word order."""
    stem_letters: Annotated[int, Field(ge=0, le=20), Tunable(3, 7)] = 5
    """Default model: the longest prefix that rare words fall back on. With 0, words count as written."""
    same_spelling: Annotated[float, Field(ge=0, le=1000), Tunable(1, 100, True)] = 15.0
    """Default model: how strongly words that are spelt alike attract each other."""
    smoothing: Annotated[float, Field(ge=0.1, le=1000), Tunable(1, 50, True)] = 8.0
    """Default model: the links that a word needs before they count as much as its prefix's."""
    jump_smoothing: Annotated[float, Field(ge=0.1, le=10000), Tunable(2, 200, True)] = 15.0
    """Default model: the jumps from a word that count as much as those from all words."""
    enter_null: Annotated[float, Field(ge=0.001, le=0.9), Tunable(0.02, 0.4)] = 0.12
    """Default model: the chance that a word has no counterpart, after one that has."""
    stay_null: Annotated[float, Field(ge=0.001, le=0.9), Tunable(0.05, 0.7)] = 0.2
    """Default model: the chance that a word has no counterpart, after one that has none."""
    attach_above: Annotated[float, Field(ge=0, le=1), Tunable(0.2, 1)] = 0.75
    """Default model: a common word that goes unlinked more often than this, such as an article that the
    other language lacks, takes the links of the word after it. With 1, none does."""
