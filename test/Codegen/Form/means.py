# RUN: %python %s
"""A mean has the bits of its sum divided by its count, however that is done."""

import numpy as np
from library import Library, compare

LENGTH = 4099


def check(element, dtype, taps):
    """Each window holds one number and zeros, so the order of its sum doesn't matter."""
    random = np.random.default_rng(taps)
    numbers = np.ldexp(random.uniform(-1, 1, LENGTH), random.integers(-90, 127, LENGTH))
    numbers[:5] = np.inf, -np.inf, np.nan, 0, np.finfo(dtype).max
    x = np.zeros((1, taps, 1, LENGTH, 1), dtype)
    x[0, 0, 0, :, 0] = numbers
    source = f"tensor<1x{taps}x1x{LENGTH}x1x{element}>"
    result = f"tensor<1x1x1x{LENGTH}x1x{element}>"
    library = Library(f"""
        func.func @main(%x: {source}) -> {result} {{
          %0 = vox.avg_pool3d %x ksize = [1, {taps}, 1, 1, 1] strides = [1, 1, 1, 1, 1]
              padding = VALID : {source} -> {result}
          return %0 : {result}
        }}""")
    expected = x[:, :1] / dtype(taps)
    compare(library.run([x], [expected])[0], expected)


for count in (3, 6, 7, 25, 49, 343):
    check("f32", np.float32, count)
    check("f64", np.float64, count)
