"""A process for work on the GPU, which is replaced after any failure.

A CUDA fault spoils its context for good, so the process that met it can't be trusted again.
"""

import contextlib
import json
import select
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

COMMANDS = Path(__file__).with_name("commands.py")


class Failure(Exception):
    pass


class Worker:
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
        with self.log.open("a") as errors:
            self.process = subprocess.Popen(
                [sys.executable, "-B", "-X", "faulthandler", COMMANDS],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            )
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

    def stop(self) -> None:
        if process := self.process:
            self.process = None
            process.kill()
            process.wait()
            process.stdout.close()
            with contextlib.suppress(BrokenPipeError):
                process.stdin.close()
