"""Tree selection on a real rule-based parser: Link Grammar (Debian's link-grammar), against gum-test."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator

import numpy as np

import mtwhy
from benchmarks.common import DATA, lines_of, print_table
from mtwhy.linguistics.brackets import bracket_counts, f1
from mtwhy.linguistics.treebank import stripped
from mtwhy.linguistics.trees import Tree, read_trees
from mtwhy.metrics.resampling import Resampler, estimate

TREEBANK = DATA / "linguistics" / "treebank"
CANDIDATES = 7  # as many as the paper's engine gave
OPTIONS = "-constituents=3 -graphics=0 -limit=1000 -verbosity=0 -spell=0 -timeout=2 -panic=0 -echo=1"


def analyses(sentences: list[list[str]]) -> list[list[Tree]]:
    """Each sentence's distinct analyses, best first, among those that keep its tokens."""
    # The space keeps a sentence from being read as a command or a comment.
    lines = [" " + " ".join(words).replace("-LRB-", "(").replace("-RRB-", ")") for words in sentences]
    command = ["link-parser", "en", *OPTIONS.split(), "-test=auto-next-linkage:50"]
    printed = subprocess.run(
        command, input="\n".join(lines) + "\n", capture_output=True, text=True, check=True
    ).stdout
    found: list[dict[Tree, None]] = []
    for line in printed.split("\n"):
        if len(found) < len(lines) and line.strip() == lines[len(found)].strip():
            found.append({})
        elif found and re.match(r"\([A-Z]+ ", line) and line.count("(") == line.count(")"):
            tree, words = next(read_trees("link-parser", line)), sentences[len(found) - 1]
            if len(tree.words()) == len(words):
                found[-1][with_words(tree, iter(words))] = None
    return [list(trees)[:CANDIDATES] for trees in found]


def with_words(tree: Tree, words: Iterator[str]) -> Tree:
    """Link Grammar gives no tags, so each word gets the same one."""
    children = [
        Tree("X", (next(words),)) if isinstance(child, str) else with_words(child, words)
        for child in tree.children
    ]
    return Tree(tree.label, tuple(children))


def main() -> None:
    gold = [
        stripped(tree) for tree in read_trees("gum-test", "\n".join(lines_of(TREEBANK / "gum-test.ptb.gz")))
    ]
    gold = [tree for tree in gold if len(tree.words()) <= 50]
    pairs = [
        (tree, found)
        for tree, found in zip(gold, analyses([tree.words() for tree in gold]), strict=True)
        if len(found) > 1
    ]
    grammar = mtwhy.trees_train(TREEBANK / "gum-train.ptb.gz")
    selection = mtwhy.trees_select(grammar, [json.dumps(list(map(str, found))) for _, found in pairs])
    choices = [json.loads(line) for line in selection.files["chosen.jsonl"].splitlines()]
    counts = [bracket_counts(found, [tree] * len(found)) for tree, found in pairs]
    best = [f1(own) == f1(own).max() for own in counts]
    print(f"{len(pairs)} of {len(gold)} sentences have two or more analyses over the treebank's tokens.\n")

    resampler = Resampler(np.arange(len(pairs)))
    picks = {
        "Link Grammar's first choice": [0] * len(pairs),
        "Selected": selection.chosen,
        "Best candidate": [own.argmax() for own in best],
    }
    samples = {
        name: f1(resampler.totals(np.array([own[at] for own, at in zip(counts, places, strict=True)])))
        for name, places in picks.items()
    }

    def interval(figures: np.ndarray, style: str) -> str:
        found = estimate(figures)
        return f"{found.value:{style}} ({found.low:{style}} to {found.high:{style}})"

    first = samples["Link Grammar's first choice"]
    print_table(
        ["Analysis", "Labelled bracket F1 (95%)", "Against the first choice", "Is a best candidate"],
        (
            [
                name,
                interval(own, ".1f"),
                interval(own - first, "+.1f"),
                f"{np.mean([b[at] for b, at in zip(best, picks[name], strict=True)]):.0%}",
            ]
            for name, own in samples.items()
        ),
    )
    distances = [np.array(choice["distances"], float) for choice in choices]
    print(
        f"A best candidate is at the least distance in "
        f"{np.mean([b[d == d.min()].any() for b, d in zip(best, distances, strict=True)]):.0%}."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as store:
        os.environ["MTWHY_STORE"] = store
        main()
