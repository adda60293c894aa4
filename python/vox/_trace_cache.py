"""The traces of a function, and how a call finds its own.

Tracing is slow, so it is done once for each signature: the constants among the arguments, and the
shapes and types of the arrays. A later call only builds that key, and runs the program that it
finds.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ._frameworks import choose_framework, find_framework, get_dtype
from ._program import Program
from ._tracing import Trace, Tracer, as_tracer
from ._tree import map_leaves
from ._types import DYNAMIC, Shape, Type

_K = TypeVar("_K")
_V = TypeVar("_V")

# The traces that one function keeps. Past this, the oldest is dropped.
MAX_TRACES = 256
# Stands for an array among the results of a trace.
ARRAY = object()


def keep(cache: dict[_K, _V], key: _K, value: _V) -> _V:
    """Adds `value` to a cache of at most MAX_TRACES, and returns what the cache has for `key`.

    That is another thread's value if it came first. Each step is atomic, so there is no lock.
    """
    if len(cache) >= MAX_TRACES:
        cache.pop(next(iter(list(cache))), None)
    return cache.setdefault(key, value)


class TracedFunction(NamedTuple):
    """A program, which takes and gives flat lists of arrays, and how its results are nested."""

    program: Program
    # What the function returned, with ARRAY for each result of the program.
    returned: Any

    def call(self, arrays: Sequence[Any]) -> Any:
        results = choose_framework(arrays).call(self.program, arrays)
        if self.returned is ARRAY:
            return results[0]
        rest = iter(results)
        return map_leaves(lambda leaf: next(rest) if leaf is ARRAY else leaf, self.returned)


def trace_function(
    body: Callable[[list[Tracer]], Any], arguments: Sequence[Type]
) -> TracedFunction:
    """Runs `body` on a tracer for each of `arguments`. What it returns may be nested."""
    results: list[Tracer] = []

    def take_result(leaf: Any) -> Any:
        if leaf is None or isinstance(leaf, str | int):
            return leaf
        if not (isinstance(leaf, Tracer | float | complex | np.generic) or find_framework(leaf)):
            raise TypeError(f"a jitted function can't return a {type(leaf).__name__}")
        results.append(as_tracer(leaf))
        return ARRAY

    with Trace() as trace:
        returned = map_leaves(take_result, body(list(map(trace.add_argument, arguments))))
        return TracedFunction(trace.finish(results), returned)


class TraceCache:
    """A function's traces, by its constants and the types of its arrays."""

    def __init__(self) -> None:
        self._traces: dict[Hashable, TracedFunction] = {}

    @staticmethod
    def _get_key(
        constants: Hashable, arrays: Sequence[Any], shapes: Sequence[Shape | int]
    ) -> Hashable:
        return constants, *shapes, *[array.dtype for array in arrays]

    def has(self, constants: Hashable, arrays: Sequence[Any], shapes: Sequence[Shape]) -> bool:
        return self._get_key(constants, arrays, shapes) in self._traces

    def find(
        self,
        constants: Hashable,
        arrays: Sequence[Any],
        shapes: Sequence[Shape | int],
        body: Callable[[list[Tracer]], Any],
    ) -> TracedFunction:
        """Each of `shapes` may be only a rank. `body` is traced if it hasn't been for these."""
        key = self._get_key(constants, arrays, shapes)
        traced = self._traces.get(key)
        if traced is None:
            full = [(DYNAMIC,) * s if isinstance(s, int) else tuple(s) for s in shapes]
            traced = trace_function(body, list(map(Type, full, map(get_dtype, arrays))))
            traced = keep(self._traces, key, traced)
        return traced


def get_shape(array: Any) -> Shape:
    shape = array.shape
    # This also makes torch.compile commit to the sizes that it would leave symbolic.
    return shape if type(shape) is tuple else tuple(map(int, shape))
