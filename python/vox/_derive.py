"""Programs that are made of others: derivatives, and readers of other layouts.

Compiled code takes row-major arrays of one type, in the host's byte order. Whatever else a
framework needs is another program around the first, which the compiler fuses with it. For an array
of big-endian numbers in Fortran order, that is

    f(transpose(decode_raw(bytes)))

so that the array is read where it lies, and is never copied.
"""

import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Concatenate, NamedTuple, ParamSpec

import numpy as np

from . import _native
from ._program import Program
from ._tracing import Trace, Tracer, full_like, record
from ._types import DType, Type, get_kind, get_name

_P = ParamSpec("_P")


def _remember(
    derive: Callable[Concatenate[Program, _P], Program],
) -> Callable[Concatenate[Program, _P], Program]:
    """Keeps each derived program for as long as its source."""

    @functools.wraps(derive)
    def find(program: Program, /, *args: _P.args, **kwargs: _P.kwargs) -> Program:
        key: Hashable = (derive, args, *kwargs.items())
        if key not in program.derived:
            program.derived.setdefault(key, derive(program, *args, **kwargs))
        return program.derived[key]

    return find


def place(values: Sequence[Any], indices: Sequence[int], count: int) -> list[Any]:
    """Returns a list of `count` items, with `values` at `indices` and None elsewhere.

    A derivative gives only what was asked for, and a framework wants an item for everything.
    """
    placed = dict(zip(indices, values))
    return [placed.get(i) for i in range(count)]


def _require_floats(types: Sequence[Type], indices: Sequence[int]) -> None:
    for dtype in (types[i].dtype for i in indices):
        if get_kind(dtype) != "f":
            raise TypeError(f"only real floats have gradients, but this is {get_name(dtype)}")


@_remember
def vjp(
    program: Program, wrt: tuple[int, ...], of: tuple[int, ...], with_results: bool = False
) -> Program:
    """Takes the arguments and a cotangent for each result in `of`, and gives gradients for `wrt`."""
    _require_floats(program.arguments, wrt)
    _require_floats(program.results, of)

    def select(trace: Trace, arguments: list[Tracer]) -> list[Tracer]:
        results = trace.call(program, arguments)
        return [results[i] for i in of]

    is_whole = of == tuple(range(len(program.results)))
    source = program if is_whole else record(program.arguments, select)
    return Program(_native.differentiate(source.code, wrt, with_results))


@_remember
def jvp(program: Program, wrt: tuple[int, ...]) -> Program:
    """Takes the arguments and a tangent for each in `wrt`, and gives those of the float results."""
    if any(dtype.kind == "c" for _, dtype in program.results):
        raise TypeError("only real floats have gradients, but a result is complex")
    count, floats = len(program.arguments), program.float_results
    # The compiler has only reverse mode. But a vjp is the linear map u -> J^T u of its cotangents,
    # so its own vjp by those is v -> J v, which is the jvp. That holds at any cotangents, so it is
    # taken at ones.
    cotangents = tuple(range(count, count + len(floats)))
    transposed = vjp(vjp(program, wrt, floats), cotangents, tuple(range(len(wrt))))

    def push_forward(trace: Trace, arguments: list[Tracer]) -> list[Tracer]:
        primals, tangents = arguments[:count], arguments[count:]
        results = trace.call(program, primals)
        ones = [full_like(results[i], 1) for i in floats]
        return trace.call(transposed, [*primals, *ones, *tangents])

    return record([*program.arguments, *(program.arguments[i] for i in wrt)], push_forward)


@_remember
def with_dtypes(program: Program, taken: tuple[DType, ...], given: tuple[DType, ...]) -> Program:
    """Returns `program` between conversions, so that it takes and gives arrays of other types."""
    if taken + given == tuple(dtype for _, dtype in program.arguments + program.results):
        return program

    def convert(trace: Trace, arguments: list[Tracer]) -> list[Tracer]:
        converted = [x.astype(type.dtype) for x, type in zip(arguments, program.arguments)]
        return [x.astype(dtype) for x, dtype in zip(trace.call(program, converted), given)]

    return record([Type(t.shape, dtype) for t, dtype in zip(program.arguments, taken)], convert)


class Layout(NamedTuple):
    """How an argument lies in memory."""

    # Its axes from the slowest to the fastest, unless that is their own order.
    order: tuple[int, ...] | None = None
    # "little" or "big" if it comes as bytes, with a last axis for those of an element.
    byte_order: str | None = None


PLAIN = Layout()


def find_order(shape: Sequence[int], strides: Sequence[int]) -> tuple[int, ...] | None:
    """Returns the axes from the slowest to the fastest, or None if that is their own order.

    A matrix in Fortran order gives (1, 0). Axes of size 1 have no meaningful stride, and stay in
    place.
    """
    moving = [axis for axis, size in enumerate(shape) if size != 1]
    slowest_first = sorted(moving, key=lambda axis: -abs(strides[axis]))
    if slowest_first == moving or 0 in shape or any(strides[axis] == 0 for axis in moving):
        return None
    places = dict(zip(moving, slowest_first))
    return tuple(places.get(axis, axis) for axis in range(len(shape)))


@_remember
def with_layouts(program: Program, layouts: tuple[Layout, ...]) -> Program:
    """Returns a program that takes each argument as it lies in memory.

    It computes in that order too, and leaves its results so. Its `transpositions` say how the
    caller gets the views that `program` would have given.
    """
    if all(layout == PLAIN for layout in layouts):
        return program

    def get_stored_type(logical: Type, layout: Layout) -> Type:
        shape = tuple(logical.shape[axis] for axis in layout.order or range(len(logical.shape)))
        if layout.byte_order:
            return Type((*shape, logical.dtype.itemsize), np.dtype(np.uint8))
        return Type(shape, logical.dtype)

    def restore(trace: Trace, x: Tracer, dtype: DType, layout: Layout) -> Tracer:
        if layout.byte_order:
            clauses = {"little_endian": layout.byte_order == "little"}
            x = trace.apply_op("decode_raw", [x], clauses, dtype=dtype)[..., 0]
        return x.transpose(np.argsort(layout.order)) if layout.order else x

    def read(trace: Trace, stored: list[Tracer]) -> list[Tracer]:
        parts = zip(stored, program.arguments, layouts)
        return trace.call(program, [restore(trace, x, t.dtype, layout) for x, t, layout in parts])

    reader = record(list(map(get_stored_type, program.arguments, layouts)), read)
    if not any(layout.order for layout in layouts):
        return reader
    return Program(*_native.sink_transposes(reader.code))
