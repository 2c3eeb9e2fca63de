import pytest

from mtwhy.text.scripts import main_script


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("Grüße aus Köln", "Latin"),
        ("Привет из Windows", "Cyrillic"),
        ("我用 Windows 系统", "Han"),
        ("東京都の天気予報です", "Japanese"),
        ("안녕하세요", "Hangul"),
        ("مرحبا بالعالم", "Arabic"),
        ("ᏣᎳᎩ", "another script"),
        ("12 + 3 = 15 😀", None),
    ],
)
def test_main_script(text, script):
    assert main_script(["", text]) == script
