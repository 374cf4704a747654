"""A headless Chromium: the one on PATH, else Playwright's own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

NAMES = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def launch_chromium(playwright):
    from playwright.sync_api import Error

    on_path = next(filter(None, map(shutil.which, NAMES)), None)
    try:
        if not on_path and not Path(playwright.chromium.executable_path).exists():
            install = [sys.executable, "-m", "playwright", "install", "chromium"]
            subprocess.run(install, capture_output=True, check=True, timeout=180)
        return playwright.chromium.launch(executable_path=on_path, args=QUIET)
    except (Error, subprocess.SubprocessError) as error:
        if on_path or os.environ.get("CI"):
            raise
        pytest.skip(f"no chromium on PATH, and Playwright's own could not be installed or run: {error}")
