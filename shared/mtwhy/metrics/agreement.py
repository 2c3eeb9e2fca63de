"""How far a measure agrees with people's scores of the same translations."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from mtwhy.arrays import Floats
from mtwhy.metrics.correlation import pearson
from mtwhy.metrics.measure import Measure
from mtwhy.results.score import HumanAgreement


def agreement_with_people(
    measure: Measure, human: Measure, statistics: Mapping[str, Mapping[str, Floats]]
) -> HumanAgreement:
    """`statistics` is by measure, then system. Only translations that both measures scored count.

    Pairs that people scored alike are left out, and a measure's tie within a segment counts as half.
    """
    rows, human_rows = list(statistics[measure.name].values()), list(statistics[human.name].values())
    gains = np.stack([measure.gain(measure.segment_scores(own)) for own in rows])
    human_gains = np.stack([human.gain(human.segment_scores(own)) for own in human_rows])
    scored = ~np.isnan(gains + human_gains)
    system_pairs = system_hits = segment_pairs = 0
    segment_hits = 0.0
    for one, two in combinations(range(len(rows)), 2):
        common = scored[one] & scored[two]
        if people := _lead(human, human_rows[one][common], human_rows[two][common]):
            system_pairs += 1
            system_hits += _lead(measure, rows[one][common], rows[two][common]) * people > 0
        preferred = np.sign(human_gains[one, common] - human_gains[two, common])
        order = np.sign(gains[one, common] - gains[two, common])
        segment_pairs += int(np.count_nonzero(preferred))
        segment_hits += float((order * preferred + 1)[preferred != 0].sum()) / 2
    return HumanAgreement(
        measure=measure.name,
        human=human.name,
        translations=int(scored.sum()),
        system_pairs=system_pairs,
        system_pairs_in_order=system_hits,
        segment_pairs=segment_pairs,
        segment_accuracy=segment_hits / segment_pairs if segment_pairs else None,
        pearson=pearson(gains[scored], human_gains[scored]),
    )


def _lead(measure: Measure, one: Floats, two: Floats) -> float:
    return float(measure.gain(measure.score(one.sum(axis=0)) - measure.score(two.sum(axis=0))))
