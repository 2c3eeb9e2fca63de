import numpy as np
import pytest


@pytest.fixture
def targets(neural):
    from mtwhy.neural import edit_targets

    return edit_targets


def test_each_edited_word_is_moved_or_replaced_and_a_gap_marks_the_word_before(targets):
    outputs, post_edits = (
        ["", "heute der alte Zug fährt", "ab"],
        ["neu", "Der alte Bus fährt heute", "ab sofort"],
    )
    kinds = targets.edit_kinds(outputs, post_edits, np.array([1.0, 0, 0, 1, 0, 0]))
    assert np.flatnonzero(kinds[:, targets.MOVED]).tolist() == [0]
    assert np.flatnonzero(kinds[:, targets.REPLACED]).tolist() == [3]
    assert np.flatnonzero(kinds[:, targets.BEFORE_A_GAP]).tolist() == [4, 5]


def test_a_replaced_token_gets_the_editors_and_a_kept_or_deleted_one_none(targets):
    def subwords(*texts):
        offsets = np.cumsum([0, *map(len, texts)])
        return targets.Subwords(np.concatenate(texts), np.arange(offsets[-1]), offsets, offsets)

    outputs, post_edits = subwords([1, 2, 3, 4, 5], [6, 7]), subwords([1, 8, 4], [9, 7, 7])
    assert targets.replacements(outputs, post_edits).tolist() == [-1, 8, 8, -1, -1, 9, -1]
