# RUN: %python %s
"""Stored text and bytecode of every op and clause still print the same, and give the same results.

Never regenerate the files in Inputs/. Put a new op or clause into files of its own.
"""

import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

STORED = Path(__file__).parent / "Inputs/next"
SOURCES = [STORED / "ops.mlir", STORED / "ops.mlirbc"]

# Every count of taps up to 8 divides 840, so all the means are exact on any target.
RAMP = np.arange(36)
VOLUME = np.float32(840 * RAMP).reshape(1, 3, 3, 4, 1)
MATRIX = np.arange(1, 13, dtype=np.int32).reshape(3, 4)
ARGUMENTS = {
    "pools": [VOLUME, VOLUME.reshape(1, 1, 3, 3, 4), np.int16(RAMP).reshape(VOLUME.shape)],
    "patches": [VOLUME],
    "diagonals": [MATRIX],
    "filters": [MATRIX],
    "bytes": [np.uint8([[1, 2, 3, 4, 5, 255]]), np.int64([0, 4]), np.int64([4, 2])],
}


def run(source, function, target):
    with tempfile.TemporaryDirectory() as folder:
        command = ["vox-run", source, f"--function={function}", f"--target={target}"]
        for i, array in enumerate(ARGUMENTS[function]):
            np.save(f"{folder}/{i}.npy", array)
            command.append(f"--input={folder}/{i}.npy")
        return f"@{function}\n" + subprocess.check_output(command, text=True)


class Stored(unittest.TestCase):
    maxDiff = None

    def test_they_print_the_same(self):
        for source in SOURCES:
            printed = subprocess.check_output(["vox-opt", source], text=True)
            self.assertEqual(printed, SOURCES[0].read_text())

    def test_they_give_the_same_results(self):
        for source, target in zip(SOURCES, ["cpu", "reference"]):
            printed = "".join(run(source, function, target) for function in ARGUMENTS)
            self.assertEqual(printed, (STORED / "results.txt").read_text())


if __name__ == "__main__":
    unittest.main()
