"""Finds the programs that the local servers need: on PATH if recent enough, else from conda-forge."""

import asyncio
import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from models.errors import MoodwireError
from service.local.cache import cached_folder


@dataclass(frozen=True)
class Program:
    name: str
    version_pattern: str  # finds the major version in the answer to --version
    oldest_version: int
    package: str  # at conda-forge
    package_version: str


REDIS = Program("redis-server", r"v=(\d+)", 7, "redis-server", "8.8.0")
JAVA = Program("java", r"(?m)^(?:openjdk|java) (\d+)", 25, "openjdk", "25")
MAVEN = Program("mvn", r"Apache Maven (\d+)", 3, "maven", "3.9.16")


@cache
def find_program(program: Program) -> Path:
    on_path = shutil.which(program.name)
    if on_path and _major_version(on_path, program) >= program.oldest_version:
        return Path(on_path).absolute()
    prefix = cached_folder(
        f"{program.package}-{program.package_version}",
        f"{program.package} {program.package_version} from conda-forge",
        lambda folder: asyncio.run(_install(program, folder)),
    )
    return prefix / "bin" / program.name


def _major_version(path: str, program: Program) -> int:
    answer = subprocess.run([path, "--version"], capture_output=True, text=True, check=False)
    found = re.search(program.version_pattern, answer.stdout)
    return int(found[1]) if found else 0


async def _install(program: Program, prefix: Path) -> None:
    from rattler import VirtualPackage, install, solve

    specs = [f"{program.package}={program.package_version}"]
    if program is MAVEN:
        specs.append(f"{JAVA.package}={JAVA.package_version}")  # one download serves both
    try:
        records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
        await install(records, prefix, show_progress=False)
    except Exception as error:  # rattler's errors have no common base
        raise MoodwireError(
            f"could not install {program.package} from conda-forge: {error}. Check the network, "
            f"or put {program.name} {program.oldest_version} or later on PATH."
        ) from error
