import csv
import gzip
import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mtwhy
from mtwhy.corpus.formats import read_columns

ROWS = [
    ("source", "reference", "Old", "New"),
    ("Er sagte „ja“.", '"Yes," he said.', "He said yes, twice; really.", '"Yes" he said.'),
    ("Zwei Zeilen", "two\nlines here", "", "two lines\there"),
    ("Ende", "the end of it", "the end", '"the end of it"'),
]


def scores(result):
    return {system.name: system.scores["chrf"].value for system in result.systems}


def plain_scores():
    _, reference, old, new = zip(*ROWS[1:], strict=True)
    return scores(mtwhy.score({"Old": old, "New": new}, [reference]))


@pytest.mark.parametrize(
    ("name", "separator"), [("a.csv", ","), ("a.CSV", ";"), ("a.tsv", "\t"), ("a.csv.gz", ",")]
)
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_spreadsheets_table_scores_like_plain_files(tmp_path, name, separator, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(
        [("My test", "", "", ""), ("",) * 4, *ROWS, ("",) * 4]
    )
    data = text.getvalue().encode("utf-8-sig")
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    assert scores(mtwhy.score(tmp_path / name)) == plain_scores()
    assert scores(mtwhy.score(f"{tmp_path / name}:new", f"{tmp_path / name}:reference")) == {
        "New": plain_scores()["New"]
    }


def test_quotes_in_a_scripts_tsv_stay_text():
    lines = b'source\tmt\n"Go\t"Geh\nnow"\tjetzt"\n"Stop."\t"Halt."\n'
    assert [column.segments for column in read_columns("a.tsv", lines)] == [
        ['"Go', 'now"', '"Stop."'],
        ['"Geh', 'jetzt"', '"Halt."'],
    ]


def test_json_lines_score_like_plain_files(tmp_path):
    rows = [
        {"id": 7, "src": row[0], "references": [row[1]], "systems": {"Old": row[2] or None, "New": row[3]}}
        for row in ROWS[1:]
    ]
    (tmp_path / "a.jsonl").write_text("\r\n".join(map(json.dumps, rows)) + "\n\n")
    assert scores(mtwhy.score(tmp_path / "a.jsonl")) == plain_scores()


@pytest.mark.parametrize("pair", ["de-fr", "liv-en"])
def test_wmt_xml_gives_the_official_scores(data, pair):
    folder = data / "eval" / "wmt22-xml"
    result = mtwhy.score(folder / f"wmttest2022.{pair}.all.xml.gz", metrics=["bleu", "chrf"], resamples=100)
    rows = csv.DictReader((folder / "official-automatic-scores.tsv").open(), dialect="excel-tab")
    official = {(row["system"], row["metric"]): float(row["score"]) for row in rows if row["pair"] == pair}
    for system in result.systems:
        for metric, score in system.scores.items():
            assert score.value == pytest.approx(official[system.name, f"{metric}-all"], abs=1e-6)
    assert (len(result.test_set.domains), result.test_set.documents) == {
        "de-fr": (4, 271),
        "liv-en": (0, 420),
    }[pair]


def test_sgml_documents_match_by_id_in_any_order(data, tmp_path):
    folder = data / "eval" / "sgml-newstest2009" / "full"
    opening, *documents = (
        (folder / "test.sgm").read_text(encoding="utf-8").replace("</tstset>", "").split("<doc ")
    )
    (tmp_path / "turned.sgm").write_text(
        "<doc ".join([opening, *documents[::-1]]) + "</tstset>", encoding="utf-8"
    )
    straight, turned = (
        mtwhy.score(path, folder / "ref.sgm", metrics=["chrf"])
        for path in (folder / "test.sgm", tmp_path / "turned.sgm")
    )
    assert scores(straight) == scores(turned)
    assert (list(scores(straight)), straight.test_set.segments, straight.test_set.documents) == (
        ["cmu-combo"],
        2525,
        111,
    )
    assert scores(straight)["cmu-combo"] > 45


def test_real_tmx_and_xliff_give_every_unit(data):
    for path, count, first in (
        (
            data / "eval" / "tmx" / "omegat.en-de.tmx",
            10_720,
            ['"Aligner" aligner utility', '"Aligner" Ausrichtungsprogramm'],
        ),
        (
            data / "eval" / "xliff" / "focus-ios.en-de.xliff",
            258,
            ["Erase browsing session", "Surf-Sitzung löschen"],
        ),
    ):
        columns = read_columns(path.name, path.read_bytes())
        assert [(c.role, len(c.segments), c.segments[0]) for c in columns] == list(
            zip(["source", "reference"], [count] * 2, first, strict=True)
        )
    assert mtwhy.align(path).pairs == 258


def test_inline_markup_is_left_out_and_its_text_kept():
    unit = '<source>Press <g id="1">OK</g><ph>&lt;br/&gt;</ph> now</source>'
    unit += "<target>b</target><alt-trans><target>c</target></alt-trans>"
    columns = read_columns(
        "a.xlf", f"<xliff><file><body><trans-unit>{unit}</trans-unit></body></file></xliff>".encode("utf-16")
    )
    assert [(column.role, *column.segments) for column in columns] == [
        ("source", "Press OK now"),
        ("reference", "b"),
        ("system", "c"),
    ]


@pytest.mark.parametrize("entity", ['"' + "ha" * 50 + '"', 'SYSTEM "secret.txt"'])
def test_entities_are_refused(entity):
    text = f"<!DOCTYPE tmx [<!ENTITY a {entity}>]>"
    text += '<tmx><body><tu><tuv lang="en"><seg>&a;</seg></tuv></tu></body></tmx>'
    with pytest.raises(mtwhy.InputError, match="entities"):
        read_columns("a.tmx", text.encode())


PIECES = [
    "source",
    "mt",
    "\t",
    ",",
    '"',
    "\n",
    "x",
    "{",
    "}",
    ":",
    "[",
    "]",
    "<refset>",
    "<doc docid=a>",
    "<seg id=1>",
    "</seg>",
    "<tmx>",
    "</tmx>",
]


@given(
    st.sampled_from(["tsv", "csv", "jsonl", "sgm", "tmx"]),
    st.lists(st.sampled_from(PIECES), max_size=14).map("".join),
)
def test_any_content_is_read_or_refused_by_name(ending, text):
    try:
        assert all(column.segments for column in read_columns(f"a.{ending}", text.encode()))
    except mtwhy.InputError as error:
        assert str(error).startswith(f"a.{ending}")


def test_a_named_test_set_comes_from_sacrebleus_cache(data, tmp_path):
    from sacrebleu import DATASETS

    dataset, xml = (
        DATASETS["wmt22"],
        gzip.decompress((data / "eval" / "wmt22-xml" / "wmttest2022.de-fr.all.xml.gz").read_bytes()),
    )
    raw = tmp_path / "wmt22" / "raw"
    (raw / dataset.langpairs["de-fr"][0]).parent.mkdir(parents=True)
    (raw / dataset.langpairs["de-fr"][0]).write_bytes(xml)
    tarfile.open(
        raw / dataset._get_tarball_filename(dataset.data[0]), "w:gz"
    ).close()  # so that nothing is fetched
    [output] = [column for column in read_columns("a.xml", xml) if column.name == "LT22"]
    command = [
        Path(sys.executable).with_name("mtwhy"),
        "score",
        "-",
        "--test-set",
        "wmt22",
        "-l",
        "de-fr",
        "--json",
    ]
    ran = subprocess.run(
        command,
        input="\n".join(output.segments).encode(),
        env={**os.environ, "SACREBLEU": str(tmp_path)},
        capture_output=True,
        check=True,
    )
    result = json.loads(ran.stdout)
    assert result["systems"][0]["scores"]["bleu"]["value"] == pytest.approx(28.348353005759414)
    assert len(result["test_set"]["domains"]) == 4
