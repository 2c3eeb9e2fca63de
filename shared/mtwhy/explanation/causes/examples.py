"""The worst segments for each cause."""

from dataclasses import dataclass

import numpy as np

from mtwhy.arrays import Floats
from mtwhy.corpus.testset import TestSet
from mtwhy.explanation.causes.evidence import BASELINE, SOURCE, SYSTEM, Evidence
from mtwhy.explanation.causes.steps import CAUSES, REORDERED
from mtwhy.results.causes import Example, Span

SHOWN = 20


@dataclass(frozen=True)
class Pick:
    """An example without its texts."""

    segment: int
    points: float
    spans: list[list[Span]]


def pick_examples(evidence: Evidence, harm: Floats, points: Floats, sign: int = 1) -> dict[str, list[Pick]]:
    """Chooses by `harm`, the loss over all metrics, and orders by the first metric's `points` times `sign`.

    Both arrays have shape (segments, causes).
    """
    picks = {}
    marked_segments, marked_causes, *_ = evidence.marks.T
    for number, cause in enumerate(CAUSES):
        # Text lost, added, copied or repeated is a fault even where the metrics overlook it.
        plain = evidence.plain[:, number] * ((harm[:, number] > 1e-9) | (number < REORDERED))
        candidates = np.flatnonzero(plain)
        worst = candidates[np.lexsort((-plain[candidates], -harm[candidates, number]))][:SHOWN]
        worst = worst[np.argsort(sign * points[worst, number], kind="stable")]
        marks = evidence.marks[(marked_causes == number) & np.isin(marked_segments, worst)].tolist()
        spans: dict[int, list[list[Span]]] = {segment: [[], [], []] for segment in worst.tolist()}
        for segment, _, text, start, end in marks:
            spans[segment][text].append((start, end))
        if spans:
            picks[cause.name] = [Pick(s, float(points[s, number]), found) for s, found in spans.items()]
    return picks


def with_texts(pick: Pick, test_set: TestSet, system: str, baseline: str) -> Example:
    at = pick.segment
    return Example(
        line=at + 1,
        points=pick.points,
        source=test_set.source[at] if test_set.source else "",
        reference=next((lines[at] for lines in test_set.references.values() if lines[at].strip()), ""),
        baseline=test_set.outputs[baseline][at] if baseline != system else "",
        output=test_set.outputs[system][at],
        source_spans=pick.spans[SOURCE],
        baseline_spans=pick.spans[BASELINE],
        output_spans=pick.spans[SYSTEM],
    )
