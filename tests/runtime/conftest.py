import os

import pytest

from mtwhy.runtime.records import Records
from mtwhy.runtime.store import Store
from mtwhy.specs.catalog import JOBS


@pytest.fixture
def records():
    return Records(Store().volume)


@pytest.fixture
def submit():
    """Submits a job that uses a shared reference, and an output and a result of its own. Returns its id."""

    def submit(text="mine", records=None):
        store = Store()
        options = {
            "systems": [store.add_input("mt.txt", text.encode())],
            "references": [store.add_input("ref.txt", b"shared")],
        }
        store.put([text], list[str])
        spec = JOBS["score"].validate(options)
        return (records or Records(store.volume)).submit("score", spec, store.used, 10).id

    return submit


@pytest.fixture
def stored(empty_store):
    """Lists the names of the files in the store."""
    return lambda: {
        path.relative_to(empty_store).as_posix() for path in empty_store.glob("*/*") if path.is_file()
    }


@pytest.fixture
def age(empty_store):
    """Makes everything in the store older by so many seconds."""

    def age(seconds):
        for path in empty_store.glob("*/*"):
            os.utime(path, (path.stat().st_mtime - seconds,) * 2)

    return age
