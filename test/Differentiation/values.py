# RUN: %python %s
"""Gradients that differences can't check, such as at ties and zeros, worked by hand."""

import subprocess
import unittest

import numpy as np
from library import TARGETS, TYPE_NAMES, Library, VoxError, compare


def spell(array):
    return f"tensor<{''.join(f'{n}x' for n in array.shape)}{TYPE_NAMES[array.dtype]}>"


def function(body, arguments, result):
    """In `body`, the arguments are %a, %b and %c, of the types !a, !b and !c. It gives %y, a !y."""
    names = dict(zip("abc", arguments))
    aliases = "".join(f"!{name} = {spell(x)}\n" for name, x in (names | {"y": result}).items())
    parameters = ", ".join(f"%{name}: !{name}" for name in names)
    return f"{aliases}func.func @main({parameters}) -> !y {{ {body} return %y : !y }}"


def expect(body, arguments, cotangent, gradients, dtype=np.float32):
    arguments = [x if isinstance(x, np.ndarray) else np.array(x, dtype) for x in arguments]
    cotangent, gradients = np.array(cotangent, dtype), [np.array(x, dtype) for x in gradients]
    for target in TARGETS:
        library = Library(function(body, arguments, cotangent), "--vjp", f"--target={target}")
        results = library.run([*arguments, cotangent], gradients, function="main_vjp")
        for got, wanted in zip(results, gradients, strict=True):
            compare(got, wanted, 1e-6)


def volume(values):
    return np.array(values, np.float32, ndmin=4)[..., None]


def reduction(name):
    return f"%y = linalg.reduce {{ arith.{name} }} ins(%a : !a) outs(%b : !b) dimensions = [0]"


class Ties(unittest.TestCase):
    POOL = "%y = vox.max_pool3d %a ksize = [1, 2, 2, 2, 1] strides = [1, 2, 2, 2, 1] padding = SAME : !a -> !y"

    def test_a_max_pool_takes_the_first_by_plane_row_and_column(self):
        x, first = [[[0, 0], [0, 5]], [[5, 5], [5, 0]]], [[[0, 0], [0, 3]], [[0, 0], [0, 0]]]
        expect(self.POOL, [volume(x)], volume([3]), [volume(first)])

    def test_a_nan_wins_and_padding_does_not(self):
        x = volume([9, np.nan, np.nan, np.nan, -np.inf])
        expect(self.POOL, [x], volume([1, 2, 3]), [volume([0, 1, 0, 2, 3])])

    def test_a_linalg_pool_takes_the_first_too(self):
        body = """%window = tensor.empty() : tensor<2xf32>
          %lowest = arith.constant dense<0xFF800000> : !y
          %y = linalg.pooling_nwc_max ins(%a, %window : !a, tensor<2xf32>) outs(%lowest : !y) -> !y"""
        expect(body, [[[[4], [4], [4]]]], [[[1], [2]]], [[[[1], [2], [0]]]])

    def test_other_extremes_share(self):
        expect(reduction("maximumf"), [[1, 7, 7], 7], 6, [[0, 2, 2], 2])
        expect("%y = arith.minimumf %a, %b : !y", [[1, 2], [1, 1]], [4, 4], [[2, 0], [2, 4]])

    def test_a_maximum_that_is_spelled_with_its_index(self):
        body = """%lowest = arith.constant dense<0xFF800000> : !y
          %none = arith.constant dense<0> : tensor<index>
          %y, %where = linalg.reduce ins(%a, %a : !a, !a) outs(%lowest, %none : !y, tensor<index>)
              dimensions = [0] (%x: f32, %again: f32, %most: f32, %at: index) {
            %i = linalg.index 0 : index
            %wins = arith.cmpf ogt, %x, %most : f32
            %next = arith.select %wins, %x, %most : f32
            %there = arith.select %wins, %i, %at : index
            linalg.yield %next, %there : f32, index
          }"""
        expect(body, [[1, 8, 3]], 5, [[0, 5, 0]])


class Zeros(unittest.TestCase):
    def test_products(self):
        expect(reduction("mulf"), [[2, 0, 3], 5], 1, [[0, 30, 0], 0])
        expect(reduction("mulf"), [[2, 0, 0], 5], 1, [[0, 0, 0], 0])

    def test_the_second_derivative_of_a_product(self):
        x, one = np.float32([2, 0, 0]), np.array(1, np.float32)
        text = function(reduction("mulf"), [x, one], one)
        text = subprocess.check_output(
            ["vox-opt", "--vox-differentiate=wrt=0"], input=text, text=True
        )
        library = Library(text, "--function=main_vjp", "--wrt=0")
        (got,) = library.run([x, one, one, np.float32([1, 3, 5])], [x], function="main_vjp_vjp")
        self.assertEqual(got.tolist(), [0, 10, 6])

    def test_powers_and_magnitudes(self):
        body = """%n = arith.constant dense<[0, 1, 3]> : tensor<3xi32>
          %power = math.fpowi %a, %n : !a, tensor<3xi32>
          %magnitude = math.absf %a : !a
          %y = arith.addf %power, %magnitude : !y"""
        expect(body, [[0, 0, -2]], [1, 1, 1], [[0, 1, 11]])

    def test_an_exponential_that_overflows_on_the_way(self):
        for name in ("exp", "exp2", "expm1"):
            body = f"""%e = math.{name} %a : !a
              %sum = arith.addf %b, %e : !a
              %y = arith.divf %b, %sum : !y"""
            expect(body, [[200], [1]], [1], [[0], [0]])
        expect("%y = math.exp %a : !y", [[200, 200]], [0, 1], [[0, np.inf]])


class Forms(unittest.TestCase):
    def test_a_gather_adds_where_indices_repeat(self):
        body = "%y = tensor.gather %a[%b] gather_dims([0]) : (!a, !b) -> !y"
        expect(body, [[7, 8, 9], np.int64([[2], [0], [2]])], [1, 2, 4], [[2, 0, 5]])

    def test_a_scatter(self):
        body = "%y = tensor.scatter %a into %b[%c] scatter_dims([0]) unique : (!a, !b, !c) -> !y"
        expect(body, [[7], [1, 2, 3], np.int64([[1]])], [4, 5, 6], [[5], [4, 0, 6]])

    def test_scalars_in_and_out_of_tensors(self):
        body = """%s = tensor.extract %a[] : !a
          %sin, %cos = math.sincos %s : f32
          %pair = tensor.from_elements %sin, %cos : !y
          %all = tensor.splat %s : !y
          %clamped = math.clampf %b to [%all, %c] : !y
          %y = math.fma %pair, %c, %clamped : !y"""
        expect(body, [0, [-1, 9], [2, 3]], [1, 10], [3, [0, 0], [0, 20]])

    def test_a_slice_that_runs_backward(self):
        body = """%stride = tensor.extract %b[] : !b
          %step = arith.index_cast %stride : i64 to index
          %y = tensor.extract_slice %a[4] [2] [%step] : !a to !y"""
        expect(body, [[0] * 5, np.array(-3)], [1, 2], [[0, 2, 0, 0, 1]])
        expect(body, [[0] * 5, np.array(0)], [1, 2], [[0, 0, 0, 0, 3]])

    def test_a_broadcast_of_halves_is_summed_wide(self):
        body = "%e = tensor.empty() : !y\n%y = linalg.broadcast ins(%a : !a) outs(%e : !y) dimensions = [0]"
        expect(body, [1], [1] * 5000, [5000], np.float16)

    def test_a_cotangent_of_another_shape(self):
        text = "func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> { return %x : tensor<?xf32> }"
        x = np.zeros(3, np.float32)
        with self.assertRaisesRegex(
            VoxError, "1:1: error: .* cotangent of result 0 must be 3, but is 2"
        ):
            Library(text, "--vjp").run([x, x[:2]], [x], function="main_vjp")


class TensorFlow(unittest.TestCase):
    def test_ties_go_where_its_own_gradients_send_them(self):
        expect('%y = "tf.Relu"(%a) : (!a) -> !y', [[-1, 0, 1]], [1, 1, 1], [[0, 0, 1]])
        expect('%y = "tf.Relu6"(%a) : (!a) -> !y', [[0, 3, 6]], [1, 1, 1], [[0, 1, 0]])
        expect('%y = "tf.Maximum"(%a, %b) : (!a, !b) -> !y', [2, 2], 1, [1, 0])
        clip = '%y = "tf.ClipByValue"(%a, %b, %c) : (!a, !b, !c) -> !y'
        expect(clip, [[0, 1, 2], 0, 1], [1, 2, 4], [[1, 2, 0], 0, 4])

    def test_a_branch_that_is_left_gives_no_nan(self):
        expect('%y = "tf.Sigmoid"(%a) : (!a) -> !y', [[-200, 0, 200]], [1, 1, 1], [[0, 0.25, 0]])
        expect('%y = "tf.Elu"(%a) : (!a) -> !y', [[-200, 0, 200]], [1, 1, 1], [[0, 1, 1]])
        divide = '%y = "tf.DivNoNan"(%a, %b) : (!a, !b) -> !y'
        expect(divide, [[3, 8], [0, 2]], [1, 1], [[0, 0.5], [0, -2]])

    def test_stop_gradient(self):
        body = """%fixed = "tf.StopGradient"(%a) : (!a) -> !a
          %y = "tf.Mul"(%a, %fixed) : (!a, !a) -> !y"""
        expect(body, [[3, 4]], [1, 1], [[3, 4]])

    def test_a_dynamic_size_that_may_broadcast(self):
        text = """!t = tensor<?x?xf32>
        func.func @main(%a: !t, %b: !t) -> !t {
          %y = "tf.Mul"(%a, %b) : (!t, !t) -> !t
          return %y : !t
        }"""
        column, row, g = np.float32([[1], [2]]), np.float32([[3, 4, 5]]), np.float32(np.eye(2, 3))
        for target in TARGETS:
            library = Library(text, "--vjp", f"--target={target}")
            for a, b, expected in (
                (column, row, [[[3], [4]], [[1, 2, 0]]]),
                (2 * g, 3 * g, [(3 * g).tolist(), (2 * g).tolist()]),
            ):
                gradients = library.run([a, b, g], [a, b], function="main_vjp")
                self.assertEqual([x.tolist() for x in gradients], expected)


unittest.main()
