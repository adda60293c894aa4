"""The registration example, away from the checkout and from any compiler."""

import re
import shutil

from helpers import ROOT, python
from test_docs import run_page


def test_registration(tmp_path):
    shutil.copy(ROOT / "docs/examples/register.py", tmp_path)
    script = """
        import os, pathlib, runpy, sys
        os.chdir(sys.argv.pop())
        runpy.run_path("register.py", run_name="__main__")
        assert not any(name in pathlib.Path("/proc/self/maps").read_text() for name in ("LLVM", "MLIR"))
    """
    output = python(script, tmp_path, PATH="", VOX_CACHE_MB=0, MPLCONFIGDIR=tmp_path)
    before, after = map(float, re.search(r"from (\S+) to (\S+)", output).groups())
    assert after > 2 * before > 0
    assert (tmp_path / "registration.png").read_bytes().startswith(b"\x89PNG")


def test_the_manual():
    run_page("docs/frameworks.md")
