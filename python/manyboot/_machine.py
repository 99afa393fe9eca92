"""Threads, and the compiler for GPUs."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from . import _native
from ._clear import integer
from ._errors import Error

MAX_THREADS = 1024


def set_threads(count: int | None) -> None:
    """Sets the number of threads for all later work of this process. `None` means all cores."""
    if count is not None and not 1 <= integer(count, "the count") <= MAX_THREADS:
        raise Error(f"there may be 1 to {MAX_THREADS} threads, not {count}")
    _native.set_threads(int(count or 0))


def find_nvrtc() -> None:
    """Tells the CUDA back end where NVIDIA's packages put their compiler, which it loads on use."""
    for packages in filter(None, sys.path):
        for name in ("cuda_nvrtc", "cu13"):
            directory = Path(packages, "nvidia", name, "bin" if sys.platform == "win32" else "lib")
            if os.path.isdir(directory):
                _native.add_nvrtc_directory(directory)
