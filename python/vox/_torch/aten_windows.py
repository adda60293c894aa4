"""ATen's pools, unfolds, diagonals and filters, on tracers."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _ops
from .._tracing import as_tracer
from .._tracing.trace import require_current
from .._types import as_axis
from .aten import Rule, require


def _for_each(values: int | Sequence[int], rank: int) -> list[int]:
    values = [values] if isinstance(values, int) else list(values)
    return values * rank if len(values) == 1 else values


def _pool(
    op: Rule,
    rank: int,
    x: Any,
    ksize: Any,
    stride: Any,
    padding: Any,
    dilation: Any,
    **flags: bool,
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
        x: Any,
        kernel_size: Any,
        stride: Any = (),
        padding: Any = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> Any:
        require(divisor_override is None or not ceil_mode, "a divisor with ceil_mode")
        counts_pad = count_include_pad or divisor_override is not None
        flags = {"ceil_mode": ceil_mode, "count_include_pad": counts_pad}
        means = _pool(_ops.avg_pool3d, rank, x, kernel_size, stride, padding, 1, **flags)
        taps = math.prod(_for_each(kernel_size, rank))
        return means if divisor_override is None else means * (taps / divisor_override)

    return pool


def _adaptive_pool(x: Any, sizes: Sequence[int]) -> Any:
    pairs = list(zip(x.shape[-len(sizes) :], sizes))
    require(all(m and n % m == 0 for n, m in pairs), "an adaptive pool with uneven windows")
    return _average_pool(len(sizes))(x, [n // m for n, m in pairs])


def _max_pool(rank: int) -> Rule:
    def pool(
        x: Any,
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


def _unfold(x: Any, dim: int, size: int, step: int) -> Any:
    return require_current().apply("windows", [x], [as_axis(dim, x.ndim), size, step])


def _image_to_columns(x: Any, ksize: Any, dilation: Any, padding: Any, stride: Any) -> Any:
    x = np.pad(x, [(0, 0)] * (x.ndim - 2) + [(amount, amount) for amount in padding])
    for axis, taps, gap, step in zip((x.ndim - 2, x.ndim - 1), ksize, dilation, stride):
        x = _unfold(x, axis, (taps - 1) * gap + 1, step)[..., ::gap]
    columns = np.moveaxis(x, (-2, -1), (-4, -3))
    return columns.reshape(*x.shape[:-5], math.prod(columns.shape[-5:-2]), -1)


def _columns_to_image(
    x: Any, sizes: Any, ksize: Any, dilation: Any, padding: Any, stride: Any
) -> Any:
    """Each channel is folded as a volume of its own."""
    taps, window = math.prod(ksize), ([1, *ksize], [1, *stride], [0, *padding])
    planes = x.size // (taps * x.shape[-1])
    volume = np.broadcast_to(x.reshape(-1)[0], (planes, 1, *sizes, 1))
    grid = _ops.extract_volume_patches(volume, *window, dilations=[1, *dilation]).shape
    patches = x.reshape(planes, taps, -1).swapaxes(1, 2).reshape(grid)
    folded = _ops.fold_volume_patches(patches, [1, *sizes], *window, dilations=[1, *dilation])
    return folded.reshape(*x.shape[:-2], -1, *sizes)


def _diagonal(x: Any, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Any:
    return _ops.matrix_diag_part(np.moveaxis(x, (dim1, dim2), (-2, -1)), offset)


def _embed_diagonal(x: Any, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Any:
    side = x.shape[-1] + abs(offset)
    zeros: Any = np.broadcast_to(as_tracer(0, x.dtype), (*x.shape[:-1], side, side))
    return np.moveaxis(_ops.matrix_set_diag(zeros, x, offset), (-2, -1), (dim1, dim2))


def _filter(
    x: Any,
    weight: Any,
    bias: Any | None,
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    transposed: bool,
    output_padding: Sequence[int],
    groups: int,
) -> Any:
    """A convolution of each channel by itself."""
    channels, ksize, rank = x.shape[1], weight.shape[2:], x.ndim - 2
    require(not transposed and weight.shape[:2] == (channels, 1), "a filter across channels")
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
