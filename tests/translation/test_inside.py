import math
from pathlib import Path

import numpy as np
import pytest

import mtwhy
from mtwhy.corpus.subdocuments import Subdocuments
from mtwhy.errors import InputError
from mtwhy.explanation.features.decoder import DECODER
from mtwhy.explanation.features.model import MODEL
from mtwhy.explanation.inside import measure_decoder, measure_tables
from mtwhy.translation.moses_tables import read_phrase_table
from mtwhy.translation.nbest_reading import read_best

EXAMPLE = Path(__file__).parents[2] / "examples"
TABLE = [
    "das ||| the ||| 1 1 0.5 0.5 ||| 0-0 ||| 2 4 2",
    "das ||| that one ||| 1 1 0.5 0.5 ||| 0-0 ||| 2 4 2",
    "Haus ||| house ||| 1 1 1 1 ||| 0-0 ||| 1 1 1",
]


def named(features, values):
    return {feature.info.name: column.tolist() for feature, column in zip(features, values.T, strict=True)}


def table_features(*tables):
    read = [read_phrase_table("table", lines, lambda _: True) for lines in tables]
    return named(MODEL, measure_tables(read, [["das", "Haus"], ["Haus"]], np.array([0, 1]))[0])


def test_a_table_is_filtered_to_each_subdocument():
    found = table_features(TABLE)
    assert found["table_size"] == pytest.approx([math.log(4), math.log(2)])
    assert found["direct_phrase_entropy"] == pytest.approx([math.log(2) / 2, 0])
    assert found["table_target_gaps"] == pytest.approx([1 / 3, 0])
    assert found["source_singletons"] == pytest.approx([1 / 3, 1])


def test_links_that_one_table_lacks_count_for_none():
    bare = [" ||| ".join(line.split(" ||| ")[:3]) for line in TABLE]
    assert table_features(TABLE, bare)["table_target_gaps"] == [0, 0]


@pytest.mark.parametrize(
    ("file", "words", "phrases", "direct", "forward_monotone", "language_model"),
    [
        ("es-en-segmented/nbest.segments.txt", 8, 4, 2.41162, 2.60639, 36.0562),
        ("de-en-aligned/nbest.txt", 9, 8, 1.73026, 0, 112.888),
        ("fr-en-tuning/nbest.2.txt", 34, 10, 25.0728, 5.28661, 96.4993),
    ],
)
def test_costs_are_read_from_each_form_of_mosess_lists(
    data, file, words, phrases, direct, forward_monotone, language_model
):
    best = read_best(file, (data / "eval" / "moses" / file).read_text("utf-8").splitlines())
    found = named(DECODER, measure_decoder([best[0]], Subdocuments(np.array([0]), None)))
    assert found["direct_phrase_cost"] == pytest.approx([direct / phrases])
    assert found["forward_monotone_cost"] == pytest.approx([forward_monotone / phrases])
    assert found["language_model_cost"] == pytest.approx([language_model / words])


@pytest.mark.parametrize(
    "line", ["plain text", "0 ||| a ||| tm: 1 nan 1 1 1 ||| 0", "0 ||| a ||| F0= -1 ||| 0"]
)
def test_a_wrong_list_names_its_line(line):
    with pytest.raises(InputError, match="list, line 2"):
        read_best("list", ["", line])


def test_explain_looks_inside_trained_systems(tmp_path):
    source, target = (
        (EXAMPLE / name).read_text("utf-8").splitlines()[:400] for name in ("source.txt", "reference.txt")
    )
    folders = [tmp_path / "small", tmp_path / "large"]
    outputs, lists = ([folder.with_suffix(end) for folder in folders] for end in (".txt", ".nbest"))
    for folder, output, nbest, size in zip(folders, outputs, lists, (100, 400), strict=True):
        mtwhy.train(source[:size], target[:size], languages="en-de", tuning_rounds=1, output=folder)
        mtwhy.translate(folder, source, output=output, nbest=nbest)

    def explain(**options):
        return mtwhy.explain(outputs, [target], source, metrics=["bleu"], subdocument_size=25, **options)

    tables = [folder / "moses" / "phrase-table.gz" for folder in folders]
    induced, inside = (
        explain(nbest=lists, **options).regression.paper_models[0].coefficients
        for options in ({}, {"phrase_tables": tables})
    )
    assert inside["language_model_cost"] != 0
    assert inside["table_size"] != induced["table_size"]
    with pytest.raises(InputError, match="in the order of the systems"):
        explain(nbest=lists[::-1])
    with pytest.raises(InputError, match="once for each system, in this order: small, large"):
        explain(phrase_tables=tables[:1])
