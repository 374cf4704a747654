"""Many strings as arrays, for a kernel to read."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from models.arrays import Indices


def code_points(texts: Sequence[str]) -> tuple[NDArray[np.uint32], Indices]:
    """All the characters in a row, and how many each text has."""
    points = np.frombuffer(np.array("".join(texts)), np.uint32)
    return points, np.fromiter(map(len, texts), np.int32, len(texts))
