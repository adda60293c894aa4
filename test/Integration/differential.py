# RUN: %python %s --seeds 0 60
"""Runs generated programs on each target, and compares them with NumPy."""

import argparse
import multiprocessing
import os
import platform
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

from generator import Program
from library import Library, compare

# Narrower vectors take other paths through the scheduler.
PROCESSORS = (
    ["native", "native", "x86-64-v3", "x86-64"] if platform.machine() == "x86_64" else ["native"]
)


def check(seed, targets):
    program = Program(seed)
    like = [value.array for value in program.results]
    for target in targets:
        flags = [f"--target={target}", f"--cpu={PROCESSORS[seed % len(PROCESSORS)]}"]
        try:
            library = Library(program.text, *flags)
            first = library.run(program.arguments, like, threads=1)
            for got, value in zip(first, program.results):
                compare(got, value.array, value.tolerance)
            for threads in (2, 7) if target == "cpu" else ():
                again = library.run(program.arguments, like, threads, at_end=threads == 2)
                for got, expected in zip(again, first):
                    compare(got, expected)
        except Exception:
            print(
                f"seed {seed} with {' '.join(flags)}: {traceback.format_exc(-1)[:2500]}", flush=True
            )
            sys.exit(1)


def passes(seed, targets):
    """Checks a seed in a process of its own, which may crash."""
    process = multiprocessing.get_context("forkserver").Process(target=check, args=(seed, targets))
    process.start()
    process.join()
    if process.exitcode:
        program = Program(seed)
        shapes = [getattr(argument, "shape", "strings") for argument in program.arguments]
        print(f"FAILED with status {process.exitcode}: --seeds {seed} {seed + 1}, on {shapes}")
        print(program.text, flush=True)
    return not process.exitcode


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", nargs=2, type=int, required=True, metavar=("FIRST", "END"))
    parser.add_argument("--targets", nargs="+", default=["cpu", "reference"])
    options = parser.parse_args()
    multiprocessing.set_forkserver_preload(["generator"])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(lambda seed: passes(seed, options.targets), range(*options.seeds)))
    print(f"{sum(outcomes)} of {len(outcomes)} programs agree")
    return not all(outcomes)


if __name__ == "__main__":
    sys.exit(main())
