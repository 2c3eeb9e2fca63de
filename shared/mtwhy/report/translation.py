"""The summaries of `train` and `translate`."""

from mtwhy.report.terminal import table
from mtwhy.results.translation import TrainedSystem, Translated


def train_summary(result: TrainedSystem) -> list[str]:
    weights = [[name, " ".join(f"{weight:.3f}" for weight in own)] for name, own in result.weights.items()]
    left_out = result.skipped_pairs
    skipped = f" ({left_out:,} empty, overlong or uneven ones were left out)" if left_out else ""
    learnt = f"{result.entries:,} entries and {sum(result.ngrams):,} n-grams"
    scores = " → ".join(f"{score:.2f}" for score in result.dev_scores)
    return [
        f"From {result.pairs:,} pairs{skipped}: {learnt}.",
        table(["Feature", "Weights"], weights),
        f"{result.metric} on {result.dev_pairs:,} development pairs, by round: {scores}" if scores else "",
    ]


def translate_summary(result: Translated) -> list[str]:
    return [
        f"Translated {result.segments:,} segments. Of {result.words:,} words, "
        f"{result.unknown_words:,} were unknown and kept."
    ]
