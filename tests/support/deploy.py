"""The programs that check deploy/, and what they make of it."""

import json
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

from service.local.programs import Program, find_program

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
COMPOSE = Program("docker-compose", r"version v?(\d+)", 2, "docker-compose", "5.5.1")
KUSTOMIZE = Program("kustomize", r"v(\d+)", 5, "kustomize", "5.8.1")


def prometheus_program(name):
    """From PATH, because conda-forge's package has no promtool."""
    if not (found := shutil.which(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no {name} on PATH: install Prometheus")
    return found


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@cache
def compose_services():
    config = output_of(find_program(COMPOSE), "-f", DEPLOY / "compose.yaml", "config", "--format", "json")
    return json.loads(config)["services"]


def make_secrets(folder):
    output_of(shutil.copy(DEPLOY / "make-secrets.sh", folder))
    return folder / "secrets"
