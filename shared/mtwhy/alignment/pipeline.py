"""From options and text to links: views, a family of models, symmetrisation, and the views' combination."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mtwhy.alignment.aligner import JOINT
from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.family import Family
from mtwhy.alignment.ibm import IBM, IbmModel
from mtwhy.alignment.links import Links
from mtwhy.alignment.model import AlignmentModel
from mtwhy.alignment.symmetrise import mean_links, symmetrise, vote
from mtwhy.alignment.views import view_of
from mtwhy.errors import InputError
from mtwhy.models import ModelFormat
from mtwhy.specs.aligner import AlignerOptions, tag_steps, word_view
from mtwhy.specs.base import Spec
from mtwhy.specs.ibm import IbmSettings
from mtwhy.specs.joint import JointSettings

THRESHOLD = 0.5
# Views are averaged over their links above this.
_FLOOR = 0.05


@dataclass(frozen=True, eq=False)
class ViewModel:
    """What was learnt from one view: a model of one family or the other."""

    view: str
    joint: AlignmentModel | None = None
    ibm: IbmModel | None = None

    @property
    def model(self) -> Any:
        return self.joint or self.ibm


@dataclass(frozen=True, eq=False)
class Aligner:
    options: AlignerOptions
    tokenize: bool
    models: list[ViewModel]

    def __post_init__(self) -> None:
        families = {(model.ibm is not None, model.joint is None) for model in self.models}
        if tuple(model.view for model in self.models) != self.options.views or families != {
            (bool(self.options.schedule),) * 2
        }:
            raise ValueError("the models do not match the options")


ALIGNER_FORMAT = ModelFormat("aligner", 1, Aligner, "mtwhy align --save-model")


def refuse_tag_views(*views: str) -> None:
    if steps := tag_steps(*views):
        raise InputError(
            f"The view {steps[0]} needs tags, which only `mtwhy align` takes. Choose another view."
        )


def view_text(bitext: Bitext, options: AlignerOptions, view: str) -> Bitext:
    """The default model folds words by itself; for the IBM models, `auto` is lower case."""
    refuse_tag_views(view)
    if view == "auto" and not options.schedule:
        return bitext
    return view_of(
        bitext, "lower" if view == "auto" else view, (options.source_language, options.target_language)
    )


def family_of(options: AlignerOptions, view: str) -> tuple[Family[Any, Any], Spec]:
    if options.schedule:
        return IBM, options.narrowed(IbmSettings)
    return JOINT, options.narrowed(JointSettings).model_copy(
        update={} if word_view(view) == "auto" else {"stem_letters": 0}
    )


def train_view(bitext: Bitext, options: AlignerOptions, view: str, threads: int) -> ViewModel:
    """For a view that needs tags, the bitext is rewritten already; so too in `link_view`."""
    family, settings = family_of(options, view)
    model = family.train(
        view_text(bitext, options, word_view(view)),
        settings,
        range(len(family.stages(settings))),
        None,
        threads,
    )
    return ViewModel(view, ibm=model) if options.schedule else ViewModel(view, joint=model)


def link_view(bitext: Bitext, options: AlignerOptions, learnt: ViewModel, threads: int) -> Links:
    family, _ = family_of(options, learnt.view)
    return link(options, family, learnt.model, view_text(bitext, options, word_view(learnt.view)), threads)


def link(
    options: AlignerOptions, family: Family[Any, Any], model: Any, viewed: Bitext, threads: int
) -> Links:
    """One view's part, for `combine`."""
    method = options.symmetrize or ("grow-diag-final-and" if options.schedule else "posterior")
    found = family.directions(
        model, viewed, _FLOOR if _averages(options) else options.threshold or THRESHOLD, threads
    )
    return found.mean if method == "posterior" else symmetrise(found.forward, found.reverse, method)


def combine(options: AlignerOptions, parts: Sequence[Links]) -> Links:
    if _averages(options):
        return mean_links(parts).above(options.threshold or THRESHOLD)
    return vote(parts) if len(parts) > 1 else parts[0]


def _averages(options: AlignerOptions) -> bool:
    """Only posteriors can be averaged; a heuristic's links are put to the vote."""
    by_posterior = options.symmetrize == "posterior" or not (options.symmetrize or options.schedule)
    return len(options.views) > 1 and options.combine == "mean" and by_posterior
