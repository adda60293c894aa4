# RUN: %python %s
"""The CPU's vector functions and f16 conversions, over the whole range of their types."""

import math
import platform
import subprocess
import unittest

import numpy as np
from library import DTYPES, Library

# Each function's reference, and the most units in the last place that it may be off by.
UNARY = {
    "acos": (np.arccos, 4),
    "acosh": (np.arccosh, 3),
    "asin": (np.arcsin, 4),
    "asinh": (np.arcsinh, 3),
    "atan": (np.arctan, 4),
    "atanh": (np.arctanh, 3),
    "cbrt": (np.cbrt, 1),
    "cos": (np.cos, 3),
    "cosh": (np.cosh, 4),
    "exp2": (np.exp2, 2),
    "expm1": (np.expm1, 2),
    "log": (np.log, 2),
    "log10": (np.log10, 1),
    "log1p": (np.log1p, 2),
    "log2": (np.log2, 2),
    "sin": (np.sin, 3),
    "sinh": (np.sinh, 4),
    "tan": (np.tan, 4),
}
BINARY = {"atan2": (np.arctan2, 4), "powf": (np.power, 1)}
ONLY_F64 = {"exp": (np.exp, 2), "tanh": (np.tanh, 3)}
FROM_LIBRARY_IN_F64 = {"cbrt", "log10", "powf"}
SPECIAL = [0, 0.5, 1, 2, 3, 27, 1000, 88.7, 89.4, 709.7, 710.4, 2**23 + 1, 2**24, np.inf, np.nan]
BASELINE = ["--cpu=x86-64"] if platform.machine() == "x86_64" else []


def elementwise(name, op, source, target, operands="%x"):
    x, y = f"tensor<?x{source}>", f"tensor<?x{target}>"
    arguments = ", ".join(f"{operand}: {x}" for operand in operands.split(", "))
    types = x if source == target else f"{x} to {y}"
    return f"func.func @{name}({arguments}) -> {y} {{ %r = {op} {operands} : {types} return %r : {y} }}"


def make_arguments(dtype):
    """Pairs of special values, then any bits, then ordinary numbers of several sizes."""
    random, count = np.random.default_rng(0), 50_000
    special = np.array([*SPECIAL, *np.negative(SPECIAL)], dtype)
    pairs = np.reshape(np.meshgrid(special, special), (2, -1))
    bits = np.frombuffer(random.bytes(2 * count * dtype.itemsize), dtype).reshape(2, -1)
    ordinary = [random.uniform(-size, size, (2, count)) for size in (1, 4, 120, 800, 2e6)]
    near_zeros = np.tile(np.arange(count) * (np.pi / 2), (2, 1))
    bits = np.where(np.isnan(bits), 0, bits)
    return np.concatenate([pairs, bits, *ordinary, near_zeros], 1, dtype=dtype)


class Functions(unittest.TestCase):
    @np.errstate(all="ignore")
    def check(self, element, functions):
        operands = {name: "%x, %y" if name in BINARY else "%x" for name in functions}
        text = "\n".join(
            elementwise(name, f"math.{name}", element, element, operands[name])
            for name in functions
        )
        library, both = Library(text), make_arguments(DTYPES[element])
        for name, (reference, allowed) in functions.items():
            with self.subTest(name):
                arguments = list(both[: 2 if name in BINARY else 1])
                (got,) = library.run(arguments, [both[0]], function=name)
                exact = reference(*(x.astype(np.longdouble) for x in arguments))
                rounded = exact.astype(got.dtype)
                is_plain = np.isfinite(rounded) & (exact != 0)
                np.testing.assert_array_equal(got[~is_plain], rounded[~is_plain])
                np.testing.assert_array_equal(*(np.signbit(y[exact == 0]) for y in (got, rounded)))
                errors = (abs(got - exact) / np.spacing(abs(rounded)))[is_plain]
                worst = both[:, is_plain][:, errors.argmax()]
                self.assertLessEqual(errors.max(), allowed, f"at {worst}")

    def test_f32(self):
        self.check("f32", UNARY | BINARY)

    def test_f64(self):
        functions = UNARY | BINARY | ONLY_F64
        self.check("f64", {k: v for k, v in functions.items() if k not in FROM_LIBRARY_IN_F64})

    def test_erfc_of_f32(self):
        """It goes through exp, and so is less exact near the denormals."""
        x = make_arguments(DTYPES["f32"])[0]
        library = Library(elementwise("main", "math.erfc", "f32", "f32"))
        (got,) = library.run([x], [x])
        exact = np.vectorize(math.erfc)(x.astype(float))
        np.testing.assert_allclose(got, exact, 5 * 2.0**-23, np.finfo("f4").tiny)

    def test_exact_results(self):
        powers = np.float32(10) ** np.arange(10, dtype=np.float32)
        text = "\n".join(elementwise(n, f"math.{n}", "f32", "f32") for n in ("log10", "cbrt"))
        library = Library(text + elementwise("powf", "math.powf", "f32", "f32", "%x, %y"))
        numbers = np.arange(10, dtype=np.float32)
        for name, arguments, expected in (
            ("log10", [powers], numbers),
            ("cbrt", [-(numbers**3)], -numbers),
            ("powf", [np.full_like(numbers, 10), numbers], powers),
        ):
            np.testing.assert_array_equal(
                library.run(arguments, [numbers], function=name)[0], expected
            )

    @np.errstate(all="ignore")
    def test_halves_without_instructions(self):
        text = elementwise("widen", "arith.extf", "f16", "f32")
        text += elementwise("narrow", "arith.truncf", "f32", "f16")
        text += elementwise("add", "arith.addf", "f16", "f16", "%x, %y")
        library = Library(text, *BASELINE)
        halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
        wide = halves.astype(np.float32)
        ties = (wide + np.roll(wide, 1)) / 2
        floats = [wide, ties, *(np.nextafter(ties, end) for end in np.float32([-np.inf, np.inf]))]
        floats = np.concatenate(
            [*floats, np.float32([65519.9, 65520]), make_arguments(wide.dtype)[0]]
        )
        for name, arguments, expected in (
            ("widen", [halves], wide),
            ("narrow", [floats], floats.astype(np.float16)),
            ("add", [halves, np.roll(halves, 999)], halves + np.roll(halves, 999)),
        ):
            (got,) = library.run(arguments, [expected], function=name)
            np.testing.assert_array_equal(got, expected)
            self.assertTrue((np.signbit(got) == np.signbit(expected))[expected == 0].all())

        command = ["vox-compile", "-", "--emit=asm", "-o", "-", *BASELINE]
        assembly = subprocess.check_output(command, input=text, text=True)
        self.assertNotRegex(assembly, "call.*(__extendhf|__truncsfhf)")


unittest.main()
