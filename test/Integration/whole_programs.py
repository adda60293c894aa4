# RUN: env PYTHONPATH=%{source}/tools/bench:%{source}/test/Support %python %s
"""The benchmark's whole programs, at full size: their results, their bits and their memory."""

import itertools
import re
import subprocess
import unittest

import numpy as np
from adjoints import ADJOINTS
from library import Library, Strings
from measure import check
from programs import PROGRAMS
from spelling import Peer

MAX_BYTES = 4e6


class Programs(unittest.TestCase):
    def test_results_for_any_threads(self):
        numpy = Peer()
        for name, program in (PROGRAMS | ADJOINTS).items():
            with self.subTest(name):
                inputs = program.make_inputs()
                expected = numpy.prepare(next(numpy.spell(program)), program, inputs)()
                if program.string_words:
                    inputs = [Strings([row.tobytes() for row in inputs[0]])]
                flags, function = (
                    (["--with-results"], "main_vjp") if program.is_gradient else ([], "main")
                )
                library = Library(program.source.read_text(), *flags)
                first = library.run(inputs, expected, threads=1, function=function)
                check(program, first, expected)
                for got, wanted in zip(library.run(inputs, expected, 5, False, function), first):
                    np.testing.assert_array_equal(got, wanted)

    def test_nothing_large_is_allocated(self):
        for name in ("ssim", "ncc", "guided_filter", "pyramid", "optical_flow"):
            self.check_memory(PROGRAMS[name].source.read_text())

    def test_gradients_keep_no_volume(self):
        for name in ("ssim", "ncc"):
            text = PROGRAMS[name].source.read_text()
            # This gradient can't start until the mean is known.
            logarithm = re.sub(
                r"return (%\w+) : (.*)", r'%log = "tf.Log"(\1) : (\2) -> \2\nreturn %log : \2', text
            )
            passes = "--vox-differentiate=with-results", "--symbol-privatize=exclude=main_vjp"
            for loss, cpu in itertools.product((text, logarithm), ("znver3", "sapphirerapids")):
                self.check_memory(loss, *passes, machine=f"triple=x86_64-linux-gnu cpu={cpu}")

    def check_memory(self, text, *passes, machine=""):
        """One thread's scratch and the intermediates together, from the IR's constants."""
        command = [
            "vox-opt",
            "--vox-import-tf",
            *passes,
            f"--vox-lower-to-cpu=threads=false {machine}",
        ]
        command += ["--mlir-print-ir-before=vox-lower-expand-shape"]
        emitted = subprocess.run(
            command, input=text, capture_output=True, text=True, check=True
        ).stderr
        folded = subprocess.check_output(["vox-opt", "--canonicalize"], input=emitted, text=True)
        # Results have the rank of a volume, and all else is flat.
        flat = re.findall(r"memref.alloc\((.*?)\).*memref<(\d+|\?)x[if](\d+)>", folded)
        sizes = [int(count) * int(bits) / 8 for dynamic, count, bits in flat if not dynamic]
        self.assertTrue(0 < sum(sizes) < MAX_BYTES, flat)


unittest.main()
