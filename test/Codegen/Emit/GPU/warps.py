# RUN: %python %s
"""Rows that a warp reduces with shuffles: any length and type, and the same bits however aligned."""

import subprocess
import unittest

import numpy as np
from library import DTYPES, Library, compare

RANDOM = np.random.default_rng(0)


def reduce(op, element, initial, shape="?x?"):
    rows, result = f"tensor<{shape}x{element}>", f"tensor<?x{element}>"
    return f"""func.func @main(%x: {rows}) -> {result} {{
      %c0 = arith.constant 0 : index
      %count = tensor.dim %x, %c0 : {rows}
      %first = arith.constant {initial} : {element}
      %init = tensor.splat %first[%count] : {result}
      %y = linalg.reduce {{ arith.{op} }} ins(%x : {rows}) outs(%init : {result}) dimensions = [1]
      return %y : {result}
    }}"""


class Warps(unittest.TestCase):
    def test_types_and_lengths(self):
        for op, element, initial, compute in [
            ("addf", "f32", 3.0, np.add),
            ("addf", "f64", 3.0, np.add),
            ("maximumf", "f16", 3.0, np.maximum),
            ("minimumf", "bf16", 50.0, np.minimum),
            ("addi", "i8", 3, np.add),
            ("xori", "i64", 3, np.bitwise_xor),
            ("ori", "i1", 0, np.logical_or),
        ]:
            text, dtype = reduce(op, element, initial), DTYPES[element]
            command = ["vox-compile", "-", "--target=cuda", "--emit=ptx", "-o", "-"]
            self.assertIn("shfl.sync.bfly", subprocess.check_output(command, input=text, text=True))
            library = Library(text, "--target=cuda-emulated")
            for length in 0, 1, 31, 33, 128, 131, 1000:
                with self.subTest(element=element, length=length):
                    x = RANDOM.integers(0, 100, (11, length))
                    x = (x > 98 if element == "i1" else x).astype(dtype)
                    expected = compute.reduce(x, 1, dtype, initial=initial)
                    compare(library.run([x], [expected])[0], expected)

    def test_the_order_is_fixed(self):
        library = Library(reduce("addf", "f32", 0.0, "?x1000"), "--target=cuda-emulated")
        x = RANDOM.normal(size=(9, 1000)).astype(np.float32)
        counts, (sums,) = library.count([x], [x[0]])
        compare(sums, x.sum(1, np.float64), 1e-6)
        self.assertEqual((counts.launches, counts.wide_share), (1, 1))
        compare(library.run([x], [sums], at_end=False)[0], sums)
        compare(library.run([x[4:]], [sums])[0], sums[4:])


unittest.main()
