"""The GPU bundle's use of PyTorch, JAX and the wheel. Vox is emulated, and they use the CPU."""

import importlib.metadata
import json
import os
import re
import subprocess
import sys
import urllib.parse
import urllib.request
from pathlib import Path

import pytest
import vox
from helpers import BIN, ROOT, python


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    origin = json.loads(importlib.metadata.distribution("vox-mlir").read_text("direct_url.json"))
    wheel = urllib.request.url2pathname(urllib.parse.urlparse(origin["url"]).path)
    out = tmp_path_factory.mktemp("bundle") / "bundle"
    options = ["--out", out, "--wheel", wheel, "--generated=0", "--cases=diag_band", "--emulated"]
    options += ["--emulator", Path(vox.__file__).with_name("libVoxCudaEmulator.so")]
    environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
    command = [sys.executable, "-B", ROOT / "test/GPU/Bundle/build.py", *options]
    subprocess.run(command, env=environment, check=True)
    return out


def run(bundle, pattern, out):
    command = [sys.executable, bundle / "run.py", pattern, "--out", out]
    environment = os.environ | {"TORCHINDUCTOR_CACHE_DIR": str(out / "inductor")}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout


def with_modules(bundle, code):
    prelude = "import sys; sys.dont_write_bytecode = True; sys.path.insert(0, sys.argv[1]); "
    return python(f"{prelude}import textwrap; exec(textwrap.dedent({code!r}))", bundle / "modules")


def test_the_wheel_passes_on_both_frameworks(bundle, tmp_path):
    status, output = run(bundle, "^wheel/", tmp_path)
    assert status == 0 and "8 of 8 tasks passed." in output, output


def test_the_lead_is_over_the_best_peer(bundle, tmp_path):
    status, output = run(bundle, "^(pytorch|xla|torch.compile)/", tmp_path)
    assert status == 0, output
    (row,) = re.findall(r"^\| diag_band .*", output, re.M)
    *peers, lead = (tuple(map(float, pair)) for pair in re.findall(r"(\S+)x, (\S+)x", row))
    assert len(peers) == 3 and lead == tuple(map(min, zip(*peers)))


def test_one_spelling_that_crashes_fails_the_row_and_spares_the_others(bundle, tmp_path):
    module = bundle / "modules/gpu_peers.py"
    original = module.read_text()
    module.write_text(f"{original}GpuXla.gather_diagonals = lambda *_: os.abort()\n")
    try:
        status, output = run(bundle, "^xla/", tmp_path)
    finally:
        module.write_text(original)
    assert status == 1
    assert "xla/diag_band: FAILED: spelling 0: the process died (Aborted); single: Vox" in output
    assert "| diag_band" + " | unknown" * 6 in output


def test_pytorch_uploads_no_constant_in_a_call(bundle):
    """The meta device stands in for the GPU. The CPU benchmark's peer shows what an upload is."""
    code = """
        from batches import Batch
        from gpu_peers import GpuTorch
        from peers import Torch

        for peer in (Torch(device="meta"), GpuTorch("meta")):
            for batch in (Batch(name, is_small=True) for name in ("diag_band", "ncc_gradient")):
                ways = batch.spellings(peer)
                graphs = (peer.trace(way, batch.inputs())[0].graph for way in ways[::3])
                copies = (n for g in graphs for n in g.nodes if "_to_copy" in str(n.target))
                print(any("device" in node.kwargs for node in copies))
    """
    assert with_modules(bundle, code).split() == ["True", "True", "False", "False"]


def test_peers_refuse_to_stand_in_for_a_gpu_with_the_cpu(bundle, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setenv("JAX_PLATFORMS", "cpu")
    code = """
        from gpu_peers import PEERS

        for make in PEERS.values():
            try:
                make("cuda")
            except RuntimeError as error:
                print(error)
    """
    torch, jax = "PyTorch can't use the GPU", "JAX runs on the cpu, not on the gpu"
    assert with_modules(bundle, code).splitlines() == [torch, jax, torch]
