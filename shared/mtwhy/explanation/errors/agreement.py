"""How far two raters, or people and a program, mark the same errors."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations, product

import numpy as np

from mtwhy.explanation.errors.measure import ErrorMeasure
from mtwhy.metrics.correlation import pearson
from mtwhy.results.errors import ErrorAgreement, ErrorRecord

_Rating = list[ErrorRecord]
"""The errors that one rater marked in one translation, less those that weigh nothing."""


def error_agreements(
    measures: Sequence[ErrorMeasure], systems: Sequence[str], segments: int
) -> list[ErrorAgreement]:
    """Between the raters of each measure, and between the people's, or else the first, and every other."""
    if len(measures) == 1 and measures[0].rater_names is None:
        return []
    ratings = {measure.name: _ratings(measure, systems, segments) for measure in measures}
    found = [
        _agreement(own, own, [list(permutations(raters, 2)) for raters in ratings[own.name].values()])
        for own in measures
    ]
    for first in [measure for measure in measures if measure.by_people][:1] or measures[:1]:
        for other in measures:
            if other is not first:
                theirs = ratings[other.name]
                pairs = [list(product(own, theirs.get(at, ()))) for at, own in ratings[first.name].items()]
                found.append(_agreement(first, other, pairs))
    return list(filter(None, found))


def _ratings(
    measure: ErrorMeasure, systems: Sequence[str], segments: int
) -> dict[tuple[str, int], list[_Rating]]:
    return {
        (system, segment): [list(filter(measure.weight_of, errors)) for errors in by_rater.values()]
        for system in systems
        for segment, by_rater in measure.ratings_of(system, segments).items()
    }


def _agreement(
    first: ErrorMeasure, second: ErrorMeasure, by_translation: list[list[tuple[_Rating, _Rating]]]
) -> ErrorAgreement | None:
    """Every figure compares one rater with one other, so that a judge can be held against a second person."""
    pairs = [pair for own in by_translation for pair in own]
    if not pairs:
        return None
    penalties = np.array([[sum(map(first.weight_of, a)), sum(map(second.weight_of, b))] for a, b in pairs])
    serious = np.array(
        [[any(e.severity in ("major", "critical") for e in own) for own in pair] for pair in pairs]
    )
    shares = serious.mean(axis=0)
    observed = float((serious[:, 0] == serious[:, 1]).mean())
    by_chance = float(shares.prod() + (1 - shares).prod())
    marked = shared = 0
    same_category: list[bool] = []
    for one, two in pairs:
        characters, others = set(_characters(one)), set(_characters(two))
        marked += len(characters) + len(others)
        shared += 2 * len(characters & others)
        same_category += [a.category == b.category for a, b in product(one, two) if _are_comparable(a, b)]
    both_mark_spans = all(any(error.span for pair in pairs for error in pair[side]) for side in (0, 1))
    return ErrorAgreement(
        measure=first.name,
        other=second.name,
        translations=sum(map(bool, by_translation)),
        pearson=pearson(*penalties.T),
        kappa=(observed - by_chance) / (1 - by_chance) if by_chance < 1 else None,
        span_overlap=shared / marked if both_mark_spans else None,
        same_category=sum(same_category) / len(same_category) if same_category else None,
    )


def _characters(errors: Iterable[ErrorRecord]) -> Iterator[tuple[str, int]]:
    return ((error.side, at) for error in errors if error.span for at in range(*error.span))


def _are_comparable(one: ErrorRecord, two: ErrorRecord) -> bool:
    """Whether both have a category, and their spans overlap."""
    if not (one.span and two.span) or one.side != two.side or "uncategorised" in (one.category, two.category):
        return False
    return one.span[0] < two.span[1] and two.span[0] < one.span[1]
