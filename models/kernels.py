"""Compiles the hot path's functions with numba, and caches them safely.

numba's own cache notices an edit only in the kernel's file, and returns stale code when a helper or a
constant elsewhere has changed. So each module gets a cache folder named for its source and for that of
every Moodwire module it imports.
"""

import hashlib
import logging
import os
import re
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, cast

import numba
from numba.core import event
from platformdirs import user_cache_path

from models.unsigned_indices import Compiler

log = logging.getLogger(__name__)


BLAS = "scipy.linalg.cython_blas"
ROOT = Path(__file__).parent.parent
OWN_IMPORT = re.compile(r"^from ((?:models|consumers|service)[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Says once why a first run is slow."""

    def __init__(self) -> None:
        self._said = False

    def on_start(self, _: object) -> None:
        if not self._said:
            log.info("Compiling this command for this machine. It takes up to half a minute, once.")
        self._said = True

    def on_end(self, _: object) -> None:
        pass


def _load_numba_without_blas() -> None:
    """numba imports SciPy's BLAS if it can. No kernel uses it, and it takes 14 MB and a tenth of a second."""
    if BLAS not in sys.modules:
        sys.modules[BLAS] = None  # type: ignore[assignment]
        import_module("numba.np.arraymath")
        del sys.modules[BLAS]


_load_numba_without_blas()
event.register("numba:compile", _CompileNotice())
# Our loops are a word or a post long, so setting up vectors would cost more than they save.
numba.config.LOOP_VECTORIZE = 0
numba.config.SLP_VECTORIZE = 1  # but like steps side by side, as for each class, gain from them


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compiles on first call. The kernel releases the GIL, so Kafka's heartbeats go on beside it.

    No index is checked, and none held in a variable may be negative. NUMBA_BOUNDSCHECK=1 finds both faults.
    A kernel can't allocate: its caller passes every array, so no references to them are counted.
    """
    return _compile(function, inline="never")


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """For a kernel's small helpers: a real call would copy the description of every array passed."""
    return _compile(function, inline="always")


def _compile[Function: Callable[..., Any]](function: Function, inline: str) -> Function:
    numba.config.CACHE_DIR = str(_cache_folder(function.__module__))
    jit = numba.njit(
        cache=True,
        nogil=True,
        error_model="numpy",
        inline=inline,
        pipeline_class=Compiler,
        no_cfunc_wrapper=True,
        _nrt=False,  # no reference counts; numba's own code uses this option, but its manual omits it
    )
    return cast(Function, jit(function))


@cache
def _cache_folder(module: str) -> Path:
    sources: dict[str, str] = {}
    pending = [module]
    while pending:
        name = pending.pop()
        if name not in sources:
            sources[name] = _source(name)
            for package, members in OWN_IMPORT.findall(sources[name]):
                pending += [package, *(f"{package}.{member}" for member in re.findall(r"\w+", members))]
    digest = hashlib.sha256(f"{numba.config.BOUNDSCHECK}{sources}".encode()).hexdigest()[:16]
    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("moodwire") / "kernels") / digest


@cache
def _source(module: str) -> str:
    path = ROOT / f"{module.replace('.', '/')}.py"
    return path.read_text(encoding="utf-8") if path.is_file() else ""
