"""The types of the arrays that pass between modules."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Bools: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]
Ids: TypeAlias = NDArray[np.int32]
Ints: TypeAlias = NDArray[np.int64]
Floats16: TypeAlias = NDArray[np.float16]
Floats32: TypeAlias = NDArray[np.float32]
Floats: TypeAlias = NDArray[np.float64]
Numbers: TypeAlias = NDArray[Any]


def narrowed(values: Numbers, integers: type[np.signedinteger[Any]]) -> Numbers:
    """As those integers, if that loses nothing."""
    limits = np.iinfo(integers)
    whole = values.clip(limits.min, limits.max).astype(integers)
    return whole if np.array_equal(whole, values) else values
