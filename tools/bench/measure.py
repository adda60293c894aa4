"""Checks and times one peer, in a process of its own.

usage: measure.py FOLDER PEER
A line of output says that it is ready. Then each line of input is `prepare CASE`, `time` or
`memory`, and gets a line of JSON in reply. FOLDER holds the inputs and the expected results of the case.
"""

import ctypes
import gc
import re
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from adjoints import ADJOINTS, BY_HAND
from halide_peer import Halide
from peers import PEERS
from programs import PROGRAMS
from spelling import Case, Peer
from steps import WORKLOADS, Array
from vox_peers import Limit, Vox, VoxFromTensorFlow, VoxWithStaticSizes
from workers import median_milliseconds, serve

CASES: dict[str, Case] = {**WORKLOADS, **PROGRAMS, **ADJOINTS, **BY_HAND}
VARIANTS = {
    "with static sizes": VoxWithStaticSizes,
    "from TensorFlow, any batch": VoxFromTensorFlow,
}
# Each with the environments to try it in.
TIMED: dict[str, tuple[Callable[[], Peer], list[dict[str, str]]]] = {
    **PEERS,
    **{name: (peer, [{}]) for name, peer in (VARIANTS | {"Vox": Vox}).items()},
    "Halide": (Halide, [{}]),
    "Limit": (Limit, [{}]),
}
# One timing can't tell close spellings apart, so so many within this factor go into the rounds.
FINALISTS, CLOSE = 3, 1.5


def release_memory() -> None:
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)


def peak_bytes(call: Callable[[], object]) -> int:
    """How far one call raises the memory that the process occupies."""

    def read_peak() -> int:
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])

    release_memory()
    Path("/proc/self/clear_refs").write_text("5")
    before = read_peak()
    call()
    return read_peak() - before


def check(case: Case, results: Sequence[Array], expected: Sequence[Array]) -> None:
    for result, wanted in zip(results, expected, strict=True):
        if result.shape != wanted.shape or result.dtype != wanted.dtype:
            raise ValueError(f"a result is {result.dtype}{result.shape}")
        if not np.allclose(result, wanted, 0, case.tolerance(wanted)):
            raise ValueError("a result is wrong")


def load(path: Path) -> list[Array]:
    with np.load(path) as arrays:
        return list(arrays.values())


class Trial(NamedTuple):
    milliseconds: float
    seconds_to_build: float
    call: Callable[[], object]


class Runner:
    def __init__(self, peer: Peer, folder: Path) -> None:
        self.peer, self.folder = peer, folder
        self.finalists: list[Trial] = []

    def prepare(self, case: Case) -> dict[str, float | str]:
        """Keeps the fastest spellings. Returns the seconds that one took to build, or why none did."""
        inputs, self.peer.expected = load(self.folder / "in.npz"), load(self.folder / "out.npz")
        self.finalists = []
        reply: dict[str, float | str] = {}
        for way in self.peer.spell(case):
            try:
                start = time.perf_counter()
                call = self.peer.prepare(way, case, inputs)
                seconds, results = time.perf_counter() - start, call()
                if self.peer.computes:
                    check(case, self.peer.to_arrays(results), self.peer.expected)
                self.admit(Trial(median_milliseconds(call), seconds, call))
                reply["seconds"] = self.finalists[0].seconds_to_build
            except Exception as error:
                reply["problem"] = str(error).strip().partition("\n")[0][:100]
            # Tracing keeps every intermediate, and all the peers would hold on to that.
            release_memory()
        return reply

    def admit(self, trial: Trial) -> None:
        trials = sorted([*self.finalists, trial], key=lambda t: t.milliseconds)[:FINALISTS]
        self.finalists = [t for t in trials if t.milliseconds <= CLOSE * trials[0].milliseconds]

    def time(self) -> list[float]:
        times = []
        for trial in self.finalists:
            trial.call()
            times.append(median_milliseconds(trial.call))
        return times

    def memory(self) -> float:
        """The megabytes that the leanest finalist takes, beyond its inputs and results."""
        results = sum(y.nbytes for y in self.peer.expected) * self.peer.allocates_results
        return max(min(peak_bytes(trial.call) for trial in self.finalists) - results, 0) / 1e6


def main(folder: str, name: str) -> None:
    def start() -> Callable[..., object]:
        runner = Runner(TIMED[name][0](), Path(folder))
        return lambda command, *case: getattr(runner, command)(*(CASES[n] for n in case))

    serve(start)


if __name__ == "__main__":
    main(*sys.argv[1:])
