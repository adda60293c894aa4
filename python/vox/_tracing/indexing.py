"""NumPy's basic indexing."""

from typing import Any

import numpy as np

from .._types import DYNAMIC, as_integer
from . import trace as traces
from . import tracer as tracers

# No size comes near this, so a bound past it selects the same.
_FAR = 1 << 60


def _is_integer(item: Any) -> bool:
    return isinstance(item, int | np.integer | tracers.Size) and not isinstance(item, bool)


def _selects_one(start: Any, stop: Any) -> bool:
    """As in x[:1] or x[-1:], whose size of 1 is meant to be broadcast, and so has to be static."""
    are_fixed = isinstance(start, int) and isinstance(stop, int | None)
    return are_fixed and abs(start) < _FAR and stop == (start + 1 or None)


def _take_range(x: "tracers.Tracer", axis: int, item: slice) -> "tracers.Tracer":
    step = 1 if item.step is None else as_integer(item.step, "a slice's step")
    if step == 0:
        raise ValueError("a slice's step must not be zero")
    present = [bound is not None for bound in (item.start, item.stop)]
    if step == 1 and not any(present):
        return x
    trace = traces.require_current()
    start = 0 if item.start is None else item.start
    if x.type.shape[axis] == DYNAMIC and step == 1 and _selects_one(start, item.stop):
        return trace.apply("expand_dims", [_take_index(x, axis, start)], [axis])
    bounds = [
        trace.as_size(max(-_FAR, min(bound, _FAR)) if isinstance(bound, int) else bound)
        for bound in (item.start, item.stop)
        if bound is not None
    ]
    return trace.apply("slice", [x, *bounds], [axis, step, *present])


def _take_index(x: "tracers.Tracer", axis: int, item: Any) -> "tracers.Tracer":
    size = x.type.shape[axis]
    if size != DYNAMIC and not isinstance(item, tracers.Size) and not -size <= item < size:
        raise IndexError(f"index {item} is out of bounds for an axis of size {size}")
    trace = traces.require_current()
    return trace.apply("index", [x, trace.as_size(item)], [axis])


def take(source: "tracers.Tracer", index: Any) -> "tracers.Tracer":
    items = list(index) if isinstance(index, tuple) else [index]
    for item in items:
        if not (item is None or item is ... or isinstance(item, slice) or _is_integer(item)):
            raise TypeError(f"advanced indexing, with {item!r}, is not supported inside vox.jit")
    used = sum(item is not None and item is not ... for item in items)
    if sum(item is ... for item in items) > 1:
        raise IndexError("an index can have only one ellipsis")
    if used > source.ndim:
        raise IndexError(f"{used} indices are too many for {source}")

    x, axis = source.copy(), 0
    for item in items:
        if item is ...:
            axis += source.ndim - used
        elif item is None:
            x, axis = traces.require_current().apply("expand_dims", [x], [axis]), axis + 1
        elif isinstance(item, slice):
            x, axis = _take_range(x, axis, item), axis + 1
        else:
            x = _take_index(x, axis, item)
    return source.as_view(x) if x.ndim else x
