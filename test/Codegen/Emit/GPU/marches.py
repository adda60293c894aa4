# RUN: %python %s
"""Blocks that march along a window give the reference's results, aligned or not.

A tensor that is known to be small doesn't march, so the batches here are dynamic.
"""

import unittest

import numpy as np
from library import DTYPES, Library, Strings, VoxError, compare

EMULATED = "--target=cuda-emulated"
RANDOM = np.random.default_rng(0)


def spell(shape, element, dynamic=(0,)):
    sizes = ("?" if dim in dynamic else str(size) for dim, size in enumerate(shape))
    return f"tensor<{'x'.join([*sizes, element])}>"


def window(size, stride=(1, 1, 1), rest="padding = SAME"):
    return f"ksize = {[1, *size, 1]} strides = {[1, *stride, 1]} {rest}"


def volume(shape, element="f32"):
    """Sums of small integers are exact in any order."""
    return RANDOM.integers(1, 100, shape).astype(DTYPES[element])


class Marches(unittest.TestCase):
    def check(self, text, cases, like, tolerance=0, launches=None):
        """Each of `cases` is a list of arguments."""
        library = Library(text, EMULATED, "--explain")
        self.assertIn("marching along", library.remarks, text)
        reference = Library(text, "--target=reference")
        for arguments in cases:
            with self.subTest(text, shape=getattr(arguments[0], "shape", None)):
                counts, results = library.count(arguments, like)
                for got, expected in zip(results, reference.run(arguments, like)):
                    compare(got, expected, tolerance)
                for got, expected in zip(library.run(arguments, like, at_end=False), results):
                    compare(got, expected)
                if launches:
                    self.assertLessEqual(counts.launches, launches)

    def check_pool(self, op, shapes, dynamic, element, clauses, launches=1):
        argument, result = spell(shapes[0], element, dynamic), f"tensor<?x?x?x?x?x{element}>"
        text = f"""func.func @main(%x: {argument}) -> {result} {{
          %0 = vox.{op}_pool3d %x {clauses} : {argument} -> {result}
          return %0 : {result}
        }}"""
        cases = [[volume(shape, element)] for shape in shapes]
        self.check(text, cases, cases[0], launches=launches)

    def test_pools(self):
        explicit = "padding = EXPLICIT explicit_paddings = [0, 0, 4, 1, 0, 3, 2, 2, 0, 0]"
        dilated = "padding = SAME dilations = [1, 2, 3, 2, 1]"
        for op, shape, element, clauses in [
            ("avg", (1, 19, 21, 40, 1), "f32", window((7, 7, 7))),
            ("avg", (1, 9, 10, 33, 1), "f32", window((3, 4, 5), rest="padding = VALID")),
            ("avg", (1, 34, 22, 20, 3), "f32", window((3, 3, 3), (2, 2, 2))),
            ("avg", (2, 16, 17, 20, 2), "f16", window((2, 3, 3))),
            ("avg", (1, 16, 17, 14, 5), "f64", window((3, 3, 3))),
            ("avg", (1, 3, 40, 150, 1), "f32", window((1, 5, 5))),
            ("avg", (1, 20, 24, 28, 1), "f32", window((3, 3, 3), rest=explicit)),
            ("avg", (1, 20, 24, 28, 4), "f32", window((3, 3, 3), rest=dilated)),
            ("avg", (1, 20, 24, 28, 1), "i16", window((3, 3, 3))),
            ("max", (2, 18, 16, 17, 6), "f32", window((3, 3, 3), (1, 2, 1))),
            ("max", (1, 18, 16, 8, 20), "ui8", window((3, 3, 3))),
            ("max", (1, 20, 24, 28, 1), "i64", window((3, 3, 3), rest=explicit)),
        ]:
            self.check_pool(op, [shape], (0,), element, clauses)

    def test_windows_over_nothing_but_padding(self):
        padding = "padding = EXPLICIT explicit_paddings = [0, 0, 2, 1, 2, 0, 2, 3, 0, 0]"
        for shape in (1, 0, 40, 33, 1), (1, 20, 0, 33, 1), (1, 127, 33, 0, 1):
            x, result = volume(shape, "i32"), "tensor<?x?x?x?x?xi32>"
            text = f"""func.func @main(%x: {spell(shape, "i32")}) -> {result} {{
              %0 = vox.avg_pool3d %x {window((2, 2, 3), rest=padding)}
                  : {spell(shape, "i32")} -> {result}
              return %0 : {result}
            }}"""
            (got,) = Library(text, EMULATED).run([x], [x])
            compare(got, np.zeros(np.add(shape, (0, 2, 1, 3, 0)), np.int32))

    def test_dynamic_sizes(self):
        shapes = [(2, 17, 9, 11, 16), (1, 1, 1, 2, 16), (1, 40, 70, 3, 16)]
        self.check_pool("avg", shapes, (0, 1, 2, 3), "f32", window((3, 3, 3)))

    def test_width_and_any_channels_are_one_line(self):
        shapes = [(1, 7, 19, 61, channels) for channels in (1, 2, 3, 7, 8, 9, 40)]
        self.check_pool("avg", shapes, range(5), "f32", window((3, 3, 3)))
        self.check_pool("max", shapes, range(5), "f32", window((5, 5, 5), (2, 2, 2)), launches=2)

    def test_a_nan_and_an_infinity_stay_in_their_windows(self):
        x = volume((1, 20, 20, 32, 1))
        x[0, 0, 0, 0], x[0, 10, 19, 16], x[0, 19, 9, 31] = np.inf, np.nan, -np.inf
        text = f"""func.func @main(%x: {spell(x.shape, "f32")}) -> {spell(x.shape, "f32")} {{
          %0 = vox.avg_pool3d %x {window((5, 5, 5))}
              : {spell(x.shape, "f32")} -> {spell(x.shape, "f32")}
          return %0 : {spell(x.shape, "f32")}
        }}"""
        self.check(text, [[x]], [x], tolerance=1e-9)

    def test_reflected_borders_and_weights(self):
        sizes = [[1, 24, 26, 36, 1], [1, 20, 26, 36, 1], [1, 20, 22, 36, 1], [1, 20, 22, 32, 1]]
        types = [spell(shape, "f32") for shape in sizes]
        passes = "".join(
            f"%{axis} = vox.correlate1d %{axis - 1}, %w axis = {axis}"
            f" : {types[axis - 1]}, tensor<5xf32> -> {types[axis]}\n"
            for axis in (1, 2, 3)
        )
        for mode in "REFLECT", "SYMMETRIC", "EDGE":
            text = f"""func.func @main(%x: {types[3]}, %w: tensor<5xf32>) -> {types[3]} {{
              %squares = arith.mulf %x, %x : {types[3]}
              %0 = vox.pad %squares low = [0, 2, 2, 2, 0] high = [0, 2, 2, 2, 0] mode = {mode}
                  : {types[3]} -> {types[0]}
              {passes}
              return %3 : {types[3]}
            }}"""
            x = volume(sizes[3])
            self.check(text, [[x, np.float32([1, -2, 3, 5, 4])]], [x])

    def test_a_stage_of_rank_zero(self):
        x = volume((2, 12, 20, 32, 1))
        type = spell(x.shape, "f32")
        text = f"""func.func @main(%x: {type}, %gain: tensor<f32>) -> {type} {{
          %root = math.sqrt %gain : tensor<f32>
          %gains = linalg.broadcast ins(%root : tensor<f32>) outs(%x : {type})
              dimensions = [0, 1, 2, 3, 4]
          %0 = arith.mulf %x, %gains : {type}
          %1 = vox.max_pool3d %0 {window((3, 3, 3))} : {type} -> {type}
          return %1 : {type}
        }}"""
        self.check(text, [[x, np.array(9, np.float32)]], [x])

    def test_from_bytes(self):
        result = "tensor<?x20x24x28x1xi16>"
        text = f"""func.func @main(%s: tensor<?x!vox.string>) -> {result} {{
          %c0 = arith.constant 0 : index
          %0 = vox.decode_raw %s little_endian = false : tensor<?x!vox.string> -> tensor<?x13440xi16>
          %n = tensor.dim %0, %c0 : tensor<?x13440xi16>
          %1 = tensor.expand_shape %0 [[0], [1, 2, 3, 4]] output_shape [%n, 20, 24, 28, 1]
              : tensor<?x13440xi16> into {result}
          %2 = vox.max_pool3d %1 {window((3, 3, 3))} : {result} -> {result}
          return %2 : {result}
        }}"""
        scans = Strings([RANDOM.bytes(2 * 13440) for _ in range(2)])
        self.check(text, [[scans]], [volume((1,) * 5, "i16")])

    def check_total(self, op, axes, shapes, dynamic=(0,), element="f32", launches=2):
        argument, any = spell(shapes[0], element, dynamic), f"tensor<*x{element}>"
        text = f"""func.func @main(%x: {argument}) -> {any} attributes {{tf.entry_function = {{}}}} {{
          %0 = "tf.MaxPool3D"(%x) {{ksize = [1, 3, 3, 3, 1], strides = [1, 1, 1, 1, 1],
              padding = "VALID"}} : ({argument}) -> {any}
          %1 = "tf.Mul"(%0, %0) : ({any}, {any}) -> {any}
          %axes = "tf.Const"() {{value = dense<{list(axes)}> : tensor<{len(axes)}xi32>}}
              : () -> tensor<{len(axes)}xi32>
          %2 = "tf.{op}"(%1, %axes) {{keep_dims = true}} : ({any}, tensor<{len(axes)}xi32>) -> {any}
          return %2 : {any}
        }}"""
        cases = [[volume(shape, element)] for shape in shapes]
        self.check(text, cases, cases[0], launches=launches)

    def test_a_reduction_at_the_end_takes_one_more_launch(self):
        self.check_total("Sum", (1, 2, 3, 4), [(2, 30, 41, 50, 1)])
        self.check_total("Min", (1, 2, 3), [(2, 12, 19, 22, 3)])
        self.check_total("Max", (1, 2, 3), [(1, 12, 19, 22, 40)], element="f16")
        self.check_total("Sum", (2, 3), [(1, 5, 70, 50, 1)])

    def test_reductions_of_any_size(self):
        shapes = [(2, 30, 41, 50, 1), (1, 3, 3, 3, 9), (2, 2, 8, 8, 3), (1, 9, 30, 40, 5)]
        self.check_total("Sum", (1, 2, 3), shapes, range(5))

    def test_a_reduction_over_the_batch_too(self):
        self.check_total("Sum", range(5), [(3, 12, 41, 20, 2)], element="f64", launches=3)

    def test_partial_results_outside_a_march(self):
        alone = ", ".join(
            f"#vox_kernel.sweep<order = {list(range(rank))}, tile = {[0] * rank},"
            f" step = {[0] * rank}, stages = [<stage = {stage}, store = memory>]>"
            for stage, rank in enumerate((5, 6, 2))
        )
        text = f"""func.func @main(%x: tensor<2x9x41x52x1xf32>, %init: tensor<2x1xf32>)
            -> tensor<2x1xf32> attributes {{vox_kernel.schedules = [[{alone}]]}} {{
          %0 = vox.max_pool3d %x {window((1, 1, 3), rest="padding = VALID")}
              : tensor<2x9x41x52x1xf32> -> tensor<2x9x41x50x1xf32>
          %1 = linalg.reduce {{ arith.addf }} ins(%0 : tensor<2x9x41x50x1xf32>)
              outs(%init : tensor<2x1xf32>) dimensions = [1, 2, 3]
          return %1 : tensor<2x1xf32>
        }}"""
        x, init = volume((2, 9, 41, 52, 1)), volume((2, 1))
        windows = np.lib.stride_tricks.sliding_window_view(x, 3, axis=3)
        counts, (sums,) = Library(text, EMULATED).count([x, init], [init])
        compare(sums, init + windows.max(-1).sum((1, 2, 3)))
        self.assertEqual(counts.launches, 3)

    def test_schedules_that_do_not_fit(self):
        def compile_with(tile, step, shape="1x64x64x64x1", items=""):
            type = f"tensor<{shape}xf32>"
            stages = ", ".join(f"<stage = {i}, store = ring{items}>" for i in range(2))
            text = f"""func.func @main(%x: {type}) -> {type} attributes {{vox_kernel.schedules = [[
                #vox_kernel.sweep<order = [0, 1, 2, 3, 4], tile = {tile}, step = {step},
                    stages = [{stages}, <stage = 2, store = memory{items}>]>]]}} {{
              %0 = vox.max_pool3d %x {window((3, 3, 3))} : {type} -> {type}
              return %0 : {type}
            }}"""
            Library(text, EMULATED)

        wide = ", vectors = [<run = [3], lanes = 4, groups = [4], jam = 4, across = 2>]"
        for message, *schedule in [
            ("steps of 1 along one dimension", [0, 0, 8, 8, 0], [0, 2, 0, 0, 0]),
            ("at most 1024 items of up to 16", [0] * 5, [0, 1, 0, 0, 0]),
            ("fixed sizes", [0, 0, 0, 8, 0], [0, 1, 0, 0, 0], "1x64x?x64x1"),
            ("a limit from 2 to 65", [0, 0, 8, 8, 0], [0, 1, 0, 0, 0], "1x64x64x64x?"),
            ("bytes, but needs 65", [0] * 5, [0, 1, 0, 0, 0], "1x64x64x128x1", wide),
        ]:
            with self.subTest(message), self.assertRaisesRegex(VoxError, message):
                compile_with(*schedule)


unittest.main()
