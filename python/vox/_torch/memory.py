"""Runs a program on the memory of plain tensors.

This is below autograd and the dispatcher. The tensors reach the compiled code through DLPack.
"""

import ctypes
import functools
import math
from collections.abc import Sequence
from typing import Any

import torch
from torch.utils.dlpack import to_dlpack

from .. import _derive, _native
from .._program import CPU, Program, Target
from .._settings import is_forked
from .._types import ELEMENTS, STRING, Shape, get_name
from .sizes import infer_shapes

DTYPES = {dtype: getattr(torch, get_name(dtype)) for dtype in ELEMENTS if dtype is not STRING}
CUDA_BACK_END = "cuda"
_HOST = torch.device("cpu")


def _find_openmp() -> int:
    """Returns the address of the function that runs on PyTorch's own threads, or 0."""
    function = getattr(ctypes.CDLL(torch._C.__file__), "GOMP_parallel", None)
    return ctypes.cast(function, ctypes.c_void_p).value or 0 if function else 0


_openmp = _find_openmp()


def find_device(arrays: Sequence[Any]) -> torch.device:
    """As in PyTorch, a scalar on the CPU goes with tensors on any device."""
    tensors = [array for array in arrays if isinstance(array, torch.Tensor)]
    devices = {tensor.device for tensor in tensors if tensor.ndim or not tensor.is_cpu}
    if len(devices) > 1:
        names = " and ".join(sorted(map(str, devices)))
        raise ValueError(f"the tensors must be on one device, but are on {names}")
    return devices.pop() if devices else _HOST


@functools.cache
def get_target(device: torch.device) -> Target:
    if device.type in ("cpu", "meta"):
        return CPU
    if device.type != "cuda" or torch.version.hip:
        raise TypeError(f"Vox runs on the CPU and on CUDA, but a tensor is on {device}")
    # A newer card compiles the kernels for itself.
    major, minor = min(torch.cuda.get_device_capability(device), (8, 0))
    return CUDA_BACK_END, f"sm_{major}{minor}"


def require_dense(tensor: torch.Tensor) -> None:
    if tensor.layout != torch.strided or tensor.is_nested:
        kind = "nested" if tensor.is_nested else str(tensor.layout)
        raise TypeError(f"Vox takes only dense tensors, but this one is {kind}")


def _is_lazy(tensor: torch.Tensor) -> bool:
    """Whether a flag, and not the memory, says what the elements are."""
    return bool(tensor.is_neg() or tensor.is_conj() or tensor._is_zerotensor())


def can_write(out: torch.Tensor, tensors: Sequence[torch.Tensor]) -> bool:
    def get_span(tensor: torch.Tensor) -> range:
        storage = tensor.untyped_storage()
        return range(storage.data_ptr(), storage.data_ptr() + storage.nbytes())

    own = get_span(out)
    is_apart = all(s.stop <= own.start or own.stop <= s.start for s in map(get_span, tensors))
    return is_apart and all(x.is_contiguous() for x in (out, *tensors)) and not _is_lazy(out)


def _as_stored(
    program: Program, tensors: Sequence[torch.Tensor]
) -> tuple[Program, list[torch.Tensor]]:
    """Returns views of the arguments as they lie in memory, and a program that reads those."""
    views, layouts = [], []
    for tensor in tensors:
        if _is_lazy(tensor):
            tensor = torch.empty(tensor.shape, dtype=tensor.dtype, device=tensor.device).copy_(
                tensor
            )
        order = _derive.find_order(tensor.shape, tensor.stride())
        views.append(tensor.permute(order) if order else tensor)
        layouts.append(_derive.Layout(order))
    return _derive.with_layouts(program, tuple(layouts)), views


def _allocate(shape: Shape, dtype: torch.dtype, device: torch.device) -> torch.Tensor:
    size = math.prod(shape) * dtype.itemsize
    if size < _native.MIN_POOLED_BYTES or device is not _HOST:
        return torch.empty(size=shape, dtype=dtype, device=device)
    # Unlike a view, this may be changed in place after an autograd.Function has returned it.
    return torch.frombuffer(_native.PooledBuffer(size), dtype=dtype).resize_(shape)


def run(
    program: Program, tensors: Sequence[torch.Tensor], results: list[torch.Tensor] | None = None
) -> list[torch.Tensor]:
    """Returns the results, which are new unless they are given. Then all must be contiguous."""
    is_on_host = is_row_major = True
    for tensor in tensors:
        require_dense(tensor)
        is_on_host &= tensor.is_cpu
        is_row_major &= tensor.is_contiguous() and not _is_lazy(tensor)
    if not is_on_host and find_device(tensors).type == "meta":
        return allocate_abstract(program, tensors)
    if not is_row_major:
        program, tensors = _as_stored(program, tensors)
    if is_on_host:
        device, stream, executable = _HOST, 0, program.compile(CPU).executable
    else:
        device = find_device(tensors)
        stream = torch.cuda.current_stream(device).cuda_stream
        executable, places = program.compile(get_target(device))
        tensors = [x.to(_HOST if on_host else device) for x, on_host in zip(tensors, places)]
    args: list[object] = list(map(to_dlpack, tensors))
    if results is None:
        shapes = program.result_shapes or _native.get_shapes(executable, args, stream)
        results = [_allocate(s, DTYPES[t.dtype], device) for s, t in zip(shapes, program.results)]
    outputs: list[object] = list(map(to_dlpack, results))
    # After a fork, OpenMP would wait for threads that are gone.
    openmp = 0 if is_forked() else _openmp
    _native.run(executable, args, outputs, stream, torch.get_num_threads(), openmp)
    for result, axes in zip(results, program.transpositions):
        # A view would not do, for the reason that `_allocate` gives.
        if axes:
            result.as_strided_([result.size(i) for i in axes], [result.stride(i) for i in axes])
    return results


def allocate_abstract(program: Program, tensors: Sequence[torch.Tensor]) -> list[torch.Tensor]:
    """Returns the results for tensors that have no data."""
    device = find_device(tensors)
    shapes = infer_shapes(program, [x.shape for x in tensors], get_target(device))
    types = zip(shapes, program.results)
    return [torch.empty(shape, dtype=DTYPES[t.dtype], device=device) for shape, t in types]
