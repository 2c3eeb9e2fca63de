"""Universal Dependencies turned into phrases, nested much as the Penn Treebank nests them."""

import re
from collections import defaultdict

from mtwhy.linguistics.tokens import Sentence
from mtwhy.linguistics.trees import MAX_DEPTH, Tree

PHRASE_OF_TAG = {
    **dict.fromkeys(["NOUN", "PROPN", "PRON", "NUM", "DET", "SYM"], "NP"),
    **dict.fromkeys(["VERB", "AUX"], "VP"),
    **{"ADJ": "ADJP", "ADV": "ADVP", "ADP": "PP", "INTJ": "INTJ"},
}
LAYERS = (
    ("NP", {"nmod", "acl", "appos"}, 1),
    ("PP", {"case"}, 0),
    ("VP", {"cop", "aux"}, 0),
    ("S", {"nsubj", "csubj", "expl"}, -1),
    ("SBAR", {"mark"}, 0),
)
"""From the inside out: a label, the relations that call for it, and their side of the head (0 for either)."""
BARE = {"det", "amod", "compound", "nummod", "flat", "fixed", "goeswith", "case", "mark", "cc", "cop", "aux"}
"""A lone word in one of these relations is no phrase."""
_CLAUSAL = {"obl", "advcl", "obj", "iobj", "xcomp", "ccomp", "nsubj", "csubj"}
_OUTERMOST = {"conj", "parataxis"}
_MOST_HEADS_ABOVE = MAX_DEPTH // (len(LAYERS) + 3)


def phrases_of(sentence: Sentence) -> Tree:
    """Raises ValueError unless the heads form a tree."""
    dependents: defaultdict[int, list[int]] = defaultdict(list)
    for word, head in enumerate(projective([token.head for token in sentence])):
        dependents[head].append(word)
    relations = [token.relation.partition(":")[0] for token in sentence]

    def phrase(head: int) -> Tree:
        token, own = sentence[head], dependents[head]
        tag = Tree(token.tag or "X", (re.sub(r"\s", "_", token.form),))
        label = PHRASE_OF_TAG.get(token.tag, "X")
        if not own and (relations[head] in BARE or label == "X"):
            return tag
        places = sorted([head, *own])
        parts = [tag if word == head else phrase(word) for word in places]
        roles = ["" if word == head else relations[word] for word in places]
        return _layered(label, parts, roles, places.index(head), token.head < 0)

    return Tree("ROOT", tuple(map(phrase, dependents[-1])))


def _layered(label: str, parts: list[Tree], roles: list[str], head: int, is_root: bool) -> Tree:
    """Wraps a head in its dependents. One that calls for no layer joins its neighbour's."""
    labels = [label, *(name for name, _, _ in LAYERS), ""]
    predicate, clause = (labels.index(name, 1) for name in ("VP", "S"))
    levels = [0] * len(parts)
    for side, places in ((-1, range(head - 1, -1, -1)), (1, range(head + 1, len(parts)))):
        for at in places:
            wanted = [
                n for n, (_, by, where) in enumerate(LAYERS, 1) if roles[at] in by and where in (0, side)
            ]
            if roles[at] in _OUTERMOST:
                wanted = [len(labels) - 1]
            elif roles[at] in _CLAUSAL and "cop" in roles and label != "VP":
                wanted.append(predicate)
            elif label != "NP" and wanted == [1]:
                wanted = []
            levels[at] = max([levels[at - side], *wanted])
    is_sentence = is_root and (label == "VP" or "cop" in roles)
    top = max(*levels, clause * is_sentence)
    for at in (0, len(parts) - 1):
        if roles[at] in ("punct", "cc"):
            levels[at] = top
    tree = parts[head]
    for level in sorted({*levels, clause * is_sentence}):
        children = [
            tree if at == head else parts[at] for at in range(len(parts)) if at == head or levels[at] == level
        ]
        tree = Tree(labels[level] or tree.label, tuple(children))
    return tree


def projective(heads: list[int]) -> list[int]:
    """Lifts each arc that passes over a word outside its head's subtree, shortest first, until none does."""
    heads = list(heads)
    while True:
        above = [_ancestors(heads, word) for word in range(len(heads))]
        crossing = [
            (abs(head - word), word)
            for word, head in enumerate(heads)
            if head >= 0 and any(head not in above[at] for at in range(min(head, word) + 1, max(head, word)))
        ]
        if not crossing:
            return heads
        _, word = min(crossing)
        heads[word] = heads[heads[word]]


def _ancestors(heads: list[int], word: int) -> set[int]:
    found: set[int] = set()
    while (word := heads[word]) >= 0:
        if word in found:
            raise ValueError("its heads form a cycle")
        found.add(word)
    if len(found) > _MOST_HEADS_ABOVE:
        raise ValueError(f"it has a chain of over {_MOST_HEADS_ABOVE} heads")
    return found
