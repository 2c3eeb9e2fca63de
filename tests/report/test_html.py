"""The report, rendered from made-up results and read in a browser."""

import json
import re

import pytest

from mtwhy.report import excerpt
from mtwhy.report.charts import Axis
from mtwhy.report.html import render_explanation
from mtwhy.report.page import with_code
from mtwhy.results.explain import Explanation

ATTACK = "</script><script>document.title='taken'</script><!--<img src=x>"
METRICS = {"bleu": True, "ter": False, "human": True}
GAPS = {"bleu": -3.0, "ter": 3.0, "human": -0.03}
CAUSES = ["dropped", "added", "word_choice"]


def estimate(value):
    return {"value": value, "low": value - abs(value) / 5, "high": value + abs(value) / 5}


def points(value, reliable):
    return estimate(value) | {"points": value, "p_value": 0.01, "reliable": reliable, "segments": 4}


def info(name):
    return {
        "name": name,
        "label": name.replace("_", " "),
        "definition": "Defined.",
        "advice": f"Mend {name}.",
    }


def made_up_system(name, rank, alone, domains):
    """Each rank is a step worse than the baseline. The third system has no human scores."""
    metrics = [metric for metric in METRICS if metric != "human" or rank != 2]
    scores = {
        metric: estimate((0.8 if metric == "human" else 95) + rank * GAPS[metric])
        | (
            {"difference": estimate(rank * GAPS[metric]), "p_value": 0.0004, "significant": True}
            if rank
            else {}
        )
        for metric in metrics
    }
    causes = {
        metric: {
            "added": points(0, False),
            "word_choice": points(rank * GAPS[metric] / 3, False),
            "dropped": points(rank * GAPS[metric] * 2 / 3, True),
        }
        | ({"unexplained": points(0, False)} if metric == "human" else {})
        for metric in (metrics if rank else [])
    }
    example = {
        "points": -0.02,
        "source": "😀𠮷 the red boat",
        "reference": "das rote Boot",
        "baseline": "" if alone else "das rote Boot",
        "output": f"das Boot {name}",
        "source_spans": [(7, 10)],
        "baseline_spans": [] if alone else [(4, 8)],
        "output_spans": [],
    }
    bucket = {"label": "1", "count": 9, "score": estimate(50), "difference": estimate(-2) if rank else None}
    contrast = {"in_references": 5, "system_matches": 1, "baseline_matches": 4, "difference": estimate(-3)}
    contrasts = [contrast | {"text": name, "lines": [23]}] if rank else []
    return {
        "name": name,
        "scores": scores,
        "domains": dict.fromkeys(domains, scores),
        "causes": causes,
        "word_choice": {metric: {"rare": split["word_choice"]} for metric, split in causes.items()},
        "substitutions": [{"baseline": "Boot", "output": name, "count": 3, "points": -0.1, "lines": [2]}]
        * (rank > 0),
        "examples": {"dropped": [example | {"line": line} for line in range(21, 26)]}
        if rank or alone
        else {},
        "views": {"word_accuracy": [bucket], "by_length": [bucket]}
        | dict.fromkeys(["words_gained", "words_lost", "ngrams_gained", "ngrams_lost"], contrasts),
    }


def made_up_regression(names, modelled):
    fit = {"pearson": 0.9, "spearman": 0.8, "rmse": 1.5}
    model = {
        "question": "differences",
        "target": "bleu",
        "rows": 8 * len(names),
        "held_out": fit,
        "p_value": 0.001,
        "reliable": True,
        "drivers": [{"feature": "source_gaps", "coefficient": estimate(-1.5), "reliable": True}],
        "predictions": [
            {"system": name, "subdocument": n, "actual": n, "predicted": n / 2}
            for name in names
            for n in range(8)
        ],
    }
    paper = {
        "target": "bleu",
        "domain": None,
        "rows": 16,
        "penalty": 10,
        "constant": 30,
        "leave_one_out": fit,
    }
    paper |= {"held_out": fit | {"pearson": 0.23}, "coefficients": {"source_gaps": -1}}
    return {
        "subdocuments": 8,
        "features": [info("source_gaps") | {"group": "hypothesis", "code": "SG"}],
        "models": [model] * modelled,
        "paper_models": [paper] * modelled,
        "shared_features": [{"domain": None, "features": ["source_gaps"]}] * modelled,
        "notes": [] if modelled else ["Too little text for a model."],
    }


def made_up(names=("base", "second", "third"), lines=30, documents=True, modelled=True, text="das rote Boot"):
    """The first system is the baseline. The others lose more on later lines, and say `alte` for `rote`."""
    domains = {"news": lines // 2, "chat": lines // 2} if documents else {}
    rows = range(lines)
    scores = {
        name: {
            "bleu": [100 - 50 * (rank > 0) * row / lines for row in rows],
            "ter": [50 * (rank > 0) * row / lines for row in rows],
            "human": [None if row % 2 or rank == 2 else 0.5 for row in rows],
        }
        for rank, name in enumerate(names)
    }
    check = {"kind": "empty", "system": names[-1], "serious": True, "message": f"{names[-1]} has gaps."}
    return Explanation(
        baseline=names[0],
        test_set={
            "segments": lines,
            "documents": 3 if documents else None,
            "domains": domains,
            "references": ["A"],
            "source_language": "en",
            "target_language": "de",
        },
        metrics=[
            {
                "name": name,
                "label": name.upper(),
                "signature": "nrefs:1|case:mixed|" * 4,
                "higher_is_better": higher,
            }
            for name, higher in METRICS.items()
        ],
        systems=[made_up_system(name, rank, len(names) == 1, domains) for rank, name in enumerate(names)],
        ranking=names,
        checks=[check | {"advice": "Fill them.", "count": 1, "lines": [14]}],
        notes=[],
        segments={
            "source": [f"source number {row + 1}." for row in rows],
            "references": {"A": [text] * lines},
            "domains": ["news", "chat"] * (lines // 2) if documents else None,
            "documents": None,
            "outputs": {
                name: [f"{text.replace('rote', 'alte') if rank else text} {row}" for row in rows]
                for rank, name in enumerate(names)
            },
            "scores": scores,
            "causes": {name: ["" if row % 3 else "dropped" for row in rows] for name in names[1:]},
        },
        findings=[f"{names[min(1, len(names) - 1)]} loses points to dropped words."],
        cause_info=[info(name) for name in CAUSES],
        word_kinds=[info("rare")],
        regression=made_up_regression(names, modelled),
    )


@pytest.fixture
def show(browser, tmp_path):
    """Opens a result's report; the test fails on any script error, policy violation or request."""
    path = tmp_path / "report.html"
    page = browser.new_page()
    page.set_default_timeout(10_000)
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(path.as_uri()) or faults.append(request.url))

    def open_report(result):
        path.write_text(render_explanation(result), encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert not faults


def choose(page, **labels):
    for selector, label in labels.items():
        page.select_option(f"[data-selects={selector}]", label=label)


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")


def listed_lines(page):
    return page.eval_on_selector_all("#segment-list article", "cards => cards.map(card => +card.id.slice(5))")


def embedded(html):
    return json.loads(re.search(r'id="data">(.*?)</script>', html).group(1))


def test_sections_come_in_order():
    assert re.findall(r'<section id="(\w+)"', render_explanation(made_up())) == [
        *("findings", "checks", "scores", "causes", "examples", "drivers"),
        *("predictions", "domains", "words", "segments", "method"),
    ]


@pytest.mark.parametrize(
    ("count", "documents", "modelled"),
    [(1, True, True), (1, False, False), (2, False, False), (30, True, True)],
)
def test_every_shape_of_result_fits_a_phone(show, count, documents, modelled):
    names = [f"a_system_with_a_long_name.checkpoint_{number}" for number in range(count)]
    page = show(made_up(names, documents=documents, modelled=modelled))
    page.set_viewport_size({"width": 375, "height": 700})
    unfold(page)
    for metric in METRICS:
        choose(page, metric=metric.upper())
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        assert not re.search(r"\b(None|NaN|nan|null|undefined)\b(?! of them)", page.inner_text("main"))
    assert page.locator("#causes").count() == (count > 1)
    assert page.locator("#domains").count() == documents
    assert ("Too little text" in page.inner_text("#drivers")) != modelled
    assert "Mend dropped." in page.inner_text("#examples")


def test_the_layout_fits_a_small_phone_in_a_wide_font(show):
    page = show(made_up([f"a_system_with_a_long_name.checkpoint_{number}" for number in range(12)]))
    page.set_viewport_size({"width": 320, "height": 700})
    page.evaluate("Object.assign(document.body.style, {fontFamily: 'monospace', letterSpacing: '0.15em'})")
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_selectors_change_every_section(show):
    page = show(made_up())
    assert "second against base: −3.00 BLEU" in page.inner_text("#causes")
    unfold(page)
    page.click("#scores button:text('third'):visible")
    choose(page, metric="TER")
    assert "third against base: +6.00 TER" in page.inner_text("#causes")
    assert "second against" not in page.inner_text("#causes")
    for section in ("#examples", "#domains", "#words", "#segment-list"):
        assert "third" in page.inner_text(section)
        assert "second" not in page.inner_text(section)


def test_a_rise_in_ter_is_bad_and_reliability_shows_without_colour(show):
    page = show(made_up())
    choose(page, metric="TER")
    rows = page.locator("#causes .rows:visible tbody tr")
    assert [row.get_attribute("class") for row in rows.all()] == ["sure bad", "unsure", "unsure"]
    signs = rows.locator("b").evaluate_all("all => all.map(b => getComputedStyle(b, '::after').content)")
    assert ["●" in sign for sign in signs] == [True, False, False]
    assert page.locator("#scores .rows:visible tbody tr").first.inner_text().split()[:2] == ["1", "base"]


def test_a_users_target_may_be_missing(show):
    page = show(made_up())
    choose(page, metric="HUMAN")
    assert "Unexplained" in page.inner_text("#causes")
    assert "−0.0300" in page.inner_text("#causes")
    assert listed_lines(page) == list(range(1, 21, 2))
    choose(page, system="third")
    assert "no HUMAN gap" in page.inner_text("#causes")
    assert "Unrated in HUMAN: third." in page.inner_text("#scores")


def test_markup_in_text_and_names_stays_text(show):
    page = show(made_up([ATTACK + "1", ATTACK + "2", ATTACK + "3"], text=ATTACK))
    unfold(page)
    assert page.locator("script").count() == 2
    assert page.locator("img").count() == 0
    assert page.title().startswith("2 systems against </script>")
    for section in page.locator("section:not(#drivers, #method)").all():
        assert ATTACK in section.inner_text()


def test_spans_count_code_points(show):
    page = show(made_up())
    cards = page.locator("#examples article:visible")
    assert cards.first.locator("mark").all_inner_texts() == ["red", "rote"]
    assert cards.count() == 3
    page.click("#examples button:visible")
    assert cards.count() == 5


def test_an_unreliable_model_of_differences_is_not_said_to_predict_badly(show):
    result = made_up()
    result.regression.models[0] = result.regression.models[0].model_copy(update={"reliable": False})
    page = show(result)
    unfold(page)
    text = page.inner_text("#drivers")
    assert "No reliable driver" in text
    assert "steadily ahead" in text
    assert "does not predict" not in text


def test_segments_sort_filter_search_and_page(show):
    page = show(made_up())
    assert listed_lines(page) == list(range(30, 20, -1))
    choose(page, metric="TER")
    page.click("#next")
    assert listed_lines(page) == list(range(20, 10, -1))
    page.select_option("[name=order]", "line")
    page.select_option("[name=domain]", "chat")
    page.select_option("[name=cause]", "dropped")
    assert listed_lines(page) == [4, 10, 16, 22, 28]
    page.fill("[name=search]", "NUMBER 2")
    assert listed_lines(page) == [22, 28]
    assert page.locator("#line-22 mark:not(.found)").all_inner_texts() == ["rote", "alte"]
    assert set(page.locator("#line-22 mark.found").all_inner_texts()) == {"number 2"}
    assert page.locator("#line-22 mark.hit").all_inner_texts() == ["rote"]
    page.fill("[name=search]", "nowhere")
    assert page.inner_text("#segment-count") == "No segment matches"


def test_a_line_number_leads_to_its_segment_and_system(show):
    page = show(made_up())
    page.fill("[name=search]", "nowhere")
    page.click("#checks a")
    assert "third" in page.inner_text("#line-14:target")
    assert 0 < page.locator("#line-14").bounding_box()["y"] < page.viewport_size["height"]


@pytest.mark.parametrize(("text", "direction"), [("BBC قالت إن القارب أحمر", "rtl"), ("红色的船", "ltr")])
def test_text_has_its_direction_and_language(show, text, direction):
    page = show(made_up(text=text))
    output = page.locator("#segment-list article p[lang=de]").last
    assert output.evaluate("node => getComputedStyle(node).direction") == direction


def test_dark_mode_is_dark(show):
    page = show(made_up())
    page.emulate_media(color_scheme="dark")
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", colour))) < 60


def test_a_result_read_back_from_json_has_examples_but_no_segments(show):
    page = show(made_up().model_copy(update={"segments": None}))
    assert page.locator("#examples article:visible").count() == 3
    page.click("#checks a")
    assert "segments.tsv" in page.inner_text("#line-14")


def test_over_budget_the_linked_and_most_telling_segments_stay(monkeypatch):
    monkeypatch.setattr(excerpt, "BUDGET_BYTES", 20_000)
    html = render_explanation(made_up(lines=1000, text="红色的船" * 5))
    data = embedded(html)
    kept = [row["line"] for row in data["rows"]]
    linked = [2, 14, 21, 22, 23, 24, 25]
    assert kept == linked + list(range(1001 + len(linked) - len(kept), 1001))
    assert f"holds {len(kept)} of the 1,000 segments" in html
    assert 18_000 < len(json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode()) < 22_000


@pytest.mark.parametrize("values", [[], [0], [3, 3], [-0.0004, 0.0007], [12.5, 47], [-1e6, 5]])
def test_an_axis_covers_its_values_with_a_few_ticks(values):
    axis = Axis.covering(values)
    assert all(0 <= axis.share(value) <= 1 for value in [*values, *axis.ticks()])
    assert 2 <= len(axis.ticks()) <= 7


def test_commands_in_advice_are_code_and_the_rest_stays_text():
    assert with_code("Run `a <b>` & <i>`") == "Run <code>a &lt;b&gt;</code> &amp; &lt;i&gt;`"
