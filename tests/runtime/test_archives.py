import io
import zipfile
from contextlib import suppress

import pytest

from mtwhy.archives import pack, unpack
from mtwhy.errors import InputError

FILES = {"model/größe.json": b"{}", "empty": b"", "../up": b"text"}


def zipped(method, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        archive.mkdir("folder")
        archive.writestr("folder/file", content)
    return buffer.getvalue()


def test_the_same_files_give_the_same_bytes_and_come_back():
    assert pack(FILES) == pack(dict(reversed(FILES.items())))
    assert unpack("model", pack(FILES)) == FILES


def test_a_zipped_folder_loses_its_own_name():
    assert unpack("model", pack({"top/a": b"1", "top/b/c": b"2", "__MACOSX/top/._a": b""})) == {
        "a": b"1",
        "b/c": b"2",
    }
    assert list(unpack("model", pack({"one/a": b"", "two/a": b""}))) == ["one/a", "two/a"]


def test_the_limit_applies_after_decompression():
    archive = zipped(zipfile.ZIP_DEFLATED, bytes(2**20 + 1))
    assert list(unpack("model", archive)) == ["file"]
    with pytest.raises(InputError, match="model holds more than 1 MB"):
        unpack("model", archive, limit=2**20)


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_methods_with_no_bound_are_refused(method):
    with pytest.raises(InputError, match="compressed in an unusual way"):
        unpack("model", zipped(method, b"text"))


def test_damage_anywhere_is_an_input_error_or_harmless():
    whole = pack(FILES)
    for at in range(len(whole)):
        with suppress(InputError):
            files = unpack("model", whole[:at] + b"\xff" + whole[at + 1 :])
            assert set(files.values()) <= set(FILES.values())
