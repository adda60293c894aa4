"""Runs one task at a time, in workers."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import folder
from gpu_peers import PEERS
from isolation import Failure, Worker, pause_all_but
from measure import CLOSE, FINALISTS
from tasks import RIVALS

ROUNDS = 1 if folder.IS_EMULATED else 3
# Importing a framework and compiling in it take far longer than any call of a library.
FRAMEWORK_PATIENCE = 5
MAX_COMPILERS = 8


@dataclass
class Outcome:
    task: str
    errors: list[str] = field(default_factory=list)
    # Milliseconds for a single call and for a queued one. A check has none.
    vox: list[float] = field(default_factory=list)
    rival: list[float] = field(default_factory=list)


def take_best(rounds: list[list[list[float]]]) -> list[float]:
    """From times by round, contender and manner of calling, the least median for each manner."""
    medians = [[median(times) for times in zip(*contender)] for contender in zip(*rounds)]
    return [min(times) for times in zip(*medians)]


class Runner:
    """Has a worker for Vox's libraries, and one for the rival or the framework at hand."""

    def __init__(self, log: Path, timeout: float, cores: int) -> None:
        self.log, self.timeout, self.cores = log, timeout, cores
        self.own, self.other, self.other_name = Worker(log, timeout), Worker(log, timeout), ""

    def close(self) -> None:
        self.own.stop()
        self.other.stop()

    def worker_for(self, name: str) -> Worker:
        if name != self.other_name:
            # A framework keeps its GPU memory until its process ends.
            self.other.stop()
            self.other_name = name
            self.other.timeout = self.timeout * (
                1 if name in ("copy", "graph") else FRAMEWORK_PATIENCE
            )
        return self.other

    def run(self, task: str) -> Outcome:
        outcome, (kind, *subject) = Outcome(task), task.split("/")
        try:
            if kind in RIVALS:
                self.compare(kind, *subject, outcome)
            else:
                worker = self.worker_for(subject[0]) if kind == "wheel" else self.own
                worker.ask("check", kind, *subject)
        except Failure as failure:
            outcome.errors.append(str(failure))
            if kind in RIVALS:
                # The one that didn't fail still has this case loaded.
                self.close()
        return outcome

    @contextlib.contextmanager
    def take_turn(self) -> Iterator[None]:
        """Nothing is timed while another runner uses the GPU or the cores."""
        with pause_all_but(self.own, self.other) as were_others:
            if were_others:
                self.own.ask("wait_until_idle")
            yield

    def compare(self, name: str, case: str, outcome: Outcome) -> None:
        """Vox and its rival take turns."""
        rival = self.worker_for(name)
        self.own.ask("load", "vox", case)
        if name in PEERS:
            for spelling in self.choose_spellings(name, case, outcome):
                rival.ask("load_spelling", name, case, spelling)
        else:
            rival.ask("load", name, case)
        with self.take_turn():
            rounds = [(self.own.ask("time"), rival.ask("time")) for _ in range(ROUNDS)]
        for worker in (self.own, rival):
            worker.ask("unload")
        outcome.vox, outcome.rival = map(take_best, zip(*rounds))

    def choose_spellings(self, peer: str, case: str, outcome: Outcome) -> list[int]:
        """Tries them all. One that fails might have been the best, so it is an error."""
        spellings, times = range(self.other.ask("count_spellings", peer, case)), {}
        if peer == "torch.compile":
            self.fill_cache(peer, case, spellings)
        for spelling in spellings:
            try:
                self.other.ask("load_spelling", peer, case, spelling)
                with self.take_turn():
                    times[spelling] = self.other.ask("time_last")
                self.other.ask("unload")
            except Failure as failure:
                outcome.errors.append(f"spelling {spelling}: {failure}")
        if not times:
            raise Failure("no spelling works")
        fastest = sorted(times, key=times.get)[:FINALISTS]
        return [spelling for spelling in fastest if times[spelling] <= CLOSE * times[fastest[0]]]

    def fill_cache(self, peer: str, case: str, spellings: range) -> None:
        """Compiles side by side, which leaves the kernels on disk for the timed worker."""
        count = min(self.cores // 2, MAX_COMPILERS, len(spellings))
        if count < 2:
            return

        def compile_share(first: int) -> None:
            worker = Worker(self.log, self.other.timeout)
            for spelling in spellings[first::count]:
                # They may run out of memory together. A real failure recurs in the timed worker.
                with contextlib.suppress(Failure):
                    worker.ask("load_spelling", peer, case, spelling)
                    worker.ask("unload")
            worker.stop()

        # It would hold on to the memory of the case before.
        self.other.stop()
        with ThreadPoolExecutor(count) as pool:
            list(pool.map(compile_share, range(count)))
