"""`jit`, and what all compiled callables have."""

import functools
import itertools
import os
import sys
import types
import weakref
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, overload

import numpy as np

from . import _native
from ._frameworks import choose_framework, find_framework, get_dtype, is_torch_compiling
from ._program import Program
from ._tracing import Trace, Tracer, as_tracer, get_current
from ._tree import MAX_DEPTH, map_leaves, refuse_depth
from ._types import DYNAMIC, Shape, Type

# The traces that one function keeps. Past this, the oldest is dropped.
MAX_TRACES = 256
# Stands for an array among the results of a trace.
ARRAY = object()

_by_name: "weakref.WeakValueDictionary[str, Callable[..., Any]]" = weakref.WeakValueDictionary()
_numbers = itertools.count()


def give_name(function: Callable[..., Any]) -> str:
    """Returns a name by which torch.compile's graphs can call `function`."""
    name = f"vox{next(_numbers)}"
    _by_name[name] = function
    return name


def find_by_name(name: str) -> Callable[..., Any]:
    return _by_name[name]


_restored: dict[bytes, Callable[..., Any]] = {}


def _restore(identity: bytes, make: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """Each task of a worker brings its own pickle of a function. They share one, and its code."""
    function = _restored.get(identity)
    if function is None:
        if len(_restored) >= MAX_TRACES:
            _restored.pop(next(iter(list(_restored))), None)
        function = _restored.setdefault(identity, make(*arguments))
    return function


class Traced(NamedTuple):
    program: Program
    # What the function returned, with ARRAY for each result of the program.
    returned: Any

    def call(self, arrays: Sequence[Any]) -> Any:
        results = choose_framework(arrays).call(self.program, arrays)
        if self.returned is ARRAY:
            return results[0]
        rest = iter(results)
        return map_leaves(lambda leaf: next(rest) if leaf is ARRAY else leaf, self.returned)


def trace_function(body: Callable[[list[Tracer]], Any], arguments: Sequence[Type]) -> Traced:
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
        return Traced(trace.finish(results), returned)


class Traces:
    """A function's traces, by its constants and the types of its arrays."""

    def __init__(self) -> None:
        self._traces: dict[Hashable, Traced] = {}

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
    ) -> Traced:
        """Each of `shapes` may be only a rank. `body` is traced if it hasn't been for these."""
        key = self._get_key(constants, arrays, shapes)
        traced = self._traces.get(key)
        if traced is None:
            full = [(DYNAMIC,) * s if isinstance(s, int) else tuple(s) for s in shapes]
            traced = trace_function(body, list(map(Type, full, map(get_dtype, arrays))))
            if len(self._traces) >= MAX_TRACES:
                self._traces.pop(next(iter(list(self._traces))), None)
            traced = self._traces.setdefault(key, traced)
        return traced


def get_shape(array: Any) -> Shape:
    shape = array.shape
    # This also makes torch.compile commit to the sizes that it would leave symbolic.
    return shape if type(shape) is tuple else tuple(map(int, shape))


def _describe(tree: Any, arrays: list[Any], depth: int = 0) -> Hashable:
    """Adds the arrays in `tree` to `arrays`, and returns a key for all the rest."""
    kind = type(tree)
    if isinstance(tree, (tuple, list, dict)):
        if depth == MAX_DEPTH:
            raise refuse_depth()
        if isinstance(tree, dict):
            return kind, *[(key, _describe(tree[key], arrays, depth + 1)) for key in tree]
        return kind, *[_describe(item, arrays, depth + 1) for item in tree]
    if find_framework(tree):
        arrays.append(tree)
        return None
    if kind.__hash__ is None and kind is not slice:
        raise TypeError(f"an argument must be an array or hashable, but is a {kind.__name__}")
    # As numbers, 0.0 equals -0.0, and a NaN not even itself.
    return kind, repr(tree) if kind in (float, complex, slice) else tree


class Function:
    """A callable that Vox compiles.

    `jit`, `grad`, `value_and_grad`, `load` and `from_tensorflow` give one. It takes the arrays of
    NumPy, PyTorch, JAX or Dask, and gives back the same kind. NumPy's arrays may be mixed with
    those of one other library. Inside another jitted function, it becomes a part of that program.

    It can be called from many threads at once, and pickled as Python's own functions are. Its
    attribute `dynamic` is true if it was made with `jit(dynamic=True)`, or is a gradient of such a
    function.
    """

    def __init__(self, function: Callable[..., Any], dynamic: bool = False) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function, self.dynamic = function, dynamic
        self._traces, self._name = Traces(), give_name(self)
        self._identity = os.urandom(16)

    def __repr__(self) -> str:
        return f"<vox function {getattr(self, '__qualname__', self._function)}>"

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> str | tuple[Any, ...]:
        # As a decorator, this has taken the name by which pickle would find the function.
        name: str = getattr(self, "__qualname__", "")
        found: object = sys.modules.get(self.__module__)
        for part in name.split("."):
            found = getattr(found, part, None)
        if found is self and self.__module__ != "__main__":
            return name
        if found is self:
            # A cluster's workers have another __main__, so Dask sends what is in it by value.
            # Plain pickle still needs a name for that.
            self.__dict__["__wrapped__"].__qualname__ = f"{name}.__wrapped__"
        return _restore, (self._identity, *self._reduce())

    def _reduce(self) -> tuple[Any, ...]:
        return Function, (self._function, self.dynamic)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Runs the function. The first call with new types, shapes or constants compiles it."""
        if is_torch_compiling():
            from ._torch.dynamo import call_by_name

            return call_by_name(self._name, args, kwargs)
        if get_current():
            return self._function(*args, **kwargs)
        return self._use(args, kwargs, Traced.call)

    def mlir(self, /, *args: Any, **kwargs: Any) -> str:
        """Returns the program for these arguments, as text that `vox-opt` and `vox-compile` take.

        The arguments are those of a call, and raise the same errors. The program isn't run.
        """
        return _native.to_mlir(self._find_program(args, kwargs)[0].code)

    def explain(self, /, *args: Any, **kwargs: Any) -> str:
        """Returns a description of each pass over memory that a call with these arguments makes.

        It says which lines of Python are fused into each pass, and how the pass is scheduled. The
        program is compiled for this, without the cache, and isn't run.
        """
        program, arrays = self._find_program(args, kwargs)
        return program.explain(choose_framework(arrays).get_target(arrays))

    def _find_program(
        self, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> tuple[Program, list[Any]]:
        def check(traced: Traced, arrays: list[Any]) -> tuple[Program, list[Any]]:
            if self.dynamic:
                target = choose_framework(arrays).get_target(arrays)
                traced.program.infer_shapes(list(map(get_shape, arrays)), target)
            return traced.program, arrays

        found: tuple[Program, list[Any]] = self._use(args, kwargs, check)
        return found

    def _use(
        self, args: Sequence[Any], kwargs: dict[str, Any], use: Callable[[Traced, list[Any]], Any]
    ) -> Any:
        """Returns `use` of the trace for these arguments, and of their arrays."""
        arrays: list[Any] = []
        constants = _describe(args, arrays), _describe(kwargs, arrays) if kwargs else None

        def body(tracers: list[Tracer]) -> Any:
            rest = iter(tracers)
            traced = map_leaves(lambda x: next(rest) if find_framework(x) else x, (args, kwargs))
            return self._function(*traced[0], **traced[1])

        def find(shapes: Sequence[Shape | int]) -> Traced:
            return self._traces.find(constants, arrays, shapes, body)

        if self.dynamic:
            # A dynamic size doesn't stretch from 1 in a broadcast. If that fails, or anything else
            # does, more of the sizes are fixed. The last trace is right for any, or says why not.
            try:
                return use(find([array.ndim for array in arrays]), arrays)
            except ValueError:
                pass
            ones = [tuple(1 if n == 1 else DYNAMIC for n in get_shape(a)) for a in arrays]
            if not self._traces.has(constants, arrays, ones):
                find(list(map(get_shape, arrays)))
            try:
                return use(find(ones), arrays)
            except ValueError:
                pass
        return use(find(list(map(get_shape, arrays))), arrays)


@overload
def jit(f: Callable[..., Any], *, dynamic: bool = False) -> Function: ...
@overload
def jit(*, dynamic: bool = False) -> Callable[[Callable[..., Any]], Function]: ...
def jit(f: Callable[..., Any] | None = None, *, dynamic: bool = False) -> Any:
    """Compiles `f` as one fused program, for the types and shapes of its array arguments.

    - `f`: a function of arrays. It is traced: it runs once on stand-ins that behave as NumPy's
      arrays do, whichever library the arguments are from, and what it does to them is compiled.
    - `dynamic`: makes one compilation serve all sizes, at some cost in speed.

    It returns a `Function`, and serves as a decorator, with or without parentheses. Arguments and
    results may be nested in tuples, lists and dicts. An argument that is no array is a constant,
    and must be hashable: each new value is traced and compiled anew.

    What can't be traced, such as an `if` on the values of an array, raises `TypeError` at the call,
    with its line in `f`.
    """
    if f is None:
        return functools.partial(jit, dynamic=dynamic)
    if not callable(f):
        raise TypeError(f"jit needs a function, but got {f!r}")
    return Function(f, bool(dynamic))
