"""vox-opt, vox-run and vox-compile, as the wheel installs them."""

import os
import signal
import sys
from collections.abc import Callable

from . import _native


def _run(main: Callable[..., int]) -> int:
    # Python's own handlers would wait for the tool to return.
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    return main(*map(os.fsencode, sys.argv))


def compile_main() -> int:
    return _run(_native.compile_main)


def opt_main() -> int:
    return _run(_native.opt_main)


def run_main() -> int:
    return _run(_native.run_main)
