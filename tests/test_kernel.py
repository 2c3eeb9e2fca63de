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


CHAINED = """
import sys

from mtwhy.kernel import kernel, subroutine

@subroutine
def half(number):
    return number // 2

@kernel
def inner(number):
    return half(number) + half(8)

@kernel
def outer(number):
    return 10 * inner(number)

called = globals()[sys.argv[1]]
print(called(6), sum(inner.stats.cache_hits.values()), len(half.signatures))
"""


def test_a_new_kernel_can_call_one_from_the_cache(tmp_path):
    (tmp_path / "chained.py").write_text(CHAINED)
    printed = [
        subprocess.check_output(
            [sys.executable, tmp_path / "chained.py", name], env=os.environ | {"MTWHY_CACHE": str(tmp_path)}
        ).split()
        for name in ("inner", "outer", "outer")
    ]
    assert printed == [[b"7", b"0", b"1"], [b"70", b"1", b"0"], [b"70", b"0", b"0"]]
