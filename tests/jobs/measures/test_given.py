import csv
import json
from statistics import mean

import pandas as pd
import pytest

import mtwhy
from mtwhy.specs.score import ScoreSpec


def rows(system, lines, value):
    return [f"{system}\t{line}\t{value(line)}" for line in lines]


def test_differences_use_the_segments_scored_for_both(example, tmp_path):
    table = rows("t5-small", range(1, 61), lambda n: n) + rows(
        "flan-t5-small", range(41, 101), lambda n: n - 2
    )
    result = mtwhy.explain(
        **example(100), scores=table, baseline="t5-small", subdocument_size=10, output=tmp_path
    )
    baseline, system = (found.scores["scores"] for found in result.systems)
    assert (baseline.value, system.value) == (30.5, 68.5)
    assert system.difference.value == pytest.approx(-2)
    assert system.p_value == pytest.approx(2 * 0.5**20)
    assert result.segments.scores["t5-small"]["scores"][59:61] == [60, None]


@pytest.mark.parametrize("baseline", ["t5-small", "flan-t5-small"])
def test_a_system_or_the_baseline_may_have_no_scores(example, baseline, tmp_path):
    table = rows("t5-small", range(1, 101), lambda n: n % 7) + rows("absent", [1], lambda n: 0)
    result = mtwhy.explain(
        **example(100), scores=table, baseline=baseline, subdocument_size=10, output=tmp_path
    )
    assert result.systems[0].scores["scores"].p_value is None
    assert "scores" not in result.systems[1].scores
    assert any("absent" in note for note in result.notes)


def test_systems_scored_on_different_segments_are_not_compared(example, tmp_path):
    table = rows("t5-small", [1, 2], lambda n: n) + rows("flan-t5-small", [3], lambda n: n)
    result = mtwhy.explain(**example(100), scores=table, subdocument_size=10, output=tmp_path)
    assert [system.scores["scores"].difference for system in result.systems] == [None, None]


@pytest.mark.parametrize(
    ("name", "reference", "table", "column", "systems"),
    [
        ("wmt24-en-zh", "refA", "esa", "score", ["GPT-4", "IKUN-C"]),
        ("wmt22-de-en", "A", "da", "z", ["Online-A", "LT22"]),
    ],
)
def test_wmt_human_ratings(data, tmp_path, name, reference, table, column, systems):
    folder = data / "eval" / name
    result = mtwhy.explain(
        [folder / f"systems/{system}.txt" for system in systems],
        folder / f"references/{reference}.txt",
        folder / "source.txt",
        languages=name[-5:],
        metrics=["bleu"],
        documents=folder / "documents.tsv",
        scores=folder / f"human/{table}.tsv",
        scores_column=column,
        output=tmp_path,
    )
    with (folder / f"human/{table}.tsv").open(encoding="utf-8") as file:
        ratings = list(csv.DictReader(file, dialect="excel-tab"))
    means = []
    for system in result.systems:
        by_line = {}
        for row in ratings:
            if row["system"] == system.name:
                by_line.setdefault(row["line"], []).append(float(row[column]))
        means.append({line: mean(values) for line, values in by_line.items()})
        assert system.scores[table].value == pytest.approx(mean(means[-1].values()))
    gap = mean(means[1][line] - means[0][line] for line in means[0].keys() & means[1].keys())
    assert result.systems[1].scores[table].difference.value == pytest.approx(gap)


def test_a_files_name_does_not_repeat_a_column_of_the_segments(example, tmp_path):
    (tmp_path / "output.tsv").write_text("t5-small\t1\t0.5\n")
    mtwhy.explain(**example(5), metrics=["bleu"], scores=tmp_path / "output.tsv", output=tmp_path)
    with (tmp_path / "segments.tsv").open(encoding="utf-8") as file:
        assert next(csv.DictReader(file, dialect="excel-tab"))["output-scores"] == "0.5000"


TEXTS = {"old": ["a b", "c d", "e f"], "new": ["a x", "c x", "e x"]}
SCORES = {"old": [0.5, 0.25, 0.75], "new": [0.125, 1.0, 0.5]}
LONG = [(name, line, score) for name, own in SCORES.items() for line, score in enumerate(own, 1)]


def comet_json(folder="runs/", texts=TEXTS):
    entries = {
        f"{folder}{name}.txt": [
            {"src": "s", "mt": mt, "COMET": x} for mt, x in zip(texts[name], own, strict=True)
        ]
        for name, own in SCORES.items()
    }
    return json.dumps(entries, indent=4)


LAYOUTS = {
    "comet.json": comet_json(),
    "renamed.json": comet_json("before-renaming-"),
    "windows.json": comet_json("C:\\runs\\"),
    "printed.txt": "".join(
        f"runs/{name}.txt\tSegment {line}\tscore: {SCORES[name][line]:.4f}\n"
        for line in range(3)
        for name in SCORES
    )
    + "runs/old.txt\tscore: 0.5000\nruns/new.txt\tscore: 0.5417\nPredictions saved in: x.json.\n",
    "mqm.seg.score": "".join(f"{name}\t{score}\n" for name, _, score in LONG) + "refB\tNone\n" * 3,
    "spaces.seg.score": "".join(f"{name} {score}\n" for name, _, score in LONG),
    "long.csv": "Ratings\nSystem;Line;Score\n"
    + "".join(f"{n};{i};{x}\n".replace(".", ",") for n, i, x in LONG),
    "blocks.tsv": "system\tscore\n" + "".join(f"{name}\t{score}\n" for name, _, score in LONG),
    "wide.csv": "old,new\n" + "".join(f"{a},{b}\n" for a, b in zip(*SCORES.values(), strict=True)),
}


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_scores_with_no_reference(layout, windows, tmp_path):
    text = "\ufeff" + LAYOUTS[layout].replace("\n", "\r\n") if windows else LAYOUTS[layout]
    (tmp_path / layout).write_bytes(text.encode())
    result = mtwhy.score(TEXTS, scores=tmp_path / layout, output=tmp_path / "out")
    name = layout.partition(".")[0]
    assert {system: own[name] for system, own in result.segments.scores.items()} == SCORES
    assert result.ranking == ["new", "old"]
    assert (tmp_path / "out/segments.tsv").read_text().splitlines()[-1] == "new\t3\t0.5000\te x"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (comet_json(texts=TEXTS | {"new": ["a x", "changed", "e x"]}), "another text than line 2 of new"),
        ("old.txt\tscore: 0.5\n", "only system scores"),
        ("old\t1\nold\t2\n", "2 scores for old, but the test set has 3"),
        ('{"old.txt": [{"mt": "a b"', "not the JSON of comet-score"),
    ],
)
def test_scores_of_other_text_are_refused(text, message, tmp_path):
    (tmp_path / "scores").write_text(text)
    with pytest.raises(mtwhy.InputError, match=message):
        mtwhy.score(TEXTS, scores=tmp_path / "scores")


def test_several_files_each_have_a_name_a_column_and_a_direction(tmp_path):
    table = tmp_path / "a=b.tsv"
    table.write_text("system\tline\tz\terrors\n" + "".join(f"{n}\t{i}\t{x}\t{2 * x}\n" for n, i, x in LONG))
    given = [f"Cost={table}:errors", f"{table}:z"]
    result = mtwhy.score(TEXTS, [TEXTS["old"]], scores=given, lower_is_better="cost")
    assert [(m.name, m.higher_is_better) for m in result.metrics][:3] == [
        ("Cost", False),
        ("a=b-z", True),
        ("bleu", True),
    ]
    assert (result.ranking, result.systems[0].scores["Cost"].value) == (["old", "new"], 1.0)
    assert mtwhy.score(TEXTS, scores=given, metrics="A=B-z").ranking == ["new", "old"]
    with pytest.raises(mtwhy.InputError, match="--lower-is-better costs is no measure"):
        mtwhy.score(TEXTS, scores=given, lower_is_better="costs")


def test_ranks_follow_the_segments_rated_for_both_and_the_unrated_cannot_pass(example):
    # The worse system was also rated on easy segments, which lift its mean.
    table = rows("t5-small", range(1, 41), lambda n: 50) + rows(
        "flan-t5-small", range(1, 81), lambda n: 45 + n // 41 * 50
    )
    given = example(80)
    given["systems"] |= {"a-third": given["references"]["ref"]}
    result = mtwhy.score(**given, scores=table, baseline="t5-small")
    assert result.ranking == ["t5-small", "flan-t5-small", "a-third"]
    assert (result.losses, result.uncompared) == (["flan-t5-small"], ["a-third"])
    assert len(result.gate_failures) == 2
    assert result.systems[1].scores["scores"].segments_compared == 40


def test_the_verdict_says_when_people_point_the_other_way(example):
    table = rows("t5-small", range(1, 101), lambda n: n % 7) + rows(
        "flan-t5-small", range(1, 101), lambda n: n % 7 + 1
    )
    for job in mtwhy.score, mtwhy.explain:
        result = job(**example(100), scores=table, metrics="bleu,chrf", baseline="t5-small")
        assert [(f.kind, f.measure) for f in result.finding_records if f.measure] == [
            ("gap", "bleu"),
            ("disagreement", "scores"),
        ]
        assert "flan-t5-small is 1.0 scores ahead of t5-small" in " ".join(result.findings)
        assert "To rank by scores" in result.caveat
    assert mtwhy.score(**example(100), scores=table).caveat is None
    assert "-m comet" in mtwhy.score(**example(100)).caveat


def test_peoples_scores_lead_the_verdict_on_wmt24(data):
    folder = data / "eval" / "wmt24-en-zh"
    result = mtwhy.score(
        sorted((folder / "systems").iterdir()),
        folder / "references/refA.txt",
        languages="en-zh",
        documents=folder / "documents.tsv",
        scores=folder / "human/esa.tsv",
    )
    assert result.ranking.index("ONLINE-B") == 3
    assert result.ranking[-1] == "CycleL"
    disagreement = next(finding for finding in result.finding_records if finding.kind == "disagreement")
    assert "ONLINE-B" in disagreement.names["ahead"]


def test_agreement_with_people_reproduces_the_wmt23_table(data):
    folder = data / "judged" / "wmt23-en-de"
    published = {
        "BLEU-refA": (57, 0.192, 62.8),
        "chrF-refA": (54, 0.232, 63.4),
        "BERTscore-refA": (59, 0.325, 64.7),
        "COMET-refA": (64, 0.432, 70.8),
        "XCOMET-XXL-refA": (62, 0.695, 69.9),
        "GEMBA-MQM-src": (66, 0.502, 68.1),
    }
    scores = [folder / "mqm.seg.score.gz", *(folder / f"metrics/{name}.seg.score.gz" for name in published)]
    result = mtwhy.score(sorted((folder / "systems").iterdir()), scores=scores, human="mqm")
    assert {
        row.measure: (row.system_pairs_in_order, round(row.pearson, 3), round(100 * row.segment_accuracy, 1))
        for row in result.agreement
    } == published
    assert {row.system_pairs for row in result.agreement} == {66}


@pytest.mark.parametrize("layout", ["long", "wide", "by id"])
def test_a_data_frame_is_a_table_of_scores(layout):
    frames = {
        "long": pd.DataFrame(LONG, columns=["system", "line", "score"]),
        "wide": pd.DataFrame(SCORES),
        "by id": pd.DataFrame([(n, f"s{i}", x) for n, i, x in LONG[::-1]], columns=["system", "id", "score"]),
    }
    systems = pd.DataFrame({"id": ["s1", "s2", "s3"], **TEXTS})
    result = mtwhy.score(systems, scores={"mine": frames[layout]})
    assert {system: own["mine"] for system, own in result.segments.scores.items()} == SCORES
    assert mtwhy.score(systems, scores=frames[layout]).metrics[0].name == "scores"


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("header", ["system\tseg_id\tscore", "segment_id\told\tnew"])
def test_rows_are_placed_by_any_column_that_numbers_them(header, first):
    order = [2, 0, 3, 1]
    long = [f"{name}\t{at + first}\t{at + more}" for name, more in (("old", 0), ("new", 10)) for at in order]
    wide = [f"{at + first}\t{at}\t{at + 10}" for at in order]
    table = [header, *(long if "score" in header else wide)]
    result = mtwhy.score({"old": list("abcd"), "new": list("efgh")}, scores=table)
    assert result.segments.scores["new"]["scores"] == [10, 11, 12, 13]
    with pytest.raises(mtwhy.InputError, match="counted from 1"):
        mtwhy.score({"old": list("abcde"), "new": list("efghi")}, scores=table)


def test_sorted_output_of_comet_score_is_put_back_in_order():
    printed = [f"old.txt\tSegment {at}\tscore: 0.{at}" for at in (2, 0, 1)]
    result = mtwhy.score({"old": list("abc")}, scores=printed)
    assert result.segments.scores["old"]["scores"] == [0, 0.1, 0.2]


@pytest.mark.parametrize(("lean", "kind"), [(0.01, "second_opinion"), (-0.01, "disagreement")])
def test_a_sure_measure_contradicts_an_unsure_one_only_if_their_signs_differ(example, lean, kind):
    table = rows("t5-small", range(1, 101), lambda n: lean + (-1) ** (n // 25))
    table += rows("flan-t5-small", range(1, 101), lambda n: 0)
    result = mtwhy.score(**example(100), scores=table, baseline="flan-t5-small")
    assert [finding.kind for finding in result.finding_records] == ["gap", kind]


def test_naming_a_model_asks_for_its_measure(neural, example, tmp_path):
    spec = ScoreSpec(systems=[], bertscore_model="some/encoder")
    assert spec.outside_models() == {"some/encoder"}
    with pytest.raises(mtwhy.InputError, match="has no file hparams"):
        mtwhy.score(**example(5), comet_model=str(tmp_path))
