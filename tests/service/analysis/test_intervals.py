import numpy as np
import pytest

from service.analysis.intervals import net_interval


def interval(negative, neutral, positive, reposts=(0, 0, 0)):
    return net_interval(np.array([negative, neutral, positive, 0, *reposts, 0]))


@pytest.mark.parametrize("posts", [5, 30, 1000])
@pytest.mark.parametrize("shares", [(0.3, 0.4, 0.3), (0.8, 0.15, 0.05)])
def test_the_interval_holds_the_true_net_about_95_times_in_100(posts, shares):
    counts = np.random.default_rng(0).multinomial(posts, shares, 5000)
    found, truth = net_interval(np.pad(counts, ((0, 0), (0, 5)))), shares[2] - shares[0]
    held = np.mean((found.low <= truth) & (truth <= found.high))
    assert 0.935 < held < (0.965 if posts == 1000 else 1)


def test_one_viral_post_leaves_the_net_of_the_others_inside_the_interval():
    found = interval(1010, 10, 10, reposts=(1000, 0, 0))
    assert found.low <= found.net < -0.9
    assert found.high == pytest.approx(interval(10, 10, 10).high)


def test_reposts_of_every_kind_narrow_nothing_and_make_no_bucket_less_thin():
    found = interval(300, 300, 300, reposts=(297, 297, 297))
    assert (found.low, found.high, found.thin) == (*interval(3, 3, 3)[1:3], True)


def test_with_no_rated_post_there_is_no_interval():
    assert np.isnan(interval(0, 0, 0)[:3]).all()
