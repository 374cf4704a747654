"""Fixtures for real servers and a real browser. A server that can't be had fails the test."""

import os
import subprocess
import uuid

import pytest

from service.local.kafka import create_topic
from tests.support.servers import running_kafka, running_redis

# Each starts servers of its own and takes minutes, so it stays on one worker, and begins first.
SLOW_FOLDERS = ("faults", "security")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        folder = item.path.parent.name
        item.add_marker(pytest.mark.xdist_group(folder if folder in SLOW_FOLDERS else item.path.stem))
    items.sort(key=lambda item: item.path.parent.name not in SLOW_FOLDERS)


@pytest.fixture(scope="session")
def kafka_servers(tmp_path_factory):
    with running_kafka(tmp_path_factory.mktemp("kafka")) as servers:
        yield servers


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    """Shared by all tests: keep to a key prefix of your own."""
    with running_redis(tmp_path_factory.mktemp("redis")) as url:
        yield url


@pytest.fixture
def kafka_topic(kafka_servers):
    """`kafka_topic(partitions=1)` creates a topic and returns its name."""

    def create(partitions=1):
        name = f"test-{uuid.uuid4().hex[:12]}"
        create_topic(kafka_servers, name, partitions)
        return name

    return create


# Playwright keeps an event loop running in this thread, which would break asyncio.run in later modules.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import Error, sync_playwright

    from benchmarks.browser import chromium_on_path, launch_chromium

    with sync_playwright() as playwright:
        try:
            chromium = launch_chromium(playwright)
        except (Error, subprocess.SubprocessError) as error:
            if chromium_on_path() or os.environ.get("CI"):
                raise
            pytest.skip(f"no chromium on PATH, and Playwright's own could not be installed or run: {error}")
        with chromium:
            yield chromium


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()
