"""The one token type of every tool that needs tags, whoever tagged it."""

from typing import NamedTuple


class Token(NamedTuple):
    """In the terms of Universal Dependencies. What the tagger does not give is empty."""

    form: str
    lemma: str = ""
    tag: str = ""
    morphology: str = ""
    """As in `Number=Sing|Person=3`."""
    space_after: bool = True
    entity: str = ""
    """As in `B-PER` and `I-PER`."""
    head: int = -1
    """The head's place in the sentence, from 0; -1 for the root."""
    relation: str = ""

    def feature(self, name: str) -> str:
        return next(
            (pair[len(name) + 1 :] for pair in self.morphology.split("|") if pair.startswith(name + "=")), ""
        )


Sentence = list[Token]
