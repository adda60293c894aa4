# RUN: %python %s
"""Calls that are captured in a CUDA graph."""

import ctypes
import unittest
from ctypes import byref, c_void_p

import numpy as np
from library import Library, Strings, VoxCall, VoxError, compare, counting, emulator, views

device = emulator()
WEIGHTS = np.arange(6, dtype=np.float32).reshape(2, 3) ** 2
# It has a constant and an intermediate.
SCALE = f"""func.func @main(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {{
  %weights = arith.constant dense<{WEIGHTS.tolist()}> : tensor<2x3xf32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %y = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %x) -> tensor<2x3xf32> {{
    %next = arith.mulf %t, %weights : tensor<2x3xf32>
    scf.yield %next : tensor<2x3xf32>
  }}
  return %y : tensor<2x3xf32>
}}"""
DECODE = """func.func @main(%s: tensor<?x!vox.string>) -> tensor<?x1xi16> {
  %0 = vox.decode_raw %s : tensor<?x!vox.string> -> tensor<?x1xi16>
  return %0 : tensor<?x1xi16>
}"""


def write(tensor, array):
    device.call("cuMemcpyHtoDAsync_v2", tensor.data, array.ctypes.data, array.nbytes, None)


def read(tensor, like):
    array = np.empty_like(like)
    device.call("cuMemcpyDtoHAsync_v2", array.ctypes.data, tensor.data, array.nbytes, None)
    return array


class Graphs(unittest.TestCase):
    def setUp(self):
        self.stream = c_void_p()
        device.call("cuStreamCreate", byref(self.stream), 0)
        self.addCleanup(device.call, "cuStreamDestroy_v2", self.stream)

    def capture(self, work):
        """Returns a function that replays the work. The mode is the strictest."""
        graph, instance = c_void_p(), c_void_p()
        device.call("cuStreamBeginCapture_v2", self.stream, 0)
        try:
            work()
        finally:
            device.call("cuStreamEndCapture", self.stream, byref(graph))
        device.call("cuGraphInstantiateWithFlags", byref(instance), graph, 0)
        device.call("cuGraphDestroy", graph)
        self.addCleanup(device.call, "cuGraphExecDestroy", instance)
        return lambda: device.call("cuGraphLaunch", instance, self.stream)

    def capture_call(self, text, args, result):
        """The call is the library's first. Returns the replay, and the result's tensor."""
        library = Library(text, "--target=cuda-emulated")
        results = library.place([result], [True], True)

        def work():
            call = VoxCall(ctypes.sizeof(VoxCall), stream=self.stream)
            if library.symbols.vox_main(args, results, byref(call)):
                raise VoxError(call.error.decode())

        return self.capture(work), results[0]

    def test_constants_intermediates_and_a_strided_argument(self):
        args = views([WEIGHTS])
        device.allocate(args[0], WEIGHTS.nbytes)
        args[0].strides = (ctypes.c_int64 * 2)(1, 2)
        replay, result = self.capture_call(SCALE, args, np.zeros_like(WEIGHTS))
        self.assertFalse(read(result, WEIGHTS).any())
        for seed in range(2):
            x = np.random.default_rng(seed).integers(9, size=(3, 2)).astype(np.float32)
            write(args[0], x)
            with counting() as counts:
                replay()
            self.assertEqual(counts.transfers, (0, 0, 0))
            compare(read(result, WEIGHTS), x.T * WEIGHTS**3)

    def capture_strings(self, count, places):
        """Also returns the offsets, and the tensor of the data."""
        parts = Strings([b"ab"] * count).parts()
        args = views(parts)
        for tensor, part, moves in zip(args, parts, places):
            if moves:
                device.upload(tensor, part)
        return *self.capture_call(DECODE, args, np.zeros((count, 1), np.int16)), parts, args[2]

    def test_the_graph_keeps_the_offsets_that_the_host_had(self):
        replay, result, (begins, ends, data), on_device = self.capture_strings(1200, [0, 0, 1])
        data = np.random.default_rng(0).integers(256, size=data.size, dtype=np.uint8)
        expected = data[begins[:, None] + [0, 1]].view("<i2")
        begins[:] = ends[:] = 1 << 40
        write(on_device, data)
        replay()
        compare(read(result, expected), expected)

    def test_a_wait_is_refused_and_spoils_nothing(self):
        with self.assertRaisesRegex(VoxError, "can't be captured in a graph: it waits for a value"):
            self.capture_strings(2, [1, 1, 1])

    def test_a_huge_upload_is_refused(self):
        count = 1 << 18
        parts = [np.zeros(count, np.int64), np.full(count, 2), np.zeros(2, np.uint8)]
        args = views(parts)
        device.upload(args[2], parts[2])
        with self.assertRaisesRegex(VoxError, "can't be captured .* uploads 2097152 bytes"):
            self.capture_call(DECODE, args, np.zeros((count, 1), np.int16))

    def test_the_emulator_reads_the_host_at_each_replay(self):
        source, tensor = np.zeros(1, np.int64), views([WEIGHTS])[0]
        device.allocate(tensor, 8)
        copy = "cuMemcpyHtoDAsync_v2", tensor.data, source.ctypes.data, 8, self.stream
        replay = self.capture(lambda: device.call(*copy))
        source[0] = 7
        replay()
        self.assertEqual(read(tensor, source), 7)

    def test_the_emulator_forbids_what_cuda_does(self):
        for call in [
            ("cuStreamSynchronize", self.stream),
            ("cuCtxSynchronize",),
            ("cuMemAlloc_v2", byref(c_void_p()), 8),
            ("cuMemcpyDtoDAsync_v2", 0, 0, 0, None),
        ]:
            with self.assertRaisesRegex(VoxError, "cuStreamEndCapture failed .* 901"):
                self.capture(lambda call=call: device.call(*call))


unittest.main()
