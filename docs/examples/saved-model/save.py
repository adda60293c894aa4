"""Saves a Keras model, and turns the SavedModel into MLIR. Prints its answer for two scans."""

from pathlib import Path

import keras
import numpy as np
import vox
from keras import layers

keras.utils.set_random_seed(0)
model = keras.Sequential(
    [
        keras.Input((16, 16, 16, 1)),
        layers.Conv3D(16, 3, padding="same"),
        layers.BatchNormalization(),
        layers.ReLU(),
        layers.AveragePooling3D(2),
        layers.Conv3D(32, 3, activation="relu"),
        layers.Flatten(),
        layers.Dense(3, "softmax"),
    ]
)
model.export("classifier", verbose=False)

Path("classifier.mlir").write_text(vox.from_tensorflow("classifier").mlir())

scans = np.random.default_rng(0).normal(size=(2, 16, 16, 16, 1)).astype(np.float32)
scans.tofile("scans.raw")
for row in model(scans).numpy():
    print(*(f"{p:.6f}" for p in row))
