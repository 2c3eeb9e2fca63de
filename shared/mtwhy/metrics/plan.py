"""What is decided once for a whole test set, so that its shards can be scored apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from mtwhy.metrics.batch import present_references
from mtwhy.metrics.tokenisers import bleu_tokeniser
from mtwhy.specs.metrics import MetricOptions, TokeniserName
from mtwhy.text.scripts import main_script
from mtwhy.text.stems import has_stemmer

# Writing that has no spaces between words, and the languages that use it.
_UNSPACED_BY_SCRIPT = {
    "Han": "Chinese",
    "Japanese": "Japanese",
    "Thai": "Thai",
    "Lao": "Lao",
    "Khmer": "Khmer",
    "Myanmar": "Burmese",
    "Tibetan": "Tibetan",
}
_UNSPACED_BY_CODE = dict(
    zip(["zh", "ja", "th", "lo", "km", "my", "bo"], _UNSPACED_BY_SCRIPT.values(), strict=True)
)
_TERCOM_KNOWS: dict[str | None, TokeniserName] = {"Chinese": "zh", "Japanese": "ja-mecab"}


@dataclass(frozen=True)
class MetricPlan:
    options: MetricOptions
    """The user's, with what the language calls for filled in."""
    tokeniser: str
    """That of BLEU, WER and mWER."""
    unspaced: bool
    ter_by_character: bool
    nrefs: str
    """As signatures give it: a number, or var."""
    function_words: list[str]
    notes: list[str]


def plan_metrics(options: MetricOptions, references: Sequence[Sequence[str]]) -> MetricPlan:
    """`references[r][s]` is reference r of segment s. Raises InputError if a tokeniser cannot be had."""
    texts = list(chain.from_iterable(zip(*references, strict=True)))
    script = main_script(texts)
    unspaced = _UNSPACED_BY_CODE.get(options.target_language or "") or _UNSPACED_BY_SCRIPT.get(script or "")
    usual: TokeniserName = "char" if unspaced else "ko-mecab" if options.target_language == "ko" else "13a"
    tokeniser = options.tokenize or _TERCOM_KNOWS.get(unspaced, usual)
    if {"bleu", "wer", "mwer"} & set(options.metrics):
        bleu_tokeniser(tokeniser, options.lowercase)  # fails now, before any work is handed out

    # A job's spec has further fields, which must not become part of the plan.
    fields = {name: getattr(options, name) for name in MetricOptions.model_fields}
    if unspaced in _TERCOM_KNOWS:
        fields |= {"ter_normalized": True, "ter_asian_support": True}
    counts = set(present_references(texts, len(references)).sum(axis=1).tolist())
    meteor = "meteor" in options.metrics
    return MetricPlan(
        options=MetricOptions(**fields),
        tokeniser=tokeniser,
        unspaced=unspaced is not None,
        ter_by_character=unspaced is not None and unspaced not in _TERCOM_KNOWS,
        nrefs=str(counts.pop()) if len(counts) == 1 else "var",
        function_words=_function_words(references, unspaced is not None) if meteor else [],
        notes=_language_notes(options, script, unspaced, tokeniser) + _reference_notes(options, references),
    )


def _function_words(references: Sequence[Sequence[str]], unspaced: bool) -> list[str]:
    from mtwhy.metrics.meteor import function_words, meteor_tokeniser  # slow to import

    return function_words(references, meteor_tokeniser(unspaced))


def _language_notes(
    options: MetricOptions, script: str | None, unspaced: str | None, tokeniser: str
) -> list[str]:
    notes = []
    target, asked = options.target_language, set(options.metrics)
    uses_tokeniser = bool(asked & {"bleu", "wer", "mwer"})
    if unspaced and (target or "") not in _UNSPACED_BY_CODE:
        despite = f"although -l gives the target as {target}" if target else "and no -l was given"
        treatment = f"scored as {unspaced}" + (f", with the {tokeniser} tokeniser" if uses_tokeniser else "")
        notes.append(f"The references look {unspaced}, {despite}, so they were {treatment}.")
    elif unspaced and script and script not in _UNSPACED_BY_SCRIPT:
        notes.append(
            f"-l gives the target as {unspaced}, but the references are mostly in {script}. Check -l."
        )
    if uses_tokeniser and unspaced and tokeniser in ("13a", "intl", "none"):
        notes.append(
            f"The {tokeniser} tokeniser does not split {unspaced} into words, so the scores that use it can "
            "rank systems wrongly. Leave out --tokenize."
        )
    if uses_tokeniser and script == "Hangul" and target is None and options.tokenize is None:
        notes.append("The references look Korean and were split with 13a. Give -l to use ko-mecab.")
    if unspaced and "ter" in asked:
        how = (
            "--ter-normalized and --ter-asian-support" if unspaced in _TERCOM_KNOWS else "characters as words"
        )
        notes.append(f"TER uses {how}, since {unspaced} has no spaces between words.")
    if unspaced and ("chrf++" in asked or ("chrf" in asked and options.chrf_word_order)):
        notes.append(f"chrF++ finds words by spaces, which {unspaced} lacks. Plain chrF suits it better.")
    if "meteor" in asked and not unspaced and not has_stemmer(target):
        reason = f"there is no stemmer for {target}" if target else "without -l it cannot choose a stemmer"
        notes.append(f"METEOR matches exact words only: {reason}.")
    return notes


def _reference_notes(options: MetricOptions, references: Sequence[Sequence[str]]) -> list[str]:
    notes = [] if all(map(str.strip, chain(*references))) else _notes_on_blanks(references)
    if "wer" in options.metrics and len(references) > 1:
        notes.append("WER uses the first reference only; mWER uses the closest.")
    return notes


def _notes_on_blanks(references: Sequence[Sequence[str]]) -> list[str]:
    blanks = np.array([[not line.strip() for line in reference] for reference in references], np.bool_)
    lacking, partial = blanks.all(axis=0), blanks.any(axis=0) & ~blanks.all(axis=0)
    return [
        f"{what} on {len(lines):,} of {blanks.shape[1]:,} lines, first on line {lines[0] + 1}; {result}."
        for what, lines, result in [
            ("A reference is blank", np.flatnonzero(partial), "the other references are used there"),
            ("There is no reference", np.flatnonzero(lacking), "any output there counts as an error"),
        ]
        if len(lines)
    ]
