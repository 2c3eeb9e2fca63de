"""Every feature, measured per sub-document. None reads a reference."""

import numpy as np

from mtwhy.align.bitext import Bitext
from mtwhy.align.links import Links
from mtwhy.align.model import AlignmentModel
from mtwhy.arrays import Floats, Ints
from mtwhy.explain.features_base import Evidence, Feature
from mtwhy.explain.features_hypothesis import HYPOTHESIS
from mtwhy.explain.features_model import MODEL
from mtwhy.explain.features_source import SOURCE

FEATURES: list[Feature] = [*HYPOTHESIS, *MODEL, *SOURCE]

SURE_LINK = 0.5


def measure_system(model: AlignmentModel, bitext: Bitext, links: Links, subdocuments: Ints) -> Floats:
    """Shape (sub-documents, FEATURES). Segment `s` is in `subdocuments[s]`, or left out if that is -1."""
    if not len(bitext) == len(links) == len(subdocuments):
        raise ValueError("the text, links and sub-document numbers need one entry per segment")
    kept = np.flatnonzero(subdocuments >= 0)
    evidence = Evidence(model, bitext.take(kept), links.take(kept).above(SURE_LINK), subdocuments[kept])
    return np.column_stack([feature.measure(evidence) for feature in FEATURES])
