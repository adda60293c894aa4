"""Calls on PyTorch's tensors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from .._numpy import check_out
from .._program import Program, Target
from .._types import BFLOAT16, DType, Type, as_dtype, to_numpy_dtype
from . import autograd, memory

NAME = "PyTorch"


def get_dtype(array: Any) -> DType:
    memory.require_dense(array)
    try:
        return as_dtype(array.dtype)
    except TypeError:
        raise TypeError(f"Vox has no arrays of {array.dtype}") from None


def get_target(arrays: Sequence[Any]) -> Target:
    return memory.get_target(memory.find_device(arrays))


def to_constant(array: Any) -> np.ndarray[Any, Any]:
    if array.requires_grad or not autograd.is_plain([array]):
        raise TypeError("a jitted function closes over a tensor that needs a gradient; pass it in")
    tensor = array.resolve_conj().resolve_neg().cpu()
    if tensor.dtype == torch.bfloat16:
        return np.asarray(tensor.view(torch.int16).numpy()).view(BFLOAT16)
    return np.asarray(tensor.numpy())


def _as_tensors(arrays: Sequence[Any]) -> Sequence[torch.Tensor]:
    for array in arrays:
        if not isinstance(array, torch.Tensor):
            break
    else:
        return arrays
    device = memory.find_device(arrays)

    def convert(array: Any) -> torch.Tensor:
        if isinstance(array, torch.Tensor):
            return array
        if not isinstance(array, np.ndarray | np.generic):
            raise TypeError("a call with tensors can't take strings")
        dtype = as_dtype(array.dtype)
        array = np.array(array, to_numpy_dtype(dtype), order="C")
        tensor = torch.as_tensor(
            array.view(np.int16) if dtype is BFLOAT16 else array, device=device
        )
        return tensor.view(torch.bfloat16) if dtype is BFLOAT16 else tensor

    return list(map(convert, arrays))


def call(program: Program, arrays: Sequence[Any]) -> Sequence[Any]:
    return autograd.call(program, _as_tensors(arrays))


def call_into(program: Program, arrays: Sequence[Any], out: Any) -> None:
    if not isinstance(out, torch.Tensor):
        raise TypeError(f"out must be a tensor, but is a {type(out).__name__}")
    tensors = _as_tensors(arrays)
    if autograd.needs_gradient([*tensors, out]):
        raise TypeError("out= has no gradient, but a tensor requires one")
    device = memory.find_device([*tensors, out])
    shapes = [tuple(map(int, tensor.shape)) for tensor in tensors]
    (shape,) = program.infer_shapes(shapes, memory.get_target(device))
    check_out(Type(tuple(out.shape), get_dtype(out)), Type(shape, program.results[0].dtype))
    if autograd.is_plain([*tensors, out]) and memory.can_write(out, tensors):
        memory.run(program, tensors, [out])
        torch.autograd.graph.increment_version(out)
    else:
        out.copy_(autograd.call(program, tensors)[0])
