"""The examples and the pages that use a framework, away from the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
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


def test_a_keras_model_gives_the_same_answer_in_c(tmp_path):
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    page = (ROOT / "docs/models.md").read_text()
    (script,) = re.findall(r"^```console\n(.*?)^```", page, re.M | re.S)
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    command = ["bash", "-e", "-c", script]
    output = subprocess.check_output(
        command, cwd=tmp_path, env=os.environ | {"PATH": path}, text=True
    )
    in_keras, in_c = np.float32(output.split()).reshape(2, 2, 3)
    np.testing.assert_allclose(in_c, in_keras, 0, 1e-5)
    libraries = subprocess.check_output(["ldd", tmp_path / "classify"], text=True)
    assert not re.search(r"blas|omp|stdc\+\+|LLVM|tensorflow", libraries)


@pytest.mark.parametrize("page", ["docs/frameworks.md", "docs/models.md"])
def test_the_manual(page):
    run_page(page)
