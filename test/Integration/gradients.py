# RUN: %python %s --seeds 0 80
"""Differentiates generated programs twice, and checks both derivatives on each target.

For a program f with the Jacobian J, and random v and w:
- <w, (f(x + hv) - f(x - hv)) / 2h> is <v, f_vjp(x, w)>, and the same for f_vjp and its own vjp.
- f_vjp is linear in w, so its gradient with respect to w is Jv. <Jv, w> is <v, J'w> to rounding.
"""

import argparse
import subprocess
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from generator.smooth import SmoothProgram
from library import TARGETS, Library, compare

# One step may cross a kink, and another be lost in rounding.
STEPS = (1e-6, 1e-4, 1e-8)


def differentiate(text, function):
    command = ["vox-opt", f"--vox-differentiate=function={function}"]
    run = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
    return run.stdout


def floats(arrays):
    return [array for array in arrays if array.dtype == np.float64]


def assert_close(products, others, tolerance):
    """Compares two inner products, each given as the pairs of arrays that it sums over."""
    terms = [[a * b for a, b in pairs] for pairs in (products, others)]
    first, second = (sum(term.sum() for term in side) for side in terms)
    scale = 1 + sum(np.abs(term).sum() for side in terms for term in side)
    assert abs(first - second) <= tolerance * scale, f"{first} is not {second}, of {scale}"


def check_differences(run, arguments, cotangents, gradients, numbers):
    directions = [numbers.normal(size=x.shape) for x in floats(arguments)]

    def move(step):
        rest = iter(directions)
        return run([x + step * next(rest) if x.dtype == np.float64 else x for x in arguments])

    for step in STEPS:
        slopes = [(a - b) / (2 * step) for a, b in zip(move(step), move(-step))]
        try:
            return assert_close(zip(slopes, cotangents), zip(directions, gradients), 1e-6)
        except AssertionError:
            if step == STEPS[-1]:
                raise


def check(seed, targets):
    program, numbers = SmoothProgram(seed), np.random.default_rng([seed, 1])
    text = differentiate(differentiate(program.text, "main"), "main_vjp")
    x, like = program.arguments, [value.array for value in program.results]
    w = [numbers.normal(size=y.shape) for y in like]
    v = [numbers.normal(size=y.shape) for y in floats(x)]

    def run(library):
        first = library.run([*x, *w], v, function="main_vjp")
        return first, library.run([*x, *w, *v], v + w, function="main_vjp_vjp")

    plain = Library(text, "--target=reference")
    first, second = run(plain)
    check_differences(lambda moved: plain.run(moved, like), x, w, first, numbers)
    check_differences(
        lambda moved: plain.run(moved, v, function="main_vjp"), [*x, *w], v, second, numbers
    )
    assert_close(zip(second[len(v) :], w), zip(v, first), 1e-12)
    for target in set(targets) - {"reference"}:
        # Without libdevice, the emulator has few functions in f64.
        if "cuda" in target and "math." in text:
            continue
        library = Library(text, f"--target={target}")
        results = run(library)
        for got, expected in zip([*results[0], *results[1]], first + second):
            compare(got, expected, 1e-9)
        for got, expected in zip(library.run([*x, *w], v, 5, False, "main_vjp"), results[0]):
            compare(got, expected)


def report(seed, targets):
    try:
        check(seed, targets)
    except Exception:
        print(f"seed {seed}: {traceback.format_exc(-2)[:1500]}", flush=True)
        return False
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", nargs=2, type=int, required=True, metavar=("FIRST", "END"))
    parser.add_argument("--targets", nargs="+", default=TARGETS)
    parser.add_argument("--print", action="store_true", help="only print the programs")
    options = parser.parse_args()
    seeds = range(*options.seeds)
    if options.print:
        return print(*(SmoothProgram(seed).text for seed in seeds))
    with ProcessPoolExecutor() as pool:
        passed = sum(pool.map(report, seeds, [options.targets] * len(seeds)))
    print(f"{passed} of {len(seeds)} programs have the right gradients")
    return passed < len(seeds)


if __name__ == "__main__":
    sys.exit(main())
