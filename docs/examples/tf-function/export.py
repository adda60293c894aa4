"""Exports a tf.function as tokens.mlir."""

from pathlib import Path

import tensorflow as tf


def tokens(files: tf.Tensor) -> tf.Tensor:
    voxels = tf.io.decode_raw(tf.strings.substr(files, 4, 64), tf.uint8)
    volume = tf.reshape(tf.cast(voxels, tf.float32), [-1, 4, 4, 4, 1])
    half = tf.nn.avg_pool3d(volume, 2, 2, "VALID")
    return tf.extract_volume_patches(half, [1, 2, 2, 2, 1], [1, 2, 2, 2, 1], "VALID")


function = tf.function(tokens).get_concrete_function(tf.TensorSpec([None], tf.string))
Path("tokens.mlir").write_text(tf.mlir.experimental.convert_function(function))
