# RUN: %python %s --seeds 0 60
"""Runs generated programs on each target, and compares them with NumPy."""

import argparse
import os
import platform
import sys
import traceback

from generator import Program
from library import TARGETS, Library, compare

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
            for threads in (2, 7) if target == "cpu" else (0,) if "cuda" in target else ():
                again = library.run(program.arguments, like, threads, at_end=threads == 2)
                for got, expected in zip(again, first):
                    compare(got, expected)
        except Exception:
            print(
                f"seed {seed} with {' '.join(flags)}: {traceback.format_exc(-1)[:2500]}", flush=True
            )
            return False
    return True


def check_all(seeds, targets):
    """Checks each seed in a process of its own, which may crash. Returns those that fail."""
    running, failures = {}, []
    for seed in [*seeds, None]:
        while running and (seed is None or len(running) == os.cpu_count()):
            process, status = os.wait()
            done = running.pop(process)
            if status:
                failures.append(done)
                print(f"FAILED with wait status {status}: --seeds {done} {done + 1}")
                print(Program(done).text, flush=True)
        if seed is not None:
            process = os.fork()
            if process == 0:
                os._exit(not check(seed, targets))
            running[process] = seed
    return failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", nargs=2, type=int, required=True, metavar=("FIRST", "END"))
    parser.add_argument("--targets", nargs="+", default=TARGETS)
    options = parser.parse_args()
    seeds = range(*options.seeds)
    failures = check_all(seeds, options.targets)
    print(f"{len(seeds) - len(failures)} of {len(seeds)} programs agree")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
