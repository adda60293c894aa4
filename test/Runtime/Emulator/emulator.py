# RUN: clang++ -std=c++17 -shared -fPIC -I %{source}/lib %S/Inputs/kernels.cpp -o %t.so
# RUN: %python %s %t.so
"""The emulator by itself, on kernels written for it."""

import ctypes
import sys
import unittest
from ctypes import byref, c_uint64, c_void_p

import numpy as np
from library import VoxError, counting, emulator, view

KERNELS = ctypes.CDLL(sys.argv.pop())
device = emulator()


def launch(name, blocks, threads, shared=0):
    """Returns the 1024 words that the kernel is given."""
    module, function, words = c_void_p(), c_void_p(), np.zeros(1024, np.uint32)
    device.call("cuModuleLoadData", byref(module), KERNELS.image)
    device.call("cuModuleGetFunction", byref(function), module, name.encode())
    tensor = view(words)
    device.upload(tensor, words)
    parameters = byref(ctypes.pointer(c_uint64(tensor.data)))
    sizes = blocks, 1, 1, threads, 1, 1, shared
    device.call("cuLaunchKernel", function, *sizes, None, parameters, None)
    device.download(tensor, words)
    return words


class Warps(unittest.TestCase):
    def test_each_warp_shuffles_by_itself(self):
        lanes = np.arange(192).reshape(6, 32)
        sums = [row.reshape(-1, 2**n).sum(1).repeat(2**n) for n, row in enumerate(lanes)]
        np.testing.assert_array_equal(launch("sumLanes", 2, 192)[:384], np.ravel([sums, sums]))

    def test_all_threads_must_arrive(self):
        for name, threads, error in [
            ("skipShuffle", 32, 719),
            ("splitShuffle", 32, 719),
            ("sumLanes", 48, 719),
            ("skipBarrier", 64, 719),
            ("shuffleHalf", 32, 715),
        ]:
            with self.subTest(name), self.assertRaisesRegex(VoxError, f"error {error}"):
                launch(name, 1, threads)
            device.call("cuDevicePrimaryCtxReset_v2", 0)


class Limits(unittest.TestCase):
    def test_static_shared_memory_and_too_many_parameters(self):
        for image in KERNELS.withStaticMemory, KERNELS.withTooManyParameters:
            with self.assertRaisesRegex(VoxError, "error 218"):
                device.call("cuModuleLoadData", byref(c_void_p()), image)

    def test_dynamic_shared_memory(self):
        launch("read4by4", 1, 32, shared=48 << 10)
        with self.assertRaisesRegex(VoxError, "error 1$"):
            launch("read4by4", 1, 32, shared=(48 << 10) + 1)


class Counting(unittest.TestCase):
    def test_global_memory(self):
        with counting() as counts:
            launch("moveGlobal", 3, 32)
        self.assertEqual((counts.launches, counts.transfers), (1, (4096, 4096, 1)))
        self.assertEqual((counts.l2_bytes, counts.compulsory_bytes), (3 * 3 * 512, 2 * 512))
        self.assertEqual((counts.loaded_bytes, counts.wide_share), (3 * 2 * 512, 0.5))

    def test_banks(self):
        for name, wavefronts, ideal in [
            ("read4by0", 1, 1),
            ("read4by4", 1, 1),
            ("read4by8", 2, 1),
            ("read4by128", 32, 1),
            ("read8by8", 2, 2),
            ("read16by16", 4, 4),
            ("read16by32", 8, 4),
        ]:
            with counting() as counts:
                launch(name, 1, 32, shared=4096)
            found = counts.wavefronts, counts.ideal_wavefronts, counts.l2_bytes
            self.assertEqual(found, (wavefronts, ideal, 0), name)


unittest.main()
