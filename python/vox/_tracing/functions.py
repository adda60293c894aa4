"""NumPy's other functions, with NumPy's names for their parameters."""

import functools
import inspect
import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from .._frameworks import find_framework
from .._tree import get_leaves
from .._types import BFLOAT16, DYNAMIC, DType, as_axes, as_axis, as_dtype, as_integer, get_kind
from . import trace as traces
from . import tracer as tracers
from . import ufuncs

if TYPE_CHECKING:
    from .tracer import Tracer

_F = TypeVar("_F", bound=Callable[..., Any])
_FUNCTIONS: dict[Callable[..., Any], Callable[..., Any]] = {}


def _implements(*originals: Callable[..., Any]) -> Callable[[_F], _F]:
    def register(function: _F) -> _F:
        _FUNCTIONS.update(dict.fromkeys(originals, function))
        return function

    return register


def call(original: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    name = f"{original.__module__.replace('numpy', 'np')}.{original.__name__}"
    if original not in _FUNCTIONS:
        raise TypeError(f"{name} is not supported inside vox.jit")
    kwargs = {key: value for key, value in kwargs.items() if key != "out" or value is not None}
    try:
        inspect.signature(_FUNCTIONS[original]).bind(*args, **kwargs)
    except TypeError as error:
        raise TypeError(f"{name} is not supported like this inside vox.jit: {error}") from None
    return _FUNCTIONS[original](*args, **kwargs)


def _apply(name: str, *args: Any, **kwargs: Any) -> "Tracer":
    return traces.require_current().apply(name, *args, **kwargs)


def _as_sizes(shape: Any) -> list["tracers.Size"]:
    several = isinstance(shape, tuple | list | np.ndarray)
    return list(map(traces.require_current().as_size, shape if several else [shape]))


def as_tracer(value: Any, dtype: DType | None = None) -> "Tracer":
    """Anything but a tracer becomes a constant of the program."""
    if not isinstance(value, tracers.Tracer):
        if any(isinstance(leaf, tracers.Tracer) for leaf in get_leaves(value)):
            return as_tracer(stack(value), dtype)
        framework = find_framework(value)
        if framework:
            array = framework.to_constant(value)
        else:
            is_number = type(value) in (int, float, complex) and dtype is not BFLOAT16
            array = np.asarray(value, dtype if is_number else None)
        if not array.dtype.isnative:
            array = array.astype(as_dtype(array.dtype))
        value = _apply("constant", (), array.shape, as_dtype(array.dtype), array.tobytes())
    result: Tracer = value if dtype is None else value.astype(dtype, copy=False)
    return result


@_implements(np.full_like)
def full_like(a: "Tracer", fill_value: Any, dtype: Any = None) -> "Tracer":
    return broadcast_to(
        as_tracer(fill_value, a.dtype if dtype is None else as_dtype(dtype)), a.shape
    )


@_implements(np.real)
def real(val: "Tracer") -> "Tracer":
    return _apply("real", [val], dtype=np.finfo(val.dtype).dtype) if val.dtype.kind == "c" else val


@_implements(np.imag)
def imag(val: "Tracer") -> "Tracer":
    if val.dtype.kind != "c":
        return full_like(val, 0)
    return _apply("imag", [val], dtype=np.finfo(val.dtype).dtype)


@_implements(np.where)
def where(condition: Any, x: Any, y: Any) -> "Tracer":
    x, y = ufuncs.unify([x, y])
    return _apply("where", [as_tracer(condition, np.dtype(bool)), x, y], dtype=x.dtype)


@_implements(np.clip)
def clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    a = as_tracer(a).copy()
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    if a.dtype.kind in "iu":
        # A bound that the type can't hold bounds nothing.
        low = None if isinstance(low, int) and low <= np.iinfo(a.dtype).min else low
        high = None if isinstance(high, int) and high >= np.iinfo(a.dtype).max else high
    a = a if low is None else np.maximum(a, low)
    return a if high is None else np.minimum(a, high)


@_implements(np.round, np.around)
def round_to(a: Any, decimals: int = 0) -> Any:
    if get_kind(a.dtype) in "biu" and decimals >= 0:
        return a.copy()
    scale = 10.0 ** abs(as_integer(decimals, "decimals"))
    return (np.rint(a * scale) / scale if decimals >= 0 else np.rint(a / scale) * scale).astype(
        a.dtype
    )


@_implements(np.diff)
def diff(a: Any, n: int = 1, axis: int = -1) -> Any:
    if as_integer(n, "n") < 0:
        raise ValueError(f"diff's n must not be negative, but is {n}")
    before = (slice(None),) * as_axis(axis, a.ndim)
    for _ in range(n):
        a = (np.not_equal if a.dtype == bool else np.subtract)(a[*before, 1:], a[*before, :-1])
    return a


@_implements(np.reshape)
def reshape(a: "Tracer", shape: Any, order: str = "C") -> "Tracer":
    sizes = _as_sizes(shape)
    if order == "F":
        return transpose(reshape(transpose(a), sizes[::-1]))
    if order != "C":
        raise TypeError(f"reshape's order={order!r} is not supported inside vox.jit")
    return a.as_view(_apply("reshape", [a, *sizes]))


@_implements(np.broadcast_to)
def broadcast_to(array: "Tracer", shape: Any) -> "Tracer":
    return _apply("broadcast_to", [as_tracer(array), *_as_sizes(shape)])


@_implements(np.transpose)
def transpose(a: "Tracer", axes: Any = None) -> "Tracer":
    order = range(a.ndim)[::-1] if axes is None else as_axes(axes, a.ndim)
    if len(order) != a.ndim:
        raise ValueError(f"the axes {axes} don't order those of {a}")
    return a.as_view(_apply("transpose", [a], order))


@_implements(np.swapaxes)
def swapaxes(a: "Tracer", axis1: int, axis2: int) -> "Tracer":
    first, second = as_axis(axis1, a.ndim), as_axis(axis2, a.ndim)
    return transpose(a, [{first: second, second: first}.get(i, i) for i in range(a.ndim)])


@_implements(np.moveaxis)
def moveaxis(a: "Tracer", source: Any, destination: Any) -> "Tracer":
    moved = dict(zip(as_axes(destination, a.ndim), as_axes(source, a.ndim), strict=True))
    others = (axis for axis in range(a.ndim) if axis not in moved.values())
    return transpose(a, [moved[i] if i in moved else next(others) for i in range(a.ndim)])


@_implements(np.expand_dims)
def expand_dims(a: "Tracer", axis: Any) -> "Tracer":
    rank = a.ndim + (len(axis) if isinstance(axis, tuple | list) else 1)
    return a[tuple(None if i in as_axes(axis, rank) else slice(None) for i in range(rank))]


@_implements(np.squeeze)
def squeeze(a: "Tracer", axis: Any = None) -> "Tracer":
    shape = a.type.shape
    if axis is None and DYNAMIC in shape:
        raise TypeError(f"squeeze needs an axis for {a}, whose sizes are dynamic")
    axes = (
        [i for i, size in enumerate(shape) if size == 1] if axis is None else as_axes(axis, a.ndim)
    )
    if any(shape[i] not in (1, DYNAMIC) for i in axes):
        raise ValueError(f"can't squeeze axis {axis} of {a}")
    return reshape(a, [size for i, size in enumerate(a.shape) if i not in axes])


@_implements(np.flip)
def flip(m: "Tracer", axis: Any = None) -> "Tracer":
    return m.as_view(_apply("flip", [m], as_axes(axis, m.ndim)))


def _to_join(arrays: Sequence[Any], dtype: Any) -> list["Tracer"]:
    parts = [as_tracer(x, None if dtype is None else as_dtype(dtype)) for x in arrays]
    return ufuncs.unify(parts)


@_implements(np.concatenate)
def concatenate(arrays: Sequence[Any], axis: int | None = 0, *, dtype: Any = None) -> "Tracer":
    parts = _to_join(arrays, dtype)
    if axis is None:
        parts, axis = [reshape(part, -1) for part in parts], 0
    return _apply("concatenate", parts, [as_axis(axis, parts[0].ndim)])


@_implements(np.stack)
def stack(arrays: Sequence[Any], axis: int = 0, *, dtype: Any = None) -> "Tracer":
    parts = _to_join(arrays, dtype)
    return _apply("stack", parts, [as_axis(axis, parts[0].ndim + 1)])


def _as_pairs(values: Any, rank: int, name: str) -> list[list[Any]]:
    """Returns what goes before and after each axis."""

    def measure(value: Any) -> tuple[int, ...]:
        if isinstance(value, np.ndarray):
            return tuple(value.shape)
        return (len(value), *measure(value[0])) if isinstance(value, tuple | list) and value else ()

    leaves = list(values.flat) if isinstance(values, np.ndarray) else get_leaves(values)
    try:
        places = np.broadcast_to(np.arange(len(leaves)).reshape(measure(values)), (rank, 2))
    except ValueError:
        raise ValueError(f"{name} must be a number, a pair or {rank} pairs: {values}") from None
    return [[leaves[i] for i in pair] for pair in places]


def _pad_with_constants(x: "Tracer", widths: list[list[Any]], constant_values: Any) -> "Tracer":
    def pad_once(x: "Tracer", amounts: Sequence[Any], value: Any) -> "Tracer":
        return _apply("pad", [x, as_tracer(value, x.dtype).reshape(()), *_as_sizes(amounts)])

    values, amounts = (
        get_leaves(_as_pairs(constant_values, x.ndim, "constant_values")),
        get_leaves(widths),
    )
    if values and all(value is values[0] for value in values):
        return pad_once(x, amounts, values[0])
    for i, value in enumerate(values):
        x = pad_once(x, [amount if i == j else 0 for j, amount in enumerate(amounts)], value)
    return x


def _pad_with_elements(x: "Tracer", widths: list[list[int]], mode: str) -> "Tracer":
    def pad_once(x: "Tracer", widths: list[list[int]], mode: str) -> "Tracer":
        clauses = {"low": [low for low, _ in widths], "high": [high for _, high in widths]}
        return traces.require_current().apply_op("pad", [x], {**clauses, "mode": mode.upper()})

    if mode == "edge":
        return pad_once(x, widths, mode)
    shape = x.type.shape
    if mode == "reflect" and any(size == 1 and any(pair) for size, pair in zip(shape, widths)):
        x = pad_once(
            x, [pair if size == 1 else [0, 0] for size, pair in zip(shape, widths)], "edge"
        )
        widths = [[0, 0] if size == 1 else pair for size, pair in zip(shape, widths)]
    # The op mirrors once, and NumPy as often as it takes.
    limits = [max(size - (mode == "reflect"), 1) if size > 0 else 1 << 63 for size in shape]
    while any(get_leaves(widths)):
        now = [[min(width, limit) for width in pair] for pair, limit in zip(widths, limits)]
        x = pad_once(x, now, mode)
        widths = [[pair[0] - done[0], pair[1] - done[1]] for pair, done in zip(widths, now)]
    return x


@_implements(np.pad)
def pad(
    array: "Tracer", pad_width: Any, mode: str = "constant", *, constant_values: Any = 0
) -> "Tracer":
    x = as_tracer(array).copy()
    widths = _as_pairs(pad_width, x.ndim, "pad_width")
    if mode == "constant":
        return _pad_with_constants(x, widths, constant_values)
    if mode not in ("edge", "reflect", "symmetric"):
        raise TypeError(f"np.pad's mode={mode!r} is not supported inside vox.jit")
    return _pad_with_elements(
        x, [[as_integer(w, "pad_width") for w in pair] for pair in widths], mode
    )


def _reduce(step: str, a: "Tracer", axis: Any = None, *, keepdims: bool = False) -> "Tracer":
    if a.dtype.kind == "c" and step in ("min", "max"):
        raise TypeError(f"{step} of {a.dtype} is not supported inside vox.jit")
    return _apply(step, [a], [bool(keepdims), *as_axes(axis, a.ndim)])


def _accumulate(
    step: str, a: "Tracer", axis: Any = None, dtype: Any = None, *, keepdims: bool = False
) -> "Tracer":
    wider = dict.fromkeys("biu", "f8") if step == "mean" else {"b": "i8", "i": "i8", "u": "u8"}
    a = a.astype(wider.get(a.dtype.kind, a.dtype) if dtype is None else dtype)
    return _reduce("max" if step == "sum" and a.dtype == bool else step, a, axis, keepdims=keepdims)


for _step in ("sum", "prod", "mean"):
    _FUNCTIONS[getattr(np, _step)] = functools.partial(_accumulate, _step)
for _step in ("min", "max"):
    _implements(getattr(np, _step), getattr(np, f"a{_step}"))(functools.partial(_reduce, _step))


@_implements(np.all)
def all_true(a: "Tracer", axis: Any = None, *, keepdims: bool = False) -> "Tracer":
    return _reduce("prod", a.astype(bool), axis, keepdims=keepdims)


@_implements(np.any)
def any_true(a: "Tracer", axis: Any = None, *, keepdims: bool = False) -> Any:
    return ~all_true(~a.astype(bool), axis, keepdims=keepdims)


@_implements(np.var)
def var(
    a: "Tracer", axis: Any = None, dtype: Any = None, *, ddof: float = 0, keepdims: bool = False
) -> Any:
    if dtype is None:
        dtype = a.dtype if get_kind(a.dtype) in "fc" else np.float64
    dtype = as_dtype(dtype)
    x = a.astype(np.float32 if dtype.itemsize == 2 else dtype)
    deviations = x - x.mean(axis, keepdims=True)
    squares = real(deviations * deviations.conj()) if dtype.kind == "c" else deviations**2
    result = squares.mean(axis, keepdims=keepdims)
    if ddof:
        count = math.prod(x.shape[i] for i in as_axes(axis, x.ndim))
        result = result * count / np.maximum(count - ddof, 0).astype(result.dtype)
    return result if dtype.kind == "c" else result.astype(dtype)


@_implements(np.std)
def std(
    a: "Tracer", axis: Any = None, dtype: Any = None, *, ddof: float = 0, keepdims: bool = False
) -> Any:
    return np.sqrt(var(a, axis, dtype, ddof=ddof, keepdims=keepdims))


_FUNCTIONS[np.shape] = lambda a: a.shape
_FUNCTIONS[np.ndim] = lambda a: a.ndim
_FUNCTIONS[np.size] = lambda a, axis=None: a.size if axis is None else a.shape[axis]
_FUNCTIONS[np.copy] = lambda a: a.copy()
_FUNCTIONS[np.astype] = lambda x, dtype, copy=True: x.astype(dtype, copy=copy)
_FUNCTIONS[np.ravel] = lambda a: reshape(a, -1)
_FUNCTIONS[np.zeros_like] = lambda a, dtype=None: full_like(a, 0, dtype)
_FUNCTIONS[np.ones_like] = lambda a, dtype=None: full_like(a, 1, dtype)
