"""Runs the tools that Moodwire is compared with, in an environment of their own."""

import hashlib
import json
import os
import subprocess
import sys
import venv
from pathlib import Path
from typing import Any

from service.local.cache import cached_folder

SCRIPTS = Path(__file__).with_name("peer_scripts")
REQUIREMENTS = SCRIPTS / "requirements.txt"


def peer_command(script: str, *arguments: object) -> list[str]:
    """The command for peer_scripts/SCRIPT.py. Installs the peers on first use."""
    digest = hashlib.sha256(REQUIREMENTS.read_bytes() + sys.version.encode()).hexdigest()[:12]
    folder = cached_folder(f"peers-{digest}", "the benchmarks' peers", _install)
    return [str(folder / "bin" / "python"), "-E", str(SCRIPTS / f"{script}.py"), *map(str, arguments)]


def run_peer(script: str, *arguments: object) -> Any:
    """Runs a peer on one thread, to its end, and returns the JSON on the last line that it prints."""
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    output = subprocess.check_output(peer_command(script, *arguments), env=environment)
    return json.loads(output.splitlines()[-1])


def _install(folder: Path) -> None:
    venv.create(folder, with_pip=True, symlinks=True)
    pip = [str(folder / "bin" / "python"), "-E", "-m", "pip", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", "--quiet", "-r", REQUIREMENTS], stdout=sys.stderr, check=True)
