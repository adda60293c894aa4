# RUN: %python %s
# REQUIRES: x86_64
"""Results that are large enough to bypass the cache, on a cache line and off one."""

import numpy as np
import reference
from library import POISON, TYPE_NAMES, Library, compare, views


def run_at_offsets(library, x, expected, tolerance):
    for offset, threads in ((0, 1), (x.itemsize, 3), (16, 1), (32, 5), (48, 2)):
        memory = np.full(expected.nbytes + 256, POISON, np.uint8)
        start = 64 + -memory.ctypes.data % 64 + offset
        end = start + expected.nbytes
        y = memory[start:end].view(expected.dtype).reshape(expected.shape)
        library.call("vox_main", views([x]), views([y]), threads)
        compare(y, expected, tolerance)
        assert (memory[:start] == POISON).all() and (memory[end:] == POISON).all()


def check(op, x, expected, tolerance=0):
    for is_static, cpu in ((True, "native"), (False, "native"), (True, "x86-64")):
        source, result = (
            f"tensor<{''.join(f'{n}x' if is_static else '?x' for n in a.shape)}{TYPE_NAMES[a.dtype]}>"
            for a in (x, expected)
        )
        text = f"""func.func @main(%x: {source}) -> {result} {{
          %y = vox.{op} : {source} -> {result}
          return %y : {result}
        }}"""
        run_at_offsets(Library(text, f"--cpu={cpu}"), x, expected, tolerance)


def check_whole_lines(dtype, width, tile):
    """The schedule of a machine that both claims and streams, on any machine."""
    x = random.integers(0, 100, (37, width + 1)).astype(dtype)
    source, result = (f"tensor<37x{n}x{TYPE_NAMES[x.dtype]}>" for n in (width + 1, width))
    lanes = 64 // x.itemsize
    text = f"""func.func @main(%x: {source}) -> {result} attributes {{
        vox_kernel.schedules = [[#vox_kernel.sweep<
          order = [0, 1], tile = [2, {tile}], step = [0, 0], grain = 1,
          stages = [<stage = 0, store = memory, claim = 2048, stream = 1,
                     vectors = [<run = [1], lanes = {lanes}, groups = [{lanes}]>]>]>]]}} {{
      %y = tensor.extract_slice %x[0, 1] [37, {width}] [1, 1] : {source} to {result}
      %z = arith.add{x.dtype.kind} %y, %y : {result}
      return %z : {result}
    }}"""
    library = Library(text, "--mlir-print-ir-after=vox-emit-cpu")
    assert "vector.maskedstore" in library.remarks
    run_at_offsets(library, x, x[:, 1:] * 2, 0)


random = np.random.default_rng(0)
window = "[1, 3, 3, 3, 1] strides = [1, 1, 1, 1, 1] padding = SAME"
for shape, dtype in (((1, 33, 97, 101, 3), "u1"), ((1, 13, 25, 27, 16), "i8")):
    x = random.integers(0, 256, shape, dtype)
    expected = reference.extract_volume_patches(x, (3, 3, 3), (1, 1, 1), "SAME")
    check(f"extract_volume_patches %x ksizes = {window}", x, expected)

x = random.random((1, 7, 215, 301, 7), np.float32)
expected = reference.avg_pool3d(x, (3, 3, 3), (1, 1, 1), "SAME")
check(f"avg_pool3d %x ksize = {window}", x, expected, 2e-5)

for dtype in ("i1", "f2", "f4", "i8"):
    for width, tile in ((2048, 0), (4096, 1024), (4112, 0)):
        check_whole_lines(dtype, width, tile)
