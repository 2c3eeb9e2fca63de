"""The best trees of a sentence, drawn lazily from its chart."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mtwhy.linguistics.pcfg.chart import fill_chart
from mtwhy.linguistics.pcfg.grammar import START, Grammar
from mtwhy.linguistics.trees import MAX_DEPTH, Tree

MAX_WORDS = 100
_DERIVATIONS_PER_TREE = 20

Item = tuple[int, int, int]
"""A symbol, a start and an end."""


class Parse(NamedTuple):
    log_probability: float
    """Natural, of the words with this tree's best derivation."""
    tree: Tree


def parse(grammar: Grammar, sentences: Sequence[Sequence[str]], k: int = 1) -> list[list[Parse]]:
    """Up to `k` distinct trees for each sentence, best first.

    There are none for a sentence that is empty, has over `MAX_WORDS` words or cannot be derived.
    """
    return [_Forest(grammar, words, k).best() if 0 < len(words) <= MAX_WORDS else [] for words in sentences]


class _Derivation(NamedTuple):
    score: float
    nodes: tuple[Tree | str, ...]
    depth: int


class _Candidate(NamedTuple):
    cost: float
    children: tuple[Item, ...]
    ranks: tuple[int, ...]
    """Which derivation of each child."""
    rule_score: float


@dataclass
class _Ranking:
    waiting: list[_Candidate]
    found: list[_Derivation] = field(default_factory=list)
    last: _Candidate | None = None
    """The candidate last taken, until its successors are waiting."""


class _Forest:
    """An item's next derivation is sought only when a parent needs it (Huang and Chiang's lazy k-best)."""

    def __init__(self, grammar: Grammar, words: Sequence[str], k: int) -> None:
        self.grammar, self.words, self.k = grammar, words, k
        self.most = 1 + (k - 1) * _DERIVATIONS_PER_TREE
        self.chart, self.rows, self.lexical = fill_chart(grammar, words)
        self.rankings: dict[Item, _Ranking] = {}

    def best(self) -> list[Parse]:
        scores: dict[Tree, float] = {}
        for rank in range(self.most):
            found = self.derivation((START, 0, len(self.words)), rank)
            if found is None or found.depth > MAX_DEPTH:
                break
            [tree] = found.nodes
            assert isinstance(tree, Tree)
            scores.setdefault(tree, found.score)
            if len(scores) == self.k:
                break
        return [Parse(score, tree) for tree, score in scores.items()]

    def derivation(self, item: Item, rank: int) -> _Derivation | None:
        if item not in self.rankings:
            self.rankings[item] = _Ranking(self._first_candidates(item))
        ranking = self.rankings[item]
        while len(ranking.found) <= rank:
            last, ranking.last = ranking.last, None
            if last:
                for ranks in _successors(last.ranks):
                    parts = list(map(self.derivation, last.children, ranks))
                    if all(parts):
                        score = sum(part.score for part in parts if part) + last.rule_score
                        heapq.heappush(ranking.waiting, last._replace(cost=-score, ranks=ranks))
            if not ranking.waiting:
                return None
            taken = ranking.last = heapq.heappop(ranking.waiting)
            below = list(filter(None, map(self.derivation, taken.children, taken.ranks)))
            nodes = tuple(node for part in below for node in part.nodes) or (self.words[item[1]],)
            depth = max((part.depth for part in below), default=0)
            if label := self.grammar.labels[item[0]]:
                nodes, depth = (Tree(label, nodes),), depth + 1
            ranking.found.append(_Derivation(-taken.cost, nodes, depth))
        return ranking.found[rank]

    def _first_candidates(self, item: Item) -> list[_Candidate]:
        """The best rules and splits, each with its children's best derivations, as a heap."""
        (symbol, start, end), grammar, chart, rows = item, self.grammar, self.chart, self.rows
        (pairs, binary), (children, unary) = grammar.binary.of(symbol), grammar.unary.of(symbol)
        lefts, rights, splits = grammar.lefts[pairs], grammar.rights[pairs], slice(start + 1, end)
        by_split = chart[rows[start, splits, None], lefts] + chart[rows[splits, end, None], rights] + binary
        word = self.lexical[start, symbol] if end == start + 1 else -np.inf
        scores = np.concatenate([by_split.ravel(), chart[rows[start, end], children] + unary, [word]])
        candidates = []
        for at in np.argsort(-scores, kind="stable")[: self.most].tolist():
            if (score := float(scores[at])) == -np.inf:
                break
            below: tuple[Item, ...] = ()
            if at < by_split.size:
                split, rule = divmod(at + (start + 1) * len(pairs), len(pairs))
                below, own = ((int(lefts[rule]), start, split), (int(rights[rule]), split, end)), binary[rule]
            elif (rule := at - by_split.size) < len(children):
                below, own = ((int(children[rule]), start, end),), unary[rule]
            else:
                own = score
            candidates.append(_Candidate(-score, below, (0,) * len(below), float(own)))
        return sorted(candidates)


def _successors(ranks: tuple[int, ...]) -> list[tuple[int, ...]]:
    """A rank rises only while those after it are 0, so that each combination is reached once."""
    return [
        (*ranks[:at], rank + 1, *ranks[at + 1 :]) for at, rank in enumerate(ranks) if not any(ranks[at + 1 :])
    ]
