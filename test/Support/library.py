"""Compiles programs with vox-compile, and calls them through the C ABI."""

import contextlib
import ctypes
import functools
import mmap
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import ml_dtypes
import numpy as np

DTYPES = {
    "i1": np.bool_,
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    "bf16": ml_dtypes.bfloat16,
    "complex<f32>": np.complex64,
    "complex<f64>": np.complex128,
}
DTYPES = {name: np.dtype(dtype) for name, dtype in DTYPES.items()}
TYPE_NAMES = {dtype: name for name, dtype in DTYPES.items()}
CODES = {"i": 0, "u": 1, "f": 2, "V": 4, "c": 5, "b": 6}
POISON = 0xA5
EMULATOR = "libVoxCudaEmulator.so"
TARGETS = ["cpu", "reference", "cuda-emulated"]
LIBC = ctypes.CDLL(None)


class DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class VoxCall(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_uint32),
        ("threads", ctypes.c_int32),
        ("stream", ctypes.c_void_p),
        ("error", ctypes.c_char * 256),
    )


class Counts(ctypes.Structure):
    """What the emulator counts. lib/Runtime/Emulator/Counts.h defines each."""

    _fields_ = tuple(
        (name, ctypes.c_int64)
        for name in (
            "launches",
            "l2_bytes",
            "compulsory_bytes",
            "loaded_bytes",
            "wide_loaded_bytes",
            "wavefronts",
            "ideal_wavefronts",
            "uploaded_bytes",
            "downloaded_bytes",
            "waits",
        )
    )

    @property
    def l2_ratio(self):
        return self.l2_bytes / self.compulsory_bytes

    @property
    def wide_share(self):
        return self.wide_loaded_bytes / self.loaded_bytes

    @property
    def bank_ratio(self):
        """1 if shared memory has no conflicts, or isn't used."""
        return self.wavefronts / self.ideal_wavefronts if self.wavefronts else 1

    @property
    def transfers(self):
        return self.uploaded_bytes, self.downloaded_bytes, self.waits


class VoxError(Exception):
    pass


@dataclass
class Strings:
    """A string argument."""

    items: list
    shape: tuple = (-1,)

    def parts(self):
        """Begins, ends and data. The strings lie out of order, with gaps."""
        data, begins = b"", []
        for item in reversed(self.items):
            data += b"\xff" if data else b""
            begins.insert(0, len(data))
            data += item
        ends = [begin + len(item) for begin, item in zip(begins, self.items)]
        offsets = [np.array(part, np.int64).reshape(self.shape) for part in (begins, ends)]
        return [*offsets, np.frombuffer(data, np.uint8)]


def guarded(shape, dtype, at_end):
    """A poisoned array with a page that can't be touched right after it, or before it."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    room = -(-size // mmap.PAGESIZE) * mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, room + 2 * mmap.PAGESIZE), np.uint8)
    memory[:] = POISON
    for offset in (0, mmap.PAGESIZE + room):
        LIBC.mprotect(ctypes.c_void_p(memory.ctypes.data + offset), mmap.PAGESIZE, 0)
    start = mmap.PAGESIZE + (room - size if at_end else 0)
    return memory[start : start + size].view(dtype).reshape(shape)


def view(array):
    shape = (ctypes.c_int64 * array.ndim)(*array.shape)
    code = CODES[array.dtype.kind]
    return DLTensor(array.ctypes.data, 1, 0, array.ndim, code, 8 * array.itemsize, 1, shape)


def views(arrays):
    return (DLTensor * len(arrays))(*map(view, arrays))


class Device:
    """A GPU or the emulator, through the driver API. The primary context becomes current."""

    def __init__(self, library):
        self.driver = ctypes.CDLL(str(library))
        context = ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxPushCurrent_v2", context)

    def call(self, name, *arguments):
        widened = [ctypes.c_uint64(a) if isinstance(a, int) else a for a in arguments]
        if error := self.driver[name](*widened):
            raise VoxError(f"{name} failed with CUDA error {error}")

    def allocate(self, tensor, size, offset=0):
        """Moves a DLTensor to new memory, `offset` bytes into it."""
        memory = ctypes.c_uint64()
        self.call("cuMemAllocAsync", ctypes.byref(memory), max(size + offset, 1), None)
        tensor.data, tensor.byte_offset, tensor.device_type = memory.value, offset, 2

    def upload(self, tensor, array, offset=0):
        self.allocate(tensor, array.nbytes, offset)
        if array.size:
            self.call(
                "cuMemcpyHtoDAsync_v2", tensor.data + offset, array.ctypes.data, array.nbytes, 0
            )

    def download(self, tensor, array):
        """Also frees the memory."""
        if array.size:
            source = tensor.data + tensor.byte_offset
            self.call("cuMemcpyDtoHAsync_v2", array.ctypes.data, source, array.nbytes, None)
        self.call("cuMemFreeAsync", tensor.data, None)
        self.call("cuStreamSynchronize", None)


@functools.cache
def emulator():
    return Device(Path(shutil.which("vox-compile")).parents[1] / "lib" / EMULATOR)


@contextlib.contextmanager
def counting():
    """Gives the Counts of what the emulator does inside, which are filled in at the end."""
    counts = Counts()
    emulator().driver.voxEmulatorStartCounting()
    try:
        yield counts
    finally:
        emulator().driver.voxEmulatorStopCounting(ctypes.byref(counts))


class Library:
    def __init__(self, text, *flags):
        with tempfile.TemporaryDirectory() as folder:
            source, library = Path(folder, "program.mlir"), Path(folder, "program.so")
            source.write_text(text)
            command = ["vox-compile", source, "-o", library, "--header", "-", *flags]
            run = subprocess.run(command, capture_output=True, text=True, check=False)
            if run.returncode:
                raise VoxError(f"vox-compile exited with {run.returncode}: {run.stderr}")
            self.remarks = run.stderr
            self.load(
                library, run.stdout, emulator() if "--target=cuda-emulated" in flags else None
            )

    @classmethod
    def open(cls, path, device):
        """A library that has been compiled already, with its header beside it."""
        library = cls.__new__(cls)
        library.load(path, path.with_suffix(".h").read_text(), device)
        return library

    def load(self, path, header, device):
        self.symbols, self.device = ctypes.CDLL(str(path)), device
        self.comments = {text.split()[0]: text for text in header.split("/* @")[1:]}
        # For each argument of a function, and then each result.
        self.places = {
            name: [place == "GPU" for place in re.findall(r"on the (.PU)$", text, re.M)]
            for name, text in self.comments.items()
        }

    @property
    def on_device(self):
        return self.places["main"]

    def call(self, symbol, args, results, threads=0):
        call = VoxCall(ctypes.sizeof(VoxCall), threads)
        if getattr(self.symbols, symbol)(args, results, ctypes.byref(call)):
            raise VoxError(call.error.decode())

    def place(self, arrays, on_device, is_aligned):
        tensors = views(arrays)
        for tensor, array, moves in zip(tensors, arrays, on_device):
            if moves:
                self.device.upload(tensor, array, 0 if is_aligned else array.itemsize)
        return tensors

    def run(self, arguments, like, threads=0, at_end=True, function="main", call=None):
        """Runs a function. Its results have the ranks and types of the arrays in `like`.

        On a device, tensors that aren't `at_end` are aligned only to their elements.
        `call` stands in for the method of that name, once the results are allocated.
        """
        arrays, places = [], self.places[function]
        for argument in arguments:
            for part in argument.parts() if isinstance(argument, Strings) else [argument]:
                arrays.append(guarded(part.shape, part.dtype, at_end))
                arrays[-1][...] = part
        originals = [array.tobytes() for array in arrays]
        args, shapes = self.place(arrays, places, at_end), views(like)
        self.call(f"vox_{function}_shapes", args, shapes)
        results = [guarded(t.shape[: t.ndim], a.dtype, at_end) for t, a in zip(shapes, like)]
        outputs = self.place(results, places[len(arrays) :], at_end)
        (call or self.call)(f"vox_{function}", args, outputs, threads)
        for tensor, array, on_device in zip([*args, *outputs], arrays + results, places):
            if on_device:
                self.device.download(tensor, array)
        assert originals == [array.tobytes() for array in arrays], "an argument was overwritten"
        return results

    def count(self, arguments, like, **options):
        """Like `run`, but returns the Counts of an emulated call, and then the results."""
        found = []

        def call(*operands):
            with counting() as counts:
                self.call(*operands)
            found.append(counts)
            # The first call also uploads the constants.
            if any(counts.transfers) and len(found) == 1:
                call(*operands)

        results = self.run(arguments, like, call=call, **options)
        return found[-1], results


TOLERANCE = {"f16": 2e-3, "bf16": 1.6e-2, "f32": 2e-5, "f64": 1e-12}


def compare(got, expected, tolerance=0):
    """Bit for bit, or within `tolerance` of the largest finite magnitude."""
    assert got.shape == expected.shape, f"shape {got.shape}, expected {expected.shape}"
    if tolerance:
        got, expected = got.astype(np.float64), expected.astype(np.float64)
        scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
        np.testing.assert_allclose(got, expected, 0, tolerance * scale)
    elif got.tobytes() != expected.tobytes():
        np.testing.assert_array_equal(got, expected)
        raise AssertionError("the values are equal, but their bits differ")


def check(text, arguments, expected, tolerance=0):
    """Runs a program on each target, and compares its results with `expected`."""
    for target in TARGETS:
        results = Library(text, f"--target={target}").run(arguments, expected)
        for got, want in zip(results, expected):
            compare(got, want, tolerance)
