import csv
import gzip
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import mtwhy
from benchmarks.align_sets import AlignmentSet
from mtwhy_services.cli.commands import mtwhy as command

EXAMPLE = Path(__file__).parents[3] / "examples"
SOURCE, TARGET = (
    (EXAMPLE / name).read_text("utf-8").splitlines()[:300] for name in ("source.txt", "reference.txt")
)


def written(path, lines, ending="\n"):
    data = "".join(line + ending for line in lines).encode()
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def test_every_layout_of_the_same_text_gives_the_same_links(tmp_path):
    expected = mtwhy.align(SOURCE, TARGET).links
    assert sum(map(len, expected)) > 5 * len(SOURCE)
    for name, separator, ending in (
        ("bars.txt", " ||| ", "\n"),
        ("tabs.tsv", "\t", "\r\n"),
        ("tabs.tsv.gz", "\t", "\t\n"),
    ):
        lines = [separator.join(pair) for pair in zip(SOURCE, TARGET, strict=True)]
        assert mtwhy.align(written(tmp_path / name, lines, ending)).links == expected


@pytest.mark.parametrize("schedule", [None, "1^2 H^2 3^1 4^1"])
def test_empty_sides_and_long_lines_keep_their_place_and_are_counted(schedule):
    source, target = ["", "a", " ".join(SOURCE[:120]), *SOURCE], ["b", "", " ".join(TARGET[:120]), *TARGET]
    result = mtwhy.align(source, target, schedule=schedule)
    assert (result.pairs, result.empty_pairs, result.long_pairs) == (303, 2, 1)
    assert result.links[:2] == [[], []]
    assert len(result.links[2]) > 100
    for one, two, links in zip(source, target, result.links, strict=True):
        assert all(i < len(one.split()) and j < len(two.split()) for i, j in links)


def test_only_spaces_part_tokens_unless_asked():
    source, target = ["ten\xa0km, north"] * 3, ["zehn\xa0km, nord"] * 3
    assert mtwhy.align(source, target).links[0] == [(0, 0), (1, 1)]
    tokenised = mtwhy.align(source, target, tokenize=True, keep_tokens=True)
    assert tokenised.files["tokens.txt"].startswith(b"ten km , north ||| zehn km , nord\n")


@pytest.mark.parametrize(
    "options",
    [{}, {"views": ["stem", "lemma", "prefix4"], "languages": "en-de"}, {"schedule": "1^2 2^2 3^1"}],
)
def test_a_saved_model_aligns_as_training_did_at_any_thread_count(tmp_path, monkeypatch, options):
    trained = mtwhy.align(SOURCE, TARGET, save_model=tmp_path / "model", threads=2, **options)
    monkeypatch.setenv("MTWHY_STORE", str(tmp_path / "other"))
    assert mtwhy.align(SOURCE, TARGET, threads=1, **options).links == trained.links
    assert mtwhy.align(SOURCE[:20], TARGET[:20], model=tmp_path / "model").links == trained.links[:20]
    assert len(mtwhy.align(["wholly unseen qqq"], ["ganz ungesehen qqq"], model=trained).links) == 1
    with pytest.raises(mtwhy.InputError, match="--views is for training"):
        mtwhy.align(SOURCE, TARGET, model=trained, views=["lower"])


def test_gold_links_as_lines_or_as_a_table_give_the_same_error_rate(data, tmp_path):
    xl = AlignmentSet.read("xl-es")
    files, gold = xl.write(tmp_path), xl.gold["test"]
    by_line = mtwhy.align(*files, gold=[row[2] for row in gold])
    assert mtwhy.align(*files, gold=tmp_path / "test.tsv").accuracy == by_line.accuracy
    wanted = {(s, link) for s, row in enumerate(gold) for link in row[2].split()}
    found = {(s, f"{i}-{j}") for s in range(len(gold)) for i, j in by_line.links[s]}
    assert by_line.accuracy.aer.value == pytest.approx(
        100 - 200 * len(found & wanted) / (len(found) + len(wanted))
    )
    assert by_line.accuracy.aer.value < 20
    apart = mtwhy.align(xl.source[len(gold) :], xl.target[len(gold) :], gold=tmp_path / "test.tsv")
    assert len(apart.links) == len(xl.source) - len(gold)
    assert apart.accuracy.aer.value == pytest.approx(by_line.accuracy.aer.value, abs=0.3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"source": ["a ||| b", "c d"]}, "line 2"),
        ({"source": ["a ||| b", "c ||| d", "e ||| f ||| g"]}, "line 3"),
        ({"source": ["a b", "c d"]}, "give two files"),
        ({"source": ["a", "b"], "target": ["c"]}, "has 1 lines but source has 2"),
        ({"source": ["a ||| b"], "gold": ["1-1"]}, "Count from 0"),
        ({"source": ["a ||| b"], "views": ["stem"]}, "needs the languages"),
        ({"source": ["a ||| b"], "settings": ['{"no_such": 1}']}, "no option called no_such"),
    ],
)
def test_bad_input_is_refused_with_its_cause(options, message):
    with pytest.raises(mtwhy.InputError, match=message):
        mtwhy.align(**options)


def test_the_command_pipes_links_and_never_overwrites_an_input(tmp_path):
    files = [
        str(written(tmp_path / name, lines)) for name, lines in (("s", ["=1+1 a"] * 3), ("t", ["=1+1 b"] * 3))
    ]
    ran = CliRunner().invoke(
        command, ["align", *files, "--view", "lower", "--lexicon", str(tmp_path / "lexicon.tsv")]
    )
    assert (ran.stdout, "6 links in 3 pairs" in ran.stderr) == ("0-0 1-1\n" * 3, True)
    rows = list(csv.DictReader((tmp_path / "lexicon.tsv").open(), dialect="excel-tab"))
    assert {("'=1+1", "'=1+1"), ("a", "b")} <= {(row["source"], row["target"]) for row in rows}
    refused = CliRunner().invoke(command, ["align", *files, "-o", files[1]])
    assert (refused.exit_code, Path(files[1]).read_text()) == (2, "=1+1 b\n" * 3)
    unwritten = CliRunner().invoke(command, ["align", *files, "--lexicon", "-"])
    assert (unwritten.exit_code, "Only -o can be standard output" in unwritten.stderr) == (2, True)
    assert json.loads(CliRunner().invoke(command, ["align", *files, "--json"]).stdout)["link_count"] == 6


def test_the_page_draws_links_against_gold_and_keeps_markup_as_text(browser, tmp_path):
    mtwhy.align(
        ["<script>x</script> a"] * 3,
        ["<script>x</script> b"] * 3,
        gold=["0-0 0-1"],
        report=tmp_path / "grids.html",
    )
    page = browser.new_page()
    page.goto((tmp_path / "grids.html").as_uri())
    assert [page.locator(f"figure .{kind}").count() for kind in ("found", "wrong")] == [1, 1]
    assert page.locator("figure text").first.text_content() == "<script>x</script>"


def test_the_ibm_models_refuse_a_very_long_pair():
    long = ["a b", "a " * 49_999]
    for texts in (
        {"source": long, "target": long},
        {"source": SOURCE, "target": TARGET, "train": (long, long)},
    ):
        with pytest.raises(mtwhy.InputError, match="line 2: a side has 49,999 words"):
            mtwhy.align(**texts, aligner="ibm")


@pytest.mark.parametrize(("grids", "said"), [(200, "draws 200 of the 300 pairs"), (300, "draws every pair")])
def test_the_page_says_how_many_pairs_it_draws(tmp_path, grids, said):
    pairs = ["a b"] * 300
    mtwhy.align(pairs, pairs, grids=grids, report=tmp_path / "grids.html")
    page = (tmp_path / "grids.html").read_text(encoding="utf-8")
    assert said in page
    assert page.count("<figure") == grids
