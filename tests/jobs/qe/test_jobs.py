import csv
import json
import random
from pathlib import Path

import numpy as np
import pytest

import mtwhy

EXAMPLE = Path(__file__).parents[3] / "examples"
SOURCE, EDITED = (
    (EXAMPLE / name).read_text("utf-8").splitlines() for name in ("source.txt", "reference.txt")
)


def spoilt(segment, rng):
    """With a varying share of its words replaced by one that editors always take out."""
    share = rng.random() * 0.6
    return " ".join("Unfug" if rng.random() < share else word for word in segment.split())


OUTPUT = [spoilt(segment, random.Random(line)) for line, segment in enumerate(EDITED)]
TRAIN = {"source": SOURCE[::4], "translation": OUTPUT[::4], "post_edits": EDITED[::4]}
TEST = {"source": SOURCE[1::8], "translation": OUTPUT[1::8]}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("qe")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MTWHY_STORE", str(folder / "store"))
        return mtwhy.qe_train(**TRAIN, languages="en-de", output=folder / "model"), folder / "model"


def test_the_default_model_finds_the_bad_segments_and_words(trained):
    found = mtwhy.qe_evaluate(trained[1], **TEST, post_edits=EDITED[1::8]).evaluation
    assert found.pearson.value > 0.85
    assert found.word_mcc > 0.8
    assert (
        found.caught[0]
        == 0
        < 30
        < found.caught[20]
        <= found.caught_at_best[20]
        <= found.caught[100]
        == pytest.approx(100)
    )


def test_a_saved_model_is_plain_data_and_predicts_the_same_for_a_segment_alone(trained, tmp_path):
    result, folder = trained
    assert json.loads((folder / "estimator.json").read_bytes())["format_version"] == 2
    assert all(
        array.dtype != object for array in np.load(folder / "estimator.npz", allow_pickle=False).values()
    )
    whole = mtwhy.qe_predict(folder, **TEST, output=tmp_path / "scores.tsv")
    assert mtwhy.qe_predict(result, **TEST).scores == whole.scores
    alone = mtwhy.qe_predict(folder, source=[TEST["source"][7]], translation=[TEST["translation"][7]])
    assert alone.scores[0] == pytest.approx(whole.scores[7], abs=2e-4)
    rows = list(csv.DictReader((tmp_path / "scores.tsv").open(encoding="utf-8"), dialect="excel-tab"))
    assert [int(row["line"]) for row in rows] == list(range(1, 101))
    assert all(0 <= float(row["low"]) <= float(row["score"]) <= float(row["high"]) <= 1 for row in rows)
    worst = next(row for row in rows if row["rank"] == "1")
    assert (float(worst["score"]), "Unfug" in worst["words"]) == (max(whole.scores), True)


def test_empty_and_long_segments_get_a_score(trained):
    found = mtwhy.qe_predict(
        trained[1], source=["a b", "", "", "word " * 1500], translation=["", "", "c", "Wort " * 1500]
    )
    assert found.scores[:3] == [1, 0, 1]
    assert 0 <= found.scores[3] <= 1


def test_a_table_trains_the_same_model_as_three_files(trained, tmp_path):
    with (tmp_path / "past.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows(
            [("Source", "MT", "Post-edit"), *zip(*TRAIN.values(), strict=True)]
        )
    assert mtwhy.qe_train(source=tmp_path / "past.csv", languages="en-de").files == trained[0].files


def test_labels_of_any_scale_and_own_features_need_no_post_edits():
    noise = np.random.default_rng(0).normal(size=200)
    labels = [
        str(100 - 8 * output.count("Unfug") + 10 * own)
        for output, own in zip(TRAIN["translation"], noise, strict=True)
    ]
    texts = {
        "source": TRAIN["source"],
        "translation": TRAIN["translation"],
        "features": ["confidence", *map(str, noise)],
    }
    result = mtwhy.qe_train(**texts, labels=labels, higher_is_better=True)
    assert result.evaluation.importance["your column confidence"] > 0.1
    assert result.evaluation.word_mcc is None
    found = mtwhy.qe_predict(result, **texts)
    assert found.scores[found.ranks.index(1)] == min(found.scores)
    with pytest.raises(mtwhy.InputError, match="confidence"):
        mtwhy.qe_predict(result, **TEST)


@pytest.mark.parametrize(("model", "name"), [("stacked", "fluency"), ("svr", "baseline")])
def test_an_own_column_may_have_the_name_of_a_built_in_feature(model, name):
    labels = np.random.default_rng(0).random(200)
    texts = {
        "source": TRAIN["source"],
        "translation": TRAIN["translation"],
        "features": [name, *map(str, labels)],
    }
    result = mtwhy.qe_train(**texts, labels=labels, model=model)
    assert {name, f"your column {name}"} <= set(result.features)
    assert result.evaluation.pearson.value > 0.5
    assert mtwhy.qe_evaluate(result, **texts, labels=labels).evaluation.pearson.value > 0.5


def test_a_corpus_that_holds_the_post_edits_does_not_give_the_labels_away(trained):
    counted = [source.upper() for source in TRAIN["source"]], TRAIN["post_edits"]
    result = mtwhy.qe_train(**TRAIN, train=counted, languages="en-de")
    assert result.evaluation == trained[0].evaluation
    assert "200 of the pairs" in result.notes[0]


def test_the_papers_system_says_what_it_left_out():
    result = mtwhy.qe_train(**TRAIN, model="svr")
    assert result.features[0] == "baseline"
    assert "noun groups" in result.notes[0]
    assert mtwhy.qe_evaluate(result, **TEST, post_edits=EDITED[1::8]).evaluation.pearson.value > 0.5


def test_ablation_covers_all_the_papers_features(spacy_models):
    trees = [
        "(S (NP (DT the) (NN boat)) (VP (VBZ sails)))",
        "(S (NP (NN bread)) (VP (VBZ is) (NP (NN food))))",
    ] * 3
    grammar = mtwhy.trees_train(trees)
    short = {name: lines[:60] for name, lines in TRAIN.items()}
    result = mtwhy.qe_ablate(
        **short,
        languages="en-de",
        source_tagger="en_core_web_sm",
        target_tagger="de_core_news_sm",
        source_grammar=grammar,
        target_grammar=grammar,
    )
    assert (len(result.add_one), len(result.cumulative), result.notes) == (18, 18, [])
    assert result.add_one[0].mae_change.high == 0
    assert result.add_one[1] == result.cumulative[1]


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"post_edits": None}, "--post-edits or --labels"),
        ({"post_edits": EDITED[:5]}, "has 5 lines"),
        ({"labels": ["1"] * 200}, "Every label is the same"),
        ({"labels": ["0.5"] * 199 + ["high"]}, "line 200"),
        ({name: lines[:9] for name, lines in TRAIN.items()}, "training needs 30"),
        ({"source": ["a" + " " * gap + "b" for gap in range(200)]}, "training needs 30"),
    ],
)
def test_bad_input_is_refused_with_its_cause(changed, message):
    with pytest.raises(mtwhy.InputError, match=message):
        mtwhy.qe_train(**TRAIN | changed)


def test_the_report_shows_the_curve_and_keeps_markup_as_text(trained, browser, tmp_path):
    mtwhy.qe_evaluate(
        trained[1],
        source=["a <b>", "c"],
        translation=["<script>Unfug</script>", "d"],
        post_edits=["x", "d"],
        output=tmp_path,
    )
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("polyline.curve").count() == 2
    assert "a <b>" in page.inner_text("main")


def test_labels_of_another_scale_are_refused(trained):
    with pytest.raises(mtwhy.InputError, match="on that scale"):
        mtwhy.qe_evaluate(trained[1], **TEST, labels=[str(line) for line in range(len(TEST["source"]))])


def test_a_segment_keeps_its_line_when_others_are_left_out(trained):
    result = mtwhy.qe_evaluate(
        trained[1], source=["a", "b", "c"], translation=["x", "y", "z"], post_edits=["", "y", "w"]
    )
    assert {shown.line: shown.source for shown in result.evaluation.worst} == {2: "b", 3: "c"}
    assert "line 1" in result.notes[0]


def test_unrelated_copied_and_cut_outputs_rank_among_the_worst_fifth():
    def rarely_spoilt(line):
        return OUTPUT[line] if line % 3 == 0 else EDITED[line]

    known, new = ([line for line in range(len(SOURCE)) if (line % 8 == 1) == held] for held in (False, True))
    source, outputs = [SOURCE[line] for line in new], list(map(rarely_spoilt, new))
    model = mtwhy.qe_train(
        [SOURCE[line] for line in known],
        list(map(rarely_spoilt, known)),
        post_edits=[EDITED[line] for line in known],
    )
    worst_fifth = np.quantile(mtwhy.qe_predict(model, source, outputs).scores, 0.8)
    cut = [" ".join(output.split()[: len(output.split()) // 3 + 1]) for output in outputs]
    for wrong in [*outputs[37:], *outputs[:37]], source, cut:
        assert np.mean(mtwhy.qe_predict(model, source, wrong).scores > worst_fifth) >= 0.85


def test_a_model_that_learnt_nothing_says_so_whenever_it_is_used(trained):
    labels = list(map(str, np.random.default_rng(0).random(200)))
    result = mtwhy.qe_train(TRAIN["source"], TRAIN["translation"], labels=labels)
    assert "learnt little or nothing" in result.notes[-1]
    assert mtwhy.qe_predict(result, **TEST).notes == result.notes[-1:]
    assert trained[0].notes == []


def test_text_unlike_the_training_text_is_named(trained):
    assert mtwhy.qe_predict(trained[1], **TEST).notes == []
    swapped = {"source": TEST["translation"], "translation": TEST["source"]}
    [note] = mtwhy.qe_predict(trained[1], **swapped).notes
    assert "unlike the text that the model was trained on" in note
    assert mtwhy.qe_evaluate(trained[1], **swapped, post_edits=SOURCE[2::8]).notes == [note]


def test_a_review_is_measured_in_words(trained):
    """Every word needs an edit, so a fifth of the words holds a fifth of the edits in any order."""
    lengths = [2, 40] * 10
    source, outputs, edited = ([f"{word} " * n for n in lengths] for word in ("boat", "Unfug", "Boot"))
    found = mtwhy.qe_evaluate(trained[1], source, outputs, post_edits=edited).evaluation
    assert found.caught == pytest.approx(range(101))


def test_the_report_lists_the_advised_segments_with_their_post_edits_and_spacing(trained, browser, tmp_path):
    source, outputs, edited = ["The boat is old."] * 200, ["这条船很旧, OK。"] * 200, ["这艘船很旧。"] * 200
    mtwhy.qe_evaluate(trained[1], source, outputs, post_edits=edited, output=tmp_path)
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    text = page.inner_text("main")
    assert "Reviewing the 40 segments predicted worst" in text
    assert text.count(outputs[0]) == text.count(edited[0]) == 40
    assert "HTER is the number of edits" in text


def test_a_very_long_segment_is_left_out_of_training(trained):
    longer = {name: [*lines, "a " * 49_999] for name, lines in TRAIN.items()}
    result = mtwhy.qe_train(**longer, languages="en-de")
    assert result.files == trained[0].files
    assert "over 2,000 words: 1 of the segments, first line 201" in result.notes[0]
