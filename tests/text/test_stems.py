import pytest

from mtwhy.text.stems import stem_all


def test_stems_follow_the_language():
    assert stem_all(["boats", "sailing"], "en") == ["boat", "sail"]
    assert stem_all(["häuser"], "de") == ["haus"]
    assert stem_all(["båtene"], "nb") == ["båt"]


@pytest.mark.parametrize("language", [None, "zh", "xx"])
def test_forms_are_kept_without_a_stemmer(language):
    assert stem_all(("boats", "船"), language) == ["boats", "船"]
