import json

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import mtwhy
from mtwhy.linguistics.entities.masking import mask, unmask
from mtwhy.linguistics.glossary import find_phrases
from mtwhy_services.cli.commands import mtwhy as command

SOURCE = ["Wind farms near New York, said Bush.", "", "The bush hides ZQ1 and zq 2."]
LISTS = {"dictionary": ["New York\tNueva York", "Bush"], "glossary": ["wind farms\tparques eólicos"]}


@pytest.fixture
def masks(tmp_path):
    result = mtwhy.entities_mask(SOURCE, recognise="none", map=tmp_path / "masks.json", **LISTS)
    assert result.segments == ["ZQ1 near ZQ2, said ZQ3.", "", "The bush hides ZQ1 and ZQ2."]
    assert result.placeholders == {"glossary": 1, "dictionary": 2, "literal": 2}
    return tmp_path / "masks.json"


def test_translations_and_lookalikes_are_restored(masks):
    result = mtwhy.entities_unmask(["ZQ1 junto a ZQ2, dijo ZQ3.", "", "ZQ2 y ZQ1."], masks, strict=True)
    assert result.segments == ["Parques eólicos junto a Nueva York, dijo Bush.", "", "zq 2 y ZQ1."]
    assert (result.intact, result.faults) == (5, [])


def test_every_fault_is_reported_by_line(masks, tmp_path):
    (tmp_path / "out.txt").write_text("zq 2 ZQ3 ZQ3\nZQ7\nZQ1 ZQ2\n")
    words = ["entities", "unmask", tmp_path / "out.txt", "--map", masks, "--faults", tmp_path / "faults.tsv"]
    ran = CliRunner().invoke(command, list(map(str, words)))
    assert ran.stdout == "Nueva York Bush Bush\n\nZQ1 zq 2\n"
    assert "Line 1: ZQ1 (Wind farms) is missing." in ran.stderr
    assert "2 of 5 placeholders" in ran.stderr
    assert [row.split("\t")[:3] for row in (tmp_path / "faults.tsv").read_text().splitlines()[1:]] == [
        ["1", "altered", "ZQ2"],
        ["1", "lost", "ZQ1"],
        ["1", "doubled", "ZQ3"],
        ["2", "unknown", "ZQ7"],
    ]


def test_fallback_and_strict(masks):
    broken = ["ZQ1 ZQ2", "", "zq1 ZQ2"]
    assert mtwhy.entities_unmask(broken, masks, fallback=["a", "b", "c"]).segments == ["a", "", "ZQ1 zq 2"]
    with pytest.raises(mtwhy.InputError, match="line 1: ZQ3 is lost"):
        mtwhy.entities_unmask(broken, masks, strict=True)


def test_bad_input(masks):
    later = json.dumps(json.loads(masks.read_bytes()) | {"format_version": 2})
    for file, message in (masks, "has 1 lines"), (["{"], "not a map"), ([later], "another release"):
        with pytest.raises(mtwhy.InputError, match=message):
            mtwhy.entities_unmask(["a"], file)
    with pytest.raises(mtwhy.InputError, match="needs the language"):
        mtwhy.entities_mask(SOURCE)


@given(
    st.lists(
        st.sampled_from(["ZQ", "zq", "Z", "Q", "1", "02", "٣", "9" * 9, " ", "-", "Ann", "京"]), max_size=30
    )
)
def test_any_text_round_trips(pieces):
    text = "".join(pieces)
    (found,) = find_phrases([text], ["Ann", "京", "1", "Q"], False)
    masked, masks = mask(text, [(start, end, text[start:end], "dictionary") for start, end, _ in found])
    assert unmask(1, masked, masks) == (text, [])


def test_the_recogniser_yields_to_the_dictionary(spacy_models, tmp_path):
    source = ["George Bush flew to Germany on Monday."]
    assert mtwhy.entities_mask(source, languages="en").segments == ["ZQ1 flew to Germany on Monday."]
    options = {"recognise": "all", "dictionary": ["Germany\tAlemania"], "map": tmp_path / "m"}
    masked = mtwhy.entities_mask(source, languages="en-es", **options).segments
    assert masked == ["ZQ1 flew to ZQ2 on Monday."]
    assert mtwhy.entities_unmask(masked, tmp_path / "m").segments == [
        "George Bush flew to Alemania on Monday."
    ]


@pytest.mark.parametrize("named", [[], ["--map", "masks.json"], ["--map", "masks.json.gz"]])
def test_a_second_text_does_not_replace_the_map_of_the_first(tmp_path, monkeypatch, named):
    monkeypatch.chdir(tmp_path)
    for name, text in {
        "a": "Anna left.",
        "b": "Boris left.",
        "names": "Anna\nBoris",
        "more": "Anna\tAnja",
    }.items():
        (tmp_path / name).write_text(text + "\n")

    def run_mask(text, names="names"):
        words = f"entities mask {text} --recognise none --dictionary {names} -o {text}.masked".split()
        return CliRunner().invoke(command, [*words, *named])

    assert run_mask("a", "more").exit_code == run_mask("a").exit_code == 0
    second = run_mask("b")
    assert (second.exit_code, "map of another text" in second.stderr) == (2, True)
    assert not (tmp_path / "b.masked").exists()
    restored = mtwhy.entities_unmask("a.masked", named[1] if named else "masks.json", strict=True)
    assert restored.segments == ["Anna left."]


def test_a_map_without_a_hash_opens_and_no_other_file_is_replaced(masks):
    released = json.loads(masks.read_text())
    del released["text_sha256"]
    masks.write_text(json.dumps(released))
    assert mtwhy.entities_unmask(["ZQ1 ZQ2 ZQ3", "", "ZQ1 ZQ2"], masks).intact == 5
    with pytest.raises(mtwhy.InputError, match="another text"):
        mtwhy.entities_mask(["Bush"], recognise="none", map=masks, **LISTS)
    mtwhy.entities_mask(SOURCE, recognise="none", map=masks, **LISTS)
    masks.write_text("[]")
    with pytest.raises(mtwhy.InputError, match="not a map"):
        mtwhy.entities_mask(SOURCE, recognise="none", map=masks, **LISTS)
