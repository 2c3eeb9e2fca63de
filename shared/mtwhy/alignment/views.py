"""Views of a text for the aligner. Links found on a view always index the original tokens."""

from collections.abc import Sequence

from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.stems import fold
from mtwhy.errors import InputError
from mtwhy.specs.aligner import word_view
from mtwhy.text.stems import has_stemmer, stem_all
from mtwhy.text.vocabulary import Vocabulary

Languages = tuple[str | None, str | None]


def view_of(bitext: Bitext, view: str, languages: Languages) -> Bitext:
    """`view` is `surface`, `lower`, `prefixN`, `stem` or `lemma`."""
    sources, targets = Vocabulary(), Vocabulary()
    return Bitext(
        bitext.source.recode(sources.ids(viewed_forms(bitext.source_forms, view, languages[0]))),
        bitext.target.recode(targets.ids(viewed_forms(bitext.target_forms, view, languages[1]))),
        sources.forms,
        targets.forms,
    )


def viewed_forms(forms: Sequence[str], view: str, language: str | None) -> Sequence[str]:
    view = word_view(view)
    if view in ("surface", "auto"):
        return forms
    if view.startswith("prefix"):
        return [fold(form, int(view.removeprefix("prefix"))) for form in forms]
    lower = [form.lower() for form in forms]
    if view == "lower":
        return lower
    if language is None:
        raise InputError(f"The view {view} needs the languages. Give them as in -l en-es.")
    if view == "stem":
        if not has_stemmer(language):
            raise InputError(f"There is no stemmer for {language}. Use the view prefix4 instead.")
        return stem_all(lower, language)
    import simplemma

    try:
        simplemma.is_known("a", language)
    except ValueError:
        raise InputError(f"There are no base forms for {language}. Use the view prefix4 instead.") from None
    return [simplemma.lemmatize(form, language).lower() for form in forms]
