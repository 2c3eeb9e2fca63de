"""A tree for a sentence that has no parse."""

from collections.abc import Sequence

from mtwhy.linguistics.brackets import PUNCTUATION
from mtwhy.linguistics.pcfg.grammar import Grammar
from mtwhy.linguistics.pcfg.parsing import parse
from mtwhy.linguistics.trees import Tree

_SENTENCE_ENDS = {".", "?", "!", "。"}


def pieced_together(grammar: Grammar, words: Sequence[str]) -> Tree:
    """Halves the sentence, at punctuation where it can, until the pieces parse. X joins them."""
    lexicon = grammar.lexicon
    tags = [grammar.labels[lexicon.symbols[lexicon.shares(word, False).argmax()]] for word in words]

    def halves(start: int, end: int) -> tuple[Tree | str, ...]:
        if end - start == 1:
            return (Tree(tags[start], (words[start],)),)
        margin = max(1, (end - start) // 5)
        cut = max(
            range(start + margin, end - margin + 1),
            key=lambda at: (
                words[at - 1] in _SENTENCE_ENDS,
                tags[at - 1] in PUNCTUATION,
                -abs(2 * at - start - end),
            ),
        )
        return piece(start, cut) + piece(cut, end)

    def piece(start: int, end: int) -> tuple[Tree | str, ...]:
        [found] = parse(grammar, [words[start:end]])
        return found[0].tree.children if found else halves(start, end)

    return Tree("ROOT", (Tree("X", halves(0, len(words))),) if words else ())
