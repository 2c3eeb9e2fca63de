import pytest
from pydantic import ValidationError

from mtwhy.specs.metrics import MetricOptions


@pytest.mark.parametrize(
    ("written", "source", "target"),
    [
        *[(pair, "en", "zh") for pair in ["en-zh", "EN-ZH", "en-zh_CN", "en-zh-TW", "en-zh-tw", "en_US-zh"]],
        *[(pair, "en", "zh") for pair in ["eng-zho", "eng_Latn-zho_Hans", "en-US-zh-Hant-TW", "en-GB-zh"]],
        ("zh-TW-en", "zh", "en"),
        ("EN-PT-BR", "en", "pt"),
        ("en-es-419", "en", "es"),
        ("liv-en", "liv", "en"),
    ],
)
def test_language_pairs(written, source, target):
    options = MetricOptions(languages=written)
    assert (options.source_language, options.target_language) == (source, target)


@pytest.mark.parametrize(
    "written", ["", "en", "zh_CN", "zh-CN", "german-english", "de-en-fr", "de-", "<b>-en"]
)
def test_what_is_not_a_pair_is_refused(written):
    with pytest.raises(ValidationError, match="like de-en"):
        MetricOptions(languages=written)


def test_metrics_are_known_and_distinct():
    assert MetricOptions(metrics=["ter", "chrf++", "ter"]).metrics == ("ter", "chrf++")
    for metrics in [], ["comet"]:
        with pytest.raises(ValidationError):
            MetricOptions(metrics=metrics)
