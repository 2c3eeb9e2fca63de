"""Start-up work that a parent process does once, so that its children need not."""

import gc
import tempfile

from mtwhy.inputs import resolve_inputs
from mtwhy.jobs import find_job
from mtwhy.runtime.runner import LocalRunner
from mtwhy.runtime.store import Store
from mtwhy.specs.catalog import JOBS


def warm_up() -> None:
    """Imports every job, and loads the kernels of the main one by running it on two segments."""
    for name in JOBS:
        find_job(name)
    kind, text = JOBS["explain"], ["one two three", "four five"]
    options = {"source": text, "references": text, "systems": [text, ["three, one", "four six five"]]}
    with tempfile.TemporaryDirectory() as folder:
        store = Store(folder)
        spec = kind.validate(resolve_inputs(kind.spec, options, store.add_input))
        find_job(kind.name).run(spec, LocalRunner(store, threads=1))  # no threads before a fork
    gc.freeze()  # or each child's collector would touch, and so copy, all of this
