"""The settings of the classic IBM models, under the names that GIZA++ gives them."""

import re
from typing import Annotated

from pydantic import Field, field_validator

from mtwhy.specs.base import Spec, Tunable

CLASSIC_SCHEDULE = "1^5 H^5 3^3 4^3"
MODEL_ORDER = "12H34"
_STAGE = re.compile(r"([12H34])\^([1-9][0-9]?)")


def parse_schedule(schedule: str) -> list[tuple[str, int]]:
    """Each stage's model and number of iterations."""
    stages = []
    for word in schedule.upper().replace(",", " ").split():
        if not (stage := _STAGE.fullmatch(word)):
            raise ValueError(
                f"{word[:20]} is not a stage; write a model (1, 2, H, 3 or 4), ^ and from 1 to 99 "
                f"iterations, as in '{CLASSIC_SCHEDULE}'"
            )
        stages.append((stage[1], int(stage[2])))
    models = [model for model, _ in stages]
    if models[:1] != ["1"] or models != sorted(set(models), key=MODEL_ORDER.index):
        raise ValueError(
            "a schedule starts with model 1 and names each model at most once, in the order 1, 2, H, 3, 4, "
            f"as in '{CLASSIC_SCHEDULE}'"
        )
    return stages


class IbmSettings(Spec):
    schedule: Annotated[str, Field(max_length=100)] | None = None
    """Train the classic models instead of the default one, such as '1^5 H^5 3^3 4^3': five iterations of
    IBM 1, five of the HMM, three of IBM 3 and three of IBM 4."""
    p0: Annotated[float, Field(ge=0.5, le=0.9999), Tunable(0.7, 0.999)] = 0.98
    """IBM 3 and 4: the chance that a word brings no spurious word with it."""
    probsmooth: Annotated[float, Field(ge=1e-12, le=0.1), Tunable(1e-9, 1e-3, True)] = 1e-6
    """IBM models: the floor of translation and fertility probabilities, before renormalising."""
    probcutoff: Annotated[float, Field(ge=0, le=0.5), Tunable(1e-9, 1e-2, True)] = 1e-7
    """IBM models: a translation this unlikely, or less, leaves the lexicon."""
    countincreasecutoff: Annotated[float, Field(ge=0, le=0.5), Tunable(1e-8, 1e-1, True)] = 1e-6
    """IBM 3 and 4: an alignment with this share of its pair's probability, or less, is not counted."""
    mincountincrease: Annotated[float, Field(ge=0, le=0.5), Tunable(1e-9, 1e-2, True)] = 1e-7
    """IBM 1, IBM 2 and HMM: a link with this posterior, or less, is not counted."""
    emprobforempty: Annotated[float, Field(ge=0.001, le=10), Tunable(0.01, 1)] = 0.4
    """HMM: the weight of a move to the empty word, beside real jumps that sum to 1."""
    emalsmooth: Annotated[float, Field(ge=0, le=1), Tunable(0, 1)] = 0.5
    """HMM: the share of the uniform distribution in jump probabilities."""
    model23smoothfactor: Annotated[float, Field(ge=0, le=1), Tunable(0, 1)] = 0.2
    """IBM 2 and 3: the share of the uniform distribution in position probabilities."""
    model4smoothfactor: Annotated[float, Field(ge=0, le=1), Tunable(0, 1)] = 0.4
    """IBM 4: the share of the uniform distribution in distortion probabilities."""

    @field_validator("schedule")
    @classmethod
    def _known_stages(cls, schedule: str | None) -> str | None:
        if schedule is None:
            return None
        return " ".join(f"{model}^{iterations}" for model, iterations in parse_schedule(schedule))
