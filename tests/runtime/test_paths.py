"""The paths that a caller gives, for inputs and for outputs."""

import os
import tracemalloc

import pytest

import mtwhy
from mtwhy import InputError, inputs
from mtwhy.archives import unpack
from mtwhy.runtime.store import Store
from mtwhy.specs.catalog import JOBS


def stored(job, option, value):
    store = Store()
    added = inputs.resolve_inputs(JOBS[job].spec, {option: value}, store.add_input)[option]
    return store.volume.read(f"inputs/{(added[0] if isinstance(added, list) else added)['sha256']}")


def test_a_file_of_an_output_folder_never_replaces_an_input(tmp_path):
    table, text = tmp_path / "segments.tsv", "reference\tmt\tnote\na b\ta c\tmine\n"
    table.write_text(text)
    with pytest.raises(InputError, match=r"segments\.tsv is an input"):
        mtwhy.score(f"{table}:mt", f"{table}:reference", output=tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {table.name: text}


def test_a_private_output_stays_private(tmp_path):
    (tmp_path / "segments.tsv").touch(0o600)
    mtwhy.score({"mt": ["a b"]}, {"ref": ["a c"]}, output=tmp_path)
    status = (tmp_path / "segments.tsv").stat()
    assert status.st_size and status.st_mode & 0o777 == 0o600


def test_an_empty_path_is_not_the_current_folder():
    with pytest.raises(InputError, match="Cannot read an empty path"):
        stored("trees parse", "grammar", "")


def test_a_model_folder_may_hold_an_empty_file_with_an_odd_name(tmp_path):
    (tmp_path / os.fsdecode(b"odd\xff")).touch()
    tracemalloc.start()
    try:
        packed = stored("trees parse", "grammar", tmp_path)
        assert tracemalloc.get_traced_memory()[1] < 2**26
    finally:
        tracemalloc.stop()
    assert unpack("model", packed) == {"odd?": b""}


def test_a_stream_has_no_limit_as_a_file_but_has_as_a_pipe(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "MAX_FILE_BYTES", 10)
    (tmp_path / "list").write_bytes(b"a" * 11)
    assert stored("explain", "nbest", tmp_path / "list") == b"a" * 11
    read, write = os.pipe()
    os.write(write, b"a" * 11)
    os.close(write)
    with os.fdopen(read), pytest.raises(InputError, match="Give the file's own path"):
        stored("explain", "nbest", f"/dev/fd/{read}")


@pytest.mark.parametrize("name", ["", "a" * 201], ids=["empty", "long"])
def test_a_name_that_cannot_be_shown_is_refused(name):
    with pytest.raises(InputError, match="each system a name of 1 to 200"):
        mtwhy.score({name: ["a"]}, {"ref": ["a"]})
