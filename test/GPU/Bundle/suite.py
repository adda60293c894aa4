"""Runs tasks in order, and keeps their outcomes in a folder so that runs can add up."""

import contextlib
import dataclasses
import json
import os
import tempfile
from pathlib import Path

from runner import Outcome, Runner
from summary import describe, summarise


def read_outcomes(journal: Path) -> dict[str, Outcome]:
    lines = journal.read_text().splitlines() if journal.exists() else []
    return {record["task"]: Outcome(**record) for record in map(json.loads, lines)}


def run_tasks(tasks: list[str], out: Path, resumes: bool, timeout: float) -> bool:
    """Returns whether all have passed."""
    out.mkdir(parents=True, exist_ok=True)
    journal, log = out / "outcomes.jsonl", out / "workers.log"
    if not resumes:
        for path in (journal, log):
            path.write_text("")
    outcomes = read_outcomes(journal)
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        contextlib.closing(Runner(log, timeout)) as runner,
    ):
        # A worker that is killed leaves its files. Only Inductor's are worth keeping between runs.
        cache = Path(tempfile.gettempdir(), f"vox-bundle-inductor-{os.getuid()}")
        os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", str(cache))
        os.environ["TMPDIR"] = scratch
        for task in tasks:
            if task not in outcomes or outcomes[task].errors:
                outcomes[task] = runner.run(task)
                print(describe(outcomes[task]), flush=True)
                with journal.open("a") as file:
                    print(json.dumps(dataclasses.asdict(outcomes[task])), file=file)
    print(summarise(outcomes))
    if has_failed := any(outcome.errors for outcome in outcomes.values()):
        print(f"The tracebacks are in {log}")
    return not has_failed
