"""Each imported op, and its gradient, against TensorFlow's own kernels."""

import itertools
import re

import numpy as np
import pytest
import tensorflow as tf
import vox

random = np.random.default_rng(0)
ops = tf.raw_ops


def floats(*shape, dtype="float32"):
    return random.normal(size=shape).astype(dtype)


def compile_for(function, arguments, dynamic):
    """The first `dynamic` sizes of each argument are left open."""
    specs = [
        tf.TensorSpec([None if i < dynamic else n for i, n in enumerate(x.shape)], x.dtype)
        for x in map(tf.constant, arguments)
    ]
    return vox.from_tensorflow(tf.function(function), specs)


def check(function, *arguments, dynamic=0, tolerance=2e-5, reference=None):
    expected = tf.nest.flatten((reference or function)(*map(tf.constant, arguments)))
    results = tf.nest.flatten(compile_for(function, arguments, dynamic)(*arguments))
    for i, (got, want) in enumerate(zip(results, expected, strict=True)):
        want = np.asarray(want)
        assert (got.shape, got.dtype) == (want.shape, want.dtype), f"result {i}"
        if want.dtype.kind != "f":
            np.testing.assert_array_equal(got, want, f"result {i}")
            continue
        scale = np.abs(want[np.isfinite(want)]).max(initial=1)
        np.testing.assert_allclose(got, want, 0, tolerance * scale, err_msg=f"result {i}")


def with_gradients(function):
    def both(*arguments):
        watched = [x for x in arguments if x.dtype.is_floating]
        with tf.GradientTape() as tape:
            tape.watch(watched)
            results = tf.nest.flatten(function(*arguments))
            loss = sum(tf.reduce_sum(tf.sin(y)) for y in results)
        return results, [tf.convert_to_tensor(g) for g in tape.gradient(loss, watched)]

    return both


def check_gradients(function, *arguments, **options):
    check(with_gradients(function), *arguments, **options)


@pytest.mark.parametrize("padding", ["SAME", "VALID"])
@pytest.mark.parametrize(
    ("taps", "strides", "channels", "dynamic"),
    [
        ((3, 3, 3), (1, 1, 1), (5, 19), 0),
        ((3, 2, 4), (2, 1, 3), (3, 8), 1),
        ((2, 2, 2), (2, 2, 2), (16, 33), 4),
        ((1, 2, 1), (2, 3, 2), (2, 1), 0),
        ((5, 1, 3), (1, 1, 1), (1, 2), 4),
    ],
)
def test_conv3d(padding, taps, strides, channels, dynamic):
    x, w = floats(2, 7, 8, 9, channels[0]), floats(*taps, *channels) / 9

    def layer(x, w):
        w = tf.ensure_shape(w, (*taps, *channels))
        return tf.nn.conv3d(x, w, [1, *strides, 1], padding)

    check_gradients(layer, x, w, dynamic=dynamic)


@pytest.mark.parametrize(("size", "stride"), [(2, 2), (3, 2), (3, 1), (1, 2), (4, 3)])
@pytest.mark.parametrize("padding", ["same", "valid"])
def test_transposed_convolution(size, stride, padding):
    layer = tf.keras.layers.Conv3DTranspose(6, size, stride, padding)
    layer.build((None, 3, 4, 5, 8))
    check_gradients(layer, floats(2, 3, 4, 5, 8), dynamic=1)


def test_dilations_groups_and_layouts():
    x, w, grouped = floats(2, 7, 8, 9, 6), floats(3, 2, 3, 6, 8), floats(2, 3, 2, 2, 12)

    def dilate(x):
        return tf.nn.convolution(x, w / 9, dilations=[2, 3, 1], padding="SAME")

    check_gradients(dilate, x, dynamic=1)

    # TensorFlow's CPU kernels have none of these.
    def direct(x):
        first = tf.transpose(x, [0, 4, 1, 2, 3])
        y = tf.nn.conv3d(first, w, [1, 1, 2, 1, 2], "SAME", "NCDHW")
        return (
            tf.nn.conv3d(x, w / 9, [1] * 5, "SAME", dilations=[1, 2, 3, 1, 1]),
            tf.nn.conv3d(x, grouped, [1, 2, 1, 1, 1], "VALID"),
            tf.transpose(y, [0, 2, 3, 4, 1]),
        )

    def spelled_out(x):
        pairs = zip(tf.split(x, 3, 4), tf.split(grouped, 3, 4))
        groups = [tf.nn.conv3d(part, own, [1, 2, 1, 1, 1], "VALID") for part, own in pairs]
        return dilate(x), tf.concat(groups, 4), tf.nn.conv3d(x, w, [1, 2, 1, 2, 1], "SAME")

    check_gradients(direct, x, reference=with_gradients(spelled_out), tolerance=1e-4)


@pytest.mark.parametrize("padding", ["SAME", "VALID", [[0, 0], [1, 0], [2, 1], [0, 0]]])
@pytest.mark.parametrize("stride", [1, 2])
def test_images(padding, stride):
    def layers(x, w):
        strides = [1, stride, stride, 1]
        return (
            tf.nn.conv2d(x, w, strides, padding),
            tf.nn.depthwise_conv2d(x, w[..., :2], strides, padding),
            tf.nn.max_pool2d(x, 3, stride, padding),
            tf.nn.avg_pool2d(x, (2, 3), stride, padding if isinstance(padding, str) else "SAME"),
        )

    check_gradients(layers, floats(2, 9, 10, 4), floats(3, 4, 4, 7) / 7)


@pytest.mark.parametrize("dtype", ["float16", "float64"])
def test_convolutions_of_other_floats(dtype):
    w = floats(3, 3, 3, 12, 10, dtype=dtype)

    def convolve(x, w=w):
        return tf.nn.conv3d(x, w, [1] * 5, "SAME")

    def exact(x):
        return tf.cast(convolve(tf.cast(x, "float64"), w.astype("float64")), dtype)

    tolerance = 1e-3 if dtype == "float16" else 1e-13
    check(convolve, floats(1, 4, 5, 6, 12, dtype=dtype), reference=exact, tolerance=tolerance)


@pytest.mark.parametrize(
    "make",
    [
        lambda: tf.ones([5, 4, 3, 3, 1]),
        lambda: tf.fill([3, 3, 3, 3, 5], 1 / 27),
        lambda: tf.constant(np.tile(np.eye(3, dtype="float32"), (3, 3, 3, 1, 1))),
        lambda: tf.reshape(tf.eye(36), [2, 2, 3, 3, 36]),
        lambda: tf.reshape(tf.eye(768), [4, 8, 8, 3, 768]),
    ],
)
@pytest.mark.parametrize("stride", [1, 5])
def test_filters_that_are_pools_or_patches(make, stride):
    def convolve(x):
        return tf.nn.conv3d(x, make(), [1, stride, 2, 1, 1], "SAME")

    x = floats(2, 8, 9, 10, 3)
    check_gradients(convolve, x, dynamic=4, tolerance=1e-4)
    # A product would have a second input with the filter's taps.
    text = compile_for(convolve, [x], 4).mlir()
    assert not re.search(r"linalg.generic.*, tensor<[2-9]x[2-9]x[2-9]x3x\d+xf32>\) outs", text)


def test_a_stride_past_the_window_does_not_crop():
    """This is what oneDNN and the documentation give. Eigen starts at 1."""
    x = np.arange(9, dtype="float32").reshape(1, 9, 1, 1, 1)

    def convolve(x):
        return tf.nn.conv3d(x, tf.ones([1] * 5), [1, 3, 1, 1, 1], "SAME")

    check(convolve, x, reference=lambda x: x[:, ::3])


def test_counts_of_neighbours_are_exact():
    cells = random.integers(0, 2, (1, 9, 9, 9, 1)).astype("float32")
    check(lambda x: tf.nn.conv3d(x, tf.ones([3, 7, 7, 1, 1]), [1] * 5, "SAME"), cells, tolerance=0)


@pytest.mark.parametrize(
    ("size", "stride", "padding"), [(2, 2, "VALID"), (3, 2, "SAME"), (3, 1, "SAME")]
)
def test_pools(size, stride, padding):
    def pools(x):
        return [f(x, size, stride, padding) for f in (tf.nn.max_pool3d, tf.nn.avg_pool3d)]

    check_gradients(pools, floats(2, 5, 6, 7, 3), dynamic=1)
    check_gradients(pools, floats(1, 5, 6, 7, 2).round(), dynamic=4)


def test_a_maximum_of_unsigned_bytes():
    x = random.integers(0, 256, (1, 4, 4, 2), np.uint8)
    check(lambda x: tf.nn.max_pool2d(x, 2, 2, "VALID"), x)


@pytest.mark.parametrize("shape", [(2, 5, 6, 7, 2), (1, 40, 44, 48, 1)])
def test_the_gradient_of_patches(shape):
    def patches(x):
        return tf.extract_volume_patches(x, [1, 2, 3, 2, 1], [1, 1, 2, 2, 1], "SAME")

    check_gradients(patches, floats(*shape), dynamic=1)


@pytest.mark.parametrize("mode", ["REFLECT", "SYMMETRIC"])
def test_mirror_pad(mode):
    check_gradients(lambda x: tf.pad(x, [[0, 0], [2, 3], [1, 0]], mode), floats(2, 4, 5), dynamic=3)


@pytest.mark.parametrize("mode", ["REFLECT", "SYMMETRIC"])
def test_mirror_pad_to_a_multiple(mode):
    def pad(x):
        missing = -tf.shape(x) % 4
        return tf.pad(x, tf.stack([missing // 2, missing - missing // 2], 1), mode)

    check_gradients(pad, floats(4, 5, 7), dynamic=3)
    with pytest.raises(ValueError, match="padding of 2 needs a size of .* but dimension 0 has 1"):
        compile_for(pad, [floats(1, 4)], 2)(floats(1, 4))


def test_strings_through_branches_and_loops():
    def skip_chunks(file):
        def decode(text):
            return tf.io.decode_raw(text, tf.uint8)

        def get_length(text):
            return tf.cast(decode(tf.strings.substr(text, 0, 1))[0], tf.int32)

        (rest,) = tf.while_loop(
            lambda text: get_length(text) > 0,
            lambda text: (tf.strings.substr(text, get_length(text) + 1, -1),),
            (file,),
        )
        tf.debugging.assert_less(tf.size(decode(rest)), 9, "too long")
        return decode(tf.cond(tf.size(decode(rest)) > 2, lambda: rest, lambda: tf.constant("no")))

    for file in (b"\2ab\1c\0rest", b"\0"):
        check(skip_chunks, file)


def test_arg_extremes():
    x = floats(4, 5, 6).round()
    x[0, 0], x[1, 1, :3], x[2, 2] = np.nan, np.nan, -np.inf

    def extremes(x):
        return [
            f(x, a, t) for f in (tf.argmax, tf.argmin) for a, t in ((-1, "int64"), (1, "int32"))
        ]

    check(extremes, x, dynamic=2)
    check(extremes, random.integers(0, 256, (3, 4, 5), np.uint8))
    check(extremes, floats(3, 4, 5) > 0)


def test_one_hot():
    labels = np.array([[0, 3, -1], [200, 2, 5]])

    def spread(x, n):
        return [
            tf.one_hot(x, n),
            tf.one_hot(x, 4, 7, -1, 0),
            tf.one_hot(x, 201, True, False, 1),
        ]

    check(spread, labels, np.int32(5), dynamic=2)
    check(spread, labels.astype(np.uint8), np.int32(0))


def test_gather():
    def pick(x, i):
        return (
            *(tf.gather(x, i), tf.gather(x, i, axis=-1), tf.gather(x, i[0, 0], axis=1)),
            *(tf.gather(x, i, axis=2, batch_dims=1), tf.gather(x, i, batch_dims=1)),
        )

    x, indices = floats(4, 5, 6), random.integers(0, 4, (4, 3))
    check_gradients(pick, x, indices, dynamic=1)
    check(lambda x, i: tf.gather(x, i), x, indices[:0], dynamic=1)
    for bad in (4, -1):
        indices[2, 1] = bad
        with pytest.raises(ValueError, match=f"index {bad} must lie inside a dimension of size 4"):
            compile_for(lambda x, i: tf.gather(x, i), [x, indices], 1)(x, indices)


TYPES = ["uint8", "int16", "float16", "int32", "float32", "float64", "complex64", "complex128"]


@pytest.mark.parametrize("source", TYPES)
def test_bitcast(source):
    def cast_to_each(x):
        results = []
        for target in TYPES:
            ratio = np.dtype(target).itemsize // np.dtype(source).itemsize
            results.append(tf.bitcast(tf.reshape(x, [-1, ratio]) if ratio > 1 else x, target))
        return results

    x = random.integers(1, 60, 96, np.uint8).view(source)
    check(cast_to_each, x, dynamic=1, tolerance=0)


def test_split_sizes():
    def split(x, n):
        return [*tf.split(x, [2, -1, 0], 1), *tf.split(x, tf.stack([n, 4 - n]), 0, 2)]

    check_gradients(split, floats(4, 5), np.int32(3), dynamic=2)
    with pytest.raises(ValueError, match="a size from 0 to 4, or -1, but has 7"):
        compile_for(split, [floats(4, 5), np.int32(7)], 2)(floats(4, 5), 7)


def test_substrings_at_run_time():
    records = np.array([b"\0abcdefgh", b"0123456789"], object)

    def cut(s, pos, length):
        def decode(s):
            return tf.io.decode_raw(s, tf.uint8, fixed_length=4)

        parts = (
            (s, pos[0], length[0]),
            (s, pos, length),
            (s[0], pos, length),
            (s[:, None], pos, length),
        )
        return [decode(tf.strings.substr(*part)) for part in parts]

    for pos, length in ([1, -3], [2, 9]), ([9, 0], [-1, 0]):
        check(cut, records, np.int32(pos), np.int32(length), dynamic=1)
    arguments = records, np.int32([1, 11]), np.int32([1, 1])
    with pytest.raises(ValueError, match="is 11 where string 1 has 10 bytes"):
        compile_for(cut, arguments, 1)(*arguments)


def test_shapes_from_a_header():
    def load(file):
        field = tf.io.decode_raw(tf.strings.substr(file, 0, 12), tf.int32)
        words = tf.io.decode_raw(file, tf.int32)
        return (
            tf.reshape(words[3:], tf.concat([[1], field[::-1], [1]], 0)),
            tf.reshape(words[3:], words[:3]),
            tf.zeros(field[1:] * 2),
        )

    file = np.int32([2, 3, 4, *range(24)]).tobytes()
    check(load, file)
    with pytest.raises(ValueError, match="needs 3 values from the header, but gets 2"):
        compile_for(load, [file], 0)(file[:8])


@pytest.mark.parametrize("k", [0, 2, (-1, 2), (-2, -1)])
@pytest.mark.parametrize("align", ["RIGHT_LEFT", "LEFT_RIGHT"])
def test_diagonals(k, align):
    def through(x):
        band = tf.linalg.diag_part(x, k=k, align=align)
        return (
            tf.linalg.diag(band, k=k, align=align),
            tf.linalg.diag(band, k=k, num_rows=4, num_cols=5, padding_value=3, align=align),
            tf.linalg.set_diag(x, band * 2, k=k, align=align),
        )

    # TensorFlow infers the shape of a band's gradient only with static sizes.
    check_gradients(through, floats(3, 4, 5), dynamic=isinstance(k, int))


def test_older_diagonals_and_bands():
    def through(x, lower):
        diagonal = tf.linalg.tensor_diag_part(x)
        bands = [tf.linalg.band_part(x, *pair) for pair in ((lower, 1), (-1, 0), (0, -1))]
        older = (
            ops.MatrixDiag(diagonal=diagonal),
            ops.MatrixSetDiag(input=x, diagonal=x[..., 0, :2]),
        )
        return diagonal, tf.linalg.tensor_diag(diagonal), bands, older

    check_gradients(through, floats(2, 3, 2, 3), np.int32(1), dynamic=4)


def test_branches():
    def choose(x, n):
        same = tf.cond(n > 0, lambda: x + 1, lambda: x * 2)
        other = tf.cond(tf.reduce_sum(x) > 0, lambda: x[:1], lambda: tf.concat([x, same], 0))

        def inner():
            return tf.cond(n > 5, lambda: tf.zeros([n, 3]), lambda: same)

        return same - x, other, tf.cond(n > 1, inner, lambda: x)

    for sign, n in itertools.product((1, -1), (0, 2, 7)):
        check(choose, sign * abs(floats(2, 3)), np.int32(n), dynamic=1)


def test_loops():
    def iterate(x, n):
        rows, total, axis = x[:0], tf.zeros_like(x), tf.constant(1)
        for i in tf.range(n):
            tf.autograph.experimental.set_loop_options(
                shape_invariants=[(rows, tf.TensorShape([None, 3]))]
            )
            rows = tf.concat([rows, x[i % 2][None]], 0)
            total += tf.reduce_max(x, axis, True) * x
            while tf.reduce_max(total) > 2:
                total /= 2
        return rows, total

    for n in (0, 5):
        check(iterate, floats(2, 3), np.int32(n), dynamic=1)


def test_assertions_carry_the_message_and_the_numbers():
    def guarded(x, version):
        tf.debugging.assert_equal(version, 3, "{} 100% wrong version")
        tf.Assert(tf.reduce_all(x > 0), ["not positive; shape", tf.shape(x), x])
        return x + 1

    x = abs(floats(2, 3))
    f = compile_for(guarded, [x, np.int32(3)], 1)
    np.testing.assert_array_equal(f(x, 3), x + 1)
    with pytest.raises(ValueError, match=r"assertion failed: { } 100% wrong version.* = 4 .* = 3"):
        f(x, 4)
    with pytest.raises(ValueError, match="not positive; shape 2 3 tensor<"):
        f(-x, 3)


@pytest.mark.parametrize("shapes", [((2, 3), (2, 3)), ((1, 3), (2, 1)), ((4, 2, 3), (3,))])
@pytest.mark.parametrize("dynamic", [0, 3])
def test_gradients_of_broadcasts(shapes, dynamic):
    def mix(x, y):
        return [
            x * y + x / (2 + y * y),
            tf.maximum(x, y),
            abs(x) ** y,
            tf.where(x > 0, x, y),
        ]

    check_gradients(mix, *(floats(*shape) for shape in shapes), dynamic=dynamic)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: [
            f(x) for f in (tf.nn.relu, tf.nn.relu6, tf.nn.leaky_relu, tf.nn.elu, tf.nn.selu)
        ],
        lambda x: [f(x) for f in (tf.nn.softplus, tf.nn.softsign, tf.sigmoid, tf.tanh, tf.nn.gelu)],
        lambda x: [
            f(1 + x * x) for f in (tf.sqrt, tf.math.rsqrt, tf.math.reciprocal, tf.nn.softmax)
        ],
        lambda x: [f(x, [0, 2]) for f in (tf.reduce_mean, tf.reduce_max, tf.reduce_prod)],
        lambda x: [
            x[1, ::-2, 1:],
            x[..., None, 4:0:-3],
            tf.tile(tf.concat([x, x[:, :2]], 1), [2, 1, 2]),
        ],
        lambda x: [
            tf.nn.bias_add(x, x[0, 0]),
            tf.transpose(x, [2, 0, 1]),
            tf.cumsum(x, 1, True, True),
        ],
        lambda x: [
            tf.einsum("abc,adc->abd", x, x),
            x @ tf.transpose(x[0]),
            tf.tensordot(x, x, [2, 2]),
        ],
    ],
)
@pytest.mark.parametrize("dynamic", [1, 3])
def test_gradients_of_other_ops(function, dynamic):
    check_gradients(function, floats(3, 4, 5), dynamic=dynamic)


def test_batch_normalisation_of_keras_2():
    mean, variance = floats(3), abs(floats(3))

    def normalise(x, scale, offset):
        return tf.compat.v1.nn.fused_batch_norm(
            x, scale, offset, mean, variance, is_training=False
        )[0]

    check_gradients(normalise, floats(2, 4, 5, 3), floats(3), floats(3))


@pytest.mark.parametrize(
    ("function", "dtype", "advice"),
    [
        (
            lambda s: tf.io.parse_example(s, {"x": tf.io.FixedLenFeature([], tf.int64)}),
            "string",
            "parse and",
        ),
        (
            lambda s: tf.io.decode_raw(tf.io.decode_compressed(s), tf.uint8),
            "string",
            "decompress in",
        ),
        (lambda x: x + tf.random.normal([2]), "float32", "draw the numbers"),
        (lambda x: tf.linalg.cholesky(tf.linalg.diag(x)), "float32", "cut the function in two"),
    ],
)
def test_what_stays_out_says_where_to_cut(function, dtype, advice):
    with pytest.raises(ValueError, match=f"test_tensorflow_ops.py:.*is not supported; .*{advice}"):
        vox.from_tensorflow(tf.function(function), [tf.TensorSpec([2], dtype)])
