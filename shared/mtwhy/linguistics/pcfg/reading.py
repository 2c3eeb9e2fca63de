"""A treebank's file, of either format, as stripped trees."""

from mtwhy.errors import InputError
from mtwhy.linguistics.conllu import read_conllu
from mtwhy.linguistics.pcfg.dependencies import phrases_of
from mtwhy.linguistics.treebank import is_tag, stripped
from mtwhy.linguistics.trees import Tree, read_trees

MAX_TREE_WORDS = 2000
_MOST_SPACED = 0.1


def read_treebank(file: str, text: str) -> list[Tree]:
    """Bracketed trees if the text starts with a bracket, and otherwise CoNLL-U."""
    if not text.lstrip().startswith("("):
        return _from_dependencies(file, text)
    trees = [stripped(tree) for tree in read_trees(file, text)]
    for number, tree in enumerate(trees, 1):
        _check_length(file, number, len(tree.words()))
    untagged = [at for at, tree in enumerate(trees) if is_tag(tree) or not _is_tagged(tree)]
    # A few such trees, as in CRAFT, have a space inside a word. Many mean a file without tags.
    for at in untagged:
        trees[at] = Tree("ROOT", tuple(map(_with_spaced_words_joined, trees[at].children)))
        if len(untagged) > _MOST_SPACED * len(trees) or is_tag(trees[at]) or not _is_tagged(trees[at]):
            raise InputError(f"{file}, tree {at + 1:,}: a word has no tag. Write each as in (NN word).")
    return trees


def _with_spaced_words_joined(node: Tree | str) -> Tree | str:
    if isinstance(node, str):
        return node
    if all(isinstance(child, str) for child in node.children):
        return Tree(node.label, ("_".join(node.words()),))
    return Tree(node.label, tuple(map(_with_spaced_words_joined, node.children)))


def _from_dependencies(file: str, text: str) -> list[Tree]:
    sentences, trees = read_conllu(file, text, as_written=False), []
    if all(token.head < 0 for sentence in sentences for token in sentence):
        raise InputError(f"{file} has no heads. Give parsed sentences, with the HEAD column filled.")
    for number, sentence in enumerate(sentences, 1):
        _check_length(file, number, len(sentence))
        try:
            trees.append(phrases_of(sentence))
        except ValueError as error:
            raise InputError(f"{file}, sentence {number:,}: {error}. Correct it or leave it out.") from None
    return trees


def _check_length(file: str, number: int, words: int) -> None:
    if words > MAX_TREE_WORDS:
        raise InputError(
            f"{file}, tree {number:,}: over {MAX_TREE_WORDS:,} words. Give a sentence to a tree."
        )


def _is_tagged(tree: Tree) -> bool:
    return is_tag(tree) or all(isinstance(child, Tree) and _is_tagged(child) for child in tree.children)
