# RUN: %python %s --check %{source}/docs/cuda.md
"""Prints the manual's table of the emulator's counts, or checks the table that is there.

Each case runs at the benchmark's size, and its results are compared with NumPy's.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [
    str(HERE.parent / "Support"),
    str(HERE / "Bundle"),
    str(HERE.parents[1] / "tools/bench"),
]

from batches import CASES, Batch  # noqa: E402
from library import Library  # noqa: E402
from steps import split_strings  # noqa: E402

# These hold whatever the table says.
MOST_L2_RATIO, MOST_BANK_RATIO, MOST_LAUNCHES = 4, 2, {"ssim": 2}


def count(name):
    """The case's row of the table."""
    batch = Batch(name, is_small=False, parts=1)
    text, flags = batch.source()
    inputs, library = batch.inputs(), Library(text, "--target=cuda-emulated", *flags)
    counts, results = library.count(
        split_strings(inputs[0]) if batch.case.string_words else inputs,
        batch.empty_results(),
        function="main_vjp" if batch.case.is_gradient else "main",
    )
    batch.check(results)
    row = (
        f"| `{name}` | {counts.launches} | {counts.l2_ratio:.2f} "
        f"| {counts.l2_bytes / batch.compulsory_bytes():.2f} | {counts.wide_share:.0%} "
        f"| {counts.bank_ratio:.2f} |"
    )
    assert counts.l2_ratio < MOST_L2_RATIO, row
    assert counts.bank_ratio < MOST_BANK_RATIO, row
    assert counts.launches <= MOST_LAUNCHES.get(name, counts.launches), row
    assert (counts.downloaded_bytes, counts.waits) == (0, 0), row
    return row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help="default: all")
    parser.add_argument("--check", type=Path, metavar="MANUAL")
    options = parser.parse_args()
    with ProcessPoolExecutor(2) as processes:
        rows = list(processes.map(count, options.cases))
    if options.check:
        published = options.check.read_text().splitlines()
        if changed := [row for row in rows if row not in published]:
            sys.exit("\n".join([f"{options.check} lacks these rows:", *changed]))
    else:
        print(*rows, sep="\n")
