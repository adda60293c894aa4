"""Peers in processes of their own, which take turns."""

import contextlib
import json
import os
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

# Peers allocate their results. This keeps them from being timed on page faults.
REUSE_MEMORY = {
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_TRIM_THRESHOLD_": "8000000000",
}
SECONDS, LEAST_RUNS = 0.15, 3
# A slow spelling gets fewer calls than that.
HOPELESS_SECONDS = 0.5


def median_milliseconds(call: Callable[[], object], seconds: float = SECONDS) -> float:
    times: list[float] = []
    while sum(times) < seconds or (len(times) < LEAST_RUNS and sum(times) < HOPELESS_SECONDS):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e3


class Worker:
    """A peer's process. It is stopped between its turns, since idle thread pools spin."""

    def __init__(
        self, name: str, environment: dict[str, str], script: Sequence[str | Path], log: Path
    ) -> None:
        self.name, self.log = name, log
        with log.open("a") as errors:
            self.process = subprocess.Popen(
                [sys.executable, *script, name],
                env=os.environ | REUSE_MEMORY | environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            )

    def ask(self, command: str) -> Any:
        self.process.send_signal(signal.SIGCONT)
        print(command, file=self.process.stdin, flush=True)
        return self.wait_for_reply()

    def wait_for_reply(self) -> Any:
        assert self.process.stdout
        reply = self.process.stdout.readline()
        if not reply:
            sys.exit(f"{self.name} stopped with status {self.process.wait()}; see {self.log}")
        self.process.send_signal(signal.SIGSTOP)
        return json.loads(reply)


@contextlib.contextmanager
def start_workers(
    peers: Sequence[tuple[str, dict[str, str]]], script: Sequence[str | Path], log: Path
) -> Iterator[list[Worker]]:
    """Each of `peers` is a name, which ends its command, and an environment."""
    workers = [Worker(name, environment, script, log) for name, environment in peers]
    try:
        for worker in workers:
            worker.wait_for_reply()
        yield workers
    finally:
        for worker in workers:
            worker.process.kill()
            worker.process.communicate()


def serve(start: Callable[[], Callable[..., object]]) -> None:
    """A worker's side. What `start` returns gets the words of each line, and gives the reply."""
    # Whatever a library prints goes to the log.
    with os.fdopen(os.dup(1), "w") as replies:
        os.dup2(2, 1)
        answer = start()
        print("null", file=replies, flush=True)
        for line in sys.stdin:
            print(json.dumps(answer(*line.split())), file=replies, flush=True)
