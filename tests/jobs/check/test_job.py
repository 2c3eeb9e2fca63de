import csv
import gzip
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import mtwhy
from mtwhy.jobs.check import inputs, ledger
from mtwhy_services.cli.commands import mtwhy as command

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"
LINES = 120
SOURCE = [f"Open %s in window {n}." for n in range(LINES)]
GOOD = [f"%s in Fenster {n} öffnen." for n in range(LINES)]
BROKEN = [line.replace("%s", "% s") if n % 4 == 0 else line for n, line in enumerate(GOOD)]
CATALOGUE = """
msgid ""
msgstr "Language: de\\n"

#, c-format
msgid "=Found %d in 2024"
msgstr "=%d in 2025 gefunden"

#, fuzzy
msgid "Open %s"
msgstr "Öffnen"

msgid "Close"
msgstr ""
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, lines in {"source": SOURCE, "good": GOOD, "same": GOOD, "broken": BROKEN}.items():
        write(f"{name}.txt", lines)
    Path("de.po").write_text(CATALOGUE, encoding="utf-8")
    return lambda words: CliRunner().invoke(command, words.split(), catch_exceptions=False)


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def rows(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, dialect="excel-tab"))


def example(name):
    return (EXAMPLES / name).read_text(encoding="utf-8").split("\n")[:-1]


def test_systems_are_compared_by_their_errors(run):
    ended = run("check -s source.txt -l en-de good.txt broken.txt -o out --save-errors mqm.tsv")
    assert (ended.exit_code, ended.stderr.splitlines()[-1]) == (3, "Errors in broken: 30 critical.")
    errors, segments = rows("out/errors.tsv"), rows("out/segments.tsv")
    assert [(row["system"], row["line"], row["span"]) for row in errors] == [
        ("broken", str(line), "%s") for line in range(1, LINES, 4)
    ]
    riskiest = sorted(segments, key=lambda row: -float(row["risk"]))[:30]
    assert len(segments) == 2 * LINES
    assert {row["categories"] for row in riskiest} == {"placeholder"}
    result = json.loads(Path("out/result.json").read_bytes())
    gap = result["systems"][1]["errors"]["errors"]["placeholder"]["difference"]
    assert (gap["points"], gap["reliable"]) == (25 / 4, True)
    assert "style" in result["caveat"]
    assert "<mark>%s</mark>" in Path("out/report.html").read_text(encoding="utf-8")
    assert mtwhy.score([], errors="mqm.tsv").ranking == ["good", "broken"]


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("check -s source.txt good.txt", 0),
        ("check -s source.txt broken.txt --fail-on never", 0),
        ("check -s source.txt broken.txt --ignore placeholder,link", 0),
        ("check -s source.txt broken.txt good.txt -b broken", 0),
        ("check -s source.txt good.txt --max-length 9 --fail-on major", 3),
        ("check -s source.txt broken.txt good.txt -b good --fail-if-worse", 3),
        ("check de.po", 0),
        ("check de.po --fail-on major", 3),
        ("check good.txt", 2),
        ("check -s source.txt good.txt --ignore style", 2),
        ("check -s source.txt good.txt --accepted source.txt", 2),
        ("check -s source.txt good.txt broken.txt --keep kept.tsv", 2),
    ],
)
def test_the_exit_status(run, words, status):
    assert run(f"{words} -l en-de").exit_code == status


def test_an_accepted_error_stays_quiet_until_its_text_changes(run):
    assert "untranslated or fuzzy: 2" in run("check de.po -o out").stdout
    gate = "check de.po --fail-on major --accepted out/errors.tsv"
    moved = CATALOGUE.replace("#, c-format", 'msgid "New"\nmsgstr "Neu"\n\n#, c-format')
    Path("de.po").write_text(moved, encoding="utf-8")
    assert run(gate).exit_code == 0
    Path("de.po").write_text(moved.replace("2025", "2026"), encoding="utf-8")
    assert run(gate).exit_code == 3


def test_the_gate_fails_new_faults_and_not_old_ones(run):
    write("reference.txt", [line.replace("%s", "% s").replace("öffnen", "zeigen") for line in GOOD])
    write("gaps.txt", ["" if n in (7, 70) else line for n, line in enumerate(GOOD)])
    gate = "score -r reference.txt -s source.txt -l en-de -m bleu --fail-if-worse"
    ended = run(f"{gate} good.txt broken.txt -b good")
    assert (ended.exit_code, ended.stderr.splitlines()[-1]) == (
        3,
        "Reliably more critical errors than good: broken.",
    )
    assert "gaps is empty on 2" in run(f"{gate} good.txt gaps.txt -b good").stderr
    for passing in "good.txt broken.txt -b broken", "good.txt gaps.txt -b gaps", "good.txt same.txt -b good":
        assert run(f"{gate} {passing}").exit_code == 0


def test_streaming_keeps_the_same_pairs(run, monkeypatch):
    source, target = example("source.txt"), example("reference.txt")
    longest = sorted(range(len(source)), key=lambda row: -len(source[row]))[:10]
    spoilt = dict(zip(longest, [target[row] for row in longest[::-1]], strict=True))
    write("en.txt", source)
    write("de.txt", [spoilt.get(row, line) for row, line in enumerate(target)])
    ended = run("check -s en.txt de.txt -l en-de --keep whole.tsv -o whole")
    kept = Path("whole.tsv").read_text(encoding="utf-8").split("\n")[:-1]
    assert ended.exit_code == 0
    assert f"Kept {len(kept)} of 800 pairs" in ended.stdout
    assert len(kept) > 720
    assert len({source[row] for row in longest} & {pair.split("\t")[0] for pair in kept}) <= 3
    assert not Path("whole/kept.tsv").exists()
    assert mtwhy.check("whole.tsv", languages="en-de").test_set.segments == len(kept)

    for module, name, value in (
        (inputs, "STREAMED_ABOVE", 0),
        (inputs, "SHARD_SEGMENTS", 400),
        (ledger, "MOST_HELD", 400),
        (ledger, "_LARGEST_HELD_FILE", 0),
    ):
        monkeypatch.setattr(module, name, value)
    ended = run("check -s en.txt de.txt -l en-de --keep parts.tsv.gz -o parts --threads 1")
    assert "first 400" in ended.stdout.replace("\n      ", " ")
    assert gzip.decompress(Path("parts.tsv.gz").read_bytes()) == Path("whole.tsv").read_bytes()
    assert len(rows("parts/segments.tsv")) == 800
    assert mtwhy.check("whole.tsv", languages="en-de", threads=1).test_set.segments == len(kept)
    write("de.txt", target[:-1])
    assert "799 lines" in run("check -s en.txt de.txt").stderr


def test_explain_always_shows_errors_and_falls_back_on_them():
    systems, options = {"good": GOOD, "broken": BROKEN}, {"source": SOURCE, "languages": "en-de"}
    beside = mtwhy.explain(systems, {"ref": [line + "!" for line in BROKEN]}, metrics="bleu", **options)
    assert [metric.name for metric in beside.metrics] == ["bleu"]
    assert beside.findings[-1].startswith("broken has 30 critical errors")
    alone = mtwhy.explain(systems, **options)
    assert (alone.metrics[0].name, alone.ranking) == ("errors", ["good", "broken"])
    assert alone.systems[1].causes["errors"]["placeholder"].reliable


def test_a_substitution_is_looked_up_in_the_training_text():
    nouns = {"dog": "Hund", "cat": "Kater", "bird": "Vogel", "horse": "Hengst", "fish": "Fisch"}
    verbs = {"sees": "sieht", "hears": "hört", "likes": "mag", "finds": "findet"}
    pairs = [
        (f"{one} {verb} {two}", f"{nouns[one]} {verbs[verb]} {nouns[two]}")
        for one in nouns
        for verb in verbs
        for two in nouns
        if one != two
    ]
    source, old = map(list, zip(*pairs, strict=True))
    new = [line.replace("Hund", "Köter") for line in old]
    result = mtwhy.explain(
        {"old": old, "new": new}, {"ref": old}, source, train=[source, new], baseline="old"
    )
    [swap] = result.systems[1].substitutions
    assert (swap.source, swap.training_lines, swap.training[0].text) == ("dog", 32, "köter")
    assert "Köter" in new[swap.training[0].lines[0].line - 1]


def test_all_of_claudes_refusals_are_found_and_named(data):
    folder = data / "eval" / "wmt24-en-es"
    systems = [folder / "systems" / f"{name}.txt" for name in ("GPT-4", "Claude-3.5")]
    result = mtwhy.check(systems, folder / "source.txt", languages="en-es")
    assert result.counts["Claude-3.5"]["commentary"]["critical"] == 21
    assert "refusals and commentary (21)" in result.findings[1]
    assert (
        len({error.line for error in result.errors if (error.system, error.category) == ("GPT-4", "link")})
        >= 33
    )


def test_an_encoder_raises_the_risk_of_an_unrelated_pair(toy_encoder):
    source, output = ["w1 w2 w3 w4 w5"] * 2, ["w1 w2 w3 w4 w5", "!?"]
    result = mtwhy.check(
        output, source, languages="en-en", encoder=True, encoder_model=toy_encoder, ignore="empty"
    )
    same, unrelated = result.risks["system"]
    assert same < 0.01 < 0.5 < unrelated
    assert "chosen for LaBSE" in result.notes[-1]


def test_a_catalogue_with_nothing_translated_passes(tmp_path):
    (tmp_path / "empty.pot").write_text('msgid "Close"\nmsgstr ""\n', encoding="utf-8")
    result = mtwhy.check(tmp_path / "empty.pot", output=tmp_path / "out")
    assert (result.errors, result.failures) == ([], [])
    assert "untranslated or fuzzy: 1" in result.notes[-1]


def test_beside_a_reference_a_line_in_a_third_language_is_still_found():
    source, reference, output = (
        example("source.txt"),
        example("reference.txt"),
        example("systems/t5-small.txt"),
    )
    source[0] = "The children were at home, and they had to wait for a long time with their parents."
    output[0] = "Les enfants étaient chez eux, et ils ont dû attendre longtemps avec leurs parents."
    result = mtwhy.score(
        {"mt": output}, {"ref": reference}, source=source, languages="en-de", check_errors=True
    )
    assert [own.line for own in result.systems[0].errors["errors"]["wrong_language"].examples] == [1]
