import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

import mtwhy
from benchmarks.faults import spoil
from mtwhy_services.cli.commands import mtwhy as command

EXAMPLE = Path(__file__).parents[1] / "examples"
SOURCE, REFERENCE, GOOD = (
    (EXAMPLE / name).read_text("utf-8").splitlines()[:300]
    for name in ("source.txt", "reference.txt", "systems/t5-small.txt")
)
HOSTILE = "<img src=x>|@team **x** [a](b)"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Three checkpoints, of which the last is the worst; a run with other settings; another test set."""
    folder = tmp_path_factory.mktemp("runs")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MTWHY_STORE", str(folder / "store"))
        given = {"languages": "en-de", "metrics": "bleu", "baseline": "old"}
        for step, share in (1, 0.3), (2, 0.1), (3, 0.5):
            systems = {"old": GOOD, f"step{step}": spoil(GOOD, SOURCE, "dropped", "second half", share, step)}
            mtwhy.explain(systems, {"ref": REFERENCE}, SOURCE, **given, output=folder / f"run #{step}")
        mtwhy.score(systems, {"ref": REFERENCE}, **given, lowercase=True, output=folder / "lower")
        systems = {"old": GOOD[::-1], HOSTILE: GOOD[::-1]}
        mtwhy.score(systems, {"ref": REFERENCE[::-1]}, **given, output=folder / "other")
    return [folder / name for name in ("run #1", "run #2", "run #3", "lower", "other")]


def test_a_loaded_result_is_the_one_that_was_saved(tmp_path):
    texts = ['=1+1 "quoted"\ttabbed', "", "'plain", "- dash"]
    result = mtwhy.explain({"a": texts, "-b": texts[::-1]}, {"r": texts, "s": texts}, texts, output=tmp_path)
    loaded = mtwhy.load(tmp_path)
    assert type(loaded) is type(result)
    assert loaded.to_json() == result.to_json()
    assert loaded.segments.model_dump(exclude={"scores"}) == result.segments.model_dump(exclude={"scores"})
    assert loaded.segments.scores["-b"]["chrf"] == pytest.approx(
        result.segments.scores["-b"]["chrf"], abs=1e-4
    )


def test_tables_and_figures(runs):
    result = mtwhy.load(runs[2])
    tables, figures, score = result.tables(), result.figures(), result.systems[1].scores["bleu"]
    assert tables["scores"].set_index("system").loc["step3", "difference_low"] == score.difference.low
    assert tables["causes"]["points"].sum() == pytest.approx(score.difference.value)
    assert tables["segments"].query("system == 'old'")["output"].tolist() == GOOD
    assert (figures["step3/bleu"], figures["step3/bleu/difference"]) == (score.value, score.difference.value)
    assert figures["step3/bleu/cause/dropped"] < -10
    assert {type(value) for value in figures.values()} == {float}


def test_a_result_of_the_first_release_loads(tmp_path):
    outputs = Path(__file__).parent / "runtime/format-1/outputs"
    shutil.copy(outputs / "a5b797205815e48a.0", tmp_path / "result.json")
    stored = json.loads((tmp_path / "result.json").read_bytes())
    assert mtwhy.load(tmp_path).figures()["mt/wer"] == stored["systems"][0]["scores"]["wer"]["value"]
    assert len(mtwhy.overview([tmp_path], tmp_path / "page").results) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Give a folder that -o wrote"),
        ("{", "damaged"),
        ('{"job": "score", "format_version": 2}', "Upgrade"),
    ],
)
def test_what_is_no_result_is_refused(content, message, tmp_path):
    if content:
        (tmp_path / "result.json").write_text(content)
    with pytest.raises(mtwhy.InputError, match=message):
        mtwhy.load(tmp_path)


def test_trends_join_only_like_results_and_the_worst_regression_is_first(runs):
    overview = mtwhy.overview(runs)
    [trend] = overview.trends
    assert [named.name for named in trend.results] == ["run #1", "run #2", "run #3"]
    assert [[system.name for system in track] for track in trend.tracks.values()] == [
        ["old"] * 3,
        ["step1", "step2", "step3"],
    ]
    assert [named.test_set for named in overview.results] == [1, 1, 1, 1, 2]
    assert "signature differs" in overview.why_apart(overview.results[3], "bleu")
    losses = [-setback.change for setback in overview.regressions]
    assert losses == sorted(losses, reverse=True)
    assert [(s.system, s.reliable) for s in overview.regressions if s.against == "step2 in run #2"] == [
        ("step3", True)
    ]
    assert not [s for s in overview.regressions if s.against == "step1 in run #1"]


def test_an_overview_never_replaces_a_report(runs):
    with pytest.raises(mtwhy.InputError, match="would be replaced"):
        mtwhy.overview(runs, runs[0])


def test_the_page_links_to_the_reports_that_exist(runs, browser, tmp_path):
    mtwhy.overview(runs, tmp_path)
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("img").count() == 0
    assert HOSTILE in page.inner_text("#scores")
    assert "Dropped words" in page.inner_text("#trends")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("#results h3 a").all_inner_texts() == ["run #1", "run #2", "run #3"]
    page.locator("#results h3 a").last.click()
    assert page.inner_text("h1") == "step3 against old"


def test_markdown_shows_names_as_text(runs, tmp_path):
    (tmp_path / "a|b *c*.txt").write_text("\n".join(GOOD))
    (tmp_path / "ref.txt").write_text("\n".join(REFERENCE))
    commands = {
        HOSTILE: ["overview", *runs, "-o", tmp_path],
        "a|b *c*": ["score", "-r", tmp_path / "ref.txt", tmp_path / "a|b *c*.txt"],
    }
    for name, words in commands.items():
        printed = CliRunner().invoke(command, [*map(str, words), "--markdown"]).stdout
        tokens = MarkdownIt("commonmark").enable("table").parse(printed)
        cells = [token.children for token in tokens if token.type == "inline"]
        texts = [cell[0].content for cell in cells if len(cell) == 1 and cell[0].type == "text"]
        assert name in [text.replace("\N{WORD JOINER}", "") for text in texts]
        assert "@team" not in printed


def test_an_overview_takes_results_with_different_measures(tmp_path):
    for name, metrics in ("one", ["bleu"]), ("two", ["bleu", "chrf"]), ("three", ["bleu", "chrf"]):
        mtwhy.score({"mt": GOOD}, REFERENCE, metrics=metrics, output=tmp_path / name)
    overview = mtwhy.overview([tmp_path / name for name in ("one", "two", "three")], tmp_path / "page")
    assert overview.why_apart(overview.results[0], "chrf") == "it lacks this measure"
    assert overview.all_clear == "No system got worse, in 2 comparisons."


def test_one_source_in_two_languages_is_two_test_sets(tmp_path):
    for language, level in ("de", 80), ("zh", 60):
        scores = [f"mt\t{line}\t{level}" for line in range(1, len(GOOD) + 1)]
        languages = f"en-{language}"
        mtwhy.score(
            {"mt": GOOD}, source=REFERENCE, scores=scores, languages=languages, output=tmp_path / language
        )
    overview = mtwhy.overview([tmp_path / "de", tmp_path / "zh"])
    assert (overview.regressions, overview.trends) == ([], [])
    assert overview.all_clear.startswith("Nothing could be compared")
