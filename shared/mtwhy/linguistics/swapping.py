"""Adjectives moved before their noun, as English has them."""

from mtwhy.linguistics.rules import SwapRules
from mtwhy.linguistics.tokens import Sentence


def swapped_order(sentence: Sentence, rules: SwapRules) -> list[int]:
    """The positions in their new order: `política agrícola común` reads `común agrícola política`."""
    order: list[int] = []
    while (start := len(order)) < len(sentence):
        groups, at = [[start]], start + 1
        while sentence[start].tag in rules.nouns and at < len(sentence):
            joined = len(groups) > 1 and sentence[at].form.lower() in rules.conjunctions
            end = at + joined
            while end < len(sentence) and sentence[end].form.lower() in rules.degrees:
                end += 1
            if end == len(sentence) or sentence[end].tag not in rules.adjectives:
                break
            groups.append([*(groups.pop() if joined else ()), *range(at, end + 1)])
            at = end + 1
        order += [position for group in reversed(groups) for position in group]
    return order
