import gzip
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import mtwhy
from mtwhy_services.cli.commands import mtwhy as command

PROGRAM = [sys.executable, "-c", "from mtwhy_services.cli.main import main; main()"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("folder").mkdir()
    Path("ref.txt").write_text("the red boat sails north\nwe eat warm bread\n")
    for name in ("mt.txt", "folder/mt.txt", "系统.txt"):
        Path(name).write_text("the red boat sails south\nwe eat bread\n")
    Path("packed.txt.gz").write_bytes(gzip.compress(Path("mt.txt").read_bytes()))


def invoke(line):
    return CliRunner().invoke(command, line.split(), catch_exceptions=False)


def imported_by(*arguments):
    log = subprocess.run(
        [PROGRAM[0], "-X", "importtime", *PROGRAM[1:], *arguments], capture_output=True, check=True
    )
    return {line.rpartition("|")[2].strip() for line in log.stderr.decode().splitlines()}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("score mt.txt", "There is no reference"),
        ("explain -r ref.txt mt.txt", "There is no source"),
        ("score -r ref.txt mt.txt --basline mt", "--baseline"),
        ("score -r ref.txt lost.txt", "Cannot read lost.txt"),
        ("score -r folder mt.txt", "Cannot read folder"),
        ("score -r ref.txt mt.txt mt.txt", "Give each file once"),
        ("score -r ref.txt mt.txt -b other", "Choose one of: mt"),
        ("score -r ref.txt mt.txt -m rouge", "bleu, chrf"),
        ("score -r ref.txt mt.txt -m bleu chrf", "with commas"),
        ("score -r ref.txt mt.txt --output=", "name is empty"),
        ("score -r ref.txt mt.txt -l german", "like de-en"),
        ("score -r ref.txt mt.txt --resamples many", "resamples: .*integer"),
        ("score -r ref.txt mt.txt -o ref.txt/out", "not a writable folder"),
    ],
)
def test_mistakes_get_one_message_and_status_2(line, message):
    ended = invoke(line)
    assert (ended.exit_code, ended.stdout) == (2, "")
    assert re.search(f"Error: .*{message}", ended.stderr)


def test_an_unusable_store_gets_status_1(monkeypatch):
    monkeypatch.setenv("MTWHY_STORE", "ref.txt")
    ended = invoke("score -r ref.txt mt.txt")
    assert ended.exit_code == 1
    assert "MTWHY_STORE" in ended.stderr


def test_an_output_that_cannot_be_written_whole_is_not_written():
    Path("out/segments.tsv").mkdir(parents=True)
    assert "segments.tsv is a folder" in invoke("score -r ref.txt mt.txt -o out").stderr
    assert list(Path("out").iterdir()) == [Path("out/segments.tsv")]


def test_json_names_systems_by_stem_and_equals_the_python_result():
    printed = json.loads(
        invoke("score -r ref.txt packed.txt.gz mt.txt -m TER,wer -m bleu -b mt.txt --json").stdout
    )
    result = mtwhy.score(
        ["packed.txt.gz", "mt.txt"], "ref.txt", metrics=["ter", "wer", "bleu"], baseline="mt"
    )
    assert printed == result.model_dump(mode="json", exclude={"segments", "files"})
    assert [system["name"] for system in printed["systems"]] == ["packed", "mt"]
    assert printed["systems"][0]["scores"]["wer"]["value"] == pytest.approx(100 * 2 / 9)


def test_equal_stems_are_told_apart_by_folder():
    assert mtwhy.score(["mt.txt", "folder/mt.txt"], "ref.txt").ranking == ["folder/mt", "mt"]


def test_a_mistyped_path_is_not_scored_as_text():
    with pytest.raises(mtwhy.InputError, match=r"Cannot read lost\.txt"):
        mtwhy.score(["mt.txt", "lost.txt"], "ref.txt")


def test_explain_ends_with_the_reports_path():
    last = invoke("explain -s ref.txt -r ref.txt mt.txt").stdout.splitlines()[-1]
    assert Path(last.removeprefix("Report: ")).samefile("out/report.html")


def test_standard_input_and_a_terminal_that_is_not_utf8():
    ended = subprocess.run(
        [*PROGRAM, "score", "-r", "ref.txt", "-", "系统.txt"],
        input=Path("ref.txt").read_bytes(),
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "latin-1"},
        check=True,
    )
    best, other = ended.stdout.decode("latin-1").splitlines()[2:4]
    assert best.split()[:2] == ["stdin", "100.00"]
    assert other.startswith(r"\u7cfb\u7edf")


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    ended = subprocess.run(
        [*PROGRAM, "score", "-r", "ref.txt", "mt.txt"], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert ended.returncode == 1
    assert b"Error" not in ended.stderr


def test_help_loads_no_numerical_library():
    imported = imported_by("explain", "--help")
    assert "click" in imported
    assert not imported & {"numpy", "numba", "sacrebleu", "rich"}


def test_compiled_kernels_load_without_the_compilers_imports():
    invoke("score -r ref.txt mt.txt")
    imported = imported_by("score", "-r", "ref.txt", "mt.txt", "--lowercase")
    assert "numba" in imported
    assert not imported & {"numba.np.linalg", "scipy.linalg", "sklearn", "jinja2", "joblib"}
