# RUN: %python %s --seeds 0 240
# RUN: %python %s --seeds 0 200 --blocks
"""Runs generated programs on each target, and compares them with NumPy."""

import argparse
import concurrent.futures
import os
import platform
import random
import re
import signal
import sys
import traceback

from generator import Program
from library import TARGETS, Library, Strings, VoxError
from tiler import Tiler

# Narrower vectors take other paths through the scheduler.
PROCESSORS = (
    ["native", "native", "x86-64-v3", "x86-64"] if platform.machine() == "x86_64" else ["native"]
)
# So many programs share a library, which costs more than a program does.
BATCH = 20
SECONDS = 300


def check(library, name, program, target):
    like = [value.array for value in program.results]
    first = library.run(program.arguments, like, threads=1, function=name)
    program.check(first)
    for threads in (2, 7) if target == "cpu" else (0,) if "cuda" in target else ():
        program.check(library.run(program.arguments, like, threads, threads == 2, name), first)


def check_batch(seeds, targets):
    programs = {f"seed{seed}": Program(seed) for seed in seeds}
    text = "".join(program.function(name) for name, program in programs.items())
    processor = PROCESSORS[seeds[0] // BATCH % len(PROCESSORS)]
    for target in targets:
        flags = [f"--target={target}", f"--cpu={processor}"]
        try:
            library = Library(text, *flags)
            for name, program in programs.items():
                check(library, name, program, target)
        except Exception:
            if len(seeds) == 1:
                problem = traceback.format_exc(-1)[:2500]
                print(f"seed {seeds[0]} with {' '.join(flags)}: {problem}", flush=True)
            return False
    return True


def check_blocks(seed, targets):
    """Cuts random axes at random places. Returns whether the program can be cut there."""
    program, chance = Program(seed), random.Random(seed)
    if any(isinstance(argument, Strings) for argument in program.arguments):
        return False
    axes = ",".join(
        ":".join(str(axis) for axis in range(x.ndim) if chance.random() < 0.7) or "none"
        for x in program.arguments
    )

    def choose_edges(extent):
        cuts = {chance.randrange(extent + 1) for _ in range(chance.choice([0, 1, 1, 2]))}
        return [0, *sorted(cuts), extent + 5]

    target = chance.choice(targets + ["cpu"] * 3 * ("cpu" in targets))
    try:
        tiler = Tiler(program.text, axes, f"--target={target}")
    except VoxError as error:
        if not re.search(r"program.mlir:\d+:\d+: error: '.*' op can't be split", str(error)):
            raise
        return False
    program.check(tiler.run(program.arguments, choose_edges))
    return True


def check_all_blocks(seeds, targets):
    with concurrent.futures.ProcessPoolExecutor() as pool:
        futures = {seed: pool.submit(check_blocks, seed, targets) for seed in seeds}
    failures = [seed for seed, future in futures.items() if future.exception()]
    for seed in failures:
        print(f"FAILED --seeds {seed} {seed + 1}: {str(futures[seed].exception())[:1500]}")
    agreed = sum(future.result() for seed, future in futures.items() if seed not in failures)
    print(
        f"{agreed} of {len(seeds)} programs agree, and {len(failures)} fail; the rest can't be cut"
    )
    return bool(failures) or agreed < len(seeds) // 100 * 50


def check_all(seeds, targets):
    """Checks each batch in a process of its own, which may crash. Returns the seeds that fail."""
    waiting = [seeds[i : i + BATCH] for i in reversed(range(0, len(seeds), BATCH))]
    running, failures, suspects = {}, [], []
    while waiting or running:
        if waiting and len(running) < os.cpu_count():
            batch = waiting.pop()
            process = os.fork()
            if process == 0:
                signal.alarm(SECONDS)
                os._exit(not check_batch(batch, targets))
            running[process] = batch
            continue
        process, status = os.wait()
        batch = running.pop(process)
        if status and len(batch) > 1:
            suspects.append(batch)
            waiting += [[seed] for seed in reversed(batch)]
        elif status:
            failures += batch
            print(
                f"FAILED with wait status {status}: --seeds {batch[0]} {batch[0] + 1}", flush=True
            )
    for batch in suspects:
        if not set(batch).intersection(failures):
            failures += batch
            print(f"FAILED only together: --seeds {batch[0]} {batch[-1] + 1}")
    return failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", nargs=2, type=int, required=True, metavar=("FIRST", "END"))
    parser.add_argument("--targets", nargs="+", default=TARGETS)
    parser.add_argument("--blocks", action="store_true", help="run them block by block")
    parser.add_argument("--print", action="store_true", help="only print the programs")
    options = parser.parse_args()
    seeds = range(*options.seeds)
    if options.print:
        return print(*(Program(seed).text for seed in seeds))
    if options.blocks:
        return check_all_blocks(seeds, options.targets)
    failures = check_all(seeds, options.targets)
    pooled = sum(Program(seed).has_pooled_result for seed in seeds)
    print(f"{len(seeds) - len(failures)} of {len(seeds)} programs agree; {pooled} pool something")
    return bool(failures) or pooled < len(seeds) // 100 * 25


if __name__ == "__main__":
    sys.exit(main())
