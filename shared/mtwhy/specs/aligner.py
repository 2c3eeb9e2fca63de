"""The options of the aligner, which `align`, `tune` and `train` share."""

import re
from typing import Annotated, Literal

from pydantic import Field, field_validator

from mtwhy.specs.base import Flags, Input
from mtwhy.specs.ibm import IbmSettings
from mtwhy.specs.joint import JointSettings
from mtwhy.specs.languages import LanguageOptions

Symmetrisation = Literal[
    "posterior",
    "intersection",
    "union",
    "grow-diag",
    "grow-diag-final",
    "grow-diag-final-and",
    "forward",
    "reverse",
]
_VIEW = re.compile(r"auto|surface|lower|prefix[1-9]\d?|stem|lemma")


class LinkOptions(LanguageOptions):
    views: Annotated[tuple[str, ...], Flags("--view"), Field(min_length=1, max_length=8)] = ("auto",)
    """How the aligner sees words: auto, surface, lower, prefix4 (or another length), stem or lemma. Several,
    with commas between, are aligned apart and combined."""
    combine: Literal["mean", "vote"] = "mean"
    """How several views are combined: by mean posterior, or by a majority of their links."""
    symmetrize: Symmetrisation | None = None
    """How the two directions become one set of links. By default posterior, or grow-diag-final-and
    with --schedule."""
    threshold: Annotated[float, Field(ge=0.05, lt=1)] | None = None
    """The mean posterior that a link must pass, where posteriors decide."""

    @field_validator("views")
    @classmethod
    def _known_views(cls, views: tuple[str, ...]) -> tuple[str, ...]:
        views = tuple(
            dict.fromkeys("prefix4" if view == "prefix" else view for view in map(str.lower, views))
        )
        for view in views:
            if not _VIEW.fullmatch(view):
                raise ValueError(f"there is no view called {view[:40]}; see --help")
        return views


class AlignerOptions(IbmSettings, JointSettings, LinkOptions):
    """Everything that decides the links of a text. A settings file holds some of these."""


class AlignerChoice(AlignerOptions):
    settings: Input | None = None
    """A settings.json from `mtwhy tune`. Options given here outrank it."""
