# RUN: %python %s
"""What `vox-compile --blocks` promises a caller with a tiler of their own."""

import unittest

import numpy as np
from library import TARGETS, Library, VoxError, compare
from tiler import Tiler

POOL = """func.func @main(%x: tensor<1x?x?x4x1xui8>) -> tensor<1x?x?x4x1xui8> {
  %0 = vox.avg_pool3d %x ksize = [1, 5, 3, 3, 1] strides = [1, 2, 1, 1, 1] padding = SAME
      : tensor<1x?x?x4x1xui8> -> tensor<1x?x?x4x1xui8>
  return %0 : tensor<1x?x?x4x1xui8>
}
"""
CHECKED = """func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = arith.negf %x : tensor<?xf32>
  %zero = arith.constant dense<0.0> : tensor<f32>
  %most = linalg.reduce { arith.maximumf } ins(%x : tensor<?xf32>) outs(%zero : tensor<f32>)
      dimensions = [0]
  %found = tensor.extract %most[] : tensor<f32>
  %limit = arith.constant 50.0 : f32
  %fits = arith.cmpf olt, %found, %limit : f32
  cf.assert %fits, "too bright"
  return %y : tensor<?xf32>
}
"""


def every(size):
    return lambda extent: range(0, extent + size, size)


class Blocks(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        (cls.sweep,) = Tiler(POOL, "1:2").sweeps

    def test_one_library_serves_all_blocks_and_volumes(self):
        whole = Library(POOL)
        for target in TARGETS:
            tiler = Tiler(POOL, "1:2", f"--target={target}")
            for depth, size in [(11, 2), (12, 5)]:
                x = np.random.default_rng(0).integers(0, 256, (1, depth, 7, 4, 1), np.uint8)
                compare(tiler.run([x], every(size))[0], whole.run([x], [x])[0])

    def test_regions_are_exact(self):
        sizes = np.array([1, 10**9 + 1, 50, 4, 1])
        for block, read in [
            ([[10, 20], [5, 6]], [[18, 41], [4, 7]]),
            ([[0, 1], [49, 99]], [[0, 3], [48, 50]]),
            ([[5 * 10**8, 2**62], [-9, 1]], [[10**9 - 2, 10**9 + 1], [0, 2]]),
            ([[7, 7], [0, 9]], [[0, 0], [0, 0]]),
        ]:
            _, (region,), _ = self.sweep.find_regions(sizes, block)
            self.assertEqual(region.tolist(), [[0, 1], *read, [0, 4], [0, 1]])

    def test_elements_must_hold_their_region(self):
        sizes, block = np.array([1, 100, 9, 4, 1]), np.array([[10, 20], [0, 9]])
        x = np.zeros((1, 30, 9, 4, 1), np.uint8)
        self.assertEqual(
            self.sweep.compute(sizes, block, [np.array([0, 15, 0, 0, 0]), x])[0].shape[1], 10
        )
        for first in (0, 20, -1, -(2**63), 2**63 - 1):
            message = f"axis 1, region 0 must hold 19 up to 42, but has 30 elements from {first}"
            with self.assertRaisesRegex(VoxError, message):
                self.sweep.compute(sizes, block, [np.array([0, first, 0, 0, 0]), x])

    def test_sizes_are_checked(self):
        for sizes, message in [
            ([1, 9, 9, 5, 1], "size 3 of argument 0 must be 4, but is 5"),
            ([1, -9, 9, 4, 1], "size 1 of argument 0 must not be negative, but is -9"),
            ([1, 2**40, 2**40, 4, 1], "argument 0 is too large"),
        ]:
            with self.assertRaisesRegex(VoxError, message):
                self.sweep.find_regions(np.array(sizes), [[0, 1], [0, 1]])

    def test_a_check_of_the_data_comes_before_any_result(self):
        tiler, x = Tiler(CHECKED, "all"), np.arange(100, dtype=np.float32)
        compare(tiler.run([x[:50]], every(16))[0], -x[:50])
        with self.assertRaisesRegex(VoxError, "too bright"):
            tiler.run([x], every(16))

    def test_bad_flags(self):
        strings = "func.func @main(%s: tensor<2x!vox.string>) { return }"
        for text, axes, message in [
            (POOL, "1:5", "needs 'all', 'none' or axes below 5 as in '0:1', but has '1:5'"),
            (POOL, "1,2", "gives axes for 2 arguments, but @main has 1"),
            (strings, "", "it takes strings"),
            ("func.func @main() { return }", "", "it has no result"),
        ]:
            with self.assertRaisesRegex(VoxError, f"exited with 1: .*:1:.*error: .*{message}"):
                Tiler(text, axes)


if __name__ == "__main__":
    unittest.main()
