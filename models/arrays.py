"""Short names for the array types that kernels pass around."""

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Indices = NDArray[np.int32]
Integers = NDArray[np.int64]
Hashes = NDArray[np.uint64]
Singles = NDArray[np.float32]
Doubles = NDArray[np.float64]
