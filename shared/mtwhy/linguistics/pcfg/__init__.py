"""An unlexicalised probabilistic context-free grammar: reading it off trees, and parsing with it."""

from mtwhy.linguistics.pcfg.grammar import GRAMMAR_FORMAT, Grammar
from mtwhy.linguistics.pcfg.parsing import MAX_WORDS, Parse, parse

__all__ = ["GRAMMAR_FORMAT", "MAX_WORDS", "Grammar", "Parse", "parse"]
