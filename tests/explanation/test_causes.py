import random
from pathlib import Path

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

import mtwhy
from benchmarks.faults import FAULTS, spoil
from mtwhy.explanation.causes import hybrids, labelling, tokens
from mtwhy.explanation.causes.edits import LinkedOutput, label_pair
from mtwhy.explanation.causes.hybrids import ALL_STEPS
from mtwhy.explanation.causes.table import CAUSE_OF_STEP, CAUSES
from mtwhy.explanation.pooling import pool_texts
from mtwhy.jobs.explain.rehearsal import rehearse
from mtwhy.metrics import edits
from mtwhy.report.scores import explain_summary
from mtwhy.text.words import locate_words

EXAMPLE = Path(__file__).parents[2] / "examples"
SOURCE, REFERENCE, GOOD, POOR = (
    (EXAMPLE / name).read_text(encoding="utf-8").splitlines()
    for name in ("source.txt", "reference.txt", "systems/t5-small.txt", "systems/flan-t5-base.txt")
)


def explain(systems, baseline, **options):
    options = {"languages": "en-de", "resamples": 100, **options}
    result = mtwhy.explain(systems, REFERENCE, SOURCE, baseline=baseline, **options)
    return result, next(system for system in result.systems if system.name != baseline)


def labelled(source, baseline, system):
    pool = pool_texts(source, [baseline, system], [baseline], [], "de")
    both = [
        LinkedOutput(
            text,
            locate_words(words, text, pool.traits.target_lengths),
            pool.aligner.links(pool.source.beside(words), 0.1),
            {},
        )
        for text, words in zip((baseline, system), pool.outputs, strict=True)
    ]
    return label_pair(pool.source.words, *both, pool.traits)[0]


def test_causes_sum_to_sacrebleus_gap_and_swapping_the_systems_negates_them():
    systems = {"good": GOOD, "poor": POOR}
    (_, poor), (_, good) = explain(systems, "good"), explain(systems, "poor")
    for metric, oracle in ("bleu", sacrebleu.corpus_bleu), ("chrf", sacrebleu.corpus_chrf):
        gap = oracle(POOR, [REFERENCE]).score - oracle(GOOD, [REFERENCE]).score
        assert sum(found.points for found in poor.causes[metric].values()) == pytest.approx(gap, abs=1e-6)
    for metric, causes in poor.causes.items():
        kinds = sum(found.points for found in poor.word_choice[metric].values())
        assert kinds == pytest.approx(causes["word_choice"].points, abs=1e-9)
        for cause, found in causes.items():
            assert found.points == pytest.approx(-good.causes[metric][cause].points, abs=1e-6)
            assert found.low <= found.high
    assert [(s.baseline, s.output) for s in poor.substitutions] == [
        (s.output, s.baseline) for s in good.substitutions
    ]


@pytest.mark.parametrize(
    ("cause", "shape"),
    [("dropped", "everything"), ("untranslated", "whole segment"), ("reordered", "reversed")],
)
@pytest.mark.parametrize("metric", ["ter", "chrf"])
def test_lost_words_are_worth_what_their_own_system_would_have_written(cause, shape, metric):
    """The baseline is the reference itself, so its words are worth far more than the system's."""
    weak = [
        " ".join(
            word[::-1] if place % 3 == 1 and word.isalpha() else word
            for place, word in enumerate(line.split())
        )
        for line in REFERENCE
    ]
    spoilt = spoil(weak, SOURCE, cause, shape, 0.25, seed=1)
    _, system = explain({"perfect": REFERENCE, "spoilt": spoilt}, "perfect", metrics=[metric])
    oracle = getattr(sacrebleu, f"corpus_{metric}")
    loss = oracle(spoilt, [REFERENCE]).score - oracle(weak, [REFERENCE]).score
    assert system.causes[metric][cause].points == pytest.approx(loss, rel=0.15)


def test_dropping_worthless_words_costs_little_and_never_counts_as_a_gain():
    garbled = [" ".join(word[::-1] for word in line.split()) for line in REFERENCE]
    spoilt = spoil(garbled, SOURCE, "dropped", "everything", 0.3, seed=1)
    _, system = explain({"perfect": REFERENCE, "spoilt": spoilt}, "perfect", metrics=["bleu"])
    assert -5 < system.causes["bleu"]["dropped"].points <= 0


def test_unrelated_words_are_no_jumble_of_the_right_ones():
    """Paragraphs, so that they share some words by chance."""
    source, reference, good = (
        [" ".join(text[at : at + 5]) for at in range(0, len(text), 5)] for text in (SOURCE, REFERENCE, GOOD)
    )
    rng, words = random.Random(0), " ".join(GOOD).split()
    noise = [" ".join(rng.choices(words, k=len(line.split()))) for line in good]
    result = mtwhy.explain({"good": good, "noise": noise}, reference, source, metrics=["bleu"], resamples=100)
    points = {cause: found.points for cause, found in result.systems[1].causes["bleu"].items()}
    assert abs(points["reordered"] / sum(points.values())) < 0.1


@pytest.mark.parametrize(("cause", "shape"), [(cause, shape) for cause in FAULTS for shape in FAULTS[cause]])
def test_a_planted_fault_is_named_and_sized(cause, shape):
    spoilt = spoil(GOOD, SOURCE, cause, shape, 0.2, seed=1)
    result, system = explain({"sound": GOOD, "spoilt": spoilt}, "sound", metrics=["bleu"])
    loss = sacrebleu.corpus_bleu(spoilt, [REFERENCE]).score - sacrebleu.corpus_bleu(GOOD, [REFERENCE]).score
    found = system.causes["bleu"][cause]
    assert found.points == pytest.approx(loss, rel=0.2)
    assert found.reliable
    assert next(info.label for info in CAUSES if info.name == cause) in " ".join(result.findings)
    assert system.examples[cause]
    assert all(spoilt[example.line - 1] != GOOD[example.line - 1] for example in system.examples[cause])


def test_against_a_longer_baseline_a_fault_costs_what_it_costs_the_system_that_has_it():
    """Surplus words ease a short system's brevity penalty, and would only harm the baseline."""
    short = [" ".join(text.split()[:-2]) for text in GOOD]
    spoilt = spoil(short, SOURCE, "repeated", "the ending", 0.6, seed=1)
    loss = sacrebleu.corpus_bleu(spoilt, [REFERENCE]).score - sacrebleu.corpus_bleu(short, [REFERENCE]).score
    before, after = (
        explain({"other": POOR, "own": own}, "other", metrics=["bleu"])[1].causes["bleu"]["repeated"].points
        for own in (short, spoilt)
    )
    assert after - before == pytest.approx(loss, rel=0.1)


def test_systems_mixed_at_random_have_no_reliable_cause():
    rng = random.Random(0)
    one, two = zip(*(rng.sample(pair, 2) for pair in zip(GOOD, POOR, strict=True)), strict=True)
    result, system = explain({"one": one, "two": two}, "one")
    assert not any(found.reliable for causes in system.causes.values() for found in causes.values())
    assert result.findings[0].startswith("There is no reliable difference")


@pytest.mark.parametrize(
    ("edited", "cause"),
    [
        ("Der Zug fährt um 19 Uhr ab und hält in jeder Stadt.", "numbers"),
        ("der Zug fährt um 18 Uhr ab, und hält in jeder Stadt .", "formatting"),
        ("Der &quot;Zug&quot; fährt um 18 Uhr ab und hält in jeder Stadt.", "formatting"),
        ("Der Zug fährt um 18 Uhr ab und hält in jedem Stadt.", "inflection"),
        ("Der Zug fährt um 18 Uhr ab und stoppt in jeder Stadt.", "word_choice"),
        ("Der Zug hält in jeder Stadt und fährt um 18 Uhr ab.", "reordered"),
        ("Der Zug fährt um 18 Uhr ab.", "dropped"),
        ("Hier ist die Übersetzung: Der Zug fährt um 18 Uhr ab und hält in jeder Stadt.", "added"),
        ("Der Zug fährt um 18 Uhr ab and stops in every town.", "untranslated"),
        ("Der Zug fährt um 18 Uhr ab und hält und hält und hält in jeder Stadt.", "repeated"),
    ],
)
def test_each_kind_of_edit_gets_its_cause_alone(edited, cause):
    source = ["The train leaves at 18 o'clock and stops in every town.", *SOURCE]
    baseline = ["Der Zug fährt um 18 Uhr ab und hält in jeder Stadt.", *GOOD]
    present = labelled(source, baseline, [edited, *GOOD]).steps_present()
    assert {CAUSES[CAUSE_OF_STEP[step]].name for step in np.flatnonzero(present[0])} == {cause}
    assert not present[1:].any()


@pytest.mark.parametrize(
    ("source", "sound"),
    [
        ("It can't be helped.", "Das lässt sich nicht ändern."),
        (
            "Insurers cannot yet estimate the damage.",
            "Die Versicherer können den Schaden noch nicht schätzen.",
        ),
        ("Why didn’t anyone tell me?", "Warum hat man es mir nicht gesagt?"),
    ],
)
def test_a_deleted_negation_is_dropped(source, sound):
    pair = labelled([source, *SOURCE], [sound, *GOOD], [sound.replace(" nicht", ""), *GOOD])
    assert [CAUSES[CAUSE_OF_STEP[step]].name for step in np.flatnonzero(pair.steps_present()[0])] == [
        "dropped"
    ]


PIECES = st.lists(
    st.sampled_from([*"ab,.( )", "A", " a", " b", " c", " 12", "字", "。", "&amp;"]), max_size=14
).map("".join)


@given(st.lists(st.tuples(PIECES, PIECES, PIECES), min_size=1, max_size=4))
def test_no_steps_give_the_baseline_and_all_give_the_system(rows):
    source, baseline, system = map(list, zip(*rows, strict=True))
    pair, segments = labelled(source, baseline, system), np.arange(len(rows))
    for steps, texts in (0, baseline), (ALL_STEPS, system):
        hybrids = pair.hybrids(segments, np.full(len(rows), steps))
        assert ["".join(text.split()) for text in hybrids] == ["".join(text.split()) for text in texts]


def test_hybrids_of_real_outputs_keep_their_spacing():
    pair, segments = labelled(SOURCE, GOOD, POOR), np.arange(len(SOURCE))
    for steps, texts in (0, GOOD), (ALL_STEPS, POOR):
        hybrids = pair.hybrids(segments, np.full(len(SOURCE), steps))
        assert hybrids == [" ".join(text.split()) for text in texts]


def test_a_recurring_substitution_has_the_points_that_it_costs():
    changed = [text.replace(" und ", " sowie ") for text in GOOD]
    _, system = explain({"old": GOOD, "new": changed}, "old")
    loss = sacrebleu.corpus_bleu(changed, [REFERENCE]).score - sacrebleu.corpus_bleu(GOOD, [REFERENCE]).score
    top = system.substitutions[0]
    assert (top.baseline, top.output) == ("und", "sowie")
    assert top.points == pytest.approx(loss, rel=0.03)


def test_own_scores_are_split_by_a_fit_and_the_rest_is_unexplained():
    spoilt = spoil(GOOD, SOURCE, "dropped", "second half", 0.2, seed=2)
    rng = random.Random(0)
    rows = [
        f"{name}\t{line + 1}\t{80 + rng.gauss(0, 5) - 30 * (text != GOOD[line])}"
        for name, output in (("sound", GOOD), ("spoilt", spoilt))
        for line, text in enumerate(output)
    ]
    _, system = explain({"sound": GOOD, "spoilt": spoilt}, "sound", scores=["system\tline\tscore", *rows])
    causes = system.causes["scores"]
    assert causes["dropped"].points == pytest.approx(-6, rel=0.15)
    assert causes["dropped"].reliable
    assert sum(found.points for found in causes.values()) == pytest.approx(
        system.scores["scores"].difference.value
    )


def test_geminis_commentary_is_among_the_findings(data):
    folder = data / "eval" / "wmt24-en-es"
    systems, reference = sorted((folder / "systems").iterdir()), folder / "references" / "refA.txt"
    result = mtwhy.explain(systems, reference, folder / "source.txt", languages="en-es", baseline="GPT-4")
    assert len(result.findings) <= 5
    assert any("Gemini-1.5-Pro" in sentence and "commentary" in sentence for sentence in result.findings)
    assert "ONLINE-B has HTML entities" in "".join(explain_summary(result))


def test_a_glossary_term_translated_otherwise_is_terminology():
    changed = [text.replace("Stadt", "Metropole") for text in GOOD]
    glossary = ["source\ttarget", "city\tStadt", "town\tStadt"]
    _, system = explain({"old": GOOD, "new": changed}, "old", glossary=glossary, metrics=["chrf"])
    causes = system.causes["chrf"]
    assert "names" not in causes
    assert causes["terminology"].points < 0.6 * system.scores["chrf"].difference.value < 0
    assert all("Metropole" in example.output for example in system.examples["terminology"])


def test_a_name_translated_otherwise_counts_under_names(spacy_models):
    source = [f"We met in {place} last week." for place in ("Munich", "Vienna", "Cologne")] + SOURCE[:200]
    right = [f"Wir trafen uns letzte Woche in {place}." for place in ("München", "Wien", "Köln")] + GOOD[:200]
    wrong = [f"Wir trafen uns letzte Woche in {place}." for place in ("Monaco", "Venedig", "Parfüm")] + GOOD[
        :200
    ]
    result = mtwhy.explain({"right": right, "wrong": wrong}, [right], source, languages="en-de", names=True)
    system = result.systems[1]
    assert system.causes["chrf"]["names"].points == pytest.approx(system.scores["chrf"].difference.value)


def test_a_segment_too_long_to_compare_is_refused():
    with pytest.raises(mtwhy.InputError, match="long, line 2: 49,000 words are more than the 20,000"):
        mtwhy.explain({"long": ["a", "a " * 49_000]}, {"ref": ["a", "a"]}, ["b", "b"])


def test_the_rehearsal_compiles_for_the_types_of_a_real_job():
    kernels = labelling._label_all, hybrids._write_all, tokens._mark_source, tokens._mark_output
    kernels += (edits._count_edits,)
    rehearse()
    explain({"good": GOOD, "poor": POOR}, "good")
    assert [len(kernel.signatures) for kernel in kernels] == [1] * 5
