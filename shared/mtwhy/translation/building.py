"""Puts a system together from aligned text, by the options of `train`."""

from collections.abc import Sequence

from mtwhy.alignment.geometry import AlignedText
from mtwhy.alignment.links import Links
from mtwhy.lm.model import LanguageModel
from mtwhy.specs.translation import SystemOptions
from mtwhy.translation.features import DISTORTION, REORDERING, TRANSLATION, TUPLE_MODEL, WORD_MODEL
from mtwhy.translation.preparing import TrainingText
from mtwhy.translation.pruning import pruned
from mtwhy.translation.system import System, first_weights
from mtwhy.translation.training import Extracted, phrase_table, tuple_table


def build_system(
    text: TrainingText, links: Links, parts: Sequence[Extracted], words: LanguageModel, options: SystemOptions
) -> System:
    aligned, models = AlignedText(text.bitext, links), {WORD_MODEL: words}
    features = [TRANSLATION, "WordPenalty", "PhrasePenalty", "Rarity"]
    features += ["TargetGaps"] * options.target_gaps + ["SourceEntropy"] * options.source_entropy
    if options.units == "tuples":
        (table, models[TUPLE_MODEL]), limit = tuple_table(aligned, parts, None, options.max_length), 0
    else:
        table, limit = phrase_table(aligned, parts, None), options.distortion_limit
    features += [*models, *([DISTORTION, REORDERING] if limit else [])]
    table = pruned(table, options.prune_entropy, options.prune_gaps)
    return System(table, models, first_weights(features, table), limit, lower_first=text.lower_first)
