"""Checks and times one peer in a process of its own, since idle thread pools spin.

usage: measure.py PEER FOLDER WORKLOAD...
FOLDER holds each workload's input and expected result. Prints a line of JSON for each.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from peers import PEERS
from spelling import Peer
from steps import WORKLOADS, Array, Workload

SECONDS, LEAST_RUNS = 0.5, 5


def median_milliseconds(call: Callable[[], object]) -> float:
    """The same method as vox-run --benchmark."""
    times: list[float] = []
    begin = time.perf_counter()
    while len(times) < LEAST_RUNS or time.perf_counter() - begin < SECONDS:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e3


def check(result: Array, expected: Array) -> None:
    if result.shape != expected.shape or result.dtype != expected.dtype:
        raise ValueError(f"the result is {result.dtype}{result.shape}")
    if not np.allclose(result, expected, 0, 2e-3 if expected.dtype == np.float16 else 2e-5):
        raise ValueError("the result is wrong")


def measure(peer: Peer, workload: Workload, x: Array, expected: Array) -> float | str:
    """The time of the peer's best spelling, or why it has none."""
    times, problem = [], ""
    for program in peer.programs(workload):
        try:
            call = peer.prepare(program, workload, x)
            check(peer.to_numpy(call()), expected)
            times.append(median_milliseconds(call))
        except Exception as error:
            problem = str(error).strip().partition("\n")[0][:100]
    return min(times) if times else problem


def main(name: str, folder: str, *workloads: str) -> None:
    peer = PEERS[name][0]()
    for workload in workloads:
        x, expected = (np.load(Path(folder, f"{workload}.{part}.npy")) for part in ("in", "out"))
        print(json.dumps([workload, measure(peer, WORKLOADS[workload], x, expected)]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
