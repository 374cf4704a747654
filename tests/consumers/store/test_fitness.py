import pytest

from models.errors import MoodwireError
from service.local.redis import LocalRedis
from tests.support.stack import Stack, settings_for


def test_a_redis_that_may_evict_counts_is_refused_with_the_remedy(tmp_path):
    with LocalRedis(tmp_path, extra_args=["--maxmemory-policy", "allkeys-lru"]) as server:
        stack = Stack(settings_for(server.url))
        with pytest.raises(MoodwireError, match="Set maxmemory-policy to noeviction"):
            stack.feed()
