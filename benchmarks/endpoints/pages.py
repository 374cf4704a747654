"""Every page of the dashboard, in Chromium."""

import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.browser import launch_chromium
from benchmarks.endpoints.deployment import CAMPAIGN, TOPIC, Deployment

CHART = ".main-svg .scatterlayer path"
# Pages that cost about the same share a row, which gives the slowest.
ROWS = {
    "Overview page": ["overview"],
    "Topic page": ["topic", "topic, all time"],
    "Campaign page": ["campaign"],
    "Other pages": ["alerts", "campaigns", "topics", "try it", "models"],
    "API page": ["API"],
}
# Each page's address, and what it holds once it is drawn.
PAGES = {
    "overview": ("", [".card .quote"]),
    "topic": (f"?topic={TOPIC}", [CHART, ".why .panel"]),
    "topic, all time": (f"?topic={TOPIC}&range=all", [CHART, ".why .panel"]),
    "alerts": ("?page=alerts", ["td"]),
    "campaigns": ("?page=campaigns", ["td"]),
    "campaign": (f"?campaign={CAMPAIGN}", [CHART]),
    "topics": ("?page=topics", ["td"]),
    "try it": ("?page=try&text=not+bad+at+all", [".verdict"]),
    "models": ("?page=models", ["td"]),
    "API": ("docs", [".opblock"]),
}
IS_DRAWN = (
    "(parts) => parts.every((part) => document.querySelector(part)) && !document.querySelector('.loading')"
)
NEXT_PAINT = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def page_seconds(made: Deployment, screenshots: Path | None) -> Iterator[tuple[str, float]]:
    with sync_playwright() as playwright, launch_chromium(playwright) as chromium:
        for row, names in ROWS.items():
            yield row, max(_seconds(chromium, made.url, name, screenshots) for name in names)


def _seconds(chromium: Browser, url: str, name: str, screenshots: Path | None) -> float:
    """From entering the address to the paint of the whole page, with nothing in the browser's cache."""
    address, parts = PAGES[name]
    # The pages' policy would forbid the script that looks at them.
    with chromium.new_context(viewport={"width": 1440, "height": 900}, bypass_csp=True) as context:
        page = context.new_page()
        page.goto(f"{url}/healthz")  # starts the browser's processes
        began = time.perf_counter()
        page.goto(f"{url}/{address}", wait_until="commit")
        page.wait_for_function(IS_DRAWN, arg=parts, polling=10, timeout=120_000)
        page.evaluate(NEXT_PAINT)
        seconds = time.perf_counter() - began
        if screenshots:
            page.screenshot(path=screenshots / f"{name}.png", full_page=True)
    return seconds
