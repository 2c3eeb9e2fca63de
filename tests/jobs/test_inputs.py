"""Inputs that other tools get wrong, through both jobs and both interfaces."""

import pytest
import sacrebleu

from mtwhy import InputError


def test_only_lf_ends_a_segment(run, example):
    given = example(12)
    lines = given["systems"]["t5-small"]
    clean = "\n".join(lines) + "\n"
    files = {
        "clean": clean,
        "cr": clean.replace(" ", "\r", 3),
        "crlf": clean.replace("\n", "\r\n"),
        "bom": "\ufeff" + clean,
        "unended": clean[:-1],
        "separators": clean.replace(" ", "\u2028", 1).replace(" ", "\x85", 1).replace(" ", "\x0c", 1),
    }
    out = run(**given | {"systems": {name: text.encode() for name, text in files.items()}})
    for name in files:
        assert out.value(name) == pytest.approx(
            sacrebleu.corpus_bleu(lines, [given["references"]["ref"]]).score
        )
        assert [out.value(name, m) for m in ("chrf", "ter")] == [
            out.value("clean", m) for m in ("chrf", "ter")
        ]
        if name != "separators":
            assert [row["output"] for row in out.rows if row["system"] == name] == lines


def test_unequal_line_counts_name_both_files_and_write_nothing(run, example, tmp_path):
    given = example(12)
    given["systems"]["t5-small"].pop()
    with pytest.raises(InputError, match=r"t5-small\S* has 11 lines but \S*ref\S* has 12"):
        run(**given)
    assert not list(tmp_path.rglob("out"))


def test_a_blank_second_reference_is_absent(run):
    references = {
        "a": ["the red boat sails north today", "we eat warm bread at noon"],
        "b": ["a red boat goes north today", ""],
    }
    out = run({"mt": ["the red boat sails north today", "we eat"]}, references, ["das Boot", "wir essen"])
    assert round(out.value("mt"), 2) == 60.65


@pytest.mark.parametrize("segments", [1, 3, 10])
def test_tiny_sets_with_empty_outputs_and_source_lines(run, example, segments):
    given = example(segments)
    given["source"][0] = given["systems"]["t5-small"][-1] = ""
    given["systems"]["silent"] = [""] * segments
    out = run(**given)
    for name, lines in given["systems"].items():
        assert [row["output"] for row in out.rows if row["system"] == name] == lines
        assert out.value(name, "ter") == pytest.approx(
            sacrebleu.corpus_ter(lines, [given["references"]["ref"]]).score
        )
    assert all(float(row[metric]) >= 0 for row in out.rows for metric in ("bleu", "chrf", "ter"))
    # An empty output is no fault where the source is blank.
    empty = {check["system"]: check["count"] for check in out.json["checks"] if check["kind"] == "empty"}
    assert empty.get("silent", 0) == segments - 1


@pytest.mark.parametrize("systems", [1, 2])
def test_nothing_but_empty_outputs_and_a_blank_source(run, example, systems):
    out = run(**example(10) | {"source": [""] * 10, "systems": {f"mt{n}": [""] * 10 for n in range(systems)}})
    assert [out.value("mt0", metric) for metric in ("bleu", "chrf", "ter")] == [0, 0, 100]


@pytest.mark.parametrize("told", [True, False])
@pytest.mark.parametrize(
    ("pair", "tokeniser", "reference", "output"),
    [
        ("en-zh", "zh", "红色的小船今天向北航行。", "红色的船今天向北方航行。"),
        ("en-ja", "ja-mecab", "赤い船は今日北へ向かって進みます。", "赤い船は今日、北へ向かって行きます。"),
    ],
    ids=["zh", "ja"],
)
def test_chinese_and_japanese_get_their_tokenisers(run, pair, tokeniser, reference, output, told):
    out = run(
        {"mt": [output] * 3, "perfect": [reference] * 3},
        {"ref": [reference] * 3},
        ["The red boat sails north today."] * 3,
        **({"languages": pair} if told else {}),
    )
    assert out.value("mt") == pytest.approx(
        sacrebleu.corpus_bleu([output], [[reference]], tokenize=tokeniser).score
    )
    ter = sacrebleu.TER(normalized=True, asian_support=True)
    assert out.value("mt", "ter") == pytest.approx(ter.corpus_score([output], [[reference]]).score)
    assert any("no -l" in note for note in out.json["notes"]) != told


def test_the_same_output_under_two_names(run, example):
    given = example(30)
    lines = given["systems"]["t5-small"]
    out = run(**given | {"systems": {"old": lines, "new": lines}}, baseline="old")
    for score in out.systems["new"]["scores"].values():
        assert score["difference"] == {"value": 0, "low": 0, "high": 0}
        assert score["p_value"] == 1
    assert [check["kind"] for check in out.json["checks"]].count("identical") == 1


def test_a_perfect_two_word_segment(run):
    out = run({"mt": ["good morning"]}, {"ref": ["good morning"]}, ["guten Morgen"])
    assert float(out.rows[0]["bleu"]) == 100


def test_a_1500_word_line_is_scored_whole(run, example):
    given, long = example(5), example(300)

    def joined(lines):
        return " ".join(" ".join(lines).split()[:1500])

    given["source"].append(joined(long["source"]))
    for group in ("references", "systems"):
        for name, lines in given[group].items():
            lines.append(joined(long[group][name]))
    out = run(**given)
    lines = given["systems"]["t5-small"]
    assert len(lines[-1].split()) == 1500
    assert out.rows[5]["output"] == lines[-1]
    assert out.value("t5-small") == pytest.approx(
        sacrebleu.corpus_bleu(lines, [given["references"]["ref"]]).score
    )


def test_markup_formulas_and_separators_stay_text(run, job, example):
    given = example(10)
    hostile = ["<script>alert(1)</script>", "=1+1", "a ||| b", 'a "quoted\ttab']
    given["systems"]["t5-small"][:4] = given["source"][:4] = hostile
    out = run(**given)
    for column in ("source", "output"):
        assert [row[column] for row in out.rows[:4]] == [hostile[0], "'=1+1", *hostile[2:]]
    if job == "explain":
        assert b"<script>alert" not in (out.folder / "report.html").read_bytes()
