from dataclasses import dataclass

import numpy as np
import pytest

import mtwhy
from mtwhy.arrays import Floats
from mtwhy.files import write_whole
from mtwhy.results.base import Estimate
from mtwhy.runtime import codec
from mtwhy.runtime.store import Store
from mtwhy.runtime.tasks import find_task


@dataclass(frozen=True)
class Nested:
    arrays: dict[str, list[Floats]]
    estimate: Estimate | None
    number: float


@pytest.mark.parametrize(
    "array",
    [
        np.arange(12, dtype=np.int32).reshape(3, 4).T,
        np.array([np.nan, -0.0, 1e-300, np.inf])[::2],
        np.zeros((0, 3), np.float32),
        np.array([True, False]),
        np.array(7),
        np.array([2**64 - 1], np.uint64),
    ],
)
def test_arrays_come_back_exact_and_ready_for_kernels(array):
    value = Nested({"ß": [array]}, Estimate(value=0.1, low=0, high=1), np.float64(0.3))
    back = codec.decode(codec.encode(value), Nested)
    [found] = back.arrays["ß"]
    np.testing.assert_array_equal(found, array, strict=True)
    assert found.flags.writeable and found.flags.c_contiguous and found.flags.aligned
    assert (back.estimate, back.number) == (value.estimate, 0.3)


@pytest.mark.parametrize("value", [object(), np.array([object()])])
def test_python_objects_cannot_be_stored(value):
    with pytest.raises(TypeError):
        codec.encode(value)


@pytest.mark.parametrize("exists", [False, True])
def test_only_the_owner_can_reach_stored_text(tmp_path, monkeypatch, exists):
    root = tmp_path / "store"
    if exists:
        root.mkdir(mode=0o755)
    monkeypatch.setenv("MTWHY_STORE", str(root))
    mtwhy.score({"mt": ["a secret"]}, {"ref": ["the secret"]})
    assert {path.stat().st_mode & 0o777 for path in root.iterdir() if path.is_dir()} == {0o700}
    assert [path.name for path in root.iterdir() if path.is_file()] == ["size"]
    assert exists or root.stat().st_mode & 0o777 == 0o700


def test_a_damaged_result_is_removed_and_computed_again(empty_store):
    texts = {"mt": ["a b c d e"]}, {"ref": ["a b c d f"]}
    expected = mtwhy.score(*texts)
    for path in (empty_store / "results").iterdir():
        if b"bleu" in path.read_bytes() and b"options" not in path.read_bytes():
            path.write_bytes(path.read_bytes()[:-5])
    assert mtwhy.score(*texts) == expected


def test_equal_values_share_a_key():
    first, same, other = (Store().put(value, list[str]) for value in (["a"], ["a"], ["b"]))
    assert first.key == same.key != other.key
    assert Store().load(other.key, list[str]) == ["b"]


def test_only_declared_tasks_can_be_called():
    with pytest.raises(mtwhy.MtwhyError, match="no task"):
        find_task("score.job.prepare")


def test_a_failed_write_leaves_the_old_files_and_no_drafts(tmp_path):
    (tmp_path / "old").write_bytes(b"old")
    with pytest.raises(OSError):
        write_whole({tmp_path / "old": b"new", tmp_path / "old" / "impossible": b""})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"old": b"old"}


def test_a_shared_value_is_not_copied_while_its_handle_lives(tmp_path):
    store, lines = Store(str(tmp_path / "own")), ["one", "two"]
    handle = store.share(lines, list[str])
    key = handle.key
    assert store.load(key, list[str]) is lines
    assert Store(store.location).load(key, list[str]) == lines
    del handle
    assert store.load(key, list[str]) == lines
    assert store.load(key, list[str]) is not lines
