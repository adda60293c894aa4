"""Runs tasks in order, and keeps their outcomes in a folder so that runs can add up."""

import contextlib
import dataclasses
import json
import os
import queue
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from runner import Outcome, Runner
from summary import describe, summarise


def read_outcomes(journal: Path) -> dict[str, Outcome]:
    lines = journal.read_text().splitlines() if journal.exists() else []
    return {record["task"]: Outcome(**record) for record in map(json.loads, lines)}


def run_side_by_side(tasks: list[str], log: Path, timeout: float, jobs: int) -> Iterator[Outcome]:
    """Gives the outcomes as they end. One job takes the tasks in order."""
    idle: queue.SimpleQueue[Runner] = queue.SimpleQueue()

    def run(task: str) -> Outcome:
        runner = idle.get()
        try:
            return runner.run(task)
        finally:
            idle.put(runner)

    with contextlib.ExitStack() as stack:
        for _ in range(jobs):
            runner = Runner(log, timeout, len(os.sched_getaffinity(0)) // jobs)
            idle.put(stack.enter_context(contextlib.closing(runner)))
        pool = ThreadPoolExecutor(jobs)
        stack.callback(pool.shutdown, cancel_futures=True)
        for future in as_completed([pool.submit(run, task) for task in tasks]):
            yield future.result()


def run_tasks(tasks: list[str], out: Path, resumes: bool, timeout: float, jobs: int) -> bool:
    """Returns whether all have passed."""
    out.mkdir(parents=True, exist_ok=True)
    journal, log = out / "outcomes.jsonl", out / "workers.log"
    if not resumes:
        for path in (journal, log):
            path.write_text("")
    outcomes = read_outcomes(journal)
    tasks = [task for task in tasks if task not in outcomes or outcomes[task].errors]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # A worker that is killed leaves its files. Only Inductor's are worth keeping between runs.
        cache = Path(tempfile.gettempdir(), f"vox-bundle-inductor-{os.getuid()}")
        os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", str(cache))
        os.environ["TMPDIR"] = scratch
        for outcome in run_side_by_side(tasks, log, timeout, jobs):
            outcomes[outcome.task] = outcome
            print(describe(outcome), flush=True)
            with journal.open("a") as file:
                print(json.dumps(dataclasses.asdict(outcome)), file=file)
    print(summarise(outcomes))
    if has_failed := any(outcome.errors for outcome in outcomes.values()):
        print(f"The tracebacks are in {log}")
    return not has_failed
