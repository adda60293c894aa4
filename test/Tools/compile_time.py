# RUN: env PYTHONPATH=%{source}/tools/bench %python %s
# UNSUPPORTED: sanitizers
"""Programs that are hard to compile take seconds, even at three times their length."""

import tempfile
from pathlib import Path

from compiling import PROGRAMS, time_compiling

# Ample for a slow machine. The benchmark has the figures.
with tempfile.TemporaryDirectory() as folder:
    for name, make in PROGRAMS.items():
        short, long = (time_compiling(make(scale), Path(folder)) for scale in (1, 3))
        assert short < 8 and long < 7 * short, f"{name} takes {short:.1f} s, and then {long:.1f} s"
