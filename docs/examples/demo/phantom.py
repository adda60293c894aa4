"""A synthetic scan of a head, made of ellipsoids and noise."""

import numpy as np
from numpy.typing import NDArray

# The centre and the radii of each ellipsoid as (z, y, x), in a volume that spans -1 to 1; how far
# it leans in the plane; and its brightness. Each covers those before it.
ELLIPSOIDS = [
    ((0, 0, 0), (0.98, 0.94, 0.76), 0, 450),  # The scalp.
    ((0, 0, 0), (0.93, 0.89, 0.71), 0, 1100),  # The skull.
    ((0, 0, 0), (0.86, 0.82, 0.645), 0, 200),  # Fluid.
    ((0, 0, -0.25), (0.78, 0.73, 0.36), 0, 560),  # The grey matter of each hemisphere.
    ((0, 0, 0.25), (0.78, 0.73, 0.36), 0, 560),
    ((0, 0, -0.25), (0.62, 0.60, 0.25), 0, 440),  # Its white matter.
    ((0, 0, 0.25), (0.62, 0.60, 0.25), 0, 440),
    ((0, -0.17, -0.10), (0.3, 0.18, 0.05), 0.35, 150),  # The horns of the ventricles.
    ((0, -0.17, 0.10), (0.3, 0.18, 0.05), -0.35, 150),
    ((0, 0.20, -0.14), (0.3, 0.20, 0.05), -0.5, 150),
    ((0, 0.20, 0.14), (0.3, 0.20, 0.05), 0.5, 150),
    ((0, -0.28, 0.33), (0.15, 0.08, 0.07), 0, 720),  # A bright lesion, and a faint one.
    ((0, 0.08, -0.37), (0.08, 0.035, 0.035), 0, 580),
]
NOISE = 150


def make_phantom(shape: tuple[int, int, int]) -> NDArray[np.int16]:
    axes = [np.linspace(-1, 1, n, dtype=np.float32) for n in shape]
    z, y, x = np.meshgrid(*axes, indexing="ij", sparse=True)
    volume = np.zeros(shape, np.float32)
    for (cz, cy, cx), (rz, ry, rx), lean, brightness in ELLIPSOIDS:
        in_plane = ((y - cy) / ry) ** 2 + ((x - cx - lean * (y - cy)) / rx) ** 2
        volume[in_plane < 1 - ((z - cz) / rz) ** 2] = brightness
    volume += NOISE * np.random.default_rng(0).standard_normal(shape, np.float32)
    return volume.astype(np.int16)
