# RUN: %python %s
"""vox-run's flags, and files as people save them."""

import gzip
import io
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import ml_dtypes
import numpy as np

DIAGONAL = """func.func @main(%m: tensor<*xf32>) -> tensor<*xf32> {
  %0 = vox.matrix_diag_part %m : tensor<*xf32> -> tensor<*xf32>
  return %0 : tensor<*xf32>
}
"""
DECODE = """func.func @main(%s: tensor<?x!vox.string>) -> tensor<?x?xui8> {
  %0 = vox.decode_raw %s : tensor<?x!vox.string> -> tensor<?x?xui8>
  return %0 : tensor<?x?xui8>
}
"""
MATRICES = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
DIAGONALS = [[0, 5, 10], [12, 17, 22]]


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


class Case(unittest.TestCase):
    def setUp(self):
        os.chdir(self.enterContext(tempfile.TemporaryDirectory()))
        Path("p.mlir").write_text(DIAGONAL)
        Path("in.npy").write_bytes(npy(MATRICES))

    def run_tool(self, *flags, source="p.mlir", stdin=b""):
        return subprocess.run(["vox-run", source, *flags], input=stdin, capture_output=True)

    def gives(self, expected, *flags, **options):
        run = self.run_tool("--output=out.npy", *flags, **options)
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertEqual(np.load("out.npy").tolist(), expected)

    def refuses(self, message, *flags):
        Path("out.npy").write_text("old")
        before = sorted(os.listdir())
        run = self.run_tool("--output=out.npy", *flags)
        self.assertEqual(run.returncode, 1, run.stderr)
        self.assertRegex(run.stderr.decode(errors="replace"), f"error: .*{message}")
        self.assertEqual((Path("out.npy").read_text(), sorted(os.listdir())), ("old", before))


class Flags(Case):
    def test_prints_without_an_output(self):
        self.assertIn(b"2.200000e+01]]> : tensor<2x3xf32>", self.run_tool("--input=in.npy").stdout)

    def test_maps_its_input(self):
        matrix = np.lib.format.open_memmap("big.npy", "w+", np.float32, (256, 1 << 22))
        matrix[255, 255] = 7
        matrix.flush()
        process = subprocess.Popen(["vox-run", "p.mlir", "--input=big.npy", "--output=big.npy"])
        _, process.returncode, usage = os.wait4(process.pid, 0)
        self.assertEqual((process.returncode, np.load("big.npy").tolist()), (0, [0] * 255 + [7]))
        self.assertLess(usage.ru_maxrss * 1024, matrix.nbytes / 2)

    def test_threads_and_targets(self):
        for flag in ("--threads=1", "--threads=5", "--target=reference", "--arg-shapes=2x?x4"):
            self.gives(DIAGONALS, "--input=in.npy", flag)

    def test_gradients_of_an_unranked_argument(self):
        np.save("g.npy", np.float32(DIAGONALS))
        expected = (MATRICES * np.eye(3, 4)).tolist()
        self.gives(expected, "--vjp", "--input=in.npy", "--input=g.npy")
        flags = ["--with-results", "--input=in.npy", "--input=g.npy", "--output=gradient.npy"]
        self.gives(DIAGONALS, *flags)
        self.assertEqual(np.load("gradient.npy").tolist(), expected)
        self.refuses(
            "@main_vjp needs one --input .* 2 in all, but got 1", "--vjp", "--input=in.npy"
        )
        self.refuses("needs one --input .* but got 0", "--vjp")

    def test_benchmark(self):
        report = self.run_tool("--input=in.npy", "--benchmark").stdout.decode()
        self.assertRegex(report, r"compile time: .* ms\nrun time: .* ms .*\nthroughput: .* GB/s")

    def test_the_entry(self):
        Path("p.mlir").write_text(DIAGONAL.replace("main", "a") + DECODE.replace("main", "b"))
        self.refuses("give --function one of @a, @b", "--input=in.npy")
        self.refuses("no function @c", "--input=in.npy", "--function=c")
        self.gives(DIAGONALS, "--input=in.npy", "--function=a")

    def test_wrong_flags(self):
        self.refuses("one --input for each argument, 1 in all, but got 0")
        for message, flag in {
            "the shape must be 2x3x5, but is 2x3x4": "--arg-shapes=2x3x5",
            "a size must be a number": "--arg-shapes=2xtwo",
            "exceeds the limit": "--arg-shapes=4294967296x4294967296",
            "gives 2 shapes": "--arg-shapes=2x2,3",
            "must not be negative": "--threads=-1",
            "not a processor": "--cpu=abacus",
            "given twice": "--output=./out.npy",
            "would overwrite the program": "--output=p.mlir",
        }.items():
            self.refuses(message, "--input=in.npy", flag)

    def test_no_output_is_written_unless_all_can_be(self):
        twice = "-> (tensor<*xf32>, tensor<*xf32>) {"
        text = DIAGONAL.replace("-> tensor<*xf32> {", twice)
        Path("p.mlir").write_text(text.replace("return %0 :", "return %0, %0 : tensor<*xf32>,"))
        self.refuses("No such file", "--input=in.npy", "--output=missing/out.npy")
        self.refuses("No space left", "--input=in.npy", "--output=/dev/full")


class Tensors(Case):
    def test_orders_and_versions(self):
        fortran = np.asfortranarray(MATRICES)
        for array in (MATRICES, fortran, MATRICES.astype(">f4"), fortran.astype(">f4")):
            for version in ((1, 0), (2, 0), (3, 0)):
                Path("in.npy").write_bytes(npy(array, version))
                self.gives(DIAGONALS, "--input=in.npy")

    def test_names_and_pipes(self):
        os.rename("in.npy", "scan é, 2.NPY")
        self.gives(DIAGONALS, "--input=scan é, 2.NPY")
        self.gives(DIAGONALS, "--input=/dev/stdin", stdin=npy(MATRICES))

    def test_bf16(self):
        Path("p.mlir").write_text(DIAGONAL.replace("f32", "bf16"))
        np.save("in.npy", MATRICES.astype(ml_dtypes.bfloat16))
        self.run_tool("--input=in.npy", "--output=out.npy")
        self.assertEqual(np.load("out.npy").view(ml_dtypes.bfloat16).tolist(), DIAGONALS)

    def test_other_files_are_named_for_what_they_are(self):
        archive = io.BytesIO()
        np.savez(archive, MATRICES)
        for message, content in {
            "truncated: shape 2x3x4 needs 96 bytes, but there are 95": npy(MATRICES)[:-1],
            "truncated": b"",
            "more than one array": npy(MATRICES) * 2,
            "pickled": npy(np.array([{}])),
            "structured": npy(np.zeros(2, "f4,f4")),
            ".npz archive": archive.getvalue(),
            "gzip": gzip.compress(npy(MATRICES)),
            "not an .npy file": b"1, 2, 3, 4, 5, 6, 7",
            "must be f32, but are f64": npy(np.zeros((2, 2))),
            "rank, 33, exceeds the limit of 32": npy(np.zeros([1] * 33, np.float32)),
        }.items():
            Path("in.npy").write_bytes(content)
            self.refuses(message, "--input=in.npy")


class Sources(Case):
    def test_line_ends_marks_pipes_and_bytecode(self):
        Path("my prögram, 1.MLIR").write_text(DIAGONAL, "utf-8-sig", newline="\r\n")
        self.gives(DIAGONALS, "--input=in.npy", source="my prögram, 1.MLIR")
        bytecode = subprocess.check_output(["vox-opt", "p.mlir", "--emit-bytecode"])
        for stdin in (DIAGONAL.encode(), bytecode):
            self.gives(DIAGONALS, "--input=in.npy", source="-", stdin=stdin)

    def test_what_cannot_be_read(self):
        Path("p.mlir").write_text(DIAGONAL, "utf-16")
        self.refuses("UTF-16", "--input=in.npy")
        Path("p.mlir").write_text("module attributes {a.b = " + "[" * 100_000)
        self.refuses("nest past the limit of 256", "--input=in.npy")


class StringInputs(Case):
    def setUp(self):
        super().setUp()
        Path("p.mlir").write_text(DECODE)

    def test_arrays(self):
        for array in (np.uint8([[1, 0], [2, 3]]), np.array([b"\1", b"\2\3"], "S2")):
            Path("IN.NPY").write_bytes(npy(array))
            self.gives([[1, 0], [2, 3]], "--input=IN.NPY")

    def test_a_folder_is_in_bytewise_order_without_dotfiles(self):
        os.mkdir("scans")
        for name, byte in {"a10": 2, "a9": 3, "B": 1, ".DS_Store": 9}.items():
            Path("scans", name).write_bytes(bytes([byte]))
        self.gives([[1], [2], [3]], "--input=scans")

    def test_the_name_decides(self):
        Path("scan.nii.gz").write_bytes(b"\1\2")
        self.refuses("unpack", "--input=scan.nii.gz")
        self.gives([[1, 2]], "--input=raw:scan.nii.gz")
        self.gives([list(npy(MATRICES))], "--input=/dev/stdin", stdin=npy(MATRICES))


unittest.main()
