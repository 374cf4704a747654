"""How sure a net sentiment is."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from consumers.buckets import POSTS, REPOSTS
from models.arrays import Integers
from models.labels import NEGATIVE, POSITIVE, UNRATED

Z_95 = 1.96
THIN_POSTS = 10


class NetInterval(NamedTuple):
    """One value for each bucket; NaN where no post was rated."""

    net: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    thin: NDArray[np.bool_]  # fewer than THIN_POSTS rated posts that are not reposts


def net_interval(buckets: Integers) -> NetInterval:
    """Net sentiment with its 95% interval, for counts of shape [..., BUCKET_WIDTH].

    A repost is no new evidence, so the interval is that of the other posts (Bonett and Price's adjusted
    Wald interval), stretched by as far as the reposts moved the net.
    """
    rated = buckets[..., POSTS][..., :UNRATED]
    originals = rated - buckets[..., REPOSTS][..., :UNRATED]
    size = originals.sum(axis=-1)
    positive, negative = ((originals[..., label] + 1) / (size + 2) for label in (POSITIVE, NEGATIVE))
    centre = positive - negative
    margin = Z_95 * np.sqrt((positive + negative - centre**2) / (size + 2))
    net = _net(rated)
    moved = net - np.nan_to_num(_net(originals))
    low, high = centre - margin + np.minimum(moved, 0), centre + margin + np.maximum(moved, 0)
    return NetInterval(net, np.clip(low, -1, net), np.clip(high, net, 1), size < THIN_POSTS)


def _net(rated: Integers) -> NDArray[np.float64]:
    with np.errstate(invalid="ignore"):
        return np.asarray((rated[..., POSITIVE] - rated[..., NEGATIVE]) / rated.sum(axis=-1))
