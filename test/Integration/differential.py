# RUN: %python %s --seeds 0 240
"""Runs generated programs on each target, and compares them with NumPy."""

import argparse
import os
import platform
import signal
import sys
import traceback

from generator import Program
from library import TARGETS, Library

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
    parser.add_argument("--print", action="store_true", help="only print the programs")
    options = parser.parse_args()
    seeds = range(*options.seeds)
    if options.print:
        return print(*(Program(seed).text for seed in seeds))
    failures = check_all(seeds, options.targets)
    pooled = sum(Program(seed).has_pooled_result for seed in seeds)
    print(f"{len(seeds) - len(failures)} of {len(seeds)} programs agree; {pooled} pool something")
    return bool(failures) or pooled < len(seeds) // 100 * 25


if __name__ == "__main__":
    sys.exit(main())
