from collections import Counter

import numpy as np
import pytest

from mtwhy.explanation.references import CodedReferences
from mtwhy.explanation.views import describe, score_by_length
from mtwhy.metrics.resampling import Resampler
from mtwhy.metrics.suite import metrics_of, plan_metrics, segment_statistics
from mtwhy.specs.metrics import MetricOptions
from mtwhy.text.words import WordSplitter


def views_of(output, baseline, *references):
    splitter = WordSplitter()
    plan = plan_metrics(MetricOptions(metrics=["chrf"]), references)
    coded = [splitter.split(reference).text for reference in references]
    texts = [lines and splitter.split(lines).text for lines in (output, baseline)]
    rows = [lines and segment_statistics(plan, lines, references)["chrf"] for lines in (output, baseline)]
    forms = splitter.vocabulary.forms
    wanted = CodedReferences(coded, forms, np.bincount(coded[0].ids, minlength=len(forms)))
    resampler = Resampler(np.arange(len(output)))
    by_length = score_by_length(
        wanted.lengths, *metrics_of(plan), [own for own in rows if own is not None], resampler
    )
    return describe(*texts, wanted, resampler).model_copy(update={"by_length": by_length})


def invented(seed):
    content, noise = np.random.default_rng(0), np.random.default_rng(seed)
    sentences = [content.zipf(1.4, size=length) for length in content.integers(25, size=200)]
    return [" ".join(f"w{word + (noise.random() < 0.2)}" for word in words) for words in sentences]


REFERENCE, OUTPUT, BASELINE = invented(1), invented(2), invented(3)


def matches(output):
    pairs = zip(output, REFERENCE, strict=True)
    return sum((Counter(line.split()) & Counter(reference.split()) for line, reference in pairs), Counter())


def test_word_accuracy_equals_counting():
    wanted = Counter(" ".join(REFERENCE).split())
    band = [word for word, count in wanted.items() if 10 <= count <= 99]

    def f_measure(output):
        written, right = Counter(" ".join(output).split()), matches(output)
        return 200 * sum(right[word] for word in band) / sum(written[word] + wanted[word] for word in band)

    buckets = views_of([line.upper() for line in OUTPUT], BASELINE, REFERENCE).word_accuracy
    [bucket] = [bucket for bucket in buckets if bucket.label == "10–99"]
    assert sum(bucket.count for bucket in buckets) == wanted.total()
    assert bucket.score.low < bucket.score.value == pytest.approx(f_measure(OUTPUT))
    assert bucket.difference.value == pytest.approx(f_measure(OUTPUT) - f_measure(BASELINE))


def test_length_buckets_show_where_a_system_fails():
    output = [line if len(line.split()) < 20 else "" for line in REFERENCE]
    buckets = views_of(output, REFERENCE, REFERENCE).by_length
    assert [(bucket.label, bucket.difference.value) for bucket in buckets] == [
        ("0–9", 0),
        ("10–19", 0),
        ("20–29", -100),
    ]
    assert sum(bucket.count for bucket in buckets) == 200


def test_a_bucket_of_one_segment_is_not_scored_as_empty():
    reference = [*REFERENCE, "long " * 50]
    assert views_of(reference, None, reference).by_length[-1].score.low == 100


def test_contrasts_equal_counting_and_swap_with_the_systems():
    views, swapped = views_of(OUTPUT, BASELINE, REFERENCE), views_of(BASELINE, OUTPUT, REFERENCE)
    own, other = matches(OUTPUT), matches(BASELINE)
    assert views.words_gained
    assert views.ngrams_lost
    for word in views.words_gained + views.words_lost:
        assert (word.system_matches, word.baseline_matches) == (own[word.text], other[word.text])
        assert word.difference.value == own[word.text] - other[word.text]
        assert all(word.text in REFERENCE[line - 1].split() for line in word.lines)
    assert [ngram.text for ngram in views.ngrams_lost] == [ngram.text for ngram in swapped.ngrams_gained]


def test_one_fault_is_listed_once():
    reference = [f"n{line} saw the red boat then w{line} thank you kindly" for line in range(9)]
    output = [
        line.replace("boat", "ship").replace("thank you kindly", "kindly you thank") for line in reference
    ]
    reference, output = reference + ["! !"] * 9, output + ["?"] * 9
    views = views_of(output, reference, reference)
    assert [word.text for word in views.words_lost] == ["boat"]
    assert [ngram.text for ngram in views.ngrams_lost] == ["thank you kindly"]
    assert views.words_gained == views.ngrams_gained == []


def test_chinese_ngrams_have_no_spaces():
    reference = [f"{line}美元" for line in range(5)]
    views = views_of([f"{line}块" for line in range(5)], reference, reference)
    assert [ngram.text for ngram in views.ngrams_lost] == ["美元"]


def test_a_blank_reference_gives_way_to_the_next():
    views = views_of(["a b", "c d"], None, ["a b", ""], ["x y", "c d"])
    assert {bucket.score.value for bucket in views.word_accuracy} == {100}
    assert views.word_accuracy[0].difference is None


def test_nothing_but_blanks():
    assert views_of([""], [""], [""]).word_accuracy == []
