"""What is particular to each language. To add a language, add its entries to the two tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class VerbRules:
    """All words are in lower case."""

    auxiliaries: Mapping[str, tuple[str, ...]]
    """By lemma, the values of `VerbForm` that the next verb may have."""
    subjects: Mapping[str, tuple[str, str]]
    """The person and number of each subject pronoun."""
    negations: frozenset[str]
    clitics: frozenset[str] = frozenset()
    gap_tags: frozenset[str] = frozenset()
    """Words with these tags may stand inside a phrase without belonging to it."""
    inverts: bool = False
    """Whether subject and negation may follow an auxiliary."""
    contractions: Mapping[str, str] = field(default_factory=dict)
    """Finite verbs that a tokeniser left joined or cut oddly, with their lemmas."""
    tenses: Mapping[str, str] = field(default_factory=dict)
    """Auxiliaries that set the tense, whatever their morphology says."""


@dataclass(frozen=True)
class SwapRules:
    """The tags of a noun, of the adjectives that follow it, and the words that may come between them."""

    nouns: frozenset[str]
    adjectives: frozenset[str]
    degrees: frozenset[str]
    conjunctions: frozenset[str]


VERB_RULES = {
    "en": VerbRules(
        auxiliaries={
            "have": ("Part",),
            "be": ("Part", "Ger"),
            **dict.fromkeys(("do", "will", "shall", "would"), ("Inf", "Fin")),
        },
        subjects={
            "i": ("1", "Sing"),
            "we": ("1", "Plur"),
            "you": ("2", ""),
            **dict.fromkeys(("he", "she", "it"), ("3", "Sing")),
            "they": ("3", "Plur"),
        },
        negations=frozenset({"not", "n't", "n’t", "'t"}),
        gap_tags=frozenset({"ADV"}),
        inverts=True,
        contractions={
            stem + ending: lemma
            for lemma, stems in {
                "do": ("don", "doesn", "didn"),
                "be": ("isn", "aren", "wasn", "weren"),
                "have": ("hasn", "haven", "hadn"),
                "will": ("won",),
                "would": ("wouldn",),
            }.items()
            for stem in stems
            for ending in ("'t", "’t")
        }
        | dict.fromkeys(("doesn", "didn"), "do")
        | dict.fromkeys(("'ll", "’ll", "wo"), "will")
        | dict.fromkeys(("'ve", "’ve"), "have"),
        tenses={"will": "Fut", "shall": "Fut"},
    ),
    "es": VerbRules(
        auxiliaries={"haber": ("Part",), "ser": ("Part",), "estar": ("Ger", "Part")},
        subjects={
            "yo": ("1", "Sing"),
            **dict.fromkeys(("tú", "usted"), ("2", "Sing")),
            **dict.fromkeys(("él", "ella"), ("3", "Sing")),
            **dict.fromkeys(("nosotros", "nosotras"), ("1", "Plur")),
            **dict.fromkeys(("vosotros", "vosotras", "ustedes"), ("2", "Plur")),
            **dict.fromkeys(("ellos", "ellas"), ("3", "Plur")),
        },
        negations=frozenset({"no"}),
        clitics=frozenset({"me", "te", "se", "nos", "os", "lo", "la", "le", "los", "las", "les"}),
    ),
}

SWAP_RULES = {
    "es": SwapRules(
        nouns=frozenset({"NOUN"}),
        adjectives=frozenset({"ADJ"}),
        degrees=frozenset({"muy", "más", "menos", "tan"}),
        conjunctions=frozenset({"y", "e", "o", "u"}),
    )
}
