from hypothesis import given
from hypothesis import strategies as st

from mtwhy.alignment.links import Links
from mtwhy.alignment.rewriting import Rewritten, RewrittenSide
from mtwhy.linguistics.tokens import Token

TOKENS = {
    form: Token(form, lemma, tag, f"VerbForm={verb_form}" if verb_form else "")
    for form, lemma, tag, verb_form in [
        ("we", "we", "PRON", ""),
        ("have", "have", "AUX", "Fin"),
        ("not", "not", "PART", ""),
        ("yet", "yet", "ADV", ""),
        ("followed", "follow", "VERB", "Part"),
        ("no", "no", "ADV", ""),
        ("lo", "él", "PRON", ""),
        ("hemos", "haber", "AUX", "Fin"),
        ("seguido", "seguir", "VERB", "Part"),
        ("seguimos", "seguir", "VERB", "Fin"),
        ("países", "país", "NOUN", ""),
        ("ricos", "rico", "ADJ", ""),
        ("muy", "muy", "ADV", ""),
        ("y", "y", "CCONJ", ""),
    ]
}


def side(language, *lines):
    words = [line.split() for line in lines]
    tags = [[TOKENS[word] for word in line] for line in words]
    return RewrittenSide.of(words, tags, ("swap", "verbs"), language)


def test_linked_phrases_link_role_by_role_at_their_original_places():
    text = Rewritten(
        side("en", "we have not yet followed", "", "have followed yet"),
        side("es", "no lo hemos seguido", "", "seguimos países ricos"),
    )
    assert text.source.text.joined(text.source.forms) == ["yet follow[v]", "", "follow[v] yet"]
    assert text.target.text.joined(text.target.forms) == ["seguir[v]", "", "seguir[v] ricos países"]
    links = text.restore(Links.of([[(1, 0)], [], [(0, 0), (1, 1)]]))
    assert list(map(links.__getitem__, range(3))) == [
        [(1, 2), (2, 0), (4, 1), (4, 3)],
        [],
        [(0, 0), (1, 0), (2, 2)],
    ]


@given(st.sampled_from(["en", "es", "de"]), st.lists(st.sampled_from(list(TOKENS)), max_size=30))
def test_every_token_is_in_one_view_token_and_finds_its_way_back(language, words):
    one = side(language, " ".join(words))
    assert sorted(one.members.ids) == list(range(len(words)))
    links = Rewritten(one, one).restore(Links.of([[(at, at) for at in range(len(one.text.ids))]]))
    assert [source for source, target in links[0] if source == target] == list(range(len(words)))
