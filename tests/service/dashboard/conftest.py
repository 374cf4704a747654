import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from consumers.buckets import floor_to
from tests.support.serving import serving
from tests.support.stack import HAPPY, Stack, post, settings_for

expect.set_options(timeout=30_000)


@pytest.fixture
def site(redis_url, page):
    """`site(records)` counts them and serves the pages. A script error fails the test."""
    errors = []
    page.on("pageerror", lambda error: errors.append(error.stack))
    with ExitStack() as running:

        def start(records=(), topics=None, **sections):
            stack = Stack(settings_for(redis_url, topics or {"acme": "acme"}, **sections)).feed(records)
            url = running.enter_context(serving(stack.settings))
            return SimpleNamespace(stack=stack, url=url, open=lambda query="": page.goto(f"{url}/{query}"))

        yield start
        page.close()
    assert not errors


@pytest.fixture
def dip():
    """Two happy hours of `acme` but for one minute of complaints, 30 before the end; and that minute."""
    end = floor_to(int(time.time()), 60)
    texts = [(f"acme {HAPPY} {n}", end - 1 - 3 * n) for n in range(2400)]
    texts += [(f"acme checkout is broken, terrible {n}", end - 1800 + n) for n in range(60)]
    return [post(text, n, at, author=f"user{n % 50}") for n, (text, at) in enumerate(texts)], end - 1800
