"""The way in to the metrics: plan them for a test set, then compute their statistics shard by shard."""

from collections.abc import Sequence

import numpy as np

from mtwhy.arrays import Floats, Ints
from mtwhy.metrics import sacrebleu_parts
from mtwhy.metrics.bleu import Bleu
from mtwhy.metrics.chrf import Chrf
from mtwhy.metrics.error_rates import ErrorRate
from mtwhy.metrics.measure import Batch, Measure
from mtwhy.metrics.plan import MetricPlan, plan_metrics
from mtwhy.metrics.tokenisers import bleu_tokeniser, ter_tokeniser
from mtwhy.specs.metrics import MetricName
from mtwhy.text.stems import has_stemmer

__all__ = ["MetricPlan", "metrics_of", "plan_metrics", "segment_statistics"]

_SMOOTH_VALUES = {"floor": 0.1, "add-k": 1.0}  # sacreBLEU's defaults


def metrics_of(plan: MetricPlan) -> list[Measure]:
    """In the order asked for."""
    return [_BUILDERS[name](plan, name) for name in plan.options.metrics]


def segment_statistics(
    plan: MetricPlan, outputs: Sequence[str], references: Sequence[Sequence[str]], lines: Ints | None = None
) -> dict[str, Floats]:
    """For each metric, one row per output. Output i is scored against segment `lines[i]`, by default i.

    `references[r][s]` is reference r of segment s. A row depends on no other output.
    """
    batch = Batch(outputs, np.arange(len(references[0])) if lines is None else lines, None, references)
    return {metric.name: metric.statistics(batch) for metric in metrics_of(plan)}


def _signature(plan: MetricPlan, lowercase: bool, **settings: object) -> str:
    """In sacreBLEU's form."""
    fields = {"nrefs": plan.nrefs, "case": "lc" if lowercase else "mixed", **settings}
    spelt = {key: ("no", "yes")[value] if isinstance(value, bool) else value for key, value in fields.items()}
    return "|".join(f"{key}:{value}" for key, value in spelt.items())


def _bleu(plan: MetricPlan, name: MetricName) -> Measure:
    options = plan.options
    tokeniser = bleu_tokeniser(plan.tokeniser, options.lowercase)
    smooth: str = options.smooth_method
    value = _SMOOTH_VALUES.get(smooth)
    if value is not None:
        value = value if options.smooth_value is None else options.smooth_value
        smooth += f"[{value:.2f}]"
    signature = _signature(
        plan,
        options.lowercase,
        eff=False,
        tok=tokeniser.signature,
        smooth=smooth,
        version=sacrebleu_parts.version(),
    )
    return Bleu(name, "BLEU", signature, tokeniser, options.smooth_method, value or 0.0)


def _chrf(plan: MetricPlan, name: MetricName) -> Measure:
    options = plan.options
    word_order = 2 if name == "chrf++" else options.chrf_word_order
    signature = _signature(
        plan,
        options.chrf_lowercase,
        eff=not options.chrf_eps_smoothing,
        nc=options.chrf_char_order,
        nw=word_order,
        space=options.chrf_whitespace,
        version=sacrebleu_parts.version(),
    )
    return Chrf(
        name,
        f"chrF{'' if options.chrf_beta == 2 else options.chrf_beta}{'+' * word_order}",
        signature,
        char_order=options.chrf_char_order,
        word_order=word_order,
        beta=options.chrf_beta,
        whitespace=options.chrf_whitespace,
        lowercase=options.chrf_lowercase,
        eps_smoothing=options.chrf_eps_smoothing,
    )


def _ter(plan: MetricPlan, name: MetricName) -> Measure:
    options = plan.options
    tokeniser = ter_tokeniser(
        normalized=options.ter_normalized,
        no_punct=options.ter_no_punct,
        asian_support=options.ter_asian_support,
        case_sensitive=options.ter_case_sensitive,
        by_character=plan.ter_by_character,
    )
    signature = _signature(
        plan,
        tokeniser.lowercase,
        tok=tokeniser.signature,
        norm=options.ter_normalized,
        punct=not options.ter_no_punct,
        asian=options.ter_asian_support,
        version=sacrebleu_parts.version(),
    )
    return ErrorRate(name, "TER", signature, tokeniser)


def _wer(plan: MetricPlan, name: MetricName) -> Measure:
    tokeniser = bleu_tokeniser(plan.tokeniser, plan.options.lowercase)
    label, reference = ("WER", "first") if name == "wer" else ("mWER", "closest")
    signature = _signature(plan, tokeniser.lowercase, tok=tokeniser.signature, ref=reference)
    return ErrorRate(name, label, signature, tokeniser)


def _meteor(plan: MetricPlan, name: MetricName) -> Measure:
    from mtwhy.metrics import meteor  # slow to import

    language, tokeniser = plan.options.target_language, meteor.meteor_tokeniser(plan.unspaced)
    signature = _signature(
        plan,
        tokeniser.lowercase,
        tok=tokeniser.signature,
        match=f"exact+stem[{language},{meteor.STEM_WEIGHT}]" if has_stemmer(language) else "exact",
        function=f"freq>{meteor.FUNCTION_WORD_FREQUENCY}",
        params=f"{meteor.ALPHA},{meteor.BETA},{meteor.GAMMA},{meteor.DELTA}",
        variant="mtwhy-1.5",
    )
    return meteor.Meteor(name, "METEOR", signature, tokeniser, language, frozenset(plan.function_words))


_BUILDERS = {
    "bleu": _bleu,
    "chrf": _chrf,
    "chrf++": _chrf,
    "ter": _ter,
    "meteor": _meteor,
    "wer": _wer,
    "mwer": _wer,
}
