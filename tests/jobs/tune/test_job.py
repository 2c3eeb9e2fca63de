import json
import threading
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import mtwhy
from benchmarks.align_sets import AlignmentSet
from mtwhy.alignment.links import Links
from mtwhy.inputs import resolve_inputs
from mtwhy.jobs.tune.bleu import bleu, bleu_statistics
from mtwhy.jobs.tune.fitness import described
from mtwhy.jobs.tune.job import prepare, verdict_of
from mtwhy.jobs.tune.tasks import evaluate, with_values
from mtwhy.results.base import Estimate
from mtwhy.results.tune import Comparison
from mtwhy.runtime import runner
from mtwhy.runtime.store import Store
from mtwhy.specs.tune import TuneSpec
from mtwhy_services.cli.commands import mtwhy as command

EXAMPLE = Path(__file__).parents[3] / "examples"
SOURCE, TARGET = (
    [" ".join(line.split()[:12]) for line in (EXAMPLE / name).read_text("utf-8").splitlines()[:120]]
    for name in ("source.txt", "reference.txt")
)
GOLD = ["0-0"] * 30
TINY = {"generations": 2, "population": 4}
PAPER = {"search": "paper", "schedule": "1^2 H^2 3^1 4^1"}


def prepared(source=SOURCE, target=TARGET, **options):
    store = Store()
    given = resolve_inputs(TuneSpec, {"source": source, "target": target, **options}, store.add_input)
    return prepare(TuneSpec(**given), store)


@pytest.fixture
def executed(monkeypatch):
    calls, execute = [], runner.execute
    monkeypatch.setattr(runner, "execute", lambda call, store: (execute(call, store), calls.append(call)))
    return calls


def test_the_search_sees_nothing_of_what_checks_it():
    numbered = [f"{number} {line}" for number, line in enumerate(SOURCE)]
    given = prepared(["", *numbered], ["alone", *TARGET], gold=["", *GOLD], sample=60)

    def lines(*parts):
        return {line for part in parts for line in part.source.joined(part.source_forms)}

    seen, unseen = given.seen, given.unseen
    assert len(seen.training) == 60
    assert not lines(*unseen.held_out) & lines(seen.training, *seen.held_out, unseen.training)
    assert not lines(*seen.held_out) & lines(seen.training)
    assert lines(unseen.training, *unseen.held_out) == set(numbered)
    assert len(seen.gold_links) == len(unseen.gold_links) == 15
    assert lines(seen.gold_pairs, unseen.gold_pairs) == set(numbered[:30]) < lines(seen.training)


def test_the_papers_search_takes_nine_parameters_in_its_order_and_both_schemes():
    hmm, model2 = prepared(search="paper").tracks
    assert (hmm.start["schedule"], model2.start["schedule"]) == ("1^5 H^5 3^3 4^3", "1^5 2^5 3^3 4^3")
    general = ["p0", "probsmooth", "probcutoff", "countincreasecutoff", "mincountincrease"]
    later = ["model23smoothfactor", "model4smoothfactor"]
    assert [one.name for (one,) in hmm.steps] == [*general, "emprobforempty", "emalsmooth", *later]
    assert [one.name for (one,) in model2.steps] == general + later


def test_perplexity_does_not_tune_what_only_decides_links():
    by_aer, by_perplexity = (
        {one.name for one in prepared(gold=gold).tracks[0].steps[0]} for gold in (GOLD, None)
    )
    assert by_aer - by_perplexity == {"threshold", "attach_above"}
    assert "p0" not in by_aer
    assert "stem_letters" in by_perplexity - {one.name for one in prepared(stem_letters=0).tracks[0].steps[0]}


def test_bleu_is_that_of_held_out_pairs_and_follows_the_links():
    rng = np.random.default_rng(0)
    sentences = [rng.choice(40, 7, replace=False) for _ in range(300)]
    source, target = ([" ".join(f"{word}{side}" for word in one) for one in sentences] for side in "st")
    result = mtwhy.tune(source, target, fitness="bleu", **TINY)
    assert result.comparisons[0].measure.name == "bleu"
    assert result.trials[result.best].scores["bleu"] == max(one.scores["bleu"] for one in result.trials) > 80
    texts = prepared(source, target).seen
    shifted = Links.of([[(i, (i + 1) % 7) for i in range(7)]] * len(texts.training))
    assert bleu(bleu_statistics(shifted, texts).sum(0)) < 30


@pytest.mark.parametrize(
    "options",
    [
        {**PAPER, "parameters": ["emalsmooth", "model4smoothfactor"]},
        {"gold": GOLD, "parameters": ["threshold"], "views": ["auto", "lower"]},
    ],
)
def test_sharing_stages_changes_no_score(executed, options):
    result, given = mtwhy.tune(SOURCE, TARGET, **options, **TINY), prepared(**options)
    counts = Counter(call.task.split(".")[-1] for call in executed)
    assert counts["evaluate"] == len(result.trials)
    assert counts["begin"] == sum(len(track.steps) for track in given.tracks)
    assert len({trial.scores[result.fitness.name] for trial in result.trials}) > 1
    for trial in result.trials:
        alone = evaluate.function(given.seen, with_values(given.start, trial.values), [], list(trial.scores))
        assert alone == trial.scores


def test_an_interrupted_search_resumes_and_ends_the_same(executed, monkeypatch, tmp_path):
    def crash(stage, done, total):
        if len(executed) >= 5:
            raise KeyboardInterrupt

    running = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        mtwhy.tune(SOURCE, TARGET, **TINY, threads=1, progress=crash)
    for thread in set(threading.enumerate()) - running:  # an interruption does not wait for the current task
        if not thread.daemon:
            thread.join()
    resumed = mtwhy.tune(SOURCE, TARGET, **TINY, threads=1)
    assert len({call.key for call in executed}) == len(executed)
    monkeypatch.setenv("MTWHY_STORE", str(tmp_path / "empty"))
    assert mtwhy.tune(SOURCE, TARGET, **TINY, threads=2) == resumed


def test_a_member_that_worsens_held_out_perplexity_cannot_win():
    result = mtwhy.tune(SOURCE, TARGET, schedule="1^3", parameters=["probsmooth"], probsmooth=1e-4, **TINY)
    first, best = result.trials[0].scores, result.trials[result.best]
    assert all(trial.unfit == (trial.scores["held-out"] > first["held-out"]) for trial in result.trials)
    assert min(result.trials, key=lambda trial: trial.scores["perplexity"]).unfit
    assert not best.unfit


@pytest.mark.parametrize(
    ("is_new", "change", "changed", "most", "verdict"),
    [
        (True, (-2, -3, -1), 30, None, "adopted"),
        (True, (-2, -3, -1), 0.5, 1, "adopted"),
        (True, (-2, -3, -1), 1.5, 1, "too many links changed"),
        (True, (-2, -5, 1), 0, None, "unconfirmed"),
        (True, (2, 1, 3), 0, None, "unconfirmed"),
        (False, (0, 0, 0), 0, None, "nothing fitter"),
    ],
)
def test_only_a_gain_that_holds_is_adopted(is_new, change, changed, most, verdict):
    change = Estimate(**dict(zip(("value", "low", "high"), change, strict=True)))
    judge = Comparison(measure=described("aer"), pairs=50, before=change, after=change, change=change)
    assert verdict_of(is_new, judge, changed, most) == verdict


@pytest.mark.parametrize("options", [{"schedule": "1^5 H^5"}, PAPER])
def test_lower_perplexity_alone_does_not_change_the_links_of_ibm_models(options):
    result = mtwhy.tune(SOURCE, TARGET, parameters=["probsmooth"], fitness="held-out", **options, **TINY)
    assert result.comparisons[0].is_gain and result.changed_links > 0.25
    assert result.verdict == "too many links changed"
    kept, fittest = (json.loads(result.files[name]) for name in ("settings.json", "fittest.json"))
    assert kept["probsmooth"] == 1e-6 != fittest["probsmooth"]


def test_a_poor_start_is_mended_and_align_reads_the_settings(data, tmp_path):
    files, out = AlignmentSet.read("xl-es").write(tmp_path), tmp_path / "out"
    start, gold = tmp_path / "start.json", tmp_path / "dev.tsv"
    start.write_text(json.dumps({"threshold": 0.99, "symmetrize": "posterior"}))
    words = ["tune", *files, "--gold", gold, "--start", start, "--parameters", "threshold", "--sample", 400]
    ended = CliRunner().invoke(command, [*map(str, words), "-o", str(out)], catch_exceptions=False)
    assert "settings.json has the tuned settings" in ended.stdout
    assert json.loads((out / "settings.json").read_bytes())["symmetrize"] == "posterior"
    before, after = (mtwhy.align(*files, gold=gold, settings=file) for file in (start, out / "settings.json"))
    assert after.accuracy.aer.value < before.accuracy.aer.value - 3


def test_a_gain_on_meaningless_gold_is_not_adopted():
    random = np.random.default_rng(0)
    gold = [
        " ".join(f"{i}-{random.integers(len(target.split()))}" for i in range(len(source.split())))
        for source, target in zip(SOURCE[:24], TARGET, strict=False)
    ]
    result = mtwhy.tune(SOURCE, TARGET, gold=gold, generations=2)
    assert result.verdict == "unconfirmed"
    kept, fittest = (json.loads(result.files[name]) for name in ("settings.json", "fittest.json"))
    assert kept != fittest
    assert all(kept.get(name) == value for name, value in result.trials[0].values.items())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fitness": "aer"}, "needs gold links"),
        ({"gold": GOLD[:5]}, "links for 5 pairs"),
        ({"source": SOURCE[:9], "target": TARGET[:9]}, "has 9 pairs"),
        ({"parameters": ["p0"]}, "p0 cannot be tuned"),
        ({"start": ["{"]}, "is not JSON"),
        ({"population": 1}, "population"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(mtwhy.InputError, match=message):
        mtwhy.tune(**{"source": SOURCE, "target": TARGET, **options})


def test_the_report_draws_each_schemes_convergence_and_parameters(browser, tmp_path):
    options = {**PAPER, "parameters": ["probcutoff", "emalsmooth"], "gold": GOLD, "output": tmp_path}
    mtwhy.tune(SOURCE, TARGET, **options, **TINY)
    page, errors = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on("console", lambda message: errors.append(message.text))
    page.goto((tmp_path / "report.html").as_uri())
    charts = page.locator("svg.search .name").all_text_contents()
    assert charts == ["generation", "generation", "probcutoff", "emalsmooth", "probcutoff"]
    assert "settings.json" in page.inner_text("#verdict")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert not errors


def test_a_very_long_pair_is_left_out_with_its_gold_links():
    long = "a " * 49_999
    result = mtwhy.tune([long, *SOURCE], [long, *TARGET], gold=["0-0", *GOLD], **TINY)
    assert result.long_pairs == 1
    assert result.trials == mtwhy.tune(SOURCE, TARGET, gold=GOLD, **TINY).trials
