"""`jit`, and what all compiled callables have.

A call goes through these steps:

1. Here, the arguments are sorted into arrays and constants.
2. `_trace_cache` finds the program for those, or has `_tracing` make it by running the function.
3. `_frameworks` picks the module for the arrays' library, such as `_numpy`.
4. That has `_program` compile the program if need be, allocates the results and runs it.
"""

import functools
import itertools
import os
import sys
import types
import weakref
from collections.abc import Callable, Hashable, Sequence
from typing import Any, overload

from . import _native
from ._frameworks import choose_framework, find_framework, is_torch_compiling
from ._program import Program
from ._trace_cache import TraceCache, TracedFunction, get_shape, keep
from ._tracing import Tracer, get_current
from ._tree import MAX_DEPTH, map_leaves, refuse_depth
from ._types import DYNAMIC, Shape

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
    """Unpickles a function, or returns the one that an earlier pickle of it gave.

    Each task of a Dask worker brings its own pickle. Without this, each would be traced anew.
    """
    function = _restored.get(identity)
    return keep(_restored, identity, make(*arguments)) if function is None else function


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
        self._traces, self._name = TraceCache(), give_name(self)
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
        """Returns what makes this function anew, and the arguments for that."""
        return Function, (self._function, self.dynamic)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Runs the function. The first call with new types, shapes or constants compiles it."""
        if is_torch_compiling():
            from ._torch.dynamo import call_by_name

            return call_by_name(self._name, args, kwargs)
        if get_current():
            return self._function(*args, **kwargs)
        return self._with_trace(args, kwargs, TracedFunction.call)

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
        def check(traced: TracedFunction, arrays: list[Any]) -> tuple[Program, list[Any]]:
            if self.dynamic:
                target = choose_framework(arrays).get_target(arrays)
                traced.program.infer_shapes(list(map(get_shape, arrays)), target)
            return traced.program, arrays

        found: tuple[Program, list[Any]] = self._with_trace(args, kwargs, check)
        return found

    def _with_trace(
        self,
        args: Sequence[Any],
        kwargs: dict[str, Any],
        use: Callable[[TracedFunction, list[Any]], Any],
    ) -> Any:
        """Returns `use` of the trace for these arguments, and of their arrays."""
        arrays: list[Any] = []
        constants = _describe(args, arrays), _describe(kwargs, arrays) if kwargs else None

        def body(tracers: list[Tracer]) -> Any:
            rest = iter(tracers)
            traced = map_leaves(lambda x: next(rest) if find_framework(x) else x, (args, kwargs))
            return self._function(*traced[0], **traced[1])

        def find(shapes: Sequence[Shape | int]) -> TracedFunction:
            return self._traces.find(constants, arrays, shapes, body)

        # The compiled code takes dynamic sizes that meet in a broadcast to be equal, so it fails if
        # one has to stretch from 1. Up to three traces are tried: with all sizes dynamic, with the
        # sizes of 1 fixed, and with all fixed. The last is right for any arguments, or says why
        # not.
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
