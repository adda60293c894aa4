"""The ops, as public functions.

Each takes the arrays of NumPy, PyTorch, JAX or Dask, and gives back the same kind. It is written in
two parts. The public function only sorts its arguments into operands and options, and hands them to
`call_op`. The private function before it runs on tracers: it checks the options and adds the op to
the current trace. So the checks cost nothing on a call whose trace is cached.
"""

from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np

from ._clauses import as_flag, as_name, as_three, get_band, get_window
from ._frameworks import find_framework
from ._numpy import Strings, view_bytes
from ._op import call_op, public
from ._tracing import Tracer, as_tracer
from ._tracing.trace import Clause, require_current
from ._types import STRING, as_axis, as_dtype, as_integer, get_kind, get_name, holds_kind

Sizes = SupportsIndex | Sequence[SupportsIndex]
Padding = str | SupportsIndex | Sequence[Sizes]


def _require_kind(op: str, x: Tracer, kinds: str, description: str) -> None:
    if get_kind(x.dtype) not in kinds:
        raise TypeError(f"{op} needs {description}, but got {get_name(x.dtype)}")


def _apply_to_volume(op: str, x: Tracer, clauses: dict[str, Clause]) -> Tracer:
    _require_kind(op, x, "fiu", "floats or integers")
    if x.ndim not in (3, 5):
        raise ValueError(f"{op} needs a volume of rank 5 or 3, but got {x.type}")
    if x.ndim == 5:
        return require_current().apply_op(op, [x], clauses)
    is_first = clauses.get("data_format") == "NCDHW"
    volume = x.reshape((1, 1, *x.shape) if is_first else (1, *x.shape, 1))
    y = require_current().apply_op(op, [volume], clauses)
    if op == "extract_volume_patches":
        return y.reshape(y.shape[1:])
    return y.reshape(y.shape[2:] if is_first else y.shape[1:-1])


def _pool(
    x: Tracer, op: str, window: tuple[Any, ...], layout: Any, flags: tuple[Any, ...]
) -> Tracer:
    if op == "avg_pool3d" and x.dtype.kind in "iu" and x.itemsize == 8:
        raise TypeError(f"avg_pool3d needs floats or integers of up to 32 bits, but got {x.dtype}")
    layout = as_name(layout, "layout", ("NDHWC", "NCDHW"))
    clauses = {**get_window("ksize", window, layout), "data_format": layout}
    for name, flag in zip(("ceil_mode", "count_include_pad"), flags):
        clauses[name] = as_flag(flag, name)
    return _apply_to_volume(op, x, clauses)


@public
def avg_pool3d(
    x: Any,
    ksize: Sizes,
    strides: Sizes | None = None,
    padding: Padding = "VALID",
    *,
    layout: str = "NDHWC",
    dilations: Sizes = 1,
    ceil_mode: bool = False,
    count_include_pad: bool = False,
    out: Any = None,
) -> Any:
    """Returns the mean of each window of a volume.

    - `x`: floats, or integers of up to 32 bits. It has rank 5, in the order of `layout`, or rank 3
      for one volume of one channel.
    - `ksize`: the size of a window. As `strides` and `dilations` are, it is one positive integer,
      or three for depth, height and width.
    - `strides`: the step from one window to the next. `None` means `ksize`.
    - `padding`: `"VALID"` for none, or `"SAME"` for `ceil(size / stride)` windows, in upper or
      lower case. It may also be the amounts: one integer, three, or three (before, after) pairs.
    - `layout`: `"NDHWC"` or `"NCDHW"`.
    - `dilations`: the step from one tap of a window to the next.
    - `ceil_mode`: rounds the number of windows up. It can't be used with `"SAME"`.
    - `count_include_pad`: counts padding in the mean, as zeros.
    - `out`: an array of the result's shape and type, which is filled and returned. It can't be used
      inside `jit`, with JAX, or where PyTorch needs a gradient.

    The result has the rank and the type of `x`. Integers round to the nearest, ties to even. An
    argument of the wrong type raises `TypeError`, and a wrong value or shape `ValueError`.
    """
    window, flags = (ksize, strides, padding, dilations), (ceil_mode, count_include_pad)
    return call_op(_pool, [x], ("avg_pool3d", window, layout, flags), out)


@public
def max_pool3d(
    x: Any,
    ksize: Sizes,
    strides: Sizes | None = None,
    padding: Padding = "VALID",
    *,
    layout: str = "NDHWC",
    dilations: Sizes = 1,
    ceil_mode: bool = False,
    out: Any = None,
) -> Any:
    """Returns the maximum of each window of a volume.

    `x` holds floats or integers. The other arguments and the errors are those of `avg_pool3d`.
    Padding never wins, and a NaN always does. A window that holds only padding gives the lowest
    value of the type.
    """
    window, flags = (ksize, strides, padding, dilations), (ceil_mode,)
    return call_op(_pool, [x], ("max_pool3d", window, layout, flags), out)


def _extract(x: Tracer, *window: Any) -> Tracer:
    return _apply_to_volume("extract_volume_patches", x, get_window("ksizes", window))


@public
def extract_volume_patches(
    x: Any,
    ksize: Sizes,
    strides: Sizes | None = None,
    padding: Padding = "VALID",
    *,
    dilations: Sizes = 1,
    out: Any = None,
) -> Any:
    """Returns each window of a volume, flattened by plane, row, column and channel.

    `x` holds floats or integers, and has the shape `[N, D, H, W, C]` or `[D, H, W]`. The other
    arguments and the errors are those of `avg_pool3d`. The result is `[N, oD, oH, oW, kD * kH * kW
    * C]`, without the `N` if `x` has rank 3. Padding is zero.
    """
    return call_op(_extract, [x], (ksize, strides, padding, dilations), out)


def _fold(patches: Tracer, sizes: Any, window: tuple[Any, ...], reduction: Any) -> Tracer:
    op, reduction = "fold_volume_patches", as_name(reduction, "reduction", ("SUM", "MEAN"))
    _require_kind(op, patches, *(("f", "floats") if reduction == "MEAN" else ("fiu", "numbers")))
    if patches.ndim not in (4, 5):
        raise ValueError(f"{op} needs patches of rank 5 or 4, but got {patches.type}")
    clauses = {**get_window("ksizes", window), "reduction": reduction}
    sizes = sizes.shape[1:] if isinstance(sizes, Tracer) else sizes
    if patches.ndim == 5:
        return require_current().apply_op(op, [patches], clauses, sizes)
    taps = np.prod(clauses["ksizes"])
    patches = patches.reshape(1, *patches.shape[:3], taps)
    return require_current().apply_op(op, [patches], clauses, sizes).reshape(sizes)


@public
def fold_volume_patches(
    patches: Any,
    sizes: Sizes,
    ksize: Sizes,
    strides: Sizes | None = None,
    padding: Padding = "VALID",
    *,
    dilations: Sizes = 1,
    reduction: str = "sum",
    out: Any = None,
) -> Any:
    """Adds each element of the patches to the voxel that `extract_volume_patches` read it from.

    - `patches`: floats or integers, of the shape that extraction gives for `sizes`.
    - `sizes`: the depth, height and width of the result, as one integer or three.
    - `reduction`: `"sum"`, or for floats `"mean"`, which divides each voxel by the number of
      elements added to it, and so undoes the extraction.

    The other arguments and the errors are those of `avg_pool3d`. The result is `[N, D, H, W, C]`,
    or `[D, H, W]` if the patches have rank 4. A voxel that no patch covers is 0.
    """
    window, three = (ksize, strides, padding, dilations), as_three(sizes, "sizes")
    if isinstance(patches, Tracer):
        return call_op(lambda x: _fold(x, three, window, reduction), [patches], (), out)
    if min(as_integer(size, "sizes") for size in three) < 0:
        raise ValueError(f"sizes must not be negative, but is {sizes}")
    # The shape of an empty array brings the sizes, so that new ones aren't compiled for.
    return call_op(_fold, [patches, np.empty((0, *three), np.uint8)], (window, reduction), out)


def _diagonals(x: Tracer, padding_value: Tracer, k: Any, align: Any) -> Tracer:
    if padding_value.ndim:
        raise ValueError(f"padding_value must be a scalar, but is {padding_value.type}")
    operands = [x, padding_value.astype(x.dtype)]
    return require_current().apply_op("matrix_diag_part", operands, get_band(k, align))


def _diagonals_padded_with(x: Tracer, padding_value: Any, k: Any, align: Any) -> Tracer:
    kinds = (int, float, np.number, np.bool_, *[complex] * (x.dtype.kind == "c"))
    if not isinstance(padding_value, kinds):
        raise TypeError(
            f"padding_value must be a number of {get_name(x.dtype)}, but is {padding_value!r}"
        )
    if x.dtype.kind in "iu":
        limits = np.iinfo(x.dtype)
        number: Any = padding_value
        if not limits.min <= number <= limits.max or number % 1:
            raise ValueError(f"padding_value must fit {x.dtype}, but is {padding_value}")
    return _diagonals(x, as_tracer(padding_value, x.dtype), k, align)


@public
def matrix_diag_part(
    x: Any, k: Sizes = 0, *, align: str = "RIGHT_LEFT", padding_value: Any = 0, out: Any = None
) -> Any:
    """Returns a diagonal, or a band of diagonals, of each matrix in `x`.

    - `x`: an array of shape `[..., M, N]`.
    - `k`: one diagonal, or a pair (lowest, highest). 0 is the main diagonal, and positive ones lie
      above it. Any other must lie strictly between `-M` and `N`, or `ValueError` is raised.
    - `align`: the side that short superdiagonals, and then short subdiagonals, are pushed to:
      `"RIGHT_LEFT"`, `"LEFT_RIGHT"`, `"LEFT_LEFT"` or `"RIGHT_RIGHT"`.
    - `padding_value`: what fills up a short diagonal. It is a number that the type of `x` can hold,
      or an array of rank 0.
    - `out`: as for `avg_pool3d`.

    The result is `[..., length]` for one diagonal, and `[..., diagonals, length]` for several, the
    highest first.
    """
    if isinstance(padding_value, Tracer) or (
        find_framework(padding_value) and not np.isscalar(padding_value)
    ):
        return call_op(_diagonals, [x, padding_value], (k, align), out)
    return call_op(_diagonals_padded_with, [x], (padding_value, k, align), out)


def _set_diagonals(x: Tracer, diagonal: Tracer, k: Any, align: Any) -> Tracer:
    if not holds_kind(x.dtype, diagonal.dtype):
        raise TypeError(f"can't store a diagonal of {diagonal.type} in {x.type}")
    operands = [x, diagonal.astype(x.dtype)]
    return require_current().apply_op("matrix_set_diag", operands, get_band(k, align))


@public
def matrix_set_diag(
    x: Any, diagonal: Any, k: Sizes = 0, *, align: str = "RIGHT_LEFT", out: Any = None
) -> Any:
    """Returns a copy of `x` in which `diagonal` replaces a diagonal, or a band of them.

    `k`, `align` and `out` are as for `matrix_diag_part`. `diagonal` must have the shape that it
    gives, or `ValueError` is raised, and its padding is ignored. It is converted to the type of
    `x`. If it is of a higher kind, as floats are for integers, `TypeError` is raised.
    """
    return call_op(_set_diagonals, [x, diagonal], (k, align), out)


def _decode(data: Tracer, dtype: Any, little_endian: Any, fixed_length: Any) -> Tracer:
    if data.dtype is not STRING and not (data.dtype.kind in "iu" and data.itemsize == 1):
        raise TypeError(f"decode_raw needs bytes or an array of uint8, but got {data.type}")
    is_big = isinstance(dtype, str | np.dtype) and str(dtype).startswith(">")
    clauses: dict[str, Clause] = {
        "little_endian": as_flag(little_endian, "little_endian") and not is_big
    }
    if fixed_length is not None:
        clauses["fixed_length"] = as_integer(fixed_length, "fixed_length")
    return require_current().apply_op("decode_raw", [data], clauses, dtype=as_dtype(dtype))


@public
def decode_raw(
    data: Any,
    dtype: Any,
    *,
    little_endian: bool = True,
    fixed_length: int | None = None,
    out: Any = None,
) -> Any:
    """Returns bytes as numbers of `dtype`, along a last axis.

    - `data`: a bytes-like object, a list of them, or a uint8 array whose last axis is the bytes.
    - `dtype`: the type of the result, as NumPy, PyTorch or JAX names it.
    - `little_endian`: the byte order of the data. A dtype such as `">i2"` also says big-endian.
    - `fixed_length`: cuts each item, or pads it with zeros, to this many bytes first.
    - `out`: as for `avg_pool3d`.

    One object gives `[count]`, and a list `[items, count]`. `ValueError` is raised unless all items
    have one length, which is a multiple of the size of `dtype`.
    """
    if isinstance(data, list | tuple) or (isinstance(data, np.ndarray) and data.dtype.kind in "OS"):
        data = Strings(data)
    elif not isinstance(data, Tracer) and not find_framework(data):
        data = view_bytes(data)
    return call_op(_decode, [data], (dtype, little_endian, fixed_length), out)


def _correlate(x: Tracer, weights: Tracer, axis: Any, stride: Any) -> Tracer:
    _require_kind("correlate1d", x, "f", "floats")
    _require_kind("correlate1d", weights, "fiub", "real weights")
    clauses = {"axis": as_axis(axis, x.ndim), "stride": as_integer(stride, "stride")}
    return require_current().apply_op("correlate1d", [x, weights.astype(x.dtype)], clauses)


@public
def correlate1d(x: Any, weights: Any, axis: int, *, stride: int = 1, out: Any = None) -> Any:
    """Returns, for each position `o` along `axis`, the sum of `weights[j] * x[o * stride + j]`.

    - `x`: floats, of any rank but 0.
    - `weights`: one real number or more, along one axis. They are converted to the type of `x`.
    - `axis`: the axis to filter. A negative one counts from the end.
    - `stride`: the step from one window to the next.
    - `out`: as for `avg_pool3d`, whose errors it has too.

    There is no padding, so an axis of `n` elements shrinks to `(n - len(weights)) // stride + 1`.
    Three of these and `np.pad` make a Gaussian filter.
    """
    return call_op(_correlate, [x, weights], (axis, stride), out, fixed=1)


def _stop(x: Tracer) -> Tracer:
    is_float = get_kind(x.dtype) == "f"
    return require_current().apply_op("stop_gradient", [x], {}) if is_float else x.copy()


@public
def stop_gradient(x: Any) -> Any:
    """Returns the values of `x`, as a constant to differentiation: no gradient goes through it."""
    return call_op(_stop, [x], (), None)
