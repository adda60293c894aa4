# RUN: %python %s
"""Floats that are cast to integers saturate, where TensorFlow leaves the result undefined."""

import math
import unittest

import numpy as np
from library import DTYPES, check

INTEGERS = [f"{sign}i{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


def around_the_limits(dtype):
    limits = [sign * 2.0**bits for sign in (1, -1) for bits in (7, 8, 15, 16, 31, 32, 63, 64)]
    others = [0, -0.0, 0.9, -0.9, 1.5, -1.5, math.inf, -math.inf, math.nan]
    with np.errstate(over="ignore"):
        x = np.array(limits, dtype)
        return np.concatenate([x, x - 1, x + 1, np.nextafter(x, 0 * x), np.array(others, dtype)])


def saturate(x, dtype):
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    return np.array([0 if math.isnan(v) else int(min(max(v, least), most)) for v in x], dtype)


class Casts(unittest.TestCase):
    def test_each_pair_of_types(self):
        for source in ("f16", "f32", "f64"):
            x = around_the_limits(DTYPES[source])
            types = [f"tensor<{len(x)}x{name}>" for name in INTEGERS]
            casts = "\n".join(
                f'%{i} = "tf.Cast"(%x) : (tensor<{len(x)}x{source}>) -> {result}'
                for i, result in enumerate(types)
            )
            text = f"""
                func.func @main(%x: tensor<{len(x)}x{source}>) -> ({", ".join(types)}) {{
                  {casts}
                  return {", ".join(f"%{i}" for i in range(len(types)))} : {", ".join(types)}
                }}"""
            with self.subTest(source):
                check(text, [x], [saturate(x.tolist(), DTYPES[name]) for name in INTEGERS])


if __name__ == "__main__":
    unittest.main()
