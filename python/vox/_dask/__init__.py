"""Calls on Dask's arrays, which give lazy results.

The compiler cuts a program into sweeps (see vox/Compiler/Blocks.h). A sweep is computed in blocks,
and for any block the compiler says which region of each array it reads. Those regions include the
halos, so nothing here knows what a window is.

- `sweeps` asks the compiler for the sweeps and their code.
- `blocks` chooses the blocks, from the chunks of the arguments.
- `halos` puts a block's regions together from those chunks.
- `graph` gives Dask a task for each block.
- `again` keeps a second sweep from holding a whole array in memory.
"""

import math
from collections.abc import Sequence
from typing import Any

import dask.array as da
import numpy as np

from .. import _numpy
from .._program import CPU, Program, Target
from .._types import DType, Type, as_dtype
from .graph import run_sweeps
from .sweeps import find_sweeps

NAME = "Dask"


def _check(array: Any) -> None:
    chunk = da.utils.meta_from_array(array)
    if not isinstance(chunk, np.ndarray) or hasattr(chunk, "mask"):
        raise TypeError(f"chunks must be NumPy's plain arrays, but are {type(chunk).__name__}")
    if any(map(math.isnan, array.shape)):
        raise ValueError(
            f"an array's sizes must be known, but are {array.shape}; see compute_chunk_sizes()"
        )


def get_dtype(array: Any) -> DType:
    _check(array)
    return as_dtype(array.dtype)


def get_target(arrays: Sequence[Any]) -> Target:
    return CPU


def to_constant(array: Any) -> _numpy.Array:
    raise TypeError(
        "a jitted function must take a Dask array as an argument, and not close over it"
    )


def _as_lazy(array: Any) -> da.Array:
    if isinstance(array, _numpy.Strings):
        raise TypeError("beside Dask's arrays, bytes must be an array of uint8")
    if not isinstance(array, da.Array):
        array = np.asarray(array)
        array = da.from_array(array, chunks="auto" if array.size else -1)
    _check(array)
    return array


def call(program: Program, arrays: Sequence[Any]) -> Sequence[Any]:
    lazy = list(map(_as_lazy, arrays))
    tensors = run_sweeps(find_sweeps(program, lazy), lazy)
    return [tensors[len(lazy) + i] for i in range(len(program.results))]


def call_into(program: Program, arrays: Sequence[Any], out: Any) -> None:
    if not isinstance(out, da.Array):
        raise TypeError(f"out must be a Dask array, but is a {type(out).__name__}; see da.store()")
    (result,) = call(program, arrays)
    _numpy.check_out(Type(out.shape, get_dtype(out)), Type(result.shape, get_dtype(result)))
    da.core.handle_out(out, result)
