"""ATen's operators, on tracers. One that raises TypeError or ValueError is left to PyTorch."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import _ops
from .._tracing import Tracer, as_tracer, full_like
from .._tracing.trace import require_current
from .._types import as_axis

Rule = Callable[..., Any]


def _require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"{what} is left to PyTorch")


def _step(name: str) -> Rule:
    return lambda x: require_current().apply(name, [x])


def _scale(x: Any, alpha: Any) -> Any:
    return x if alpha == 1 else x * alpha


def _divide(x: Any, y: Any, rounding_mode: str | None = None) -> Any:
    _require(rounding_mode is None, "a rounded quotient")
    return np.divide(x, y)


def _clamp(x: Tracer, min: Any = None, max: Any = None) -> Any:
    """At a bound, all of the gradient goes to `x`."""
    _require(not isinstance(min, Tracer) and not isinstance(max, Tracer), "a tensor of bounds")
    _require(min == min and max == max, "a bound that is NaN")
    x = x if min is None else np.where(x < min, min, x)
    return x if max is None else np.where(x > max, max, x)


def _power(x: Any, exponent: Any) -> Any:
    _require(not isinstance(exponent, Tracer), "a tensor of exponents")
    return x**exponent


# These get their operands in the type that PyTorch computes in.
POINTWISE: dict[str, Rule] = {
    **{name: getattr(np, name) for name in "abs exp expm1 log log1p log2 log10 sqrt".split()},
    **{name: getattr(np, name) for name in "sin cos tanh reciprocal maximum minimum".split()},
    "add": lambda x, y, alpha=1: x + _scale(y, alpha),
    "sub": lambda x, y, alpha=1: x - _scale(y, alpha),
    "rsub": lambda x, y, alpha=1: y - _scale(x, alpha),
    "mul": np.multiply,
    "div": _divide,
    "neg": np.negative,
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


def _along(x: Tracer, dim: int, item: Any) -> Tracer:
    return x[(slice(None),) * as_axis(dim, x.ndim) + (item,)]


def _slice(x: Tracer, dim: int = 0, start: Any = None, end: Any = None, step: int = 1) -> Tracer:
    return _along(x, dim, slice(start, end, step))


def _repeat(x: Tracer, counts: Sequence[int]) -> Any:
    sizes = (1,) * (len(counts) - x.ndim) + x.shape
    pairs = [n for pair in zip(counts, sizes) for n in pair]
    copies = np.broadcast_to(x.reshape([n for size in sizes for n in (1, size)]), pairs)
    return copies.reshape([count * size for count, size in zip(counts, sizes)])


def _pad(x: Tracer, amounts: Sequence[int], mode: str, **options: Any) -> Any:
    """The amounts start at the last axis, and a negative one crops."""
    pairs = [(0, 0)] * (x.ndim - len(amounts) // 2) + list(zip(amounts[::2], amounts[1::2]))[::-1]
    x = np.pad(x, [(max(low, 0), max(high, 0)) for low, high in pairs], mode, **options)
    return x[tuple(slice(-low if low < 0 else None, high if high < 0 else None) for low, high in pairs)]


def _reduction(function: Rule) -> Rule:
    def reduce(x: Tracer, dim: Any = None, keepdim: bool = False, dtype: None = None) -> Any:
        _require(dtype is None, "a reduction in another type")
        return function(x, axis=tuple(dim) if dim and x.ndim else None, keepdims=keepdim)

    return reduce


def _variance(x: Tracer, dim: Any = None, correction: Any = None, keepdim: bool = False) -> Any:
    ddof = 1 if correction is None else correction
    return x.var(tuple(dim) if dim else None, ddof=ddof, keepdims=keepdim)


def _deviation(x: Tracer, *args: Any, **kwargs: Any) -> Any:
    """Where it is zero, so is its gradient."""
    variance = _variance(x, *args, **kwargs)
    return np.where(variance == 0, 0, np.sqrt(np.where(variance == 0, 1, variance)))


def _squared_error(x: Tracer, y: Tracer, reduction: int = 1) -> Any:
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


def _for_each(values: int | Sequence[int], rank: int) -> list[int]:
    values = [values] if isinstance(values, int) else list(values)
    return values * rank if len(values) == 1 else values


def _pool(
    op: Rule, rank: int, x: Tracer, ksize: Any, stride: Any, padding: Any, dilation: Any, **flags: bool
) -> Any:
    """Pools the last `rank` axes, as the last of a volume's three."""

    def get_three(values: Any, other: int) -> list[int]:
        return [other] * (3 - rank) + _for_each(values, rank)

    outer = x.shape[:-rank]
    volume = x.reshape(*(1, *outer)[-2:], *get_three(x.shape[-rank:], 1))
    window = get_three(ksize, 1), get_three(stride or ksize, 1), get_three(padding, 0)
    pooled = op(volume, *window, layout="NCDHW", dilations=get_three(dilation, 1), **flags)
    return pooled.reshape(*outer, *pooled.shape[-rank:])


def _average_pool(rank: int) -> Rule:
    def pool(
        x: Tracer,
        kernel_size: Any,
        stride: Any = (),
        padding: Any = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> Any:
        _require(divisor_override is None or not ceil_mode, "a divisor with ceil_mode")
        counts_pad = count_include_pad or divisor_override is not None
        flags = {"ceil_mode": ceil_mode, "count_include_pad": counts_pad}
        means = _pool(_ops.avg_pool3d, rank, x, kernel_size, stride, padding, 1, **flags)
        taps = math.prod(_for_each(kernel_size, rank))
        return means if divisor_override is None else means * (taps / divisor_override)

    return pool


def _adaptive_pool(x: Tracer, sizes: Sequence[int]) -> Any:
    pairs = list(zip(x.shape[-len(sizes) :], sizes))
    _require(all(m and n % m == 0 for n, m in pairs), "an adaptive pool with uneven windows")
    return _average_pool(len(sizes))(x, [n // m for n, m in pairs])


def _max_pool(rank: int) -> Rule:
    def pool(
        x: Tracer,
        kernel_size: Any,
        stride: Any = (),
        padding: Any = 0,
        dilation: Any = 1,
        ceil_mode: bool = False,
    ) -> tuple[Any, None]:
        """There are no indices."""
        window = kernel_size, stride, padding, dilation
        return _pool(_ops.max_pool3d, rank, x, *window, ceil_mode=ceil_mode), None

    return pool


def _unfold(x: Tracer, dim: int, size: int, step: int) -> Tracer:
    return require_current().apply("windows", [x], [as_axis(dim, x.ndim), size, step])


def _image_to_columns(x: Tracer, ksize: Any, dilation: Any, padding: Any, stride: Any) -> Any:
    x = np.pad(x, [(0, 0)] * (x.ndim - 2) + [(amount, amount) for amount in padding])
    for axis, taps, gap, step in zip((x.ndim - 2, x.ndim - 1), ksize, dilation, stride):
        x = _unfold(x, axis, (taps - 1) * gap + 1, step)[..., ::gap]
    columns = np.moveaxis(x, (-2, -1), (-4, -3))
    return columns.reshape(*x.shape[:-5], math.prod(columns.shape[-5:-2]), -1)


def _columns_to_image(x: Tracer, sizes: Any, ksize: Any, dilation: Any, padding: Any, stride: Any) -> Any:
    """Each channel is folded as a volume of its own."""
    taps, window = math.prod(ksize), ([1, *ksize], [1, *stride], [0, *padding])
    planes = x.size // (taps * x.shape[-1])
    volume = np.broadcast_to(x.reshape(-1)[0], (planes, 1, *sizes, 1))
    grid = _ops.extract_volume_patches(volume, *window, dilations=[1, *dilation]).shape
    patches = x.reshape(planes, taps, -1).swapaxes(1, 2).reshape(grid)
    folded = _ops.fold_volume_patches(patches, [1, *sizes], *window, dilations=[1, *dilation])
    return folded.reshape(*x.shape[:-2], -1, *sizes)


def _diagonal(x: Tracer, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Any:
    return _ops.matrix_diag_part(np.moveaxis(x, (dim1, dim2), (-2, -1)), offset)


def _embed_diagonal(x: Tracer, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Any:
    side = x.shape[-1] + abs(offset)
    zeros = np.broadcast_to(as_tracer(0, x.dtype), (*x.shape[:-1], side, side))
    return np.moveaxis(_ops.matrix_set_diag(zeros, x, offset), (-2, -1), (dim1, dim2))


def _filter(
    x: Tracer,
    weight: Tracer,
    bias: Tracer | None,
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    transposed: bool,
    output_padding: Sequence[int],
    groups: int,
) -> Any:
    """A convolution of each channel by itself."""
    channels, ksize, rank = x.shape[1], weight.shape[2:], x.ndim - 2
    _require(not transposed and weight.shape[:2] == (channels, 1), "a filter across channels")
    x = np.pad(x, [(0, 0)] * 2 + [(amount, amount) for amount in _for_each(padding, rank)])
    steps = [n for pair in zip(_for_each(stride, rank), _for_each(dilation, rank)) for n in pair]
    y = require_current().apply("filter", [x, weight.reshape(channels, *ksize)], steps)
    return y if bias is None else y + bias.reshape(channels, *[1] * rank)


# A region is worth taking only if it has one of these.
WINDOWS: dict[str, Rule] = {
    **{f"avg_pool{n}d": _average_pool(n) for n in (2, 3)},
    **{f"_adaptive_avg_pool{n}d": _adaptive_pool for n in (2, 3)},
    **{f"max_pool{n}d_with_indices": _max_pool(n) for n in (2, 3)},
    "unfold": _unfold,
    "im2col": _image_to_columns,
    "col2im": _columns_to_image,
    "diagonal": _diagonal,
    "diagonal_copy": _diagonal,
    "diag_embed": _embed_diagonal,
    "trace": lambda x: _diagonal(x).sum(),
    "convolution": _filter,
}
