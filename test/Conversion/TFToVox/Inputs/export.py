"""Exports programs from TensorFlow 2.19, and records what TensorFlow computes for them.

Run it in this folder. Each program leaves NAME.mlir and NAME.npz; the benchmark's two
chains go to tools/bench/workloads.
"""

from pathlib import Path

import numpy as np
import tensorflow as tf

random = np.random.default_rng(0)
ops, ANY = tf.raw_ops, None
TWOS = [1, 2, 2, 2, 1]


def floats(*shape, dtype="float32"):
    return random.normal(size=shape).astype(dtype)


def integers(dtype, *shape):
    limits = np.iinfo(dtype)
    return random.integers(limits.min, limits.max, shape, dtype, endpoint=True)


def strings(*lengths):
    return np.array([random.bytes(length) for length in lengths], object)


def export(*arguments, pipeline="tf-standard-pipeline"):
    """Each argument is an array, and the shape to export it with."""

    def run(function):
        tensors = [tf.constant(array) for array, _ in arguments]
        specs = [tf.TensorSpec(shape, t.dtype) for t, (_, shape) in zip(tensors, arguments)]
        concrete = tf.function(function).get_concrete_function(*specs)
        text = tf.mlir.experimental.convert_function(concrete, pipeline)
        Path(f"{function.__name__}.mlir").write_text(text)
        record = {}
        for i, tensor in enumerate(tensors):
            record[f"in{i}"] = tensor.numpy()
            if tensor.dtype == tf.string:
                joined = b"".join(tf.reshape(tensor, [-1]).numpy())
                record[f"in{i}"] = np.frombuffer(joined, np.uint8)
                record[f"lengths{i}"] = tf.strings.length(tensor).numpy()
        for i, result in enumerate(tf.nest.flatten(concrete(*tensors))):
            record[f"out{i}"] = result.numpy()
        np.savez_compressed(function.__name__, **record)

    return run


@export((strings(300, 270, 264), [ANY]))
def header_and_trailer(raw):
    voxels = tf.io.decode_raw(tf.strings.substr(raw, 8, 256), tf.uint16, little_endian=False)
    volume = tf.reshape(tf.cast(voxels, tf.float32) / 65535, [-1, 4, 4, 8, 1])
    checksum = tf.io.decode_raw(tf.strings.substr(raw, -4, 9), tf.int32)
    return tf.nn.avg_pool3d(volume, 3, 2, "SAME"), checksum


@export((strings(*[96] * 4), [ANY]))
def volumes_across_strings(raw):
    data = tf.io.decode_raw(raw, tf.uint8)
    shapes = [-1, 2, 4, 4, 3], [-1, 4, 4, 4, 3], [-1, 2, 2, 4, 3], [1, 8, 4, 4, 3]
    return [tf.extract_volume_patches(tf.reshape(data, s), TWOS, TWOS, "VALID") for s in shapes]


@export((strings(76)[0], []))
def shape_in_the_header(raw):
    header = tf.cast(tf.io.decode_raw(raw, tf.uint8)[:2], tf.int32) % 2 + 2
    data = tf.io.decode_raw(raw, tf.int16)[2:]
    return tf.linalg.diag_part(tf.reshape(data, [-1, header[0], header[1]]))


@export((strings(5, 0, 40, 16).reshape(2, 2), [ANY, 2]))
def padded_records(raw):
    words = tf.io.decode_raw(tf.squeeze(raw[:, 1:], 1), tf.int64, fixed_length=16)
    return words, tf.io.decode_raw(tf.reshape(raw, [-1]), tf.int8, fixed_length=3), tf.size(raw)


@export((floats(5, 6, 7), [ANY] * 3), (np.int32([-4, 9, -2]), [3]))
def slices(x, at):
    return (
        *(x[::-1, 1:-1:2], x[..., tf.newaxis, -1], x[-9:9, 4:1], x[2, ::-3, tf.newaxis, 5:0:-2]),
        *(x[at[0] :, : at[1], at[2]], x[:: at[2]], tf.slice(x, [1, 0, 2], [2, -1, 3])),
        *(tf.reverse(x, [0, -1]), tf.shape(x)[::-1], tf.split(x, 3, 1)[2], x[3, 2, 1]),
    )


@export((floats(3, 1, 4), [ANY] * 3), (floats(5, 1), [ANY] * 2), (floats(3, 1, 4), [ANY] * 3))
def broadcasts(x, y, z):
    return (
        *(x + y, x * z, y / [1.0, 2, 4], tf.where(x > z, y, x), tf.broadcast_to(y, [2, 5, 3])),
        *(tf.compat.v1.where(x[:, 0, 0] > 0, x, z), tf.add_n([x, z, x]), tf.tile(y, [2, 3])),
    )


SPECIAL = np.float32([np.nan, np.inf, -np.inf, 0, -0.0, 0.5, 1.5, 2.5, -1.5, 0.3, -0.7, 1e-6, 30])


@export((SPECIAL, [ANY]))
def functions(x):
    names = """Abs Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Erf Erfc Exp Expm1 Floor IsFinite
        IsInf IsNan Log Log1p Neg Reciprocal Rint Round Rsqrt Sigmoid Sign Sin Sinh Sqrt Square Tan
        Tanh ZerosLike OnesLike"""
    activations = "Elu LeakyRelu Relu Relu6 Selu Softplus Softsign"
    return [getattr(ops, name)(x=x) for name in names.split()] + [
        getattr(ops, name)(features=x) for name in activations.split()
    ]


COMPARISONS = "Equal NotEqual Less LessEqual Greater GreaterEqual Minimum Maximum Sub Mul"


@export((SPECIAL[:, None], [ANY, 1]), (SPECIAL, [ANY]))
def pairs_of_floats(x, y):
    names = f"{COMPARISONS} RealDiv FloorDiv FloorMod Pow SquaredDifference MulNoNan"
    return [getattr(ops, name)(x=x, y=y) for name in names.split()] + [tf.atan2(x, y)]


def integer_pairs(x, y):
    names = (
        f"{COMPARISONS} FloorDiv FloorMod TruncateDiv BitwiseAnd BitwiseXor LeftShift RightShift"
    )
    results = [getattr(ops, name)(x=x, y=y) for name in names.split()]
    casts = [tf.cast(x, to) for to in ("float32", "float16", "int8", "uint64", "bool", "complex64")]
    return [*results, *casts, ~x, tf.reduce_max(x), tf.reduce_min(x), tf.reduce_mean(x)]


@export((integers("int32", 9, 1), [ANY, 1]), (np.int32([-7, -1, 1, 2, 5, 40]), [6]))
def signed(x, y):
    return [*integer_pairs(x, y), tf.abs(x), tf.sign(x), (x % 5) ** tf.abs(y % 7)]


@export((integers("uint8", 9, 1), [ANY, 1]), (np.uint8([1, 2, 7, 200, 255]), [5]))
def unsigned(x, y):
    return integer_pairs(x, y)


@export((floats(3, 300, 4, dtype="float64"), [ANY, ANY, 4]), (floats(2, 0), [2, ANY]))
def reductions(x, empty):
    x = x[:, :, :2]
    narrow = tf.cast(x, tf.float32)
    return (
        *(tf.reduce_sum(narrow), tf.reduce_mean(x, [0, -1], True), tf.reduce_max(narrow, -2)),
        *(tf.reduce_min(x, [1, 2]), tf.reduce_prod(x[:, :3], 1), tf.reduce_any(x > 3, 1)),
        *(tf.reduce_all(x < 3, 1), tf.reduce_sum(empty, 1), tf.reduce_mean(empty, 1)),
        *(tf.reduce_max(empty, 1), tf.math.reduce_std(narrow, 1)),
    )


@export((floats(2, 1, 3, 4), [ANY, ANY, 3, 4]), (floats(5, 4, 4), [ANY, 4, 4]))
def products(x, y):
    spectrum = tf.complex(y, y * y)
    return (
        *(x @ y, tf.matmul(x[0, 0], y[0], transpose_b=True), tf.linalg.trace(y @ y)),
        tf.nn.bias_add(tf.matmul(x, x, transpose_a=True), [1.0, 2, 3, 4]),
        tf.nn.bias_add(y, [1.0, 2, 3, 4], "NCW"),
        tf.abs(tf.linalg.diag_part(tf.matmul(spectrum, spectrum, adjoint_a=True) - spectrum)),
        tf.cast(x, tf.float16) @ tf.cast(y, tf.float16),
    )


def rearrange(x):
    batch, *_, channels = tf.unstack(tf.shape(x))
    x = tf.pad(
        tf.transpose(x, [0, 3, 1, 2, 4]),
        [[0, 0], [1, 0], [0, 2], [0, 0], [0, 0]],
        constant_values=7,
    )
    x = tf.concat([x, tf.zeros_like(x), tf.fill(tf.shape(x), 2.0)], -1)
    patches = tf.extract_volume_patches(x, TWOS, [1, 2, 1, 3, 1], "SAME")
    tokens = tf.reshape(patches, [batch, tf.reduce_prod(tf.shape(patches)[1:4]), 24 * channels])
    first = tf.stack([tokens[:, 0], tokens[:, -1]], -1)
    return tf.ensure_shape(tokens, [2, ANY, ANY]), tf.expand_dims(first, -2), tf.reduce_mean(first)


@export((floats(2, 3, 4, 3, 2), [ANY] * 5))
def shapes(x):
    return rearrange(x)


@export(
    (floats(2, 3, 4, 3, 2), [ANY] * 5), pipeline="func.func(tf-executor-to-functional-conversion)"
)
def shapes_unoptimized(x):
    return rearrange(x)


@export((floats(2, 4, 4, 4, 3), [ANY, 4, 4, 4, 3]))
def calls(x):
    halve = tf.function(lambda v: tf.nn.avg_pool3d(v, 2, 2, "VALID"), reduce_retracing=True)
    band = tf.function(
        lambda m: tf.linalg.diag_part(m, k=(-1, 1), padding_value=-1.0, align="LEFT_RIGHT")
    )
    return band(halve(x)), halve(halve(tf.nn.gelu(x)))


@export((floats(2, 3, 4, 4), [ANY, ANY, 4, 4]), (floats(4, 5), [4, 5]))
def attention(x, weights):
    scores = tf.einsum("...qd,...kd->...qk", x, x)
    return (
        *(tf.nn.softmax(scores), tf.nn.log_softmax(scores, 1), tf.tensordot(x, weights, 1)),
        *(tf.einsum("bhii->hb", x), tf.gather(x, [[3, 0], [1, 1]], axis=2), tf.nn.silu(x)),
    )


def differentiate(function, *arguments):
    with tf.GradientTape() as tape:
        tape.watch(arguments)
        results = tf.nest.flatten(function(*arguments))
        loss = sum(tf.reduce_mean(y * y) for y in results)
    return *results, *map(tf.convert_to_tensor, tape.gradient(loss, arguments))


@export((floats(2, 4, 5, 6, 3), [ANY, 4, 5, 6, 3]), (floats(3, 2, 3, 3, 8) / 8, [3, 2, 3, 3, 8]))
def convolutions(x, w):
    def layers(x, w):
        y = tf.nn.relu(tf.nn.bias_add(tf.nn.conv3d(x, w, [1] * 5, "SAME"), w[0, 0, 0, 0]))
        down = tf.nn.conv3d(tf.pad(x, [[0, 0], *[[1, 1]] * 3, [0, 0]], "REFLECT"), w, TWOS, "VALID")
        return (
            *(tf.nn.avg_pool3d(y, 3, 2, "SAME"), tf.nn.max_pool3d(down, 2, 1, "VALID")),
            tf.nn.conv3d(x, tf.ones([3, 3, 3, 3, 1]), [1] * 5, "SAME"),
            tf.nn.conv3d(x, tf.reshape(tf.eye(24), [2, 2, 2, 3, 24]), TWOS, "SAME"),
            tf.nn.max_pool2d(tf.nn.depthwise_conv2d(x[0], w[0], [1] * 4, "SAME"), 2, 2, "SAME"),
        )

    return differentiate(layers, x, w)


@export((floats(3, 4, 4), [ANY, 4, 4]), (np.int32([[3, 0], [1, 1], [2, 0]]), [ANY, 2]))
def indices(x, which):
    def pick(x):
        band = tf.linalg.band_part(x, 1, 0) + tf.linalg.diag(tf.gather(x, which[0, 0], axis=1))
        return tf.gather(band, which, axis=2), tf.linalg.set_diag(x, x[:, ::-1, 0])

    return (
        *differentiate(pick, x),
        *(tf.argmax(x, 1), tf.one_hot(which, 3), tf.linalg.tensor_diag_part(x[0])),
        *(tf.bitcast(x, tf.uint16), tf.bitcast(which, tf.int64), *tf.split(x, [1, -1], 2)),
    )


@export((np.array([np.int16([2, 3, 12, *range(9)]).tobytes()], object), [1]))
def loader(files):
    header = tf.cast(tf.io.decode_raw(tf.strings.substr(files[0], 0, 6), tf.int16), tf.int32)
    tf.debugging.assert_positive(header[0], "no rows")
    body = tf.strings.substr(files[0], 6, header[2])
    words = tf.cond(
        header[2] == 2 * header[0] * header[1],
        lambda: tf.cast(tf.io.decode_raw(body, tf.int16), tf.float32),
        lambda: tf.io.decode_raw(body, tf.float32),
    )
    image = tf.reshape(words, header[:2])
    halve = (lambda x, n: tf.reduce_max(x) > 1, lambda x, n: (x / 2, n + 1))
    return image, *tf.while_loop(*halve, (image, 0))


def chain_ct(raw):
    voxels = tf.reshape(tf.io.decode_raw(raw, tf.int16, False), [-1, 128, 256, 256, 1])
    volume = tf.clip_by_value(tf.cast(voxels, tf.float32), -1000, 1000) * 0.001
    patch = [1, 16, 16, 16, 1]
    return tf.extract_volume_patches(tf.nn.avg_pool3d(volume, 2, 2, "VALID"), patch, patch, "VALID")


def chain_video(raw):
    frames = tf.cast(tf.reshape(tf.io.decode_raw(raw, tf.uint8), [-1, 32, 224, 224, 3]), tf.float32)
    frames = tf.nn.avg_pool3d(frames / 256, [1, 2, 2], [1, 2, 2], "VALID")
    return tf.extract_volume_patches(frames, [1, 2, 16, 16, 1], [1, 2, 16, 16, 1], "VALID")


for chain in (chain_ct, chain_video):
    concrete = tf.function(chain).get_concrete_function(tf.TensorSpec([ANY], tf.string))
    path = Path("../../../tools/bench/workloads", f"{chain.__name__}.tf.mlir")
    path.write_text(tf.mlir.experimental.convert_function(concrete))
