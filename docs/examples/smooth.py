"""Calls smooth.mlir on NumPy arrays: python3 smooth.py ./libsmooth.so"""

import ctypes
import sys

import numpy as np
from numpy.typing import NDArray

Volume = NDArray[np.float32]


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


def view(array: Volume) -> DLTensor:
    """Describes a row-major array of float32, without copying it."""
    cpu, floating = 1, 2
    shape = (ctypes.c_int64 * array.ndim)(*array.shape)
    return DLTensor(array.ctypes.data, cpu, 0, array.ndim, floating, 32, 1, shape)


def call(library: ctypes.CDLL, name: str, argument: DLTensor, result: DLTensor) -> None:
    state = VoxCall(ctypes.sizeof(VoxCall))
    if library[name](ctypes.byref(argument), ctypes.byref(result), ctypes.byref(state)):
        raise ValueError(state.error.decode())


def smooth(library: ctypes.CDLL, volume: Volume) -> Volume:
    volume = np.ascontiguousarray(volume, np.float32)
    sizes = DLTensor(ndim=5, shape=(ctypes.c_int64 * 5)())
    call(library, "vox_smooth_shapes", view(volume), sizes)
    means = np.empty(sizes.shape[:5], np.float32)
    call(library, "vox_smooth", view(volume), view(means))
    return means


if __name__ == "__main__":
    ramp = np.arange(45, dtype=np.float32).reshape(1, 3, 3, 5, 1)
    print(*smooth(ctypes.CDLL(sys.argv[1]), ramp).ravel(), sep="\n")
