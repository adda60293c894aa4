"""Calls of a case's library on buffers that stay on the GPU, directly or from a graph."""

import contextlib
import ctypes
import functools
import lzma
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import folder
from batches import Batch
from library import POISON, Device, DLTensor, Library, VoxCall, VoxError, views
from steps import Array, split_strings

NON_BLOCKING = 1
# The strictest mode: any thread's call that is unsafe during a capture is an error.
CAPTURE_GLOBALLY = 0


@functools.cache
def get_device() -> Device:
    return Device(folder.DRIVER)


def open_library(name: str) -> Library:
    with tempfile.TemporaryDirectory() as unpacked:
        path = Path(unpacked, "program.so")
        path.write_bytes(lzma.decompress((folder.ROOT / f"{name}.so.xz").read_bytes()))
        shutil.copy(folder.ROOT / f"{name}.h", path.with_suffix(".h"))
        return Library.open(path, get_device())


def wait(stream: ctypes.c_void_p | None = None) -> None:
    get_device().call("cuStreamSynchronize", stream)


class Launch:
    """A library with its arguments and results. Closing `stack` frees them."""

    def __init__(self, batch: Batch, stack: contextlib.ExitStack, all_on_gpu: bool = False) -> None:
        self.batch, self.stack, self.device = batch, stack, get_device()
        function = "main_vjp" if batch.case.is_gradient else "main"
        library = open_library(f"cases/{batch.case.name}")
        self.function = library.symbols[f"vox_{function}"]
        self.is_swapped = False
        self.arrays, self.outputs = self.make_arguments(), batch.empty_results()
        self.args, self.results = views(self.arrays), views(self.outputs)
        self.on_gpu = []
        tensors = zip([*self.args, *self.results], self.arrays + self.outputs)
        for (tensor, array), is_on_gpu in zip(tensors, library.places[function], strict=True):
            if is_on_gpu or all_on_gpu:
                self.device.allocate(tensor, array.nbytes)
                stack.callback(self.device.call, "cuMemFreeAsync", tensor.data, None)
                self.on_gpu.append((tensor, array))
        self.upload()

    def make_arguments(self) -> list[Array]:
        inputs = self.batch.inputs(self.is_swapped)
        return split_strings(inputs[0]) if self.batch.case.string_words else inputs

    def upload(self) -> None:
        """Also poisons the results, so that a call which writes nothing can't pass."""
        for y in self.outputs:
            y.view("uint8").fill(POISON)
        for tensor, x in self.on_gpu:
            self.device.call("cuMemcpyHtoDAsync_v2", tensor.data, x.ctypes.data, x.nbytes, None)
        wait()

    def swap_input(self) -> None:
        """Puts other values in the GPU's buffers, and clears the host's: no replay reads those."""
        self.is_swapped = not self.is_swapped
        for tensor, array, values in zip(self.args, self.arrays, self.make_arguments()):
            array[...] = 0 if tensor.data == array.ctypes.data else values
        self.upload()

    def check(self, only_ends: bool = False) -> None:
        for tensor, y in zip(self.results, self.outputs):
            self.device.call("cuMemcpyDtoHAsync_v2", y.ctypes.data, tensor.data, y.nbytes, None)
        wait()
        self.batch.check(self.outputs, is_swapped=self.is_swapped, only_ends=only_ends)

    def bind(self, stream: ctypes.c_void_p | None = None) -> Callable[[], None]:
        call = VoxCall(ctypes.sizeof(VoxCall), 0, stream)
        arguments = self.args, self.results, ctypes.byref(call)

        def start() -> None:
            if self.function(*arguments):
                raise VoxError(call.error.decode())

        return start

    def create_stream(self) -> ctypes.c_void_p:
        stream = ctypes.c_void_p()
        self.device.call("cuStreamCreate", ctypes.byref(stream), NON_BLOCKING)
        self.stack.callback(self.device.call, "cuStreamDestroy_v2", stream)
        return stream

    def capture(self, stream: ctypes.c_void_p) -> Callable[[], None]:
        """Returns a function that replays one call. As is usual, a plain call comes first."""
        start, graph, executable = self.bind(stream), ctypes.c_void_p(), ctypes.c_void_p()
        start()
        self.device.call("cuCtxSynchronize")
        self.device.call("cuStreamBeginCapture_v2", stream, CAPTURE_GLOBALLY)
        start()
        self.device.call("cuStreamEndCapture", stream, ctypes.byref(graph))
        self.device.call("cuGraphInstantiateWithFlags", ctypes.byref(executable), graph, 0)
        self.stack.callback(self.device.call, "cuGraphExecDestroy", executable)
        self.device.call("cuGraphDestroy", graph)
        return functools.partial(self.device.call, "cuGraphLaunch", executable, stream)


def bind_copy(size: int, stack: contextlib.ExitStack) -> Callable[[], None]:
    """A copy that reads and writes `size` bytes in all."""
    device, ends = get_device(), (DLTensor(), DLTensor())
    for end in ends:
        device.allocate(end, size // 2)
        stack.callback(device.call, "cuMemFreeAsync", end.data, None)
    to, source = (end.data for end in ends)
    return functools.partial(device.call, "cuMemcpyDtoDAsync_v2", to, source, size // 2, None)


def wait_until_idle() -> None:
    """Processes share a GPU in slices of a millisecond or more, so while another has work queued,
    even a tiny copy takes that long. This returns once several in a row have not."""
    quick_seconds, enough = 5e-4, 20
    with contextlib.ExitStack() as stack:
        copy, in_a_row = bind_copy(1024, stack), 0
        while in_a_row < enough:
            start = time.perf_counter()
            copy()
            wait()
            in_a_row = in_a_row + 1 if time.perf_counter() - start < quick_seconds else 0
