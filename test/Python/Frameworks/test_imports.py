"""Each framework brings an LLVM of its own, and TensorFlow shows its symbols to all."""

import subprocess
import sys

import pytest

USES = {
    "vox": "import numpy, vox; vox.jit(numpy.exp)(numpy.ones(3))",
    "jax": "import jax; jax.jit(jax.numpy.exp)(1.0)",
    "tensorflow": "import tensorflow as tf; tf.function(tf.exp, jit_compile=True)(1.0)",
    "torch": "import torch, triton; torch.ones(3).exp()",
}


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("framework", ["jax", "tensorflow", "torch"])
def test_vox_compiles_before_and_after(framework, is_first, monkeypatch):
    monkeypatch.setenv("VOX_CACHE_MB", "0")
    lines = [USES["vox"]] * is_first + [USES[framework], USES["vox"]]
    subprocess.run([sys.executable, "-I", "-c", "\n".join(lines)], check=True)
