"""Each op by itself, against the references in test/Support."""

import ml_dtypes
import numpy as np
import pytest
import reference
import vox
from helpers import numpy_peak, random, same

TWOS, ONES = (2, 2, 2), (1, 1, 1)


def test_pools_with_each_option():
    x = random(2, 7, 6, 9, 3)
    same(vox.avg_pool3d(x, 2), reference.avg_pool3d(x, TWOS, TWOS, "VALID"))
    same(vox.avg_pool3d(x, (3, 2, 1), 1, "same"), reference.avg_pool3d(x, (3, 2, 1), ONES, "SAME"))
    pads = [(1, 0), (1, 1), (0, 2)]
    same(
        vox.avg_pool3d(x, 3, [2, 1, 2], pads, ceil_mode=True, count_include_pad=True),
        reference.avg_pool3d(x, (3, 3, 3), (2, 1, 2), "EXPLICIT", pads, ONES, True, True),
    )
    same(
        vox.max_pool3d(x, 2, 1, 1, layout="NCDHW", dilations=(1, 2, 1)),
        reference.max_pool3d(x, TWOS, ONES, "EXPLICIT", [(1, 1)] * 3, (1, 2, 1), False, "NCDHW"),
    )


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float16, ml_dtypes.bfloat16, np.float64])
def test_a_volume_of_rank_three_in_each_type(dtype):
    x = random(5, 6, 7, dtype=dtype)
    for op in ("avg_pool3d", "max_pool3d"):
        expected = getattr(reference, op)(x[None, ..., None], TWOS, TWOS, "VALID")
        same(getattr(vox, op)(x, 2), expected[0, ..., 0].astype(dtype))


def test_patches_and_their_fold():
    x = random(2, 5, 6, 7, 2)
    patches = vox.extract_volume_patches(x, 3, 2, "SAME")
    same(patches, reference.extract_volume_patches(x, (3, 3, 3), TWOS, "SAME"), 0)
    same(vox.fold_volume_patches(patches, (5, 6, 7), 3, 2, "SAME", reduction="mean"), x)
    one = random(4, 4, 6)
    tiles = vox.extract_volume_patches(one, 2)
    assert tiles.shape == (2, 2, 3, 8)
    same(vox.fold_volume_patches(tiles, one.shape, 2), one, 0)


def test_diagonals():
    x = random(3, 4, 5, dtype=np.int32)
    same(vox.matrix_diag_part(x), np.diagonal(x, 0, 1, 2))
    band = vox.matrix_diag_part(x, (-1, 2), align="left_right", padding_value=9)
    same(band, reference.matrix_diag_part(x, (-1, 2), "LEFT_RIGHT", 9))
    same(vox.matrix_diag_part(x, (-1, 2), align="LEFT_RIGHT", padding_value=np.array(9)), band)
    same(
        vox.matrix_set_diag(x, -band, (-1, 2), align="LEFT_RIGHT"),
        reference.matrix_set_diag(x, -band, (-1, 2), "LEFT_RIGHT"),
    )
    same(vox.matrix_set_diag(np.zeros((2, 2)), [1, 2]), np.diag([1.0, 2.0]))


def test_decode_raw():
    data = bytes(range(8))
    for form in (data, bytearray(data), memoryview(data), np.frombuffer(data, np.uint8)):
        same(vox.decode_raw(form, np.int16), np.frombuffer(data, "<i2"))
    big = np.frombuffer(data, ">i2").astype(np.int16)
    same(vox.decode_raw([data, data], "int16", little_endian=False), np.stack([big, big]))
    same(vox.decode_raw(data, ">i2"), big)
    ragged = vox.decode_raw([b"\1", b"", b"\1\2\3"], np.uint8, fixed_length=2)
    same(ragged, np.array([[1, 0], [0, 0], [1, 2]], np.uint8))
    assert vox.decode_raw([], np.float32).shape == (0, 0)


def test_correlate1d():
    x, weights = random(4, 9, 3), np.array([0.25, 0.5, -1])
    for axis, stride in ((1, 1), (-2, 2), (0, 1)):
        expected = reference.correlate1d(x, weights, axis, stride).astype(np.float32)
        same(vox.correlate1d(x, list(weights), axis, stride=stride), expected)


def test_new_sizes_are_not_compiled_for(compilations):
    for n, c in ((4, 1), (7, 3), (1, 2)):
        x = random(n, 3 * n, 6, 3, c)
        same(vox.avg_pool3d(x, 3), reference.avg_pool3d(x, (3, 3, 3), (3, 3, 3), "VALID"))
        same(vox.fold_volume_patches(vox.extract_volume_patches(x, 3), x.shape[1:4], 3), x)
    assert len(compilations) == 3


def unaligned(x):
    memory = np.empty(x.nbytes + 1, np.uint8)[1:].view(x.dtype).reshape(x.shape)
    memory[...] = x
    return memory


def read_only(x):
    return np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape)


LAYOUTS = {
    "fortran": np.asfortranarray,
    "channels first": lambda x: np.moveaxis(np.moveaxis(x, -1, 1).copy(), 1, -1),
    "big-endian": lambda x: x.astype(">f4"),
    "big-endian fortran": lambda x: np.asfortranarray(x.astype(">f4")),
    "unaligned": unaligned,
    "read-only": read_only,
    "sliced": lambda x: np.repeat(x, 2, 3)[:, :, :, ::2],
    "reversed big-endian": lambda x: x[:, ::-1].astype(">f4")[:, ::-1],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_is_read_without_a_copy_by_numpy(layout):
    x = random(2, 16, 20, 24, 3)
    expected, stored = vox.avg_pool3d(x, 4), LAYOUTS[layout](x)
    same(vox.avg_pool3d(stored, 4), expected)
    assert numpy_peak(lambda: vox.avg_pool3d(stored, 4)) < x.nbytes / 8


def test_broadcast_and_empty_arrays():
    same(vox.avg_pool3d(np.broadcast_to(np.float32(2), (4, 4, 4)), 2), np.full(TWOS, 2, "f4"))
    assert vox.avg_pool3d(np.zeros((0, 4, 4, 4, 3), "f4"), 2).shape == (0, 2, 2, 2, 3)


def test_out():
    x = random(6, 6, 6)
    expected = vox.avg_pool3d(x, 3, 1, "SAME")
    for out in (np.empty_like(x), np.empty_like(x, order="F"), np.empty_like(x, ">f4"), x):
        assert vox.avg_pool3d(x, 3, 1, "SAME", out=out) is out
        same(out.astype("f4"), expected)


@pytest.mark.parametrize(
    "out, kind, message",
    [
        (np.ones((2, 2, 3), "f4"), ValueError, r"float32\[2, 2, 2\], but is float32\[2, 2, 3\]"),
        (np.ones(TWOS, "i4"), TypeError, "but is int32"),
        (read_only(np.ones(TWOS, "f4")), ValueError, "read-only"),
        ([1.0], TypeError, "list"),
    ],
)
def test_a_bad_out_is_untouched(out, kind, message):
    with pytest.raises(kind, match=message):
        vox.avg_pool3d(random(4, 4, 4), 2, out=out)
    assert np.all(np.asarray(out) == 1)


X = random(4, 5, 6)


@pytest.mark.parametrize(
    "call, kind, message",
    [
        (lambda: vox.avg_pool3d(X[0], 2), ValueError, r"rank 5 or 3, but got float32\[5, 6\]"),
        (lambda: vox.avg_pool3d(X, 9, 1), ValueError, "depth axis, but spans 9 .* has 4"),
        (lambda: vox.avg_pool3d(X, 2.0), TypeError, "ksize must be an integer, but is 2.0"),
        (lambda: vox.avg_pool3d(X, (2, 2)), ValueError, r"three, but is \(2, 2\)"),
        (lambda: vox.avg_pool3d(X, 2, 0), ValueError, "strides must be positive, but is 0"),
        (lambda: vox.avg_pool3d(X, 2**70), ValueError, str(2**70)),
        (lambda: vox.avg_pool3d(X, 2**40), ValueError, str(2**40)),
        (lambda: vox.avg_pool3d(X, 2, padding='a"}'), ValueError, "VALID, SAME, but is 'a"),
        (lambda: vox.avg_pool3d(X, 2, padding=-1), ValueError, "-1"),
        (lambda: vox.avg_pool3d(X, 2, 1, "SAME", ceil_mode=True), ValueError, "ceil_mode"),
        (lambda: vox.avg_pool3d(X, 2, ceil_mode="no"), TypeError, "'no'"),
        (lambda: vox.avg_pool3d(X > 0, 2), TypeError, "bool"),
        (lambda: vox.avg_pool3d(X.astype("i8"), 2), TypeError, "int64"),
        (lambda: vox.avg_pool3d(X.astype(object), 2), TypeError, "object"),
        (lambda: vox.avg_pool3d(None, 2), TypeError, "object"),
        (lambda: vox.avg_pool3d(np.ma.array(X), 2), TypeError, "masked"),
        (lambda: vox.fold_volume_patches(random(2, 2, 2, 8), 9, 2), ValueError, "4"),
        (lambda: vox.fold_volume_patches(random(2, 2, 2, 16), 4, 2), ValueError, "16|128"),
        (lambda: vox.fold_volume_patches(random(2, 2, 2, 8), -4, 2), ValueError, "-4"),
        (lambda: vox.matrix_diag_part(X, 6), ValueError, "6"),
        (lambda: vox.matrix_diag_part(X[0, 0]), ValueError, "rank"),
        (lambda: vox.matrix_diag_part(X.astype("u1"), padding_value=-1), ValueError, "uint8.* -1"),
        (lambda: vox.matrix_set_diag(X.astype("i4"), X[..., 0]), TypeError, "float32.* int32"),
        (lambda: vox.decode_raw(b"abc", "i2"), ValueError, "3"),
        (lambda: vox.decode_raw([b"ab", b"abcd"], "i2"), ValueError, "2.*4|4.*2"),
        (lambda: vox.decode_raw("text", "i2"), TypeError, "str"),
        (lambda: vox.decode_raw(X, "i2"), TypeError, "float32"),
        (lambda: vox.correlate1d(X, [1, 2], 3), ValueError, "axis 3"),
        (lambda: vox.correlate1d(X, [[1, 2]], 0), ValueError, "rank"),
        (lambda: vox.set_threads(-1), ValueError, "-1"),
    ],
)
def test_bad_arguments(call, kind, message, capfd):
    with pytest.raises(kind, match=message):
        call()
    assert capfd.readouterr() == ("", "")


def test_a_result_too_large_for_memory():
    with pytest.raises(MemoryError):
        vox.extract_volume_patches(X, 1, 1, 2**15)
