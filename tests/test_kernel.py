import os
import subprocess
import sys

ALIGN = """
import numpy
from mtwhy.alignment.aligners import train_aligner
from mtwhy.alignment.bitext import Bitext
from mtwhy.specs.aligner import AlignerOptions
from mtwhy.text.ragged import Ragged

rng, forms = numpy.random.default_rng(0), [f"w{n}" for n in range(50)]
offsets = numpy.append(0, rng.integers(1, 70, 40).cumsum())
sides = [Ragged(rng.integers(0, 50, offsets[-1], numpy.int32), offsets) for _ in range(2)]
bitext = Bitext(*sides, forms, forms, None)
print(*train_aligner(bitext, AlignerOptions()).links(bitext, 0.001).posterior.tolist())
"""


def test_kernels_give_the_same_digits_when_just_compiled_and_when_loaded(tmp_path):
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", ALIGN], env=os.environ | {"MTWHY_CACHE": str(tmp_path)}
        ).split()
        for _ in range(2)
    )
    assert len(first) > 100
    assert sum(one != two for one, two in zip(first, second, strict=True)) == 0
