# RUN: %python %s
"""The host side of a GPU library, and what the emulator refuses."""

import _ctypes
import ctypes
import ctypes.util
import os
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np
from library import Library, VoxError, check, compare, emulator, views

EMULATED = "--target=cuda-emulated"
# The first pool is read twice, so it is stored.
# No tile holds all that the second pool reads, since the batch is reversed between them.
TWO_KERNELS = """func.func @main(%x: tensor<?x4x4x4x4xf32>) -> tensor<?x4x4x4x4xf32> {
  %0 = vox.avg_pool3d %x ksize = [1, 3, 3, 3, 1] strides = [1, 1, 1, 1, 1] padding = SAME
      : tensor<?x4x4x4x4xf32> -> tensor<?x4x4x4x4xf32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %batch = tensor.dim %x, %c0 : tensor<?x4x4x4x4xf32>
  %last = arith.subi %batch, %c1 : index
  %reversed = tensor.generate %batch {
  ^bb0(%n: index, %d: index, %h: index, %w: index, %c: index):
    %m = arith.subi %last, %n : index
    %element = tensor.extract %0[%m, %d, %h, %w, %c] : tensor<?x4x4x4x4xf32>
    tensor.yield %element : f32
  } : tensor<?x4x4x4x4xf32>
  %1 = vox.avg_pool3d %reversed ksize = [1, 3, 3, 3, 1] strides = [1, 1, 1, 1, 1] padding = SAME
      : tensor<?x4x4x4x4xf32> -> tensor<?x4x4x4x4xf32>
  %2 = arith.addf %0, %1 : tensor<?x4x4x4x4xf32>
  return %2 : tensor<?x4x4x4x4xf32>
}"""
X = np.ones((2, 4, 4, 4, 4), np.float32)


def counts():
    """Live allocations, and modules, launches and waits so far."""
    values = np.zeros(4, np.int64)
    emulator().driver.voxEmulatorCount(ctypes.c_void_p(values.ctypes.data))
    return values


def count_kept():
    """Live allocations, modules and pools, and the allocations so far that no pool would keep."""
    values = np.zeros(3, np.int64)
    emulator().driver.voxEmulatorCountKept(ctypes.c_void_p(values.ctypes.data))
    return np.append(counts()[0], values)


def is_active(device):
    flags, active = ctypes.c_uint(), ctypes.c_int()
    emulator().call("cuDevicePrimaryCtxGetState", device, ctypes.byref(flags), ctypes.byref(active))
    return bool(active.value)


class Host(unittest.TestCase):
    def setUp(self):
        self.library = Library(TWO_KERNELS, EMULATED)
        self.args, self.results = (self.library.place([X], [True], True) for _ in range(2))
        self.addCleanup(self.unload)

    def unload(self):
        if self.library:
            _ctypes.dlclose(self.library.symbols._handle)
        self.library = None

    def call(self):
        self.library.call("vox_main", self.args, self.results)

    def test_one_module_for_each_context_no_waits_and_no_leaks(self):
        before = counts()
        self.call()
        # These threads have no context, so each call enters the primary one.
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: self.call(), range(8)))
        leaks, modules, launches, waits = counts() - before
        self.assertEqual((leaks, modules, waits), (0, 1, 0))
        self.assertGreaterEqual(launches, 18)

        self.args[0].device_id = self.results[0].device_id = 1
        self.call()
        device = ctypes.c_int(-1)
        emulator().call("cuCtxGetDevice", ctypes.byref(device))
        self.assertEqual(((counts() - before)[1], device.value), (2, 0))

    def test_contexts_modules_and_pools_are_kept_until_the_library_goes(self):
        before = count_kept()
        for device in (0, 1, 0, 1):
            self.args[0].device_id = self.results[0].device_id = device
            self.call()
        self.assertEqual((list(count_kept() - before), is_active(1)), ([0, 2, 2, 0], True))
        self.unload()
        self.assertEqual((list(count_kept() - before), is_active(1)), ([0, 0, 0, 0], False))

    def test_constants_are_uploaded_once_and_go_with_the_library(self):
        weights, before = np.arange(1 << 14, dtype=np.float32), count_kept()
        text = f"""func.func @main(%x: tensor<8192xf32>) -> tensor<8192xf32> {{
          %all = arith.constant dense<"0x{weights.tobytes().hex()}"> : tensor<16384xf32>
          %odd = tensor.extract_slice %all[1] [8192] [2] : tensor<16384xf32> to tensor<8192xf32>
          %0 = arith.addf %x, %odd : tensor<8192xf32>
          return %0 : tensor<8192xf32>
        }}"""
        self.library, x = Library(text, EMULATED), weights[:8192]
        found, (result,) = self.library.count([x], [x])
        compare(result, x + weights[1::2])
        self.assertEqual(found.transfers, (0, 0, 0))
        self.assertEqual(list(count_kept() - before)[:2], [1, 1])
        self.unload()
        self.assertEqual(list(count_kept() - before)[:2], [0, 0])

    def test_the_default_runs_on_a_t4_and_the_compilers_log_is_kept(self):
        set_arch = emulator().driver.voxEmulatorSetArch
        set_arch(ctypes.c_int64(75))
        self.addCleanup(set_arch, ctypes.c_int64(1000))
        self.call()
        self.library = Library(TWO_KERNELS, EMULATED, "--gpu-arch=sm_90")
        self.refuses(r"don't load: .* \(CUDA error 218\): vox_kernel\w* is for sm_90, but .* sm_75")

    def test_a_window_that_can_fill_shared_memory(self):
        text = (Path(__file__).parent / "Inputs" / "full_shared_memory.mlir").read_text()
        x = np.random.default_rng(0).random((1, 7, 95, 128, 1), np.float32)
        mean = x[:, :, ::2, ::127].mean(keepdims=True)
        compare(Library(text, EMULATED).run([x], [mean])[0], mean, 2e-5)

    def test_an_empty_batch_launches_no_empty_grid(self):
        self.assertEqual(self.library.run([X[:0]], [X])[0].shape, (0, 4, 4, 4, 4))

    def refuses(self, message):
        self.addCleanup(emulator().call, "cuDevicePrimaryCtxReset_v2", 0)
        before = counts()[0]
        with self.assertRaisesRegex(VoxError, message):
            self.call()
        self.assertEqual(counts()[0], before)

    def test_tensors_in_the_wrong_place(self):
        self.results[0].device_id = 1
        self.refuses(r"results\[0\] must be on GPU 0, but is on GPU 1")
        self.args[0].device_id = self.results[0].device_id = 7
        self.refuses("cuDeviceGet failed: there is no such device")
        self.args = views([X])
        self.refuses(r"args\[0\] must be on the GPU")

    def test_host_memory_is_not_device_memory(self):
        self.args[0].data = X.ctypes.data
        self.refuses("cuLaunchKernel failed: an access is outside device memory")

    def test_an_access_past_the_end(self):
        self.results[0].byte_offset = 4
        self.refuses("outside device memory")
        # As on a card, the fault stays with its context.
        self.results[0].byte_offset = 0
        self.refuses("outside device memory")
        emulator().call("cuDevicePrimaryCtxReset_v2", 0)
        self.call()

    def test_out_of_device_memory(self):
        self.args[0].shape[0] = self.results[0].shape[0] = 1 << 32
        self.results[0].data += 1 << 50
        self.refuses("cuMemAllocFromPoolAsync failed: out of memory")

    @unittest.skipIf(ctypes.util.find_library("cuda"), "there is a driver")
    def test_no_driver(self):
        self.library = Library(TWO_KERNELS, "--target=cuda")
        self.refuses("there is no usable CUDA driver: libcuda.so.1")


class Placement(unittest.TestCase):
    def test_the_host_reads_and_writes_elements_and_runs_what_no_kernel_can(self):
        text = """
        func.func @main(%x: tensor<2x3xf32>, %at: index {vox.host}) -> (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>) {
          %c1 = arith.constant 1 : index
          %e = tensor.extract %x[%c1, %at] : tensor<2x3xf32>
          %y = tensor.insert %e into %x[%c1, %c1] : tensor<2x3xf32>
          %row = tensor.extract_slice %y[1, 0] [1, 3] [1, 1] : tensor<2x3xf32> to tensor<3xf32>
          %init = tensor.empty() : tensor<3xf32>
          %a, %b = linalg.generic {iterator_types = ["parallel"], indexing_maps = [
              affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (2 - i)>]}
              ins(%row : tensor<3xf32>) outs(%init, %init : tensor<3xf32>, tensor<3xf32>) {
          ^bb0(%v: f32, %p: f32, %q: f32):
            %n = arith.negf %v : f32
            linalg.yield %v, %n : f32, f32
          } -> (tensor<3xf32>, tensor<3xf32>)
          return %y, %a, %b : tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>
        }"""
        y = np.float32([[0, 1, 2], [3, 5, 5]])
        check(text, [np.float32([[0, 1, 2], [3, 4, 5]]), np.array(2)], [y, y[1], -y[1, ::-1]])


class Arithmetic(unittest.TestCase):
    def test_a_fused_multiply_add_rounds_once(self):
        text = """func.func @main(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
          %0 = math.fma %x, %x, %y : tensor<4xf32>
          return %0 : tensor<4xf32>
        }"""
        x = np.full(4, 1 + 2**-12, np.float32)
        compare(Library(text, EMULATED).run([x, -(x * x)], [x])[0], np.full_like(x, 2**-24))


@mock.patch.dict(os.environ, CUDA_HOME="/nonexistent")
class WithoutLibdevice(unittest.TestCase):
    TEXT = """func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
      %0 = math.NAME %x : tensor<?xf32>
      return %0 : tensor<?xf32>
    }"""

    def test_f32_is_approximated(self):
        x = np.linspace(0.05, 0.95, 19, dtype=np.float32)
        for name in [
            "exp",
            "expm1",
            "log",
            "log1p",
            "sin",
            "cos",
            "tan",
            "tanh",
            "asin",
            "atan",
            "sinh",
            "atanh",
            "sqrt",
        ]:
            library = Library(self.TEXT.replace("NAME", name), EMULATED)
            compare(library.run([x], [x])[0], getattr(np, name)(x), 2e-5)

    def test_f64_is_an_error(self):
        with self.assertRaisesRegex(VoxError, "2:12: error: .*'f64' needs CUDA's libdevice"):
            Library(self.TEXT.replace("NAME", "exp").replace("f32", "f64"), "--target=cuda")


unittest.main()
