"""What holds for the whole process: threads, memory and the cache."""

import os
import sys

from . import _native
from ._types import as_integer

_CACHE_MEGABYTES = 256
_MAX_THREADS = 1024
_FIRST_PROCESS = os.getpid()


def is_forked() -> bool:
    return os.getpid() != _FIRST_PROCESS


def set_threads(n: int) -> None:
    """Sets the most threads that a call uses, for the whole process.

    0 restores the default: `OMP_NUM_THREADS` if that is set, and else all cores that the process
    may use. A negative `n` raises `ValueError`. Results are the same for any number.
    """
    n = as_integer(n, "the number of threads")
    if n < 0:
        raise ValueError(f"the number of threads must not be negative, but is {n}")
    _native.set_threads(min(n, _MAX_THREADS))


def get_thread_limit() -> int:
    """Returns 1 in a task of a Dask cluster, which has one on each core, and else 0 for none."""
    state = getattr(sys.modules.get("distributed.utils"), "thread_state", None)
    return int(hasattr(state, "key"))


def release_memory() -> None:
    """Returns to the system the memory that is kept for later calls.

    Large results and intermediates come from a pool, which keeps up to 512 MB between calls. Arrays
    that are still in use aren't affected.
    """
    _native.release_memory()


def get_cache() -> tuple[bytes, int]:
    """Returns the cache's folder, which is empty for none, and its limit in bytes."""
    base = os.environ.get("XDG_CACHE_HOME", "")
    if not os.path.isabs(base):
        base = os.path.expanduser("~/.cache")
    default = os.path.join(base, "vox") if os.path.isabs(base) else ""
    limit = os.environ.get("VOX_CACHE_MB") or str(_CACHE_MEGABYTES)
    if not limit.isdecimal():
        raise ValueError(f"VOX_CACHE_MB must be a whole number, but is {limit!r}")
    size = min(int(limit) << 20, 1 << 62)
    return os.fsencode((os.environ.get("VOX_CACHE_DIR") or default) if size else ""), size
