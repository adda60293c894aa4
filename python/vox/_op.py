"""How an op is called: as a step of a trace, or as a program of its own.

Inside `jit` it is a step. By itself it is traced for the ranks of its arrays, with all sizes
dynamic, so that a new size needs no new compilation.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import numpy as np

from ._frameworks import choose_framework, find_framework, is_torch_compiling
from ._function import give_name
from ._trace_cache import TraceCache, get_shape
from ._tracing import Tracer, as_tracer, get_current
from ._tree import get_leaves

_F = TypeVar("_F", bound=Callable[..., Any])
_traces: dict[Callable[..., Tracer], TraceCache] = {}


def public(function: _F) -> _F:
    """Makes torch.compile record a call of `function` whole, instead of reading its code."""
    name = give_name(function)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if is_torch_compiling():
            from ._torch.dynamo import call_by_name

            return call_by_name(name, args, kwargs)
        return function(*args, **kwargs)

    return cast(_F, call)


def call_op(
    build: Callable[..., Tracer],
    operands: Sequence[Any],
    options: tuple[Any, ...],
    out: Any,
    fixed: int | None = None,
) -> Any:
    """Returns `build(*operands, *options)`, compiled for any sizes but those of operand `fixed`."""
    if get_current() and any(isinstance(x, Tracer) for x in get_leaves(operands)):
        if out is not None:
            raise TypeError("out= is not supported inside vox.jit")
        return build(*map(as_tracer, operands), *options)

    arrays = [x if find_framework(x) else np.asarray(x) for x in operands]
    framework = choose_framework(arrays)
    traces = _traces.get(build) or _traces.setdefault(build, TraceCache())
    # Unlike the options themselves, this tells 2 from 2.0, and takes lists.
    constants = repr(options)

    def body(tracers: list[Tracer]) -> Tracer:
        return build(*tracers, *options)

    shapes = [get_shape(x) if i == fixed else x.ndim for i, x in enumerate(arrays)]
    try:
        program = traces.find(constants, arrays, shapes, body).program
        if out is None:
            return framework.call(program, arrays)[0]
        framework.call_into(program, arrays, out)
        return out
    except (TypeError, ValueError) as error:
        failure = error
    # The dynamic trace can name sizes only as "?". One for these very sizes raises a better error.
    traces.find(constants, arrays, list(map(get_shape, arrays)), body)
    raise failure
