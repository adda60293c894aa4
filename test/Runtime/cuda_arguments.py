# RUN: %python %s
"""Where the arguments of a GPU library may be, and how many."""

import ctypes
import unittest

import numpy as np
from library import Library, Strings, VoxError, compare, counting, emulator, views

EMULATED = "--target=cuda-emulated"
MANAGED = 13
DECODE = """func.func @main(%s: tensor<?x!vox.string>) -> tensor<?x?xi8> {
  %0 = vox.decode_raw %s : tensor<?x!vox.string> -> tensor<?x?xi8>
  return %0 : tensor<?x?xi8>
}"""
DIVIDE = """
func.func @main(%x: tensor<256xi32>, %y: tensor<256xi32>) -> tensor<256xi32> attributes {tf.entry_function = {}} {
  %0 = "tf.FloorDiv"(%x, %y) : (tensor<256xi32>, tensor<256xi32>) -> tensor<256xi32>
  return %0 : tensor<256xi32>
}"""
STRINGS, DECODED = Strings([b"\1\2", b"\3\4", b"\5\6"]), np.int8([[1, 2], [3, 4], [5, 6]])


class Offsets(unittest.TestCase):
    library = Library(DECODE, EMULATED)

    def decode(self, args):
        result = np.zeros_like(DECODED)
        results = self.library.place([result], [True], True)
        self.library.call("vox_main", args, results)
        emulator().download(results[0], result)
        return result

    def test_on_either_side(self):
        for begins, ends in np.ndindex(2, 2):
            self.library.places["main"] = [begins, ends, True, True]
            counts, (result,) = self.library.count([STRINGS], [DECODED])
            compare(result, DECODED)
            self.assertEqual(counts.waits, begins + ends)

    def test_strided_on_the_device(self):
        begins, ends, data = STRINGS.parts()
        args = self.library.place([begins.repeat(2), ends, data], [True] * 3, True)
        args[0].shape[0], args[0].strides = 3, (ctypes.c_int64 * 1)(2)
        compare(self.decode(args), DECODED)

    def test_checked_on_the_device(self):
        begins, ends, data = STRINGS.parts()
        args = self.library.place([begins + 1, ends + 1, data], [True] * 3, True)
        with self.assertRaisesRegex(VoxError, "string 0 must lie inside the 8 bytes"):
            self.decode(args)

    def test_managed_memory(self):
        arrays = [*STRINGS.parts(), np.zeros_like(DECODED)]
        args, results = views(arrays[:3]), views(arrays[3:])
        for tensor, array in zip([*args, *results], arrays):
            memory = ctypes.c_void_p()
            emulator().call("cuMemAllocManaged", ctypes.byref(memory), array.nbytes, 1)
            ctypes.memmove(memory, array.ctypes.data, array.nbytes)
            tensor.data, tensor.device_type = memory, MANAGED
        with counting() as counts:
            self.library.call("vox_main", args, results)
        self.assertEqual(ctypes.string_at(results[0].data, 6), DECODED.tobytes())
        # The stream may still be writing the offsets.
        self.assertEqual(counts.waits, 2)


class Divisors(unittest.TestCase):
    x, y = np.arange(-128, 128, dtype=np.int32) * 99, np.arange(1, 257, dtype=np.int32)

    def setUp(self):
        self.library = Library(DIVIDE, EMULATED)

    def test_they_stay_on_the_device(self):
        self.assertEqual(self.library.on_device, [True] * 3)
        counts, (result,) = self.library.count([self.x, self.y], [self.x])
        compare(result, self.x // self.y)
        self.assertEqual(counts.transfers, (0, 1, 1))
        with self.assertRaisesRegex(VoxError, "divides an integer by zero"):
            self.library.run([self.y, self.x], [self.x])

    def test_they_are_taken_from_the_host_too(self):
        self.library.places["main"] = [True, False, True]
        compare(self.library.run([self.x, self.y], [self.x])[0], self.x // self.y)
        self.library.places["main"] = [False, True, True]
        with self.assertRaisesRegex(VoxError, r"args\[0\] must be on the GPU"):
            self.library.run([self.x, self.y], [self.x])

    def test_a_constant_is_checked_as_it_is_compiled(self):
        constant = '%c = "tf.Const"() {value = dense<7> : tensor<256xi32>} : () -> tensor<256xi32>'
        text = DIVIDE.replace("%0 =", constant + "\n%0 =").replace("%x, %y)", "%x, %c)")
        counts, (result,) = Library(text, EMULATED).count([self.x, self.y], [self.x])
        compare(result, self.x // 7)
        self.assertEqual(counts.transfers, (0, 0, 0))


class Many(unittest.TestCase):
    def add_up(self, count):
        """Returns the counts of one kernel that adds `count` tensors."""
        kind, numbers = "tensor<3xf32>", range(count)
        lines = [
            f"func.func @main({', '.join(f'%a{i}: {kind}' for i in numbers)}) -> {kind} {{",
            f"%y = linalg.map ins({', '.join(f'%a{i}' for i in numbers)} :",
            f"  {', '.join([kind] * count)}) outs(%a0 : {kind})",
            f"({''.join(f'%x{i}: f32, ' for i in numbers)} %old: f32) {{",
            "%s0 = arith.addf %x0, %x0 : f32",
            *(f"%s{i} = arith.addf %s{i - 1}, %x{i} : f32" for i in numbers[1:]),
            f"linalg.yield %s{count - 1} : f32 }} return %y : {kind} }}",
        ]
        terms = np.arange(3 * count, dtype=np.float32).reshape(count, 3)
        counts, (result,) = Library("\n".join(lines), EMULATED).count(terms, terms[:1])
        compare(result, terms.sum(0) + terms[0])
        return counts

    def test_a_buffer_is_one_pointer(self):
        counts = self.add_up(120)
        self.assertEqual((counts.launches, counts.uploaded_bytes), (1, 0))

    def test_what_does_not_fit_goes_in_a_table(self):
        counts = self.add_up(520)
        self.assertEqual((counts.launches, counts.uploaded_bytes), (1, 8 * (521 - 511)))


unittest.main()
