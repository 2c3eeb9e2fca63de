"""What the pooled texts tell of each word, with no dictionary and no references."""

import html
import re
import unicodedata
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex

from mtwhy.arrays import Bools, Ids, Ints
from mtwhy.explanation.causes.negation import negates
from mtwhy.explanation.causes.table import step_of
from mtwhy.explanation.counting import distinct
from mtwhy.text.characters import code_points
from mtwhy.text.keys import are_among
from mtwhy.text.ragged import Ragged, offsets_of
from mtwhy.text.stems import stem_all
from mtwhy.text.vocabulary import Vocabulary
from mtwhy.text.words import UNSPACED, Words, form_lengths

_FUNCTION_SHARE = 0.001
_FUNCTION_COUNT = 5
_RARE_COUNT = 2
# German capitalises a third of its words; languages that keep capitals for names, about a tenth.
_CAPITALISED_NOUNS_SHARE = 0.22
_LOOK_ALIKES = str.maketrans("“”„«»「」『』‘’‚`´–—−‐‑。、", '"""""""""' + "'''''" + "-----" + ".,")
_DERIVATIONAL_ENDINGS = {
    "en": ("ly", "al", "ic", "ive", "ion", "ity", "ment", "nes", "ful", "able", "ance", "ence", "er", "or"),
    "es": ("mente", "ción", "cione", "miento"),
}
_THOUSANDS = re.compile(r"[.,](?=\d{3}(?!\d))")
_IS_UNSPACED = regex.compile(f"[{UNSPACED}]")


@dataclass(frozen=True, eq=False, kw_only=True)
class FormTraits:
    """One entry for each form of a vocabulary."""

    key: Ids
    """Equal for forms that differ only in formatting, across both languages."""
    stem: Ids
    letters: Ints
    """A sum over letters and digits, so that `e-mail` adds up to `email`. Zero for punctuation."""
    number: Bools
    unspaced: Bools
    content: Bools
    negation: Bools
    joiner: Bools
    """Starts or continues an address, a handle or a tag."""


@dataclass(frozen=True, eq=False)
class Traits:
    source: FormTraits
    target: FormTraits
    kinds: Ids
    """For each source form, its step within word choice."""
    foreign: Bools
    """For each key: it is found in outputs only when copied from the source, and is mostly translated."""
    length_ratio: float
    """Output characters for each source character, typically."""
    target_lengths: Ids
    """For each target form, its characters."""


def learn_traits(
    source: Words,
    outputs: Sequence[Ragged],
    source_forms: list[str],
    target_forms: list[str],
    language: str | None,
) -> Traits:
    keys = Vocabulary()
    source_keys, target_keys = (keys.ids(map(_fold, forms)) for forms in (source_forms, target_forms))
    folded = keys.forms
    size = max(len(folded), 1)

    def places(text: Ragged, table: Ids) -> Ints:
        return distinct(text.rows * size + table[text.ids])

    in_source = places(source.text, source_keys)
    anywhere, copied = np.zeros(0, np.int64), np.zeros(size, np.int64)
    for output in outputs:
        in_output = places(output, target_keys)
        anywhere = distinct(np.append(anywhere, in_output))
        copied += np.bincount(in_output[are_among(in_output, in_source)] % size, minlength=size)
    source_counts, target_counts = (
        np.bincount(found % size, minlength=size) for found in (in_source, anywhere)
    )
    copy_rate = copied / np.maximum(source_counts * len(outputs), 1)
    unprompted = np.bincount(anywhere[~are_among(anywhere, in_source)] % size, minlength=size)

    letters = _letter_sums(folded)
    number = np.array([key[:1].isdigit() for key in folded], bool)
    unspaced = np.array([not key.isascii() and bool(_IS_UNSPACED.match(key)) for key in folded], bool)
    joiner = np.array([key in "@#/._=" for key in folded], bool)
    negation = np.array(list(map(negates, folded)), bool)
    stems = Vocabulary().ids(_inflection_stems(folded, language))

    def describe(own: Ids, counts: Ints) -> FormTraits:
        frequent = counts[own] > max(_FUNCTION_SHARE * counts.sum(), _FUNCTION_COUNT)
        content = (letters[own] != 0) & (~frequent | number[own])
        return FormTraits(
            key=own,
            stem=stems[own],
            letters=letters[own],
            number=number[own],
            unspaced=unspaced[own],
            content=content,
            negation=negation[own],
            joiner=joiner[own],
        )

    source_traits = describe(source_keys, source_counts)
    kinds = np.where(source_counts[source_keys] <= _RARE_COUNT, step_of("rare"), step_of("common"))
    kinds[_names(source, source_forms, source_keys, copy_rate[source_keys])] = step_of("name")
    kinds[~source_traits.content] = step_of("function_word")
    target_lengths = form_lengths(target_forms)
    source_sizes = _row_sums(source.text, form_lengths(source_forms))
    ratios = np.concatenate([(_row_sums(own, target_lengths) + 1) / (source_sizes + 1) for own in outputs])
    return Traits(
        source_traits,
        describe(target_keys, target_counts),
        kinds.astype(np.int32),
        (unprompted * 4 <= source_counts) & (copy_rate <= 0.5),
        float(np.median(ratios)),
        target_lengths,
    )


def _fold(form: str) -> str:
    if form.isascii() and form.isalpha():
        return form.lower()
    plain = unicodedata.normalize("NFKC", html.unescape(form).translate(_LOOK_ALIKES)).casefold()
    return _THOUSANDS.sub("", plain).replace(",", ".") if plain[:1].isdigit() else plain


def _inflection_stems(words: list[str], language: str | None) -> list[str]:
    """Stems, but a word made with a derivational ending keeps it: `parental` is no form of `parent`."""
    endings = _DERIVATIONAL_ENDINGS.get(language or "", ())
    stems = stem_all(words, language)
    for number, word in enumerate(words):
        if (singular := word.removesuffix("s")).endswith(endings):
            stems[number] += next(filter(singular.endswith, endings))
    return stems


def _letter_sums(words: list[str]) -> Ints:
    characters = code_points(words)
    values = np.zeros(characters.ids.max(initial=0) + 1, np.int64)
    for point in np.flatnonzero(np.bincount(characters.ids)).tolist():
        if chr(point).isalnum():
            values[point] = zlib.crc32(chr(point).encode()) ** 2 % 2**40 + 1
    return _row_sums(characters, values)


def _names(source: Words, forms: list[str], keys: Ids, copy_rate: np.ndarray) -> Bools:
    capital = np.array([form[0].isupper() for form in forms], bool)
    lower = np.array([form[0].islower() for form in forms], bool)
    inside = np.bincount(source.text.ids[source.starts > 0], minlength=len(forms))
    never_lower = capital & ~np.isin(keys, keys[lower])
    if inside[capital].sum() > _CAPITALISED_NOUNS_SHARE * inside[capital | lower].sum():
        return np.asarray(never_lower & (copy_rate > 0.3))
    return np.asarray(never_lower & ((inside > 0) | (copy_rate > 0.3)))


def _row_sums(text: Ragged, by_id: Ids | Ints) -> Ints:
    return np.diff(offsets_of(by_id[text.ids])[text.offsets])
