"""A process for work on the GPU, which is replaced after any failure.

A CUDA fault spoils its context for good, so the process that met it can't be trusted again.
"""

import contextlib
import json
import os
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

COMMANDS = Path(__file__).with_name("commands.py")


class Failure(Exception):
    pass


class Worker:
    running: ClassVar[set["Worker"]] = set()
    # Held while some workers have the machine to themselves, so that no other starts.
    turn = threading.RLock()

    def __init__(self, log: Path, timeout: float) -> None:
        self.log, self.timeout = log, timeout
        self.process: subprocess.Popen[str] | None = None

    def ask(self, *words: object) -> Any:
        """Runs a method of commands.Commands."""
        try:
            if not self.process:
                self.start()
            # If it has died, reading says how.
            with contextlib.suppress(BrokenPipeError):
                print(*words, file=self.process.stdin, flush=True)
            reply = self.read(self.timeout)
            if "error" in reply:
                raise Failure(reply["error"])
            return reply["value"]
        except Failure:
            self.stop()
            raise

    def start(self) -> None:
        with Worker.turn, self.log.open("a") as errors:
            self.process = subprocess.Popen(
                [sys.executable, "-B", "-X", "faulthandler", COMMANDS],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                # Signals have to reach the compilers that it starts too.
                process_group=0,
            )
            Worker.running.add(self)
        # It hasn't touched the GPU yet, so it can't hang.
        self.read(timeout=None)

    def read(self, timeout: float | None) -> Any:
        if not select.select([self.process.stdout], [], [], timeout)[0]:
            raise Failure(f"no answer in {timeout:g} s")
        if line := self.process.stdout.readline():
            return json.loads(line)
        status = self.process.wait()
        cause = signal.strsignal(-status) if status < 0 else f"status {status}"
        raise Failure(f"the process died ({cause})")

    def send(self, number: signal.Signals) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def stop(self) -> None:
        if process := self.process:
            with Worker.turn:
                self.send(signal.SIGKILL)
                Worker.running.remove(self)
                self.process = None
            process.wait()
            process.stdout.close()
            with contextlib.suppress(BrokenPipeError):
                process.stdin.close()


@contextlib.contextmanager
def pause_all_but(*workers: Worker) -> Iterator[bool]:
    """Gives whether any were paused. What those have queued on the GPU still runs."""
    with Worker.turn:
        others = Worker.running - set(workers)
        for worker in others:
            worker.send(signal.SIGSTOP)
        try:
            yield bool(others)
        finally:
            for worker in others:
                worker.send(signal.SIGCONT)
