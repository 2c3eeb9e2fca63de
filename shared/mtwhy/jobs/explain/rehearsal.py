"""Compiles the kernels of TER and of the causes in a second process, beside those of the aligner.

Numba compiles one function at a time in a process, so a thread would gain nothing.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from mtwhy.alignment.links import Links
from mtwhy.explanation.causes import labelling
from mtwhy.explanation.causes.edits import LinkedOutput, find_edits
from mtwhy.explanation.causes.traits import learn_traits
from mtwhy.kernel import has_kernels
from mtwhy.metrics.suite import plan_metrics, segment_statistics
from mtwhy.runtime.memory import with_roomy_stack
from mtwhy.specs.metrics import MetricOptions
from mtwhy.text.words import WordSplitter


@contextmanager
def compiling_meanwhile(has_spare_core: Callable[[], bool]) -> Iterator[None]:
    """Waits at the end until they are in the cache. If that fails, they are compiled when they are needed."""
    if has_kernels(labelling.__name__) or not has_spare_core():
        yield
        return
    # -P keeps the user's folder off the path.
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield
            process.wait()
        finally:
            process.kill()


def rehearse() -> None:
    splitter, texts = WordSplitter(), (["the old one"], ["a new one"])
    references = [texts[0]]
    segment_statistics(plan_metrics(MetricOptions(metrics=("ter",)), references), texts[1], references)
    source, outputs = splitter.split(["der eine"]), [splitter.split(text) for text in texts]
    forms = splitter.vocabulary.forms
    traits = learn_traits(source, [output.text for output in outputs], forms, forms, None)
    old, new = (
        LinkedOutput(text, words, Links.none(1), {}) for text, words in zip(texts, outputs, strict=True)
    )
    find_edits(source, old, new, traits, np.zeros(len(source.starts), np.int32), None, keep_texts=True)


if __name__ == "__main__":
    gc.disable()  # compiling makes many lasting objects, and this process is short
    with_roomy_stack(rehearse)
    os._exit(0)  # the job is waiting, and freeing those objects takes long
