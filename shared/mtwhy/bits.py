"""Sets that kernels keep as the bits of an integer."""

import numpy as np

from mtwhy.kernel import subroutine


@subroutine
def popcount(bits: np.uint64) -> int:
    """LLVM turns this loop into one instruction."""
    count = 0
    while bits:
        bits &= bits - np.uint64(1)
        count += 1
    return count
