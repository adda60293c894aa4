# RUN: %python %s
"""Unedited exports give what TensorFlow gave. Inputs/export.py made both."""

import os
import subprocess
import unittest
from pathlib import Path

import numpy as np
from library import TARGETS, TOLERANCE, TYPE_NAMES, Library, Strings, compare

EXPORTS = sorted(Path(__file__).with_name("Inputs").glob("*.mlir"))


# Without it, functions are approximated, and not at special values.
NEED_LIBDEVICE = {"functions", "pairs_of_floats"}
HAS_LIBDEVICE = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "nvvm/libdevice").exists()


def load(path):
    record = np.load(path.with_suffix(".npz"))
    arguments = []
    for name in (name for name in record if name.startswith("in")):
        arguments.append(record[name])
        if (lengths := record.get(name.replace("in", "lengths"))) is not None:
            parts = np.split(arguments[-1], np.cumsum(lengths)[:-1])
            arguments[-1] = Strings([part.tobytes() for part in parts], lengths.shape)
    return arguments, [record[name] for name in record if name.startswith("out")]


class Exports(unittest.TestCase):
    def check(self, library, path):
        arguments, expected = load(path)
        for i, (got, want) in enumerate(zip(library.run(arguments, expected), expected)):
            with self.subTest(result=i):
                self.assertEqual(got.shape, want.shape)
                if tolerance := TOLERANCE.get(TYPE_NAMES[want.dtype]):
                    np.testing.assert_allclose(got, want, tolerance, tolerance)
                else:
                    compare(got, want)

    def test_each_target(self):
        self.assertGreater(len(EXPORTS), 12)
        for path in EXPORTS:
            for target in TARGETS:
                if "cuda" in target and path.stem in NEED_LIBDEVICE and not HAS_LIBDEVICE:
                    continue
                with self.subTest(path.name, target=target):
                    self.check(Library(path.read_text(), f"--target={target}"), path)

    def test_the_imported_text_stands_by_itself(self):
        for path in EXPORTS:
            with self.subTest(path.name):
                text = subprocess.check_output(["vox-opt", "--vox-import-tf", path], text=True)
                self.assertNotRegex(text, r'"tf\.\w+"|tf_type|vox_rt')
                self.check(Library(text), path)


if __name__ == "__main__":
    unittest.main()
