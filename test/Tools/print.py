# RUN: %python %s
"""vox-run prints a small result in full, and a large one as a summary."""

import subprocess
import tempfile
import unittest
from pathlib import Path

import ml_dtypes
import numpy as np

FLOATS = {"f16": np.float16, "bf16": ml_dtypes.bfloat16, "f32": np.float32, "f64": np.float64}
INTEGERS = {
    f"{sign}i{bits}": np.dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)
} | {"index": np.int64}
COMPLEX = {"complex<f32>": np.complex64, "complex<f64>": np.complex128}
HINT = "For all the elements, give --print-all, or --output=FILE.npy for each result."


def run(program, arrays, *flags):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{i}.npy") for i in range(len(arrays))]
        for path, array in zip(paths, arrays):
            np.save(path, array)
        command = ["vox-run", "-", *[f"--input={path}" for path in paths], *flags]
        return subprocess.run(command, input=program, capture_output=True, text=True)


def show(results, *flags):
    """Returns the lines that are printed for these pairs of an element type and an array."""
    types = [f"tensor<{'?x' * array.ndim}{element}>" for element, array in results]
    names = [f"%{i}" for i in range(len(types))]
    parameters = ", ".join(map(": ".join, zip(names, types)))
    program = f"""func.func @main({parameters}) -> ({", ".join(types)}) {{
      return {", ".join(names)} : {", ".join(types)}
    }}"""
    done = run(program, [array for _, array in results], "--target=reference", *flags)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout.splitlines()


def with_ends(dtype, first, last):
    """2,000 elements, which are 0 between those given."""
    array = np.zeros(2000, dtype)
    array[: len(first)], array[-len(last) :] = np.array(first, dtype), np.array(last, dtype)
    return array.reshape(40, 50)


class Summaries(unittest.TestCase):
    maxDiff = None

    def check(self, cases):
        """Each case is an element type, an array, and the lines after the first of its summary."""
        expected = []
        for element, _, *lines in cases:
            expected += [f"tensor<40x50x{element}>, 2000 elements", *[f"  {x}" for x in lines]]
        self.assertEqual(show([case[:2] for case in cases]), [*expected, HINT])

    def test_floats_leave_nans_out_of_their_statistics(self):
        ends = [-1.5, np.nan, 3], [-np.nan, 0.25, 96]
        lines = "[-1.5, nan, 3, ..., nan, 0.25, 96]", "min -1.5, max 96, mean 0.0489239, NaNs 2"
        self.check([(name, with_ends(dtype, *ends), *lines) for name, dtype in FLOATS.items()])

    def test_integers_are_exact(self):
        cases = []
        for name, dtype in INTEGERS.items():
            low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
            array = with_ends(dtype, [low, 1, 2], [3, 4, high])
            statistics = f"min {low}, max {high}, mean {(low + high + 10) / 2000:g}"
            cases.append((name, array, f"[{low}, 1, 2, ..., 3, 4, {high}]", statistics))
        self.check(cases)

    def test_booleans(self):
        lines = "[true, false, true, ..., false, true, true]", "min false, max true, mean 0.002"
        self.check([("i1", with_ends(np.uint8, [1, 0, 2], [1, 255]).view(bool), *lines)])

    def test_complex_numbers_have_statistics_for_each_part(self):
        ends = [1 + 2j, -3j], [complex(4, np.nan)]
        lines = (
            "[(1,2), (-0,-3), (0,0), ..., (0,0), (0,0), (4,nan)]",
            "real parts: min -0, max 4, mean 0.0025, NaNs 0",
            "imaginary parts: min -3, max 2, mean -0.00050025, NaNs 1",
        )
        self.check([(name, with_ends(dtype, *ends), *lines) for name, dtype in COMPLEX.items()])

    def test_extremes(self):
        nans = np.full((40, 50), np.nan, np.float32)
        infinities = with_ends(np.float32, [np.inf], [-np.inf])
        self.check(
            [
                ("f32", nans, "[nan, nan, nan, ..., nan, nan, nan]", "NaNs 2000"),
                (
                    "f32",
                    infinities,
                    "[inf, 0, 0, ..., 0, 0, -inf]",
                    "min -inf, max inf, mean nan, NaNs 0",
                ),
            ]
        )

    def test_only_more_than_1000_elements_are_summarized(self):
        results = [("i32", np.arange(n, dtype=np.int32)) for n in (1001, 1000)]
        whole = [f"dense<{list(range(n))}> : tensor<{n}xi32>" for n in (1001, 1000)]
        summary = [
            "tensor<1001xi32>, 1001 elements",
            "  [0, 1, 2, ..., 998, 999, 1000]",
            "  min 0, max 1000, mean 500",
        ]
        self.assertEqual(show(results), [*summary, whole[1], HINT])
        self.assertEqual(show(results, "--print-all"), whole)


class InFull(unittest.TestCase):
    TYPES = FLOATS | INTEGERS | COMPLEX | {"i1": bool}

    def test_each_type(self):
        expected = dict.fromkeys(FLOATS, "0.000000e+00, 1.000000e+00")
        expected |= dict.fromkeys(INTEGERS, "0, 1")
        expected |= dict.fromkeys(
            COMPLEX, "(0.000000e+00,0.000000e+00), (1.000000e+00,0.000000e+00)"
        )
        expected["i1"] = "false, true"
        self.assertEqual(
            show([(name, np.array([0, 1], dtype)) for name, dtype in self.TYPES.items()]),
            [f"dense<[{expected[name]}]> : tensor<2x{name}>" for name in self.TYPES],
        )

    def test_empty_tensors(self):
        self.assertEqual(
            show([(name, np.zeros((5000, 0), dtype)) for name, dtype in self.TYPES.items()]),
            [f"dense<> : tensor<5000x0x{name}>" for name in self.TYPES],
        )


class Strings(unittest.TestCase):
    STRINGS = np.array([b"ab"] * 1001)

    def test_their_bytes_are_summarized(self):
        program = """func.func @main(%s: tensor<?x!vox.string>) -> tensor<?x?xui8> {
          %0 = vox.decode_raw %s : tensor<?x!vox.string> -> tensor<?x?xui8>
          return %0 : tensor<?x?xui8>
        }"""
        self.assertIn("min 97, max 98, mean 97.5\n", run(program, [self.STRINGS]).stdout)

    def test_they_are_refused_as_a_result(self):
        program = """func.func @main(%s: tensor<?x!vox.string>) -> tensor<?x!vox.string> {
          return %s : tensor<?x!vox.string>
        }"""
        done = run(program, [self.STRINGS])
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertRegex(done.stderr, "error: .*string")


unittest.main()
