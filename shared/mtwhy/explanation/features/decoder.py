"""Features of the decoder's costs for its best translations. A cost is a negative log score."""

from mtwhy.arrays import Floats
from mtwhy.explanation.counting import ratio
from mtwhy.explanation.features.base import FeatureGroup

COSTS = (
    "inverse_phrase",
    "inverse_lexical",
    "direct_phrase",
    "direct_lexical",
    "distance",
    *(f"{side}_{kind}" for side in ("backward", "forward") for kind in ("monotone", "swap", "discontinuous")),
    "language_model",
)
Totals = dict[str, Floats]
"""By sub-document: each of `COSTS`, and the counts of `phrases` and `words`."""

DECODER = FeatureGroup[Totals]("decoder")

_TRANSLATION = (
    "The decoder had only unlikely entries to use. Add training data of this kind, or sharpen the table "
    "with --source-entropy or --prune-entropy."
)
_REORDERING = "Check the distortion limit and the reordering weights, and tune on text of this kind."


def _add_cost(name: str, label: str, advice: str, unit: str = "phrase") -> None:
    def measure(totals: Totals) -> Floats:
        return ratio(totals[name], totals[f"{unit}s"])

    measure.__name__ = f"{name}_cost"
    DECODER.add(f"{label} cost", f"The decoder's {label} cost per {unit}.", advice)(measure)


for _name in COSTS[:4]:
    _add_cost(_name, f"{_name.replace('_', ' ')} translation", _TRANSLATION)
for _name in COSTS[4:-1]:
    _add_cost(_name, f"{_name.replace('_', ' ')} reordering", _REORDERING)
_add_cost(COSTS[-1], "language model", "Add target-language text of this kind to the language model.", "word")
