from hypothesis import given
from hypothesis import strategies as st

from mtwhy.text.characters import CODE_POINTS, code_points, split_chunks, without_spaces

SPACES = "".join(filter(str.isspace, map(chr, range(CODE_POINTS))))
LINES = st.lists(st.text("ab中😀\0 \t\u00a0\u200b"))


def chunks_of(lines, split_han=False):
    text, forms = split_chunks(code_points(lines), split_han)
    assert len(set(forms)) == len(forms)
    return [[forms[chunk] for chunk in text[row]] for row in range(len(lines))]


@given(LINES)
def test_chunks_are_those_of_str_split(lines):
    assert chunks_of(lines) == [line.split() for line in lines]
    assert chunks_of(lines, split_han=True) == [line.replace("中", " 中 ").split() for line in lines]


@given(LINES)
def test_spaces_are_removed(lines):
    text = without_spaces(code_points(lines))
    assert ["".join(map(chr, text[row])) for row in range(len(lines))] == [
        "".join(line.split()) for line in lines
    ]


def test_every_space_splits_and_a_lone_surrogate_survives():
    assert chunks_of(["\ud800".join(SPACES)]) == [["\ud800"] * (len(SPACES) - 1)]
