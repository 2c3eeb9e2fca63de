"""Verb phrases: a verb with its auxiliaries, subject pronoun, negation and clitics (de Gispert 2006)."""

from dataclasses import dataclass
from enum import IntEnum

from mtwhy.linguistics.rules import VerbRules
from mtwhy.linguistics.tokens import Sentence, Token

_LONGEST_GAP = 4


class Role(IntEnum):
    HEAD = 0
    AUXILIARY = 1
    SUBJECT = 2
    NEGATION = 3
    CLITIC = 4


@dataclass(frozen=True)
class VerbPhrase:
    """Person, number and tense have Universal Dependencies' values, or are empty if unknown."""

    positions: tuple[int, ...]
    """Rising. They skip a gap, such as `yet` in `have not yet followed`."""
    roles: tuple[Role, ...]
    lemma: str
    person: str
    number: str
    tense: str
    """That of the finite verb: `Pres` for `have followed`."""

    @property
    def name(self) -> str:
        return f"V[{self.lemma}]"

    @property
    def head(self) -> int:
        """The main verb's position."""
        return self.positions[self.roles.index(Role.HEAD)]


def verb_phrases(sentence: Sentence, rules: VerbRules) -> list[VerbPhrase]:
    """From left to right. Every verb is in exactly one, and no two overlap."""
    phrases: list[VerbPhrase] = []
    free = 0
    for at, token in enumerate(sentence):
        if at >= free and _is_verb(token, rules):
            roles = _before(sentence, at, free, rules)
            roles |= _chain(sentence, at, rules, has_subject=Role.SUBJECT in roles.values())
            phrases.append(_phrase(sentence, at, dict(sorted(roles.items())), rules))
            free = phrases[-1].positions[-1] + 1
    return phrases


def _is_verb(token: Token, rules: VerbRules) -> bool:
    return token.tag in ("VERB", "AUX") or token.form.lower() in rules.contractions


def _lemma(token: Token, rules: VerbRules) -> str:
    # The lemma of a verb with attached clitics can be several words: `hacer él`.
    return rules.contractions.get(token.form.lower()) or (token.lemma or token.form).lower().split(" ")[0]


def _is_finite(token: Token, rules: VerbRules) -> bool:
    return token.feature("VerbForm") in ("Fin", "") or token.form.lower() in rules.contractions


def _before(sentence: Sentence, verb: int, free: int, rules: VerbRules) -> dict[int, Role]:
    roles = {}
    for at in reversed(range(max(free, verb - _LONGEST_GAP), verb)):
        form, tag = sentence[at].form.lower(), sentence[at].tag
        if form in rules.negations:
            roles[at] = Role.NEGATION
        elif form in rules.clitics and tag == "PRON":
            roles[at] = Role.CLITIC
        elif form in rules.subjects:
            governed = at > 0 and sentence[at - 1].tag == "ADP"
            if _is_finite(sentence[verb], rules) and not governed:
                roles[at] = Role.SUBJECT
            break
        elif tag not in rules.gap_tags:
            break
    return roles


def _chain(sentence: Sentence, verb: int, rules: VerbRules, has_subject: bool) -> dict[int, Role]:
    """The verb, the verbs that it is an auxiliary of, and what belongs to them in between."""
    roles = {verb: Role.HEAD}
    between: dict[int, Role] = {}
    for at in range(verb + 1, len(sentence)):
        token, follows = sentence[at], rules.auxiliaries.get(_lemma(sentence[verb], rules))
        if not follows or at - verb > _LONGEST_GAP + 1:
            break
        if _is_verb(token, rules):
            if token.feature("VerbForm") not in follows:
                break
            roles |= {verb: Role.AUXILIARY, **between, at: Role.HEAD}
            verb, between = at, {}
        elif rules.inverts and token.form.lower() in rules.negations:
            (roles if at == verb + 1 else between)[at] = Role.NEGATION
        elif rules.inverts and token.form.lower() in rules.subjects and not has_subject:
            between[at], has_subject = Role.SUBJECT, True
        elif token.tag not in rules.gap_tags:
            break
    return roles


def _phrase(sentence: Sentence, first_verb: int, roles: dict[int, Role], rules: VerbRules) -> VerbPhrase:
    tokens = {role: sentence[at] for at, role in roles.items()}
    first = sentence[first_verb]
    person, number, tense = (
        first.feature(name) if _is_finite(first, rules) else "" for name in ("Person", "Number", "Tense")
    )
    if Role.SUBJECT in tokens:
        person, number = rules.subjects[tokens[Role.SUBJECT].form.lower()]
    tense = rules.tenses.get(_lemma(first, rules), tense)
    return VerbPhrase(
        tuple(roles), tuple(roles.values()), _lemma(tokens[Role.HEAD], rules), person, number, tense
    )
