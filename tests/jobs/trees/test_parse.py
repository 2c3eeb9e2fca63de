import gzip
import json

import pytest
from click.testing import CliRunner

import mtwhy
from mtwhy.linguistics.trees import read_trees
from mtwhy_services.cli.commands import mtwhy as command

TREES = [
    "(S (NP (PRP We)) (VP (VBP do) (RB n't) (VP (VB fish))) (. .))",
    "(S (NP (NNS People)) (VP (VBP fish) (PRN (-LRB- -LRB-) (RB here) (-RRB- -RRB-))) (. .))",
]


def conllu(*heads):
    return [f"{at}\tw\tw\tNOUN\t_\t_\t{head}\tdep\t_\t_" for at, head in enumerate(heads, 1)]


def test_the_commands_train_and_parse_raw_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bank.ptb").write_text("\n".join(TREES))
    (tmp_path / "text.txt").write_text("We don't fish.\nPeople fish (here).\n")

    def run(words):
        ended = CliRunner().invoke(command, words.split(), catch_exceptions=False)
        assert ended.exit_code == 0, ended.stderr
        return ended

    run("trees train bank.ptb -o grammar")
    ended = run("trees parse grammar text.txt --gold bank.ptb")
    assert ended.stdout.splitlines() == [f"(ROOT {tree})" for tree in TREES]
    assert "F1 100.0" in ended.stderr
    ranked = json.loads(run("trees parse grammar text.txt -k 3").stdout.splitlines()[0])["parses"]
    assert ranked[0]["tree"] == f"(ROOT {TREES[0]})"
    assert 0 > ranked[0]["log_probability"] > ranked[1]["log_probability"]


def test_every_line_gets_a_tree_of_its_words():
    lines = ["", "We do n't fish .", "fish", "People fish . " * 500]
    result = mtwhy.trees_parse(mtwhy.trees_train(TREES), lines, tokenized=True)
    assert [tree.words() for tree in read_trees("", "\n".join(result.lines))] == [s.split() for s in lines]
    assert result.pieced_lines == [3, 4]


@pytest.mark.parametrize(
    ("treebank", "message"),
    [
        (["(S (NP a cat))"], "tree 1: a word has no tag"),
        (["(S (NP (-NONE- *)))"], "has no words"),
        (["(S (N a)"], "never closed"),
        (conllu(2, 1), "cycle"),
        (conllu("_", "_"), "no heads"),
        (["plain text"], "CoNLL-U"),
    ],
)
def test_a_bad_treebank_is_explained(treebank, message):
    with pytest.raises(mtwhy.InputError, match=message):
        mtwhy.trees_train(treebank)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give a text"),
        ({"text": ["We"], "gold": TREES}, "1 lines but"),
        ({"text": ["We", "fish"], "gold": TREES}, "line 1: 1 words"),
    ],
)
def test_text_and_gold_must_agree(options, message):
    with pytest.raises(mtwhy.InputError, match=message):
        mtwhy.trees_parse(mtwhy.trees_train(TREES), **options)


@pytest.mark.parametrize(
    ("train", "held_out", "unit", "least"),
    [
        ("treebank/gum-train.ptb.gz", "treebank/gum-dev.ptb.gz", "\n", 72),
        ("ud/en_gum-train.conllu.gz", "ud/en_gum-dev.conllu.gz", "\n\n", 60),
    ],
)
def test_a_real_treebank_gives_an_accurate_grammar(data, train, held_out, unit, least):
    sentences = gzip.decompress((data / "linguistics" / held_out).read_bytes()).decode().split(unit)
    grammar = mtwhy.trees_train(data / "linguistics" / train)
    assert mtwhy.trees_parse(grammar, gold=unit.join(sentences[::5]).split("\n")).scores.f1.value > least


def test_a_line_of_many_sentences_is_refused():
    with pytest.raises(mtwhy.InputError, match="line 2: 49,999 words, and the parser takes 2,000"):
        mtwhy.trees_parse(mtwhy.trees_train(TREES), ["We fish.", "a " * 49_999])
