"""Which measures a job uses, and in what order."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import cast, get_args

from mtwhy.corpus.testset import TestSet
from mtwhy.errors import InputError
from mtwhy.explanation.errors.measure import ErrorMeasure
from mtwhy.jobs.measures.functions import callers_measure, plug_in, plug_in_names
from mtwhy.metrics.measure import Measure
from mtwhy.metrics.suite import MetricPlan, metrics_of, plan_metrics
from mtwhy.report.tables import SEGMENT_COLUMNS
from mtwhy.runtime.store import Store
from mtwhy.specs.checks import CHECKS_MEASURE
from mtwhy.specs.measures import MeasureOptions, callers_measures
from mtwhy.specs.metrics import MetricName, MetricOptions, MetricSettings

MODULES = {
    "comet": "comet",
    "bertscore": "bertscore",
    "qe": "estimates",
    CHECKS_MEASURE: "checks",
    "mqm": "annotations",
    "judge": "judge",
}
"""For each name, the module of this folder whose `prepare` makes that measure. They are slow to import."""

_NO_REFERENCE = "There is no reference. Give one with -r, or name a test set with --test-set."


@dataclass(frozen=True)
class ChosenMeasures:
    measures: list[Measure]
    """The first ranks the systems."""
    overlap: MetricPlan | None
    """Those among them that are counted together, if any."""


def choose_measures(spec: MeasureOptions, test_set: TestSet, store: Store) -> ChosenMeasures:
    """Those of -m, then any others that the options bring. Without -m, those others come first."""
    estimated = ["qe"] if spec.qe else []
    asked = list(spec.metrics or (spec.usual_metrics if test_set.references else ()))
    if spec.qe and not test_set.references:  # the estimates stand in for the metrics that need references
        asked = [name for name in asked if name not in get_args(MetricName)]
    own = callers_measures.get({})
    counted = [name for name in asked if name in get_args(MetricName) and name not in own]
    taken = {*counted, *own, *estimated, *SEGMENT_COLUMNS}
    measures = _marked_errors(spec, test_set, store, {*taken, CHECKS_MEASURE})
    if spec.scores:
        from mtwhy.jobs.measures.given import read_given_scores

        measures |= read_given_scores(spec, test_set, store, {*taken, *measures})
    brought = [*measures, *spec.measures_of_models]
    in_order = [*asked, *estimated, *brought] if spec.metrics else [*brought, *asked, *estimated]
    names = list(dict.fromkeys(in_order or spec.metrics_of_last_resort))
    if not names:
        raise InputError(
            f"{_NO_REFERENCE} Without one, give --scores, --qe, --errors, --judge, "
            "or -m errors, or run `mtwhy check`."
        )

    overlap = _plan_overlap(spec, counted, test_set)
    measures |= {metric.name: metric for metric in metrics_of(overlap)} if overlap else {}
    for name in names:
        measures[name] = measures.get(name) or _prepare(name, spec, test_set, store)
        _require_needs(measures[name], test_set)
    _require_known_roles(spec, {name: measures[name] for name in names})
    if spec.keep_errors:
        require_errors("--save-errors", measures.values())
    return ChosenMeasures([measures[name] for name in names], overlap)


def _marked_errors(
    spec: MeasureOptions, test_set: TestSet, store: Store, taken: set[str]
) -> dict[str, Measure]:
    """The measures of --errors and --judge."""
    measures = {}
    if spec.errors:
        from mtwhy.jobs.measures.annotations import read_annotations

        measures = read_annotations(spec, test_set, store)
    if clashing := measures.keys() & (taken | ({"judge"} if spec.judge else set())):
        raise InputError(f"Another measure is called {min(clashing)}. Give those --errors another name.")
    return measures | ({"judge": _prepare("judge", spec, test_set, store)} if spec.judge else {})


def require_errors(option: str, measures: Iterable[Measure]) -> None:
    """For an option that saves something made of errors."""
    if not any(isinstance(measure, ErrorMeasure) or measure.name == "errors" for measure in measures):
        raise InputError(f"{option} needs errors, and no measure here has any. Give --errors or --judge.")


def _plan_overlap(spec: MeasureOptions, names: list[str], test_set: TestSet) -> MetricPlan | None:
    if not names:
        return None
    if not test_set.references:
        raise InputError(f"{_NO_REFERENCE} Without one, leave {names[0]} out of -m.")
    options = MetricOptions.model_validate({**dict(spec.narrowed(MetricSettings)), "metrics": names})
    return plan_metrics(options, list(test_set.references.values()))


def _prepare(name: str, spec: MeasureOptions, test_set: TestSet, store: Store) -> Measure:
    if name in SEGMENT_COLUMNS:
        raise InputError(f"A measure cannot be called {name}, which is a column of segments.tsv. Rename it.")
    if measure := callers_measure(name, spec):
        return measure
    if name in MODULES:
        return cast(Measure, import_module(f"{__package__}.{MODULES[name]}").prepare(spec, test_set, store))
    if measure := plug_in(name, spec):
        return measure
    known = [*get_args(MetricName), *MODULES, *sorted(spec.given_names()), *plug_in_names()]
    raise InputError(f"metrics: there is no measure called {name[:40]}. Choose from: {', '.join(known)}.")


def _require_needs(measure: Measure, test_set: TestSet) -> None:
    if measure.needs_references and not test_set.references:
        raise InputError(f"{_NO_REFERENCE} {measure.label} needs one.")
    if measure.needs_source and test_set.source is None:
        raise InputError(f"{measure.label} needs the source text. Give it with -s.")


def _require_known_roles(spec: MeasureOptions, measures: dict[str, Measure]) -> None:
    for option, names in ("--human", spec.human), ("--lower-is-better", spec.lower_is_better):
        for name in names:
            if name not in measures and name not in spec.given_names():
                raise InputError(
                    f"{option} {name[:40]} is no measure here. Choose from: {', '.join(measures)}."
                )
    for name in spec.lower_is_better:
        if name in measures and name not in spec.given_names() and measures[name].higher_is_better:
            raise InputError(f"A higher {measures[name].label} is better. Leave it out of --lower-is-better.")
