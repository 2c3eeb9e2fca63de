"""Models in format 1, trained on a few dozen generated sentences. Never make them again: migrate them."""

from pathlib import Path

import mtwhy

STORED = Path(__file__).with_name("format-1")


def test_an_aligner_opens():
    found = mtwhy.align(["Boot alt"], ["old boat"], model=STORED / "aligner.zip", symmetrize="intersection")
    assert found.links == [[(0, 1), (1, 0)]]


def test_a_system_opens():
    found = mtwhy.translate(STORED / "system.zip", ["das Kind ist nicht sehr alt ."])
    assert found.translations == ["the child is not very old ."]


def test_an_estimator_opens():
    source = ["das Boot ist sehr alt .", "das Boot ist alt ."]
    found = mtwhy.qe_predict(
        STORED / "estimator.zip", source, ["the boat is much old .", "the boat is old ."]
    )
    assert (found.ranks, found.words) == ([1, 2], [[3], []])


def test_a_grammar_opens():
    [tree] = mtwhy.trees_parse(STORED / "grammar.zip", ["the boat is new ."]).lines
    assert tree == "(ROOT (S (NP (DT the) (NN boat)) (VP (VBZ is) (JJ new)) (. .)))"
