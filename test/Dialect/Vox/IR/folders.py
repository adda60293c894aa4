# RUN: %python %s
"""Each op gives the same bits on constants, where it folds, as on arguments."""

import math
import re
import subprocess
import unittest

from generator.volumes import AVERAGED, FLOATS, VolumeSteps
from library import Library, compare

STEPS = ["pool", "max_pool", "patches", "fold", "correlate", "pad_edges", "diagonal"]
SEEDS = 25
MAX_FOLDED = 1024


def make_functions(step, seed):
    """Returns the step as a function of its arguments and on constants, if it is small enough."""
    b = VolumeSteps(seed)
    b.dynamic = 0
    shape = [b.random.randint(1, n) for n in (2, 3, 4, 7, 2)]
    y = getattr(b, step)(b.argument(b.data(shape, b.random.choice(FLOATS + AVERAGED))))
    windows = re.findall(r"ksizes? = \[(.*?)\]", " ".join(b.lines))
    sizes = [math.prod(map(int, window.split(","))) for window in windows]
    if not y or not all(0 < n <= MAX_FOLDED for n in sizes + [v.array.size for v in b.values]):
        return None
    constants = [
        f'{name} = arith.constant dense<"0x{array.tobytes().hex()}"> : {kind}'
        for (name, kind), array in zip((p.split(": ") for p in b.parameters), b.arguments)
    ]
    body = "\n".join([*b.lines, f"return {y.name} : {y.type}"])
    computed = f"func.func @computed{seed}({', '.join(b.parameters)}) -> {y.type} {{ {body} }}\n"
    folded = f"func.func @folded{seed}() -> {y.type} {{ {' '.join(constants)} {body} }}\n"
    return computed, folded, b.arguments, y.array


class Folders(unittest.TestCase):
    def test_each_op(self):
        for step in STEPS:
            cases = {seed: case for seed in range(SEEDS) if (case := make_functions(step, seed))}
            self.assertGreater(len(cases), SEEDS // 5, step)
            folded = "".join(case[1] for case in cases.values())
            folded = subprocess.check_output(["vox-opt", "--canonicalize"], input=folded, text=True)
            self.assertNotIn("vox.", folded)
            computed = Library("".join(case[0] for case in cases.values()), "--target=reference")
            library = Library(folded, "--target=reference")
            for seed, (_, _, arguments, like) in cases.items():
                with self.subTest(step, seed=seed):
                    compare(
                        *library.run([], [like], function=f"folded{seed}"),
                        *computed.run(arguments, [like], function=f"computed{seed}"),
                    )


unittest.main()
