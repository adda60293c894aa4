# RUN: %python %s 0 80
"""Random contractions, against NumPy: any order of axes, dynamic sizes, windows and epilogues."""

import itertools
import platform
import re
import subprocess
import sys
import unittest
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from library import Library, VoxError, compare

ELEMENTS = {"f16": np.float16, "f32": np.float32, "f64": np.float64}
BLOCKED = "as a blocked product"


def spell(shape, element, is_dynamic=()):
    sizes = ["?" if dynamic else n for n, dynamic in itertools.zip_longest(shape, is_dynamic)]
    return "tensor<" + "".join(f"{n}x" for n in sizes) + element + ">"


def export(arguments, result, body):
    listed = ", ".join(f"%{name}: {type}" for name, type in arguments.items())
    return f"""func.func @main({listed}) -> {result} attributes {{tf.entry_function = {{}}}} {{
      {body}
      return %y : {result}
    }}"""


def constant(name, array, element):
    type = spell(array.shape, element)
    data = array.tobytes().hex()
    return f'%{name} = "tf.Const"() {{value = dense<"0x{data}"> : {type}}} : () -> {type}\n'


def apply(op, element, name, *operands, attributes=""):
    any = f"tensor<*x{element}>"
    types = ", ".join(type or any for _, type in operands)
    names = ", ".join(f"%{operand}" for operand, _ in operands)
    return f'%{name} = "tf.{op}"({names}) {{{attributes}}} : ({types}) -> {any}\n'


def make_einsum(random):
    counts = {"ab": (0, 2), "ijk": (1, 3), "mn": (1, 2), "xy": (1, 2)}
    batch, rows, columns, terms = (
        list(letters[: random.integers(low, high + 1)]) for letters, (low, high) in counts.items()
    )
    sizes = {letter: int(random.integers(1, 4)) for letter in "abijkmnxy"}
    for letters, choices in ((rows, (5, 37, 200)), (columns, (3, 16, 150)), (terms, (7, 64, 700))):
        sizes[random.choice(letters)] = int(random.choice(choices))
    labels = [batch + rows + terms, batch + terms + columns, batch + rows + columns]
    labels = ["".join(random.permutation(own) if random.random() < 0.6 else own) for own in labels]
    equation = f"{labels[0]},{labels[1]}->{labels[2]}"
    x, w = (random.normal(size=[sizes[letter] for letter in own]) for own in labels[:2])
    dynamic = [letter for letter in sizes if random.random() < 0.3]
    flags = [[letter in dynamic for letter in own] for own in labels[:2]]
    return x, w, flags, "Einsum", f'equation = "{equation}"', lambda *xw: np.einsum(equation, *xw)


def make_convolution(random):
    taps, strides, dilations = (random.integers(1, most, 3) for most in (4, 3, 3))
    volume = random.integers(1, [6, 24, 24])
    x = random.normal(size=(random.integers(1, 3), *volume, random.choice([1, 3, 20, 70])))
    w = random.normal(size=(*taps, x.shape[-1], random.choice([2, 8, 24, 35])))

    def convolve(x, w):
        outputs = -(-volume // strides)
        total = np.maximum((outputs - 1) * strides + (taps - 1) * dilations + 1 - volume, 0)
        x = np.pad(x, [(0, 0), *zip(total // 2, total - total // 2), (0, 0)])
        sums = 0
        for tap in np.ndindex(*taps):
            window = map(slice, tap * dilations, tap * dilations + outputs * strides, strides)
            sums = sums + x[(slice(None), *window)] @ w[tap]
        return sums

    lists = ([1, *map(int, entries), 1] for entries in (strides, dilations))
    attributes = 'padding = "SAME", strides = {}, dilations = {}'.format(*lists)
    return x, w, [[*(random.random(4) < 0.3), False], []], "Conv3D", attributes, convolve


def make_epilogue(random, element, sums):
    """Returns ops from %sums to %y, and what they give."""
    axis = int(random.choice([-1, random.integers(sums.ndim)]))
    index, order = random.integers(sums.shape[axis]), random.permutation(sums.ndim)
    pads = random.integers(0, 3, (sums.ndim, 2))
    weights = np.exp(sums - sums.max(-1, keepdims=True))
    choices = {
        "Identity": ([], sums),
        "Relu": ([], np.maximum(sums, 0)),
        "Softmax": ([], weights / weights.sum(-1, keepdims=True)),
        "Max": ([axis], sums.max(axis)),
        "ReverseV2": ([[axis]], np.flip(sums, axis)),
        "GatherV2": ([index, axis], sums.take(index, axis)),
        "Transpose": ([order], sums.transpose(order)),
        "Pad": ([pads], np.pad(sums, pads)),
    }
    op = random.choice(list(choices))
    arrays, expected = choices[op]
    operands = {f"c{i}": np.array(array, np.int64) for i, array in enumerate(arrays)}
    text = "".join(constant(name, array, "i64") for name, array in operands.items())
    typed = [(name, spell(array.shape, "i64")) for name, array in operands.items()]
    return text + apply(op, element, "y", ("sums", None), *typed), np.asarray(expected)


def check(seed):
    """Returns whether the product was blocked, on a CPU and on a GPU."""
    random = np.random.default_rng(seed)
    element = random.choice(["f16", "f32", "f32", "f32", "f64"])
    dtype = ELEMENTS[element]
    x, w, dynamic, op, attributes, compute = (make_einsum, make_convolution)[seed % 2](random)
    x, w = x.astype(dtype), (w / 8).astype(dtype)
    expected = compute(x.astype(float), w.astype(float))
    types = {"x": spell(x.shape, element, dynamic[0]), "w": spell(w.shape, element, dynamic[1])}
    arguments, inputs, body = types, [x, w], ""
    if random.random() < 0.4:
        types["w"] = spell(w.shape, element)
        arguments, inputs, body = {"x": types["x"]}, [x], constant("w", w, element)

    body += apply(op, element, "sums", *types.items(), attributes=attributes)
    epilogue, expected = make_epilogue(random, element, expected)
    body += epilogue

    # The oldest x86 has no fused multiply-add, and narrower vectors.
    flags = ["--cpu=x86-64"] * (seed % 5 == 0 and platform.machine() == "x86_64")
    text = export(arguments, f"tensor<*x{element}>", body)
    like, are_blocked = [expected.astype(dtype)], []
    for target in flags, ["--target=cuda-emulated"]:
        library = Library(text, "--explain", *target)
        (result,) = library.run(inputs, like, threads=3)
        try:
            compare(result, like[0], {"f16": 2e-2, "f32": 2e-5, "f64": 1e-13}[element])
            compare(library.run(inputs, like, threads=1, at_end=False)[0], result)
        except AssertionError as error:
            raise AssertionError(f"seed {seed}, {target}") from error
        are_blocked.append(BLOCKED in library.remarks)
    return are_blocked


def multiply(attributes="", shape="?x?"):
    matrix = f"tensor<{shape}xf32>"
    return f"""func.func @main(%a: {matrix}, %b: {matrix}, %c: {matrix}) -> {matrix}
        attributes {{{attributes}}} {{
      %y = linalg.matmul ins(%a, %b : {matrix}, {matrix}) outs(%c : {matrix}) -> {matrix}
      return %y : {matrix}
    }}"""


class Products(unittest.TestCase):
    def test_random_ones(self):
        seeds = range(*map(int, sys.argv[1:3]))
        with ProcessPoolExecutor(2) as pool:
            on_cpu, on_gpu = np.mean(list(pool.map(check, seeds)), 0)
        self.assertGreater(on_cpu, 0.6)
        self.assertGreater(on_gpu, 0.3)

    def test_any_sizes(self):
        library, random = Library(multiply(), "--explain"), np.random.default_rng(0)
        on_gpu = Library(multiply(), "--explain", "--target=cuda-emulated")
        self.assertIn(BLOCKED, on_gpu.remarks)
        self.assertIn(f"in 2 stages, {BLOCKED}", library.remarks)
        for m, k, n in itertools.product((0, 1, 7, 300), (0, 1, 513), (0, 1, 17, 300)):
            a, b, c = (random.integers(-9, 9, s).astype("f4") for s in ((m, k), (k, n), (m, n)))
            for compiled in library, on_gpu:
                np.testing.assert_array_equal(compiled.run([a, b, c], [c])[0], a @ b + c)

    def test_a_nan_stays_in_its_row_and_column(self):
        a, b, c = np.ones((3, 35, 35), "f4")
        a[-1, 3], b[4, -1] = np.nan, np.inf
        with np.errstate(invalid="ignore"):
            expected = (a[..., None] * b).sum(1) + c
        for target in "cpu", "cuda-emulated":
            library = Library(multiply(), f"--target={target}")
            np.testing.assert_array_equal(library.run([a, b, c], [c])[0], expected)

    def test_a_long_sum_keeps_its_digits(self):
        types = {"x": "tensor<8x?xf32>", "w": "tensor<?x8xf32>"}
        text = export(types, "tensor<*xf32>", apply("MatMul", "f32", "y", *types.items()))
        x = np.full((8, 1 << 20), 0.1, "f4")
        expected = np.full((8, 8), float(x[0, 0] ** 2) * (1 << 20), "f4")
        compare(Library(text).run([x, x.T], [expected])[0], expected, 1e-5)

    def test_blocks_by_hand(self):
        def schedule(product, rest=""):
            sweep = "#vox_kernel.sweep<order = [{}], tile = [{}], step = [{}], stages = [{}]>"
            pack = sweep.format("0, 1, 2", "0, 0, 0", "0, 0, 0", "<stage = 0, store = memory>")
            stages = f"<stage = 1, store = step, {product}>, <stage = 2, store = memory{rest}>"
            tiles = sweep.format("1, 0", "5, 13", "0, 0", stages)
            return multiply(f"vox_kernel.schedules = [[{pack}, {tiles}]]", "40x40")

        a, b, c = np.random.default_rng(0).integers(-9, 9, (3, 40, 40)).astype("f4")
        blocks = "blocks = <rows = 3, lanes = 2, depth = 7>"
        compare(Library(schedule(blocks)).run([a, b, c], [c])[0], a @ b + c)
        with self.assertRaisesRegex(VoxError, "aren't whole vectors of 7"):
            Library(schedule(blocks.replace("2", "7")))
        with self.assertRaisesRegex(VoxError, "stage 2 blocks, because it is no product"):
            Library(schedule(blocks, f", {blocks}"))

    def test_identical_layers_share_their_code(self):
        def count_kernels(layers):
            random, body, last = np.random.default_rng(0), "", ("x", "tensor<?x64xf32>")
            for i in range(layers):
                body += constant(f"w{i}", random.random((64, 64), "f4"), "f32")
                body += apply("MatMul", "f32", f"s{i}", last, (f"w{i}", "tensor<64x64xf32>"))
                last = (f"r{i}" if i + 1 < layers else "y", None)
                body += apply("Tanh", "f32", last[0], (f"s{i}", None))
            text = export({"x": "tensor<?x64xf32>"}, "tensor<*xf32>", body)
            command = ["vox-compile", "-", "--emit=llvm", "-o", "-"]
            code = subprocess.check_output(command, input=text, text=True)
            return len(re.findall(r"^define.*kernel\d+\(", code, re.M))

        self.assertEqual(count_kernels(12), count_kernels(3))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
