"""Things that are installed once for each user."""

import fcntl
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path


def cached_folder(name: str, description: str, fill: Callable[[Path], None]) -> Path:
    """A folder in the user's cache, filled on first use.

    Processes that come together wait for the first, and an interrupted filling starts afresh. The folder is
    filled in place because installed programs record their own path.
    """
    folder = user_cache_path("moodwire", ensure_exists=True) / name
    complete = folder / ".complete"
    if complete.exists():
        return folder
    print(f"Installing {description} in {folder} (first use only)", file=sys.stderr, flush=True)
    with folder.with_name(f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            complete.touch()
    return folder
