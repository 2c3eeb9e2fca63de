"""The metrics against sacreBLEU, Meteor 1.5 and RapidFuzz."""

import csv
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from typing import get_args
from urllib.error import URLError

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics import BLEU, CHRF, TER

from mtwhy.errors import InputError
from mtwhy.metrics.suite import metrics_of, plan_metrics, segment_statistics
from mtwhy.specs.metrics import MetricName, MetricOptions

ALL = get_args(MetricName)
# Scraps that the tokenisers treat specially, to be glued together at random.
SCRAPS = [
    *["a", "b", "The", "the", "it", "'s", "'S", "5", "10", "é", "İ", "ΟΣ", "Σ", "中", "文", "の", "カ", "😀"],
    *[".", ".", ",", "-", "!", "?", ":", ";", "(", '"', "$", "。", "，", "“", "…", "\U000f0000"],
    *["&quot;", "&amp;", "&AMP;", "lt;", "<skipped>", "|||", "\u200b"],
    *[" "] * 14,
    *["\t", "\u00a0", "\u3000", "\u2003", "\x1c", "\r", "\n"],
]


def lines_of(path):
    return path.read_text(encoding="utf-8").split("\n")[:-1]


def measure(outputs, references, **options):
    plan = plan_metrics(MetricOptions(**options), references)
    statistics = segment_statistics(plan, outputs, references)
    return {metric.name: (metric, statistics[metric.name]) for metric in metrics_of(plan)}


def corpus_scores(outputs, references, **options):
    measured = measure(outputs, references, **options)
    return {name: float(metric.score(rows.sum(axis=0))) for name, (metric, rows) in measured.items()}


def awkward_corpus(size=400):
    rng = np.random.default_rng(0)
    texts = [[], [], []]
    for length in rng.integers(14, size=size):
        common = rng.integers(len(SCRAPS), size=length)
        for text in texts:
            varied = np.where(rng.random(length) < 0.2, rng.integers(len(SCRAPS), size=length), common)
            text.append("".join(SCRAPS[scrap] for scrap in varied[: rng.integers(length // 2, length + 1)]))
    return texts[0], texts[1:]


def assert_equals_sacrebleu(oracle, outputs, references, **options):
    [(metric, statistics)] = measure(outputs, references, **options).values()
    marked = [[line if line.strip() else None for line in reference] for reference in references]
    marked[0] = [
        row[0] if any(row) else line
        for line, row in zip(references[0], zip(*marked, strict=True), strict=True)
    ]
    expected = oracle._extract_corpus_statistics(outputs, marked)
    assert statistics.tolist() == expected
    assert metric.signature == oracle.get_signature().format()
    corpus = oracle._aggregate_and_compute(expected).score
    assert metric.score(statistics.sum(axis=0)) == pytest.approx(corpus, abs=1e-10)
    each = [oracle._compute_score_from_stats(list(row)).score for row in expected]
    assert metric.score(statistics) == pytest.approx(each, abs=1e-10)
    oracle.effective_order = True
    each = [oracle._compute_score_from_stats(list(row)).score for row in expected]
    assert metric.segment_scores(statistics) == pytest.approx(each, abs=1e-10)


@pytest.mark.parametrize("lowercase", [False, True])
@pytest.mark.parametrize("tokenize", ["13a", "intl", "zh", "char", "none", "ja-mecab"])
def test_bleu_tokenisers_equal_sacrebleu(tokenize, lowercase):
    options = {"tokenize": tokenize, "lowercase": lowercase}
    assert_equals_sacrebleu(BLEU(**options), *awkward_corpus(), metrics=["bleu"], **options)


@pytest.mark.parametrize(
    ("method", "value"), [("none", None), ("floor", None), ("floor", 0.3), ("add-k", None), ("add-k", 0.5)]
)
def test_bleu_smoothing_equals_sacrebleu(method, value):
    options = {"smooth_method": method, "smooth_value": value, "tokenize": "13a"}
    assert_equals_sacrebleu(BLEU(**options), *awkward_corpus(), metrics=["bleu"], **options)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"word_order": 2},
        {"word_order": 1, "lowercase": True, "beta": 3},
        {"whitespace": True, "char_order": 9},
        {"eps_smoothing": True, "word_order": 2},
    ],
)
def test_chrf_equals_sacrebleu(options):
    ours = {f"chrf_{name}": value for name, value in options.items()}
    assert_equals_sacrebleu(CHRF(**options), *awkward_corpus(), metrics=["chrf"], **ours)


@pytest.mark.parametrize("switches", range(16))
def test_ter_equals_sacrebleu(switches):
    names = ["normalized", "no_punct", "asian_support", "case_sensitive"]
    options = {name: bool(switches >> bit & 1) for bit, name in enumerate(names)}
    ours = {f"ter_{name}": value for name, value in options.items()}
    assert_equals_sacrebleu(TER(**options), *awkward_corpus(), metrics=["ter"], **ours)


def test_published_scores_of_wmt22(data):
    folder = data / "eval" / "wmt22-de-en"
    references = [lines_of(folder / "references" / "A.txt")]
    _, *rows = csv.reader(lines_of(folder / "scores" / "sacrebleu-2.6.0.refA.tsv"), delimiter="\t")
    assert len(rows) == 9
    for system, *expected in rows:
        scores = corpus_scores(lines_of(folder / "systems" / f"{system}.txt"), references)
        assert [round(score, 4) for score in scores.values()] == list(map(float, expected))


@pytest.mark.parametrize(("pair", "system"), [("en-es", "Gemini-1.5-Pro"), ("en-zh", "IKUN-C")])
def test_paragraphs_equal_sacrebleu(data, pair, system):
    folder, chinese = data / "eval" / f"wmt24-{pair}", pair == "en-zh"
    outputs, reference = (
        lines_of(folder / f"{name}.txt") for name in (f"systems/{system}", "references/refA")
    )
    for name, oracle, step in [
        ("bleu", BLEU(trg_lang=pair[3:]), 2),
        ("chrf++", CHRF(word_order=2), 4),
        ("ter", TER(normalized=chinese, asian_support=chinese), 97),
    ]:
        assert_equals_sacrebleu(oracle, outputs[::step], [reference[::step]], metrics=[name], languages=pair)


def test_meteor_is_close_to_meteor_1_5(data):
    folder = data / "eval" / "wmt22-de-en"
    outputs, reference = (
        lines_of(folder / "systems" / "Online-A.txt"),
        lines_of(folder / "references" / "A.txt"),
    )
    metric, rows = measure(outputs, [reference], metrics=["meteor"], languages="de-en")["meteor"]
    expected = np.loadtxt(folder / "scores" / "meteor-1.5.exact-stem.Online-A.refA.tsv", skiprows=1)[:, 1]
    assert metric.score(rows.sum(axis=0)) / 100 == pytest.approx(0.33171, abs=0.01)
    assert np.corrcoef(metric.segment_scores(rows), expected)[0, 1] >= 0.98


def test_meteor_of_a_worked_example():
    # Three exact links and one stem, in two chunks. All but "boats" are frequent in the reference.
    options = {"metrics": ["meteor"], "languages": "de-en"}
    scores = corpus_scores(["today the boats sail"], [["The boat sail north today"]], **options)
    precision, recall = (3 * 0.25 + 0.6 * 0.75) / (3 * 0.25 + 0.75), 3.6 / 5
    mean = precision * recall / (0.85 * precision + 0.15 * recall)
    assert scores["meteor"] == pytest.approx(100 * mean * (1 - 0.6 * (2 / 4) ** 0.2))


def test_wer_uses_the_first_reference_and_mwer_the_closest():
    outputs, references = awkward_corpus()
    measured = measure(outputs, references, metrics=["wer", "mwer"], tokenize="none")
    for s, output in enumerate(outputs):
        present = [reference[s].split() for reference in references if reference[s].strip()] or [[]]
        rows = [[Levenshtein.distance(output.split(), words), len(words)] for words in present]
        assert measured["wer"][1][s].tolist() == rows[0]
        assert measured["mwer"][1][s].tolist() == min(rows, key=lambda row: (row[0], -row[1]))


def test_a_blank_reference_is_absent():
    references = [
        ["the red boat sails north today", "we eat warm bread at noon"],
        ["a red boat goes north today", ""],
    ]
    metric, rows = measure([references[0][0], "we eat"], references)["bleu"]
    assert round(float(metric.score(rows.sum(axis=0))), 2) == 60.65
    assert metric.signature.startswith("nrefs:var|")
    assert "line 2" in plan_metrics(MetricOptions(), references).notes[0]


def test_a_perfect_two_word_segment_is_perfect():
    for metric, rows in measure(["we eat"], [["we eat"]], metrics=ALL).values():
        assert metric.segment_scores(rows) == pytest.approx([100 if metric.higher_is_better else 0])


def test_empty_text_and_odd_totals_give_no_nan():
    for metric, rows in measure(["", "a b", "", " "], [["a b", "", "", "c"]], metrics=ALL).values():
        totals = np.random.default_rng(0).random((3, 5, 4)) @ rows
        assert metric.score(totals).shape == (3, 5)
        for scores in metric.score(totals), metric.segment_scores(rows), metric.score(0 * rows[0]):
            assert np.isfinite(scores).all()
        assert metric.segment_scores(rows)[0] == (0 if metric.higher_is_better else 100)


def test_rows_depend_on_neither_shard_nor_thread():
    outputs, references = awkward_corpus()
    plan = plan_metrics(MetricOptions(metrics=ALL, languages="de-en", ter_normalized=True), references)
    whole = segment_statistics(plan, outputs, references)
    shards = [np.sort(np.random.default_rng(size).integers(400, size=size)) for size in (0, 1, 50, 300, 900)]

    def score_shard(lines):
        return segment_statistics(plan, [outputs[line] for line in lines], references, lines)

    with ThreadPoolExecutor(4) as threads:
        for lines, part in zip(shards, threads.map(score_shard, shards), strict=True):
            for name in ALL:
                assert np.array_equal(part[name], whole[name][lines])


@pytest.mark.parametrize("distinct", [1, 2, 700])
def test_a_line_of_1500_words_is_scored_whole(distinct):
    words = [f"w{word}" for word in np.random.default_rng(0).integers(distinct, size=1500)]
    outputs, references = [" ".join([*words[:-1], "other"])], [[" ".join(words)]]
    measured = measure(outputs, references, metrics=ALL)
    assert measured["ter"][1].tolist() == measured["wer"][1].tolist() == [[1, 1500]]
    assert measured["meteor"][1][0, 4:].tolist() == [1, 1499]
    assert_equals_sacrebleu(BLEU(), outputs, references, metrics=["bleu"])
    assert_equals_sacrebleu(CHRF(), outputs, references, metrics=["chrf"])


@pytest.mark.parametrize(
    ("pair", "tokeniser", "output", "reference"),
    [
        ("en-zh", "zh", "今天的天气非常好我们去学校", "今天的天气非常好我们去公园"),
        ("en-ja", "ja-mecab", "今日は天気がとても良いので学校に行く", "今日は天気がとても良いので公園に行く"),
        ("en-th", "char", "วันนี้อากาศดีมากเราไปตลาด", "วันนี้อากาศดีมากเราไปทะเล"),
    ],
)
@pytest.mark.parametrize("told", ["rightly", "wrongly", "nothing"])
def test_unspaced_scripts_are_split_for_every_metric(pair, tokeniser, output, reference, told):
    options = {"metrics": ALL, "languages": {"rightly": pair, "wrongly": "en-de", "nothing": None}[told]}
    plan = plan_metrics(MetricOptions(**options), [[reference]])
    assert plan.tokeniser == tokeniser
    assert any("references look" in note for note in plan.notes) == (told != "rightly")
    assert all(5 < score < 95 for score in corpus_scores([output], [[reference]], **options).values())


def test_13a_on_chinese_is_never_silent():
    plan = plan_metrics(MetricOptions(languages="en-zh", tokenize="13a"), [["今天的天气非常好"]])
    assert plan.tokeniser == "13a"
    assert any("does not split Chinese" in note for note in plan.notes)


def test_the_plan_ignores_a_jobs_other_options():
    class JobSpec(MetricOptions):
        seed: int = 1

    assert plan_metrics(JobSpec(seed=2), [["a"]]) == plan_metrics(MetricOptions(), [["a"]])


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setattr("sacrebleu.tokenizers.tokenizer_ko_mecab.MeCab", None)
    with pytest.raises(InputError, match=r"pip install 'mtwhy\[ko\]'"):
        plan_metrics(MetricOptions(languages="en-ko"), [["안녕하세요"]])
    assert plan_metrics(MetricOptions(languages="en-ko", metrics=["chrf"]), [["안녕하세요"]]).notes == []


def test_a_model_that_cannot_be_had_is_an_input_error(monkeypatch, tmp_path):
    def offline(*_):
        raise URLError("no network")

    monkeypatch.setattr("sacrebleu.tokenizers.tokenizer_spm.download_file", offline)
    monkeypatch.setattr("sacrebleu.tokenizers.tokenizer_spm.SACREBLEU_DIR", str(tmp_path))
    for module, message in [
        (None, "pip install sentencepiece"),
        (SimpleNamespace(SentencePieceProcessor=object), "no network"),
    ]:
        monkeypatch.setitem(sys.modules, "sentencepiece", module)
        with pytest.raises(InputError, match=message):
            plan_metrics(MetricOptions(tokenize="flores200"), [["a"]])
