# RUN: %python %s
# REQUIRES: x86_64
"""Results that are large enough to bypass the cache, on a cache line and off one."""

import numpy as np
import reference
from library import POISON, TYPE_NAMES, Library, compare, views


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
        library = Library(text, f"--cpu={cpu}")
        for offset, threads in ((0, 1), (x.itemsize, 3), (48, 2)):
            memory = np.full(expected.nbytes + 256, POISON, np.uint8)
            start = 64 + -memory.ctypes.data % 64 + offset
            end = start + expected.nbytes
            y = memory[start:end].view(expected.dtype).reshape(expected.shape)
            library.call("vox_main", views([x]), views([y]), threads)
            compare(y, expected, tolerance)
            assert (memory[:start] == POISON).all() and (memory[end:] == POISON).all()


random = np.random.default_rng(0)
window = "[1, 3, 3, 3, 1] strides = [1, 1, 1, 1, 1] padding = SAME"
for shape, dtype in (((1, 33, 97, 101, 3), "u1"), ((1, 13, 25, 27, 16), "i8")):
    x = random.integers(0, 256, shape, dtype)
    expected = reference.extract_volume_patches(x, (3, 3, 3), (1, 1, 1), "SAME")
    check(f"extract_volume_patches %x ksizes = {window}", x, expected)

x = random.random((1, 7, 215, 301, 7), np.float32)
expected = reference.avg_pool3d(x, (3, 3, 3), (1, 1, 1), "SAME")
check(f"avg_pool3d %x ksize = {window}", x, expected, 2e-5)
