"""Four 3-D networks in Keras, at the sizes that they are used at. Their weights are random."""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
from keras import layers

Tensor = Any


def activate(x: Tensor) -> Tensor:
    return layers.ReLU()(layers.BatchNormalization()(x))


def convolve(x: Tensor, channels: int, size: int, stride: int = 1) -> Tensor:
    return layers.Conv3D(channels, size, stride, "same", use_bias=False)(x)


def densenet() -> keras.Model:
    """DenseNet-121 (Huang et al., 2017) in three dimensions, on an MRI scan."""
    scan = keras.Input((96, 96, 96, 1))
    x = layers.MaxPool3D(3, 2, "same")(activate(convolve(scan, 64, 7, 2)))
    for block, depth in enumerate((6, 12, 24, 16)):
        if block:
            x = layers.AveragePooling3D(2)(convolve(activate(x), x.shape[-1] // 2, 1))
        for _ in range(depth):
            new = convolve(activate(convolve(activate(x), 128, 1)), 32, 3)
            x = layers.Concatenate()([x, new])
    return keras.Model(scan, layers.Dense(2)(layers.GlobalAveragePooling3D()(activate(x))))


def i3d() -> keras.Model:
    """The inflated Inception of Carreira and Zisserman (2017), on 16 frames."""

    def unit(x: Tensor, channels: int, size: int = 1, stride: int = 1) -> Tensor:
        return activate(convolve(x, channels, size, stride))

    def mix(x: Tensor, a: int, b1: int, b2: int, c1: int, c2: int, d: int) -> Tensor:
        pooled = layers.MaxPool3D(3, 1, "same")(x)
        branches = unit(x, a), unit(unit(x, b1), b2, 3), unit(unit(x, c1), c2, 3), unit(pooled, d)
        return layers.Concatenate()(branches)

    video = keras.Input((16, 224, 224, 3))
    x = layers.MaxPool3D((1, 3, 3), (1, 2, 2), "same")(unit(video, 64, 7, 2))
    x = layers.MaxPool3D((1, 3, 3), (1, 2, 2), "same")(unit(unit(x, 64), 192, 3))
    x = mix(mix(x, 64, 96, 128, 16, 32, 32), 128, 128, 192, 32, 96, 64)
    x = mix(layers.MaxPool3D(3, 2, "same")(x), 192, 96, 208, 16, 48, 64)
    x = mix(mix(x, 160, 112, 224, 24, 64, 64), 128, 128, 256, 24, 64, 64)
    x = mix(mix(x, 112, 144, 288, 32, 64, 64), 256, 160, 320, 32, 128, 128)
    x = mix(layers.MaxPool3D(2, 2, "same")(x), 256, 160, 320, 32, 128, 128)
    x = layers.AveragePooling3D((2, 7, 7), 1)(mix(x, 384, 192, 384, 48, 128, 128))
    return keras.Model(video, layers.Flatten()(layers.Conv3D(400, 1)(x)))


def unet() -> keras.Model:
    """A 3-D U-Net (Çiçek et al., 2016) of four levels, on a patch of an MRI scan."""

    def block(x: Tensor, channels: int) -> Tensor:
        return activate(convolve(activate(convolve(x, channels, 3)), channels, 3))

    x = scan = keras.Input((64, 64, 64, 4))
    skips = []
    for channels in (32, 64, 128):
        skips.append(block(x, channels))
        x = layers.MaxPool3D(2)(skips[-1])
    x = block(x, 256)
    for skip in reversed(skips):
        up = layers.Conv3DTranspose(skip.shape[-1], 2, 2)(x)
        x = block(layers.Concatenate()([up, skip]), skip.shape[-1])
    return keras.Model(scan, layers.Conv3D(4, 1, activation="softmax")(x))


def vivit() -> keras.Model:
    """A ViViT (Arnab et al., 2021) as wide and as deep as ViT-Small, on 392 tubelets."""
    width, heads = 384, 6
    video = keras.Input((16, 112, 112, 3))
    x = layers.Reshape((-1, width))(layers.Conv3D(width, (2, 16, 16), (2, 16, 16))(video))
    x = x + np.random.default_rng(0).normal(0, 0.02, x.shape[1:]).astype(np.float32)
    for _ in range(12):
        y = layers.LayerNormalization()(x)
        x = x + layers.MultiHeadAttention(heads, width // heads)(y, y)
        y = layers.Dense(4 * width, "gelu")(layers.LayerNormalization()(x))
        x = x + layers.Dense(width)(y)
    x = layers.GlobalAveragePooling1D()(layers.LayerNormalization()(x))
    return keras.Model(video, layers.Dense(400)(x))


NETWORKS: dict[str, Callable[[], keras.Model]] = {
    make.__name__: make for make in (densenet, i3d, unet, vivit)
}


def build(name: str) -> keras.Model:
    """New layers start with ones and zeros, which a compiler could drop. Trained ones have none."""
    keras.utils.set_random_seed(0)
    model, random = NETWORKS[name](), np.random.default_rng(0)
    for weight in model.weights:
        if "kernel" not in weight.name:
            weight.assign_add(random.uniform(-0.1, 0.1, weight.shape).astype(np.float32))
    return model
