"""NumPy's ufuncs.

NumPy itself says which types a ufunc computes in, through `resolve_dtypes`. The operands are
converted to those, and lib/Tracing has a step with the ufunc's name. Python's own numbers are weak,
as in NumPy 2: `x * 2.0` keeps the type of a float32 `x`.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._types import BFLOAT16, DType, as_dtype, get_name
from . import functions
from . import trace as traces
from . import tracer as tracers

_HALF, _SINGLE = np.dtype(np.float16), np.dtype(np.float32)
_COMPARISONS = (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal)
_ON_SIZES = (np.add, np.subtract, np.multiply, np.floor_divide)
_ON_COMPLEX = {
    *(np.add, np.subtract, np.multiply, np.divide, np.power, np.negative, np.positive, np.square),
    *(np.reciprocal, np.absolute, np.conjugate, np.sqrt, np.exp, np.log),
    *(np.equal, np.not_equal, np.isnan),
}
_REDUCTIONS: dict[np.ufunc, Callable[..., Any]] = {
    np.add: np.sum,
    np.multiply: np.prod,
    np.minimum: np.min,
    np.maximum: np.max,
    np.logical_and: np.all,
    np.logical_or: np.any,
}


def _get_type(operand: Any) -> Any:
    """Returns a dtype, or Python's type for a number that adapts to the other operands."""
    if type(operand) in (int, float, complex):
        return type(operand)
    if operand.is_weak and operand.dtype.kind in "if":
        return int if operand.dtype.kind == "i" else float
    return operand.dtype


def _keep_numbers(operands: Sequence[Any]) -> list[Any]:
    return [x if type(x) in (int, float, complex) else functions.as_tracer(x) for x in operands]


def _promote(types: Sequence[Any], resolve: Callable[[list[Any]], Sequence[DType]]) -> list[DType]:
    """bfloat16 is promoted as float16 is, and the two together give float32."""
    dtypes = [t for t in types if isinstance(t, np.dtype)]
    if BFLOAT16 not in dtypes:
        return list(resolve(list(types)))
    stand_in = _SINGLE if _HALF in dtypes else _HALF
    resolved = resolve([stand_in if t is BFLOAT16 else t for t in types])
    return [BFLOAT16 if dtype == _HALF else dtype for dtype in resolved]


def unify(operands: Sequence[Any]) -> list["tracers.Tracer"]:
    """Converts the operands to their common type."""
    operands = _keep_numbers(operands)

    def resolve(types: list[Any]) -> list[DType]:
        return [np.result_type(*(t if isinstance(t, np.dtype) else t(0) for t in types))]

    (dtype,) = _promote(list(map(_get_type, operands)), resolve)
    return [functions.as_tracer(operand, dtype) for operand in operands]


def _compare_integers(ufunc: np.ufunc, x: Any, y: Any) -> Any:
    """Compares what no one type holds: uint64 with int64, or an array with a number past its range."""
    if isinstance(x, int) or isinstance(y, int):
        array = y if isinstance(x, int) else x
        answer = ufunc(*(operand if isinstance(operand, int) else 0 for operand in (x, y)))
        return functions.full_like(array, answer, bool)
    signed, if_negative = (x, ufunc(-1, 0)) if x.dtype.kind == "i" else (y, ufunc(0, -1))
    return np.where(signed < 0, if_negative, ufunc(x.astype(np.uint64), y.astype(np.uint64)))


def _exceeds(number: Any, dtype: DType) -> bool:
    if not isinstance(number, int) or dtype.kind not in "iu":
        return False
    return not np.iinfo(dtype).min <= number <= np.iinfo(dtype).max


def _raise_to_constant(x: "tracers.Tracer", exponent: float) -> Any:
    """Returns None unless there is a cheaper way than `pow`."""
    if exponent < 0 and x.dtype.kind in "iu":
        raise ValueError(f"an integer can't be raised to the negative power {exponent}")
    if exponent == 0.5:
        return np.sqrt(x)
    if exponent == -1:
        return np.reciprocal(x)
    if exponent == 0:
        return functions.full_like(x, 1)
    if exponent == 1:
        return x.copy()
    if exponent == 2:
        return x * x
    if exponent in (3, 4) and x.itemsize > 2:
        return x * x * x if exponent == 3 else np.square(x * x)
    return None


def _multiply_matrices(x: "tracers.Tracer", y: "tracers.Tracer") -> Any:
    inner = x.type.shape[-1:] + y.type.shape[-2:][:1]
    if len(inner) < 2 or (inner[0] != inner[1] and -1 not in inner):
        raise ValueError(f"matmul: can't multiply {x.type} by {y.type}")
    if x.dtype == bool:
        return x.astype(np.int64) @ y.astype(np.int64) != 0
    # A vector is a matrix of one row or column, which the result doesn't keep.
    rows, columns = x[None] if x.ndim == 1 else x, y[:, None] if y.ndim == 1 else y
    product = traces.require_current().apply("matmul", (rows, columns), dtype=x.dtype)
    return product[..., 0 if x.ndim == 1 else slice(None), 0 if y.ndim == 1 else slice(None)]


def _split_whole(x: "tracers.Tracer") -> tuple[Any, Any]:
    whole = np.trunc(x)
    return np.copysign(np.where(np.isinf(x), 0, x - whole), x), whole


_COMPOSITES: dict[np.ufunc, Callable[..., Any]] = {
    np.matmul: _multiply_matrices,
    np.divmod: lambda x, y: (x // y, x % y),
    np.modf: _split_whole,
}


def apply(ufunc: np.ufunc, inputs: Sequence[Any], dtype: Any = None) -> Any:
    name, operands = ufunc.__name__, _keep_numbers(inputs)
    types = list(map(_get_type, operands))
    if not any(isinstance(t, np.dtype) for t in types):
        types = list(map(np.dtype, types))

    def resolve(types: list[Any]) -> Sequence[DType]:
        outputs = (None,) * ufunc.nout
        if dtype is None:
            return ufunc.resolve_dtypes((*types, *outputs))
        signature = (*[None] * ufunc.nin, *[as_dtype(dtype)] * ufunc.nout)
        return ufunc.resolve_dtypes((*types, *outputs), signature=signature)

    dtypes = list(map(as_dtype, _promote(types, resolve)))
    if ufunc in _COMPARISONS and (dtypes[0] != dtypes[1] or any(map(_exceeds, operands, dtypes))):
        return _compare_integers(ufunc, *operands)
    if dtypes[0].kind == "c" and ufunc not in _ON_COMPLEX:
        raise TypeError(f"np.{name} of {get_name(dtypes[0])} is not supported inside vox.jit")
    arrays = list(map(functions.as_tracer, operands, dtypes))
    if ufunc in _COMPOSITES:
        return _COMPOSITES[ufunc](*arrays)
    if ufunc is np.power and isinstance(inputs[1], int | float | np.integer | np.floating):
        result = _raise_to_constant(arrays[0], float(inputs[1]))
        if result is not None:
            return result
    try:
        return traces.require_current().apply(name, arrays, dtype=dtypes[-1])
    except ValueError as error:
        if "no such step" not in str(error):
            raise
    raise TypeError(f"np.{name} is not supported inside vox.jit")


def apply_operator(ufunc: np.ufunc, operands: Sequence[Any]) -> Any:
    """Sizes stay sizes, and what Python would compute on its own numbers stays weak."""
    if all(isinstance(x, int | np.integer | tracers.Size) for x in operands):
        trace = traces.require_current()
        if ufunc in _ON_SIZES:
            sizes = list(map(trace.as_size, operands))
            return tracers.Size(trace, f"size.{ufunc.__name__}", sizes, ())
        if ufunc is np.negative:
            return 0 - operands[0]
        if ufunc is np.remainder:
            return operands[0] - operands[0] // operands[1] * operands[1]
    result = apply(ufunc, operands)
    if all(isinstance(x, int | float) or getattr(x, "is_weak", False) for x in operands):
        for part in result if isinstance(result, tuple) else [result]:
            part.is_weak = True
    return result


def apply_method(
    ufunc: np.ufunc, method: str, inputs: Sequence[Any], kwargs: dict[str, Any]
) -> Any:
    if method == "reduce" and ufunc in _REDUCTIONS:
        return functions.call(_REDUCTIONS[ufunc], inputs, {"axis": 0, **kwargs})
    if method != "__call__":
        raise TypeError(f"np.{ufunc.__name__}.{method} is not supported inside vox.jit")
    for keyword in kwargs.keys() - {"dtype"}:
        hint = "; write x = x + y for x += y" if keyword == "out" else ""
        raise TypeError(f"np.{ufunc.__name__}'s {keyword}= is not supported inside vox.jit{hint}")
    return apply(ufunc, inputs, **kwargs)
