"""Vox itself and the memory limit, behind the same interface as the other libraries."""

import ctypes
import functools
import itertools
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from spelling import Case, Peer, Way
from steps import Array, split_strings

DLTENSOR_BYTES = 48


class VoxCall(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_uint32),
        ("threads", ctypes.c_int32),
        ("stream", ctypes.c_void_p),
        ("error", ctypes.c_char * 256),
    )


def build_library(*command: str | Path) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*command, "-o", f"{folder}/library.so"], check=True)
        return ctypes.CDLL(f"{folder}/library.so")


def describe(capsules: Sequence[object]) -> bytes:
    """An array of the DLTensors that DLPack's capsules start with."""
    unwrap = ctypes.pythonapi.PyCapsule_GetPointer
    unwrap.restype, unwrap.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
    return b"".join(ctypes.string_at(unwrap(c, b"dltensor"), DLTENSOR_BYTES) for c in capsules)


def copy_into_line(array: Array, offset: int) -> Array:
    """A copy that starts `offset` bytes into a cache line."""
    memory = np.empty(array.nbytes + 64, np.uint8)
    start = (offset - memory.ctypes.data) % 64
    copy = memory[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


class Vox(Peer):
    """Calls a compiled library on buffers that are aligned to 16 bytes, as NumPy's large ones are.

    NumPy's own would fall on a cache line now and then, and be faster by chance.
    """

    allocates_results = False

    def commands(self, case: Case) -> list[list[str | Path]]:
        return [[case.source, "--with-results"] if case.is_gradient else [case.source]]

    def spell(self, case: Case) -> Iterator[Way]:
        for arguments in self.commands(case):
            yield functools.partial(build_library, "vox-compile", *arguments)

    def prepare(self, way: Way, case: Case, inputs: Sequence[Array]) -> Callable[[], object]:
        library, call = way(), VoxCall(ctypes.sizeof(VoxCall))
        inputs = [copy_into_line(x, 16) for x in inputs]
        results = tuple(copy_into_line(np.zeros_like(y), 16) for y in self.expected)
        arrays = split_strings(inputs[0]) if case.string_words else inputs
        capsules = [[x.__dlpack__() for x in part] for part in (arrays, results)]
        tensors = [*map(describe, capsules), ctypes.byref(call)]
        function = library.vox_main_vjp if case.is_gradient else library.vox_main

        def run(_keep_alive: object = capsules) -> object:
            if function(*tensors):
                raise RuntimeError(call.error.decode())
            return results

        return run


class VoxWithStaticSizes(Vox):
    def commands(self, case: Case) -> list[list[str | Path]]:
        sizes = f"--arg-shapes={'x'.join(map(str, case.shape))}"
        return (
            [[case.source, sizes]]
            if case.source.parent.name == "workloads" and "?" in case.source.read_text()
            else []
        )


class VoxFromTensorFlow(Vox):
    def commands(self, case: Case) -> list[list[str | Path]]:
        exported = case.source.with_suffix(".tf.mlir")
        return [[exported]] if exported.exists() else []


class Limit(Peer):
    """Moves as many bytes as a program has to, and computes nothing."""

    computes = allocates_results = False

    def __init__(self) -> None:
        flags = ["-O3", "-march=native", "-fopenmp", "-shared", "-fPIC"]
        self.stream = build_library("clang-22", *flags, Path(__file__).with_name("stream.c")).stream
        self.stream.argtypes = (ctypes.c_void_p, ctypes.c_int64) * 2 + (ctypes.c_int,) * 3

    def spell(self, case: Case) -> Iterator[Way]:
        streams, bypasses, lines_ahead = (1, 4), (False, True), (0, 32)
        for choice in itertools.product(streams, bypasses, lines_ahead):
            yield functools.partial(tuple, choice)

    def prepare(self, way: Way, case: Case, inputs: Sequence[Array]) -> Callable[[], object]:
        sizes = case.bytes_read(inputs), sum(y.nbytes for y in self.expected)
        buffers, arguments = [copy_into_line(np.ones(max(n, 64), np.uint8), 0) for n in sizes], []
        for buffer, size in zip(buffers, sizes):
            arguments += [buffer.ctypes.data, size // 64]
        arguments += way()
        return lambda: (self.stream(*arguments), buffers)
