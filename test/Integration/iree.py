# REQUIRES: iree-compile
# RUN: %python %s
"""IREE compiles the linalg form of each op, and gets the right answer."""

import subprocess
import tempfile

import numpy as np
import reference
from library import compare

COMMANDS = """
vox-opt --convert-vox-to-linalg -o linalg.mlir
iree-compile linalg.mlir -o program.vmfb --iree-hal-target-device=local \
  --iree-hal-local-target-device-backends=llvm-cpu --iree-llvmcpu-target-cpu=host
iree-run-module --module=program.vmfb --function=main --output=@result.npy "$@"
"""


def check(op, source, result, arguments, expected, second=None):
    """`second` is the type of %ones, an operand that follows %x."""
    ones = f"%ones = arith.constant dense<1.0> : tensor<{second}>" if second else ""
    types = ", ".join(f"tensor<{type}>" for type in (source, second) if type)
    text = f"""func.func @main(%x: tensor<{source}>) -> tensor<{result}> {{
      {ones}
      %y = vox.{op} : {types} -> tensor<{result}>
      return %y : tensor<{result}>
    }}"""
    with tempfile.TemporaryDirectory() as folder:
        for i, argument in enumerate(arguments):
            np.save(f"{folder}/{i}.npy", argument)
        inputs = [f"--input=@{i}.npy" for i in range(len(arguments))]
        command = ["bash", "-ec", COMMANDS, "bash", *inputs]
        subprocess.run(command, input=text, text=True, cwd=folder, check=True)
        compare(np.load(f"{folder}/result.npy"), expected, 1e-6)


x = np.random.default_rng(0).random((2, 5, 6, 7, 3), np.float32)
window = "[1, 3, 3, 3, 1] strides = [1, 2, 2, 2, 1] padding = SAME"
clauses = (3, 3, 3), (2, 2, 2), "SAME"
data = np.arange(24, dtype=np.int8)
for batch in ("2", "?"):
    volume = f"{batch}x5x6x7x3xf32"
    means = reference.avg_pool3d(x, *clauses)
    check(f"avg_pool3d %x ksize = {window}", volume, f"{batch}x3x3x4x3xf32", [x], means)
    patches = reference.extract_volume_patches(x, *clauses)
    op = f"extract_volume_patches %x ksizes = {window}"
    check(op, volume, f"{batch}x3x3x4x81xf32", [x], patches)
    op = f"fold_volume_patches %x sizes = [5, 6, 7] ksizes = {window} reduction = MEAN"
    check(op, f"{batch}x3x3x4x81xf32", volume, [patches], x)
    maxima = reference.max_pool3d(x, *clauses)
    check(f"max_pool3d %x ksize = {window}", volume, f"{batch}x3x3x4x3xf32", [x], maxima)
    padded = np.pad(x, [(0, 0), (1, 0), (0, 0), (0, 2), (0, 0)], "reflect")
    op = "pad %x low = [0, 1, 0, 0, 0] high = [0, 0, 0, 2, 0] mode = REFLECT"
    check(op, volume, f"{batch}x6x6x9x3xf32", [x], padded)
    sums = x[:, 1:] + x[:, :-1]
    check("correlate1d %x, %ones axis = 1", volume, f"{batch}x4x6x7x3xf32", [x], sums, "2xf32")
    marked = np.where(np.eye(7, 3, dtype=bool), 1, x)
    check("matrix_set_diag %x, %ones", volume, volume, [x], marked, "2x5x6x3xf32")
    band = reference.matrix_diag_part(x, (-2, 1))
    check("matrix_diag_part %x k = [-2, 1]", volume, f"{batch}x5x6x4x3xf32", [x], band)
    strings = [np.int64([0, 12]), np.int64([12, 24]), data]
    words = data.view(">i4").reshape(2, 3)
    op = "decode_raw %x little_endian = false"
    check(op, f"{batch}x!vox.string", f"{batch}x3xi32", strings, words)
