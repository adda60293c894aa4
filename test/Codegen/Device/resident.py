# RUN: %python %s %{programs}
"""Gradients, folds and pyramids run on the device, with nothing on the host."""

import re
import sys
import unittest
from pathlib import Path

import numpy as np
from library import Library, compare

PROGRAMS = Path(sys.argv.pop())
RANDOM = np.random.default_rng(0)
WINDOW = "= [1, 3, 2, 3, 1] strides = [1, 2, 1, 2, 1] padding = SAME"
VOLUME, POOLED, PATCHES = (2, 5, 4, 7, 3), (2, 3, 4, 4, 3), (2, 3, 4, 4, 54)


def shrink(name, sizes):
    """One of the benchmark's programs, with other sizes in its types."""
    text = (PROGRAMS / f"{name}.mlir").read_text()
    return re.sub(r"\d+(?=x)", lambda size: str(sizes.get(int(size[0]), size[0])), text)


def floats(*shapes):
    return [RANDOM.random(shape, np.float32) for shape in shapes]


class Resident(unittest.TestCase):
    def check(self, text, arguments, like, is_gradient=False):
        flags, function = (["--vjp"], "main_vjp") if is_gradient else ([], "main")
        library = Library(text, "--target=cuda-emulated", "--explain", *flags)
        counts, results = library.count(arguments, like, function=function)
        self.assertEqual(counts.transfers, (0, 0, 0))
        self.assertGreater(counts.launches, 0)
        self.assertIn("remark: pass 1", library.remarks)
        self.assertNotIn("on one thread", library.remarks)
        expected = Library(text, "--target=reference", *flags).run(
            arguments, like, function=function
        )
        for got, want in zip(results, expected):
            compare(got, want, 1e-4 if want.dtype.kind == "f" else 0)

    def test_ops_and_their_gradients(self):
        fold = f"fold_volume_patches %x sizes = [5, 4, 7] ksizes {WINDOW}"
        for op, *shapes in [
            (f"avg_pool3d %x ksize {WINDOW}", VOLUME, POOLED),
            (f"max_pool3d %x ksize {WINDOW}", VOLUME, POOLED),
            (f"extract_volume_patches %x ksizes {WINDOW}", VOLUME, PATCHES),
            (fold, PATCHES, VOLUME),
            (f"{fold} reduction = MEAN", PATCHES, VOLUME),
        ]:
            static = ["x".join(map(str, shape)) for shape in shapes]
            for sizes in static, ["?x?x?x?x?"] * 2:
                operand, result = (f"tensor<{size}xf32>" for size in sizes)
                text = f"""func.func @main(%x: {operand}) -> {result} {{
                  %y = vox.{op} : {operand} -> {result}
                  return %y : {result}
                }}"""
                x, y = floats(*shapes)
                with self.subTest(text):
                    self.check(text, [x], [y])
                    self.check(text, [x, y], [x], is_gradient=True)

    def test_gradients_of_losses(self):
        for name, sizes, shape in [
            ("ssim", {96: 9, 90: 3, 128: 12, 122: 6}, (1, 9, 12, 12, 1)),
            ("ncc", {128: 10, 144: 11, 160: 12}, (1, 10, 11, 12, 1)),
        ]:
            with self.subTest(name):
                arguments = floats(shape, shape, (1,) * 5)
                self.check(shrink(name, sizes), arguments, arguments[:2], is_gradient=True)

    def test_pyramids(self):
        scan = RANDOM.integers(1 << 16, size=(1, 16, 16, 16, 1), dtype=np.uint16)
        for name in "pyramid", "integer_pyramid":
            with self.subTest(name):
                self.check(shrink(name, {16 << n: 1 << n for n in range(5)}), [scan], [scan] * 4)


unittest.main()
