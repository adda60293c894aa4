# RUN: %python %s
"""The C ABI refuses each kind of wrong call, and may be called from many threads."""

import ctypes
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import reference
from library import LIBC, TYPE_NAMES, Library, VoxCall, VoxError, check, compare, views

DECODE = Library("""func.func @main(%s: tensor<2x!vox.string>) -> tensor<2x?xi16> {
  %0 = vox.decode_raw %s : tensor<2x!vox.string> -> tensor<2x?xi16>
  return %0 : tensor<2x?xi16>
}""")


def sizes(*values):
    return (ctypes.c_int64 * len(values))(*values)


class Arguments(unittest.TestCase):
    def setUp(self):
        self.offsets = np.int64([0, 4]), np.int64([4, 8])
        self.data = np.uint8([1, 0, 2, 0, 3, 0, 4, 0, 5, 0])
        self.result = np.full((2, 2), -1, np.int16)
        self.args, self.results = views([*self.offsets, self.data]), views([self.result])

    def refuses(self, message):
        with self.assertRaisesRegex(VoxError, message):
            DECODE.call("vox_main", self.args, self.results)
        self.assertTrue((self.result == -1).all())

    def test_byte_offset_and_row_major_strides(self):
        self.args[2].byte_offset, self.args[2].shape[0] = 2, 8
        self.results[0].strides = sizes(2, 1)
        DECODE.call("vox_main", self.args, self.results)
        self.assertEqual(self.result.tolist(), [[2, 3], [4, 5]])

    def test_pinned_and_managed_memory(self):
        for device_type in (3, 11, 13):
            self.setUp()
            self.args[2].device_type = self.results[0].device_type = device_type
            DECODE.call("vox_main", self.args, self.results)
            self.assertEqual(self.result.tolist(), [[1, 2], [3, 4]])

    def test_any_byte_but_zero_is_true(self):
        text = """func.func @main(%x: tensor<?xi1>, %flag: i1) -> (tensor<?xi8>, tensor<?xi1>, i1) {
          %0 = arith.extui %x : tensor<?xi1> to tensor<?xi8>
          return %0, %x, %flag : tensor<?xi8>, tensor<?xi1>, i1
        }"""
        mask, flag = np.arange(256, dtype=np.uint8), np.array(2, np.uint8)
        expected = [np.int8(mask != 0), mask != 0, np.array(True)]
        check(text, [mask.view(bool), flag.view(bool)], expected)

    def test_each_field(self):
        for array, field, value, message in (
            ("args", "device_type", 2, r"args\[0\] must be on the CPU .* type 2"),
            ("args", "bits", 32, "must have type int64, but has type int32"),
            ("args", "lanes", 4, "must have 1 lane"),
            ("args", "ndim", 2, "must have rank 1, but has rank 2"),
            ("args", "shape", sizes(3), "must have size 2 in dimension 0 .* has 3"),
            ("args", "shape", None, "shape is NULL"),
            ("args", "strides", sizes(2**62), "reaches past any memory with stride 4611"),
            ("results", "strides", sizes(1, 2), "row-major, with stride 1 .* has stride 2"),
            ("args", "data", None, "data is NULL"),
            ("args", "byte_offset", 1, "aligned to 8 bytes"),
            ("results", "code", 1, r"results\[0\] must have type int16, but has type uint16"),
            ("results", "shape", sizes(2, 3), "must have size 2 in dimension 1"),
        ):
            self.setUp()
            setattr(getattr(self, array)[0], field, value)
            self.refuses(message)

    def test_overlap(self):
        self.results[0].data = self.data.ctypes.data
        self.refuses(r"results\[0\] overlaps args\[2\]")

    def test_string_offsets(self):
        for begin, end in ((8, 12), (-4, 0), (8, 4), (-(2**63), 2**63 - 1)):
            self.offsets[0][1], self.offsets[1][1] = begin, end
            self.refuses(f"string 1 must lie inside the 10 bytes .* from {begin} to {end}")

    def test_a_call_that_cannot_hold_a_message(self):
        for call in (None, ctypes.byref(VoxCall(8))):
            self.assertEqual(DECODE.symbols.vox_main(self.args, self.results, call), 2)


class Strides(unittest.TestCase):
    def copier(self, dtype, target="cpu"):
        tensor = f"tensor<?x?x?x{TYPE_NAMES[np.dtype(dtype)]}>"
        text = f"func.func @main(%x: {tensor}) -> {tensor} {{ return %x : {tensor} }}"
        return Library(text, f"--target={target}")

    def call(self, library, base, view, result):
        args, results = views([base]), views([result])
        if library.device:
            library.device.upload(args[0], base)
            library.device.upload(results[0], result)
        args[0].byte_offset = view.ctypes.data - base.ctypes.data
        args[0].shape = sizes(*view.shape)
        args[0].strides = sizes(*(stride // view.itemsize for stride in view.strides))
        library.call("vox_main", args, results, threads=3)
        if library.device:
            library.device.download(results[0], result)

    def test_views_of_each_size_of_element(self):
        for dtype in (np.uint8, np.float16, np.int32, np.float64, np.complex64, np.complex128):
            for target, shape in (("cpu", (5, 70, 4200)), ("cuda-emulated", (5, 7, 42))):
                library = self.copier(dtype, target)
                base = np.random.default_rng(0).integers(0, 256, shape).astype(dtype)
                base *= 1 + 2j if base.dtype.kind == "c" else 1
                spread = np.broadcast_to(base[:, 3:4], shape)
                for view in (
                    base.T,
                    base.transpose(0, 2, 1),
                    base[::-2, 1:],
                    base[..., ::-3],
                    base[:1, :1, ::2],
                    spread,
                ):
                    result = np.zeros(view.shape, dtype)
                    self.call(library, base, view, result)
                    compare(result, view)

    def test_a_result_may_lie_between_the_elements_of_an_argument(self):
        library, base = self.copier(np.int32), np.arange(24, dtype=np.int32).reshape(3, 2, 4)
        self.call(library, base, base[::2, :1], base[1].reshape(2, 1, 4))
        self.assertEqual(base[1].tolist(), [[0, 1, 2, 3], [16, 17, 18, 19]])
        with self.assertRaisesRegex(VoxError, r"results\[0\] overlaps args\[0\]"):
            self.call(library, base, base[::2, :1], base[2].reshape(2, 1, 4))


class MallocInfo(ctypes.Structure):
    _fields_ = (("fields", ctypes.c_size_t * 10),)


def heap_in_use():
    LIBC.mallinfo2.restype = MallocInfo
    fields = LIBC.mallinfo2().fields
    return fields[4] + fields[7]


class Memory(unittest.TestCase):
    # The check fails while a whole intermediate is alive.
    TEXT = """func.func @main(%size: index, %at: tensor<1xindex>) -> f32 {
      %c0 = arith.constant 0 : index
      %one = arith.constant 1.0 : f32
      %ones = tensor.splat %one[%size] : tensor<?xf32>
      %i = tensor.extract %at[%c0] : tensor<1xindex>
      %0 = tensor.insert %one into %ones[%c0] : tensor<?xf32>
      %1 = tensor.extract %0[%i] : tensor<?xf32>
      return %1 : f32
    }"""

    def test_no_path_leaks(self):
        for target in ("cpu", "reference"):
            library = Library(self.TEXT, f"--target={target}", "--threads=1")
            size, at, result = np.array(1 << 20), np.int64([0]), np.zeros((), np.float32)
            before = heap_in_use()
            for _ in range(10):
                at[0] = 5
                library.call("vox_main", views([size, at]), views([result]))
                at[0] = -1
                with self.assertRaisesRegex(VoxError, "index 0 must lie inside"):
                    library.call("vox_main", views([size, at]), views([result]))
            self.assertLess(heap_in_use() - before, 1 << 20)

    def test_a_failed_allocation_is_an_error(self):
        arguments = [np.array(1 << 55), np.int64([1])]
        with self.assertRaisesRegex(VoxError, "out of memory"):
            Library(self.TEXT).run(arguments, [np.zeros((), np.float32)])


class Threads(unittest.TestCase):
    def test_many_callers_and_thread_counts_get_the_same_bits(self):
        library = Library("""func.func @main(%x: tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32> {
          %0 = vox.avg_pool3d %x ksize = [1, 3, 3, 3, 1] strides = [1, 1, 1, 1, 1] padding = SAME
              : tensor<?x?x?x?x?xf32> -> tensor<?x?x?x?x?xf32>
          return %0 : tensor<?x?x?x?x?xf32>
        }""")
        x = np.random.default_rng(0).random((1, 40, 41, 42, 5), np.float32)
        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(lambda n: library.run([x], [x], n)[0], [0, 1, 2, 3, 64] * 4))
        compare(results[0], reference.avg_pool3d(x, (3, 3, 3), (1, 1, 1), "SAME"), 2e-5)
        for result in results:
            compare(result, results[0])


unittest.main()
