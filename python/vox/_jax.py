"""Calls on JAX's arrays: a primitive, which XLA runs through its foreign function interface.

JAX finds a gradient in two steps: it pushes tangents forward, and then transposes the linear part
of that. So the primitive has two forms. Without `wrt` it runs a program. With `wrt` it runs the
program's jvp, and is linear in the tangents. The transpose of that form is the program's vjp, in
the first form. Under `jax.grad` the jvp is only ever transposed, and never compiled.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from . import _derive, _native
from ._program import CPU, Program, Target
from ._types import DType, as_dtype, to_numpy_dtype

NAME = "JAX"
_TARGETS: dict[str, Target] = {"cpu": CPU, "cuda": ("cuda", "sm_75")}

# With `wrt`, it takes a tangent for each of those arguments too, and gives only the tangents of the
# float results.
_primitive = Primitive("vox")
_primitive.multiple_results = True
for _platform, _handler in _native.get_xla_handlers().items():
    jax.ffi.register_ffi_target("vox", _handler, platform=_platform)


def _resolve(program: Program, wrt: tuple[int, ...]) -> Program:
    return _derive.jvp(program, wrt) if wrt else program


@functools.lru_cache(maxsize=1024)
def _jit(program: Program, wrt: tuple[int, ...]) -> Callable[..., Any]:
    jitted: Callable[..., Any] = jax.jit(lambda *x: _primitive.bind(*x, program=program, wrt=wrt))
    return jitted


@_primitive.def_impl
def _run(*arrays: Any, program: Program, wrt: tuple[int, ...]) -> Any:
    with jax.disable_jit(False):
        return _jit(program, wrt)(*arrays)


@_primitive.def_abstract_eval
def _get_results(*avals: Any, program: Program, wrt: tuple[int, ...]) -> list[Any]:
    shapes = program.infer_shapes([aval.shape for aval in avals[: len(program.arguments)]], CPU)
    results = [
        jax.core.ShapedArray(shape, to_numpy_dtype(result.dtype))
        for shape, result in zip(shapes, program.results)
    ]
    return [results[i] for i in program.float_results] if wrt else results


def _lower(target: Target, ctx: Any, *operands: Any, program: Program, wrt: tuple[int, ...]) -> Any:
    program = _resolve(program, wrt)
    key = f"{program.key}-{target[0]}"
    _native.register_with_xla(key, program.compile(target).executable)
    return jax.ffi.ffi_lowering("vox")(ctx, *operands, key=key)


def _push_forward(
    primals: Sequence[Any], tangents: Sequence[Any], *, program: Program, wrt: tuple[int, ...]
) -> tuple[Any, list[Any]]:
    results = _primitive.bind(*primals, program=program, wrt=wrt)
    program = _resolve(program, wrt)
    given = {i: tangent for i, tangent in enumerate(tangents) if type(tangent) is not ad.Zero}
    if any(
        dtype.kind == "c" for _, dtype in [*program.results, *(program.arguments[i] for i in given)]
    ):
        raise TypeError("only real floats have gradients, but an argument or a result is complex")
    pushed = []
    if given and program.float_results:
        pushed = _primitive.bind(*primals, *given.values(), program=program, wrt=tuple(given))
    found = dict(zip(program.float_results, pushed))
    zeros = [ad.Zero(jax.typeof(result).to_tangent_aval()) for result in results]
    return results, [found.get(i, zero) for i, zero in enumerate(zeros)]


def _transpose(
    cotangents: Sequence[Any], *args: Any, program: Program, wrt: tuple[int, ...]
) -> list[Any]:
    count = len(program.arguments) if wrt else 0
    linear = [i for i, arg in enumerate(args) if ad.is_undefined_primal(arg)]
    if not wrt or min(linear) < count:
        raise TypeError("a program of Vox's isn't known to be linear; use jax.vjp")
    pairs = zip(program.float_results, cotangents)
    given = {i: cotangent for i, cotangent in pairs if type(cotangent) is not ad.Zero}
    gradients = []
    if given:
        vjp = _derive.vjp(program, tuple(wrt[i - count] for i in linear), tuple(given))
        gradients = _primitive.bind(*args[:count], *given.values(), program=vjp, wrt=())
    return _derive.place(gradients, linear, len(args))


def _batch(args: Sequence[Any], dims: Sequence[int | None], **params: Any) -> tuple[Any, list[int]]:
    """Makes one call for each item of the batch, in a loop of XLA's."""
    mapped = {i: jnp.moveaxis(args[i], dim, 0) for i, dim in enumerate(dims) if dim is not None}

    def call_one(items: dict[int, Any]) -> Any:
        return _primitive.bind(*(items.get(i, arg) for i, arg in enumerate(args)), **params)

    results = jax.lax.map(call_one, mapped)
    return results, [0] * len(results)


for _platform, _target in _TARGETS.items():
    mlir.register_lowering(_primitive, functools.partial(_lower, _target), platform=_platform)
ad.primitive_jvps[_primitive] = _push_forward
ad.primitive_transposes[_primitive] = _transpose
batching.primitive_batchers[_primitive] = _batch


def get_dtype(array: Any) -> DType:
    return as_dtype(array.dtype)


def get_target(arrays: Sequence[Any]) -> Target:
    return CPU if jax.default_backend() == "cpu" else _TARGETS["cuda"]


def to_constant(array: Any) -> np.ndarray[Any, Any]:
    if isinstance(array, jax.core.Tracer):
        raise TypeError("a jitted function closes over an array that JAX is tracing; pass it in")
    return np.asarray(array)


@functools.lru_cache(maxsize=1024)
def _narrow(program: Program, has_x64: bool) -> Program:
    """Unless JAX has 64-bit types, the program takes and gives narrower ones in their place."""

    def narrow(types: Sequence[Any]) -> tuple[DType, ...]:
        return tuple(
            as_dtype(jax.dtypes.canonicalize_dtype(to_numpy_dtype(t.dtype))) for t in types
        )

    return _derive.with_dtypes(program, narrow(program.arguments), narrow(program.results))


def call(program: Program, arrays: Sequence[Any]) -> Sequence[Any]:
    arrays = [
        a if isinstance(a, jax.Array) else np.asarray(a, to_numpy_dtype(get_dtype(a)))
        for a in arrays
    ]
    results: Sequence[Any] = _jit(_narrow(program, jax.config.jax_enable_x64), ())(*arrays)
    return results


def call_into(program: Program, arrays: Sequence[Any], out: Any) -> None:
    raise TypeError("out= can't be used with JAX's arrays, which never change")
