"""Calls on NumPy's arrays.

A plain array goes to the compiled code as it is. One that is permuted, misaligned or in the other
byte order goes as a view of its memory, to a program that `_derive.with_layouts` makes.
"""

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _derive, _native
from ._program import CPU, Program, Target
from ._settings import get_thread_limit
from ._types import STRING, DType, Shape, Type, as_dtype, to_numpy_dtype

Array = np.ndarray[Any, Any]

NAME = "NumPy"


class Strings:
    """A tensor of strings, as the C ABI takes it."""

    dtype = STRING

    def __init__(self, items: Any) -> None:
        """Takes a bytes-like object, a list of them, or an array whose rows or items are bytes."""
        if isinstance(items, np.ndarray) and items.dtype.kind == "S":
            items = items[..., None].view(np.uint8)
        if isinstance(items, np.ndarray) and items.dtype == np.uint8 and items.ndim:
            self.shape, self.data = items.shape[:-1], items.reshape(-1)
            lengths = np.full(self.shape, items.shape[-1], np.int64)
        elif isinstance(items, list | tuple | np.ndarray):
            self.shape = items.shape if isinstance(items, np.ndarray) else (len(items),)
            pieces = list(map(view_bytes, items.flat if isinstance(items, np.ndarray) else items))
            self.data = np.concatenate([np.empty(0, np.uint8), *pieces])
            lengths = np.array([piece.size for piece in pieces], np.int64)
        else:
            self.shape, self.data = (), view_bytes(items)
            lengths = np.array(self.data.size)
        self.ndim = len(self.shape)
        self.ends = np.cumsum(lengths).reshape(self.shape)
        self.begins = np.asarray(self.ends - lengths.reshape(self.shape))


def view_bytes(data: Any) -> Array:
    try:
        view = memoryview(data)
    except TypeError:
        raise TypeError(f"the data must be bytes, but is a {type(data).__name__}") from None
    return np.frombuffer(view if view.c_contiguous else view.tobytes(), np.uint8)


def get_dtype(array: Any) -> DType:
    return as_dtype(array.dtype)


def get_target(arrays: Sequence[Any]) -> Target:
    return CPU


def to_constant(array: Any) -> Array:
    return np.asarray(array)


def _is_plain(array: Any) -> bool:
    if not isinstance(array, np.ndarray):
        return False
    flags = array.flags
    return flags.c_contiguous and flags.aligned and array.dtype.isnative


def _as_stored(program: Program, arrays: Sequence[Any]) -> tuple[Program, list[Any]]:
    """Returns views of the arguments as they lie in memory, and a program that reads those."""
    views: list[Any] = []
    layouts = []
    for array in arrays:
        if isinstance(array, Strings):
            views += [array.begins, array.ends, array.data]
            layouts.append(_derive.PLAIN)
            continue
        array = np.asarray(array)
        order = _derive.find_order(array.shape, array.strides)
        view, byte_order = array.transpose(order) if order else array, None
        # A complex field of a record may be aligned, and yet lie half an element from the next.
        is_whole = array.flags.aligned and not any(s % array.itemsize for s in array.strides)
        if not (is_whole and array.dtype.isnative):
            other = "big" if sys.byteorder == "little" else "little"
            byte_order = sys.byteorder if array.dtype.isnative else other
            view = view[..., None].view(np.uint8)
        views.append(view)
        layouts.append(_derive.Layout(order, byte_order))
    return _derive.with_layouts(program, tuple(layouts)), views


def _prepare(program: Program, arrays: Sequence[Any]) -> tuple[Program, list[Any], Sequence[Shape]]:
    views = list(arrays)
    if not all(map(_is_plain, views)):
        program, views = _as_stored(program, views)
    shapes = program.result_shapes or _native.get_shapes(program.compile(CPU).executable, views, 0)
    return program, views, shapes


def allocate(shape: Shape, element: DType) -> Array:
    """Returns an uninitialized array. A large one is from the memory pool, and goes back there."""
    dtype = to_numpy_dtype(element)
    size = math.prod(shape) * dtype.itemsize
    if size < _native.MIN_POOLED_BYTES:
        return np.empty(shape, dtype)
    block: Any = _native.PooledBuffer(size)
    return np.ndarray(shape, dtype, block)


def call(program: Program, arrays: Sequence[Any]) -> Sequence[Any]:
    program, views, shapes = _prepare(program, arrays)
    results: list[Any] = [allocate(shape, t.dtype) for shape, t in zip(shapes, program.results)]
    _native.run(program.compile(CPU).executable, views, results, 0, get_thread_limit())
    if program.transpositions:
        return [
            x.transpose(axes) if axes else x for x, axes in zip(results, program.transpositions)
        ]
    return results


def check_out(found: Type, expected: Type) -> None:
    if found != expected:
        kind = ValueError if found.dtype == expected.dtype else TypeError
        raise kind(f"out must be {expected}, but is {found}")


def call_into(program: Program, arrays: Sequence[Any], out: Any) -> None:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, but is a {type(out).__name__}")
    if not out.flags.writeable:
        raise ValueError("out is read-only")
    reader, views, (shape,) = _prepare(program, arrays)
    (axes,) = reader.transpositions or [tuple(range(len(shape)))]
    expected = Type(tuple(shape[axis] for axis in axes), program.results[0].dtype)
    check_out(Type(out.shape, get_dtype(out)), expected)
    stored = out.transpose(np.argsort(axes))
    if _is_plain(stored) and not any(np.may_share_memory(out, view) for view in views):
        _native.run(reader.compile(CPU).executable, views, [stored], 0, get_thread_limit())
    else:
        out[...] = call(program, arrays)[0]
