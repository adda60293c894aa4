"""The wheel as a file, and the tools that it installs."""

import ctypes
import importlib.metadata
import platform
import re
import subprocess
import zipfile

import numpy as np
import pytest
import vox
from helpers import BIN, ROOT

(WHEEL,) = (ROOT / "build/dist").glob("*.whl")
SMOOTH = ROOT / "docs/examples/smooth.mlir"


def test_the_file():
    assert re.search(r"-cp311-abi3-manylinux_2_(\d|[12]\d|3[0-4])_", WHEEL.name)
    assert WHEEL.stat().st_size < 50e6
    assert importlib.metadata.requires("vox-mlir") == ["numpy>=2"]
    assert importlib.metadata.version("vox-mlir") == vox.__version__
    with zipfile.ZipFile(WHEEL) as archive:
        assert b"LLVM Exceptions" in archive.read("vox/licenses/libllvm22.txt")
        assert "vox/py.typed" in archive.namelist()


def test_llvm_is_linked_in_and_hidden():
    def read(*command):
        return subprocess.check_output([*command, vox._native.__file__], text=True)

    assert read("nm", "-D", "--defined-only", "-j").split() == ["PyInit__native"]
    needed = set(re.findall(r"NEEDED +(?:lib)?([a-z_]+)", read("objdump", "-p")))
    assert needed <= {"c", "gcc_s", "ld", "m", "z"}
    assert re.findall(r"(?:RUNPATH|RPATH) +(.*)", read("objdump", "-p")) == ["$ORIGIN"]


def test_each_public_name_has_a_docstring():
    assert all(getattr(vox, name).__doc__ for name in vox.__all__)


def tool(name, *args, folder):
    return subprocess.run([BIN / name, *args], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("target", ["cpu", "cuda-emulated"])
def test_vox_run(target, tmp_path):
    np.save(tmp_path / "x.npy", np.full((1, 3, 3, 3, 1), 2, "f4"))
    run = tool("vox-run", SMOOTH, "--input=x.npy", f"--target={target}", folder=tmp_path)
    assert run.stdout == "dense<2.000000e+00> : tensor<1x1x1x1x1xf32>\n"


def test_vox_opt(tmp_path):
    assert "linalg." in tool("vox-opt", SMOOTH, "--convert-vox-to-linalg", folder=tmp_path).stdout
    run = tool("vox-opt", "missing.mlir", folder=tmp_path)
    assert run.returncode == 1 and "missing.mlir" in run.stderr


def test_vox_compile(tmp_path):
    assert tool("vox-compile", SMOOTH, "-o", "a.so", folder=tmp_path).returncode == 0
    assert ctypes.CDLL(str(tmp_path / "a.so")).vox_smooth(None, None, None) == 2
    other = "s390x" if platform.machine() == "aarch64" else "aarch64"
    for flags, text in (
        ([f"--triple={other}-linux-gnu", "--emit=asm"], "vox_smooth:"),
        (["--target=cuda", "--emit=ptx"], ".entry"),
    ):
        assert text in tool("vox-compile", SMOOTH, "-o", "-", *flags, folder=tmp_path).stdout
