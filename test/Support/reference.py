"""The vox ops in NumPy, written from their documentation. Shares no code with Vox."""

import itertools

import numpy as np


def window_axis(n, k, s, d, padding, pads, ceil_mode, may_crop):
    """Returns (outputs, before, after). A negative number of outputs is an error."""
    span = (k - 1) * d + 1
    if padding == "SAME":
        out = -(-n // s)
        total = (out - 1) * s + span - n
        total = total if may_crop else max(total, 0)
        before = int(total / 2)
        return out, before, total - before
    before, after = pads
    out = int((n + before + after - span + s + (s - 1 if ceil_mode else 0)) / s)
    if ceil_mode and out > 0 and (out - 1) * s - before >= n:
        out -= 1
    return out, before, after


def window_axes(x, sizes, strides, padding, pads, dilations, ceil_mode, may_crop):
    return [
        window_axis(n, k, s, d, padding, p, ceil_mode, may_crop)
        for n, k, s, d, p in zip(x.shape[1:4], sizes, strides, dilations, pads)
    ]


def taps(x, axes, sizes, strides, dilations):
    """Yields each tap of all windows: its values, and where it is in the input and the padding."""
    bordered = np.pad(x, [(0, 0), (0, 1), (0, 1), (0, 1), (0, 0)])
    for tap in itertools.product(*map(range, sizes)):
        indices, inside, padded = [], [], []
        for n, (out, before, after), j, s, d in zip(x.shape[1:4], axes, tap, strides, dilations):
            at = np.arange(out) * s - before + j * d
            inside.append((at >= 0) & (at < n))
            padded.append(at < n + after)
            indices.append(np.where(inside[-1], at, n))
        d, h, w = np.ix_(*indices)
        yield bordered[:, d, h, w], outer(inside), outer(padded)


def outer(masks):
    return (masks[0][:, None, None] & masks[1][:, None] & masks[2])[..., None]


NO_PADS = ((0, 0),) * 3


def avg_pool3d(
    x,
    sizes,
    strides,
    padding,
    pads=NO_PADS,
    dilations=(1, 1, 1),
    ceil_mode=False,
    count_include_pad=False,
    data_format="NDHWC",
):
    if data_format == "NCDHW":
        clauses = (sizes, strides, padding, pads, dilations, ceil_mode, count_include_pad)
        return np.moveaxis(avg_pool3d(np.moveaxis(x, 1, 4), *clauses), 4, 1)
    axes = window_axes(x, sizes, strides, padding, pads, dilations, ceil_mode, False)
    is_integer = x.dtype.kind in "iu"
    wide = x.astype(np.int64 if is_integer else np.float64)
    total = count = 0
    for values, inside, padded in taps(wide, axes, sizes, strides, dilations):
        total = total + values
        count = count + (padded if count_include_pad else inside)
    count = np.maximum(count, 1)
    if not is_integer:
        return (total / count).astype(x.dtype)
    whole, rest = np.divmod(total, count)
    return (whole + ((2 * rest > count) | ((2 * rest == count) & (whole % 2 == 1)))).astype(x.dtype)


def maximum(x, y):
    """+0 is more than -0."""
    return np.where((x == 0) & (y == 0), x + y, np.maximum(x, y))


def max_pool3d(
    x,
    sizes,
    strides,
    padding,
    pads=NO_PADS,
    dilations=(1, 1, 1),
    ceil_mode=False,
    data_format="NDHWC",
):
    if data_format == "NCDHW":
        clauses = (sizes, strides, padding, pads, dilations, ceil_mode)
        return np.moveaxis(max_pool3d(np.moveaxis(x, 1, 4), *clauses), 4, 1)
    axes = window_axes(x, sizes, strides, padding, pads, dilations, ceil_mode, False)
    most = lowest = np.array(np.iinfo(x.dtype).min if x.dtype.kind in "iu" else -np.inf, x.dtype)
    for values, inside, _ in taps(x, axes, sizes, strides, dilations):
        most = maximum(most, np.where(inside, values, lowest))
    return most


def correlate1d(x, weights, axis, stride=1):
    rows, weights = np.moveaxis(x, axis, -1).astype(np.float64), weights.astype(np.float64)
    starts = np.arange(int((rows.shape[-1] - len(weights) + stride) / stride)) * stride
    total = -0.0
    for tap, weight in enumerate(weights):
        total = total + rows[..., starts + tap] * weight
    return np.moveaxis(total, -1, axis).astype(x.dtype)


def extract_volume_patches(x, sizes, strides, padding, pads=NO_PADS, dilations=(1, 1, 1)):
    axes = window_axes(x, sizes, strides, padding, pads, dilations, False, True)
    return np.concatenate([tap[0] for tap in taps(x, axes, sizes, strides, dilations)], axis=4)


def fold_volume_patches(patches, shape, *clauses, mean=False):
    """Extracts the voxels' numbers, which are 0 in the padding, to see where each element goes."""
    size = int(np.prod(shape))
    numbers = extract_volume_patches(np.arange(1, size + 1).reshape(shape), *clauses).ravel()
    sums = np.zeros(size + 1, patches.dtype if patches.dtype.kind in "iu" else np.float64)
    np.add.at(sums, numbers, patches.ravel().astype(sums.dtype))
    if mean:
        sums /= np.maximum(np.bincount(numbers, minlength=size + 1), 1)
    return sums[1:].reshape(shape).astype(patches.dtype)


def matrix_set_diag(x, diagonals, k=(0, 0), align="RIGHT_LEFT"):
    numbers = matrix_diag_part(np.arange(x.size).reshape(x.shape), k, align, -1)
    result = x.flatten()
    result[numbers[numbers >= 0]] = diagonals[numbers >= 0]
    return result.reshape(x.shape)


def matrix_diag_part(x, k=(0, 0), align="RIGHT_LEFT", padding_value=0):
    low, high = k
    longest = min(x.shape[-2] + min(high, 0), x.shape[-1] - max(low, 0))
    band = np.full((*x.shape[:-2], high - low + 1, longest), padding_value, x.dtype)
    for row, offset in enumerate(range(high, low - 1, -1)):
        diagonal = np.diagonal(x, offset, -2, -1)
        side = align.split("_")[offset < 0]
        start = longest - diagonal.shape[-1] if side == "RIGHT" else 0
        band[..., row, start : start + diagonal.shape[-1]] = diagonal
    return band[..., 0, :] if low == high else band


def decode_raw(strings, dtype, little_endian=True, fixed_length=None):
    """Decodes a non-empty list of bytes objects into rows."""
    if fixed_length:
        strings = [s[:fixed_length].ljust(fixed_length, b"\0") for s in strings]
    data = np.frombuffer(b"".join(strings), np.uint8).reshape(len(strings), len(strings[0]))
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return data != 0
    word = dtype.itemsize // (2 if dtype.kind == "c" else 1)
    words = data.reshape(len(strings), data.shape[1] // word, word)
    words = words if little_endian else words[..., ::-1]
    count = data.shape[1] // dtype.itemsize
    return np.frombuffer(words.tobytes(), dtype).reshape(len(strings), count)
