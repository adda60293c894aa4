"""ATen's operators, on tracers. One that raises TypeError or ValueError is left to PyTorch."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._tracing import Tracer, as_tracer, full_like
from .._tracing.trace import require_current
from .._types import as_axis

Rule = Callable[..., Any]


def require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"{what} is left to PyTorch")


def _step(name: str) -> Rule:
    return lambda x: require_current().apply(name, [x])


def _scale(x: Any, alpha: Any) -> Any:
    return x if alpha == 1 else x * alpha


def _divide(x: Any, y: Any, rounding_mode: str | None = None) -> Any:
    require(rounding_mode is None, "a rounded quotient")
    return np.divide(x, y)


def _clamp(x: Any, min: Any = None, max: Any = None) -> Any:
    """At a bound, all of the gradient goes to `x`."""
    require(not isinstance(min, Tracer) and not isinstance(max, Tracer), "a tensor of bounds")
    require(min == min and max == max, "a bound that is NaN")
    x = x if min is None else np.where(x < min, min, x)
    return x if max is None else np.where(x > max, max, x)


def _power(x: Any, exponent: Any) -> Any:
    require(not isinstance(exponent, Tracer), "a tensor of exponents")
    return x**exponent


# These get their operands in the type that PyTorch computes in.
POINTWISE: dict[str, Rule] = {
    **{
        name: getattr(np, name)
        for name in ["abs", "exp", "expm1", "log", "log1p", "log2", "log10", "sqrt"]
    },
    **{
        name: getattr(np, name)
        for name in ["sin", "cos", "tanh", "reciprocal", "maximum", "minimum"]
    },
    "add": lambda x, y, alpha=1: x + _scale(y, alpha),
    "sub": lambda x, y, alpha=1: x - _scale(y, alpha),
    "rsub": lambda x, y, alpha=1: y - _scale(x, alpha),
    "mul": np.multiply,
    "div": _divide,
    "neg": np.negative,
    "sign": lambda x: np.where(x > 0, 1, np.where(x < 0, -1, 0)),
    "pow": _power,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "erf": _step("erf"),
    "sigmoid": _step("expit"),
    "relu": lambda x: np.where(x <= 0, 0, x),
    "leaky_relu": lambda x, negative_slope=0.01: np.where(x > 0, x, x * negative_slope),
    "clamp": _clamp,
    "clamp_min": _clamp,
    "clamp_max": lambda x, max: _clamp(x, None, max),
}
COMPARISONS: dict[str, Rule] = {
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}


def _along(x: Any, dim: int, item: Any) -> Any:
    return x[(slice(None),) * as_axis(dim, x.ndim) + (item,)]


def _slice(x: Any, dim: int = 0, start: Any = None, end: Any = None, step: int = 1) -> Any:
    return _along(x, dim, slice(start, end, step))


def _repeat(x: Any, counts: Sequence[int]) -> Any:
    sizes = (1,) * (len(counts) - x.ndim) + x.shape
    pairs = [n for pair in zip(counts, sizes) for n in pair]
    copies = np.broadcast_to(x.reshape([n for size in sizes for n in (1, size)]), pairs)
    return copies.reshape([count * size for count, size in zip(counts, sizes)])


def _pad(x: Any, amounts: Sequence[int], mode: Any, **options: Any) -> Any:
    """The amounts start at the last axis, and a negative one crops."""
    pairs = [(0, 0)] * (x.ndim - len(amounts) // 2) + list(zip(amounts[::2], amounts[1::2]))[::-1]
    x = np.pad(x, [(max(low, 0), max(high, 0)) for low, high in pairs], mode, **options)
    return x[
        tuple(slice(-low if low < 0 else None, high if high < 0 else None) for low, high in pairs)
    ]


def _reduction(function: Rule) -> Rule:
    def reduce(x: Any, dim: Any = None, keepdim: bool = False, dtype: None = None) -> Any:
        require(dtype is None, "a reduction in another type")
        return function(x, axis=tuple(dim) if dim and x.ndim else None, keepdims=keepdim)

    return reduce


def _variance(x: Any, dim: Any = None, correction: Any = None, keepdim: bool = False) -> Any:
    ddof = 1 if correction is None else correction
    return x.var(tuple(dim) if dim else None, ddof=ddof, keepdims=keepdim)


def _deviation(x: Any, *args: Any, **kwargs: Any) -> Any:
    """Where it is zero, so is its gradient."""
    variance = _variance(x, *args, **kwargs)
    return np.where(variance == 0, 0, np.sqrt(np.where(variance == 0, 1, variance)))


def _squared_error(x: Any, y: Any, reduction: int = 1) -> Any:
    squares = (x - y) ** 2
    return [squares, squares.mean(), squares.sum()][reduction]


# The result of each is converted to its type afterwards, and broadcast or reshaped to its shape.
SAME_ELEMENTS = {
    *("_to_copy", "_unsafe_view", "alias", "clone", "detach", "expand", "lift_fresh"),
    *("squeeze", "unsqueeze", "view"),
}
OTHERS: dict[str, Rule] = {
    "where": np.where,
    "masked_fill": lambda x, mask, value: np.where(mask, as_tracer(value, x.dtype), x),
    "logical_not": np.logical_not,
    "bitwise_not": np.invert,
    "bitwise_and": np.bitwise_and,
    "bitwise_or": np.bitwise_or,
    "ones_like": lambda x, **options: full_like(x, 1),
    "zeros_like": lambda x, **options: full_like(x, 0),
    "scalar_tensor": lambda value, **options: as_tracer(value),
    "slice": _slice,
    "select": _along,
    "permute": np.transpose,
    "transpose": np.swapaxes,
    "t": np.transpose,
    "flip": np.flip,
    "cat": lambda tensors, dim=0: np.concatenate(tensors, dim),
    "stack": lambda tensors, dim=0: np.stack(tensors, dim),
    "repeat": _repeat,
    "constant_pad_nd": lambda x, pad, value=0: _pad(x, pad, "constant", constant_values=value),
    **{f"reflection_pad{n}d": lambda x, pad: _pad(x, pad, "reflect") for n in (1, 2, 3)},
    **{f"replication_pad{n}d": lambda x, pad: _pad(x, pad, "edge") for n in (1, 2, 3)},
    **{name: _reduction(getattr(np, name)) for name in ("sum", "mean", "amax", "amin")},
    "max": lambda x: x.max(),
    "min": lambda x: x.min(),
    "var": _variance,
    "std": _deviation,
    "mse_loss": _squared_error,
}
