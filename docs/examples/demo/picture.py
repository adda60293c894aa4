"""Pictures of the demo's results: one for a file, and a small one for the terminal."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Array = NDArray[Any]
WHITE = 1000
SIDE, GAP, CAPTION = 256, 8, 28


def to_grey(plane: Array) -> NDArray[np.uint8]:
    return np.asarray(np.clip(plane / WHITE, 0, 1) * 255, np.uint8)


def get_middle(volume: Array) -> Array:
    return np.asarray(volume[len(volume) // 2])


def lay_out(patches: Array) -> Array:
    """Returns the first plane of each 8x8x8 patch in a layer of them, with lines in between."""
    rows, columns, _ = patches.shape
    planes = patches.reshape(rows, columns, 8, 8, 8)[:, :, 0].repeat(2, 2).repeat(2, 3)
    planes[:, :, 0] = planes[:, :, :, 0] = 0.8 * WHITE
    return planes.transpose(0, 2, 1, 3).reshape(rows * 16, columns * 16)


def draw(scan: Array, smooth: Array, half: Array, quarter: Array, patches: Array) -> Image.Image:
    """Returns the middle plane of each, side by side."""
    panels = {
        "Raw bytes": get_middle(scan),
        "Filtered": get_middle(smooth),
        "Half size": get_middle(half),
        "Quarter size": get_middle(quarter),
        "Patches of the half size": lay_out(get_middle(patches).copy()),
    }
    image = Image.new("L", (len(panels) * (SIDE + GAP) - GAP, SIDE + CAPTION))
    for i, (caption, plane) in enumerate(panels.items()):
        left = i * (SIDE + GAP)
        panel = Image.fromarray(to_grey(plane)).resize((SIDE, SIDE), Image.Resampling.NEAREST)
        image.paste(panel, (left, CAPTION))
        ImageDraw.Draw(image).text((left + SIDE / 2, 6), caption, 255, anchor="ma", font_size=15)
    return image


def preview(*volumes: Array) -> str:
    """Returns the middle planes as text. Each character is two pixels, one above the other."""
    pixels = to_grey(np.hstack([get_middle(volume)[::7, ::7] for volume in volumes]))
    # The last 24 of a terminal's 256 colours go from black to white.
    colours = 232 + pixels // 11
    return "\n".join(
        "".join(f"\033[38;5;{a};48;5;{b}m▀" for a, b in zip(upper, lower)) + "\033[0m"
        for upper, lower in zip(colours[::2], colours[1::2])
    )
