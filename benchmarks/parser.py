"""The PCFG's labelled bracket scores from words, and its speed. Settings were chosen on gum-dev."""

import time

import numpy as np

from benchmarks.common import DATA, lines_of, print_table
from mtwhy.linguistics.brackets import bracket_counts, f1, precision, recall
from mtwhy.linguistics.pcfg import parse
from mtwhy.linguistics.pcfg.pieces import pieced_together
from mtwhy.linguistics.pcfg.reading import read_treebank
from mtwhy.linguistics.pcfg.training import train_grammar
from mtwhy.linguistics.trees import Tree
from mtwhy.metrics.resampling import Resampler, estimate

SETS = [
    ("treebank/gum-train.ptb.gz", "treebank/gum-test.ptb.gz"),
    ("treebank/craft-train.ptb.gz", "treebank/craft-test.ptb.gz"),
    ("ud/en_ewt-train.conllu.gz", "ud/en_ewt-test.conllu.gz"),
    ("ud/es_ancora-dev.conllu.gz", "ud/es_ancora-test.conllu.gz"),
    ("ud/de_gsd-dev.conllu.gz", "ud/de_gsd-test.conllu.gz"),
]
MOST_SENTENCES = 500


def treebank(name: str) -> list[Tree]:
    return read_treebank(name, "\n".join(lines_of(DATA / "linguistics" / name)))


def measure(train: str, test: str) -> list[object]:
    trees, gold = [tree for tree in treebank(train) if tree.children], treebank(test)
    gold = gold[:: -(-len(gold) // MOST_SENTENCES)]
    started = time.process_time()
    grammar = train_grammar(trees)
    training = time.process_time() - started
    parse(grammar, [["warm"]])
    found, seconds, pieced = [], [], 0
    for tree in gold:
        started = time.process_time()
        [parses] = parse(grammar, [tree.words()])
        found.append(parses[0].tree if parses else pieced_together(grammar, tree.words()))
        seconds.append(time.process_time() - started)
        pieced += not parses
    counts, short = bracket_counts(found, gold), np.array([len(tree.words()) <= 40 for tree in gold])
    score = estimate(f1(Resampler(np.arange(len(gold))).totals(counts)))
    return [
        *(name.split("/")[1].split(".")[0] for name in (train, test)),
        len(gold),
        pieced,
        *(f"{figure(counts.sum(0)):.1f}" for figure in (precision, recall)),
        f"{score.value:.1f} ({score.low:.1f} to {score.high:.1f})",
        f"{f1(counts[short].sum(0)):.1f}",
        f"{1 / np.array(seconds)[short].mean():.0f}",
        f"{training:.1f}",
    ]


def main() -> None:
    header = ["Trained on", "Tested on", "Sentences", "Pieced", "P", "R", "F1", "F1, up to 40 words"]
    print_table([*header, "Sentences/CPU s, up to 40", "Training, CPU s"], (measure(*pair) for pair in SETS))


if __name__ == "__main__":
    main()
