"""Every feature, measured per sub-document. None reads a reference."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.joint.model import JointModel
from mtwhy.alignment.links import Links
from mtwhy.arrays import Floats, Ints
from mtwhy.explanation.features.base import AlignedOutput, Feature, WholeOutput
from mtwhy.explanation.features.forms import Forms
from mtwhy.explanation.features.hypothesis import HYPOTHESIS
from mtwhy.explanation.features.model import MODEL
from mtwhy.explanation.features.pooled import POOLED, AllOutputs
from mtwhy.explanation.features.source import SOURCE, SourceText
from mtwhy.text.ragged import Ragged

FEATURES: list[Feature[Any]] = [*HYPOTHESIS, *MODEL, *SOURCE]
ALL_FEATURES: list[Feature[Any]] = [*FEATURES, *POOLED]

SURE_LINK = 0.5
# A table is induced from about this much source text at most, in sub-documents from all over the test set.
_BLOCK_WORDS = 200_000


def measure_system(
    model: JointModel,
    bitext: Bitext,
    links: Links,
    subdocuments: Ints,
    table: Floats | None = None,
    forms: Forms | None = None,
) -> Floats:
    """Shape (sub-documents, FEATURES). Segment `s` is in `subdocuments[s]`, or left out if that is -1.

    `table` has the MODEL features of the system's own phrase table. Without it, one is induced.
    `forms` are the bitext's, if other outputs share them.
    """
    if not len(bitext) == len(links) == len(subdocuments):
        raise ValueError("the text, links and sub-document numbers need one entry per segment")
    kept, count = subdocuments >= 0, int(subdocuments.max(initial=-1)) + 1
    blocks = min(1 + len(bitext.source.ids) // _BLOCK_WORDS, max(count, 1))
    measured = np.zeros((count, len(HYPOTHESIS) + len(MODEL)))
    whole = WholeOutput(model, bitext, forms or Forms(bitext.source_forms, bitext.target_forms))
    for block in range(blocks):
        rows = np.flatnonzero(kept & (subdocuments % blocks == block))
        sure = links.take(rows).above(SURE_LINK)
        evidence = AlignedOutput(whole, rows, sure, subdocuments[rows] // blocks)
        own = (
            [feature.measure(evidence.filtered) for feature in MODEL]
            if table is None
            else table[block::blocks].T
        )
        measured[block::blocks] = np.column_stack(
            [*(feature.measure(evidence) for feature in HYPOTHESIS), *own]
        )
    return np.hstack([measured, measure_source(bitext.source, bitext.source_forms, subdocuments)])


def measure_source(source: Ragged, forms: list[str], subdocuments: Ints) -> Floats:
    """Shape (sub-documents, SOURCE)."""
    text = SourceText(source, forms, subdocuments)
    return np.column_stack([feature.measure(text) for feature in SOURCE])


def measure_pool(outputs: Sequence[Ragged], subdocuments: Ints) -> Floats:
    """Shape (systems, sub-documents, POOLED), from every system's output in the ids of one vocabulary."""
    if any(len(output) != len(subdocuments) for output in outputs):
        raise ValueError("each output needs one sub-document number per segment")
    pool = AllOutputs(outputs, subdocuments)
    return np.stack([feature.measure(pool) for feature in POOLED], axis=-1)
