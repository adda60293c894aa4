"""Times workloads and whole programs in Vox and in other libraries, and writes a table and a chart."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import compiling
import numpy as np
from adjoints import ADJOINTS, BY_HAND
from measure import CASES, TIMED, VARIANTS
from peers import PEERS
from programs import PROGRAMS
from report import Row, draw_chart, format_table, format_time
from spelling import Peer
from steps import WORKLOADS
from workers import Worker, start_workers

HERE = Path(__file__).parent
# The others keep memory in pools of their own, where one call's use can't be seen.
RETURNS_MEMORY = ("PyTorch", "torch.compile", "XLA", "NumPy", "Vox")


def time_case(name: str, workers: list[Worker], rounds: int, folder: Path) -> Row:
    case, numpy, row = CASES[name], Peer(), Row(name)
    inputs = case.make_inputs()
    np.savez(folder / "in.npz", *inputs)
    np.savez(folder / "out.npz", *numpy.prepare(next(numpy.spell(case)), case, inputs)())
    times: dict[Worker, list[list[float]]] = {}
    for worker in workers:
        reply = worker.ask(f"prepare {name}")
        if "seconds" in reply:
            times[worker] = []
        elif "problem" in reply:
            print(f"{name}: {worker.name}: {reply['problem']}")
        if worker.name == "Vox":
            row.compiling = reply.get("seconds") or sys.exit("Vox failed")
    for _ in range(rounds):
        for worker, own in times.items():
            own.append(worker.ask("time"))
    if case.is_gradient:
        row.megabytes = {w.name: w.ask("memory") for w in times if w.name in RETURNS_MEMORY}
    # Of a peer's environments and spellings, the fastest comes last.
    entries = [(worker.name, list(way)) for worker, own in times.items() for way in zip(*own)]
    row.rounds.update(sorted(entries, key=lambda entry: -median(entry[1])))
    print(f"{name}:", ", ".join(f"{peer} {format_time(row.time(peer))}" for peer in row.rounds))
    return row


def time_scaling(folder: Path) -> str:
    """Times one library's call on a tiny volume, and on a batch and ten times that batch."""
    times: list[float] = []
    source = WORKLOADS["pool_dynamic"].source
    for shape in ((1, 4, 4, 4, 16), (4, 45, 61, 59, 16), (40, 45, 61, 59, 16)):
        np.save(folder / "ones.npy", np.ones(shape, np.float32))
        command = ["vox-run", str(source), f"--input={folder}/ones.npy", "--benchmark"]
        report = subprocess.check_output(command, text=True)
        times += map(float, re.findall(r"run time: (\S+) ms", report))
    return (
        f"- `pool_dynamic` on 1x4x4x4x16: {times[0] * 1e3:.2f} µs. With a batch of 40, it takes"
        f" {times[2] / times[1]:.1f} times as long as with 4.\n"
    )


def time_cases(names: list[str], options: argparse.Namespace, folder: Path) -> list[str]:
    log = options.out / "peers.log"
    log.write_text("")
    timed = ["Vox", "Limit", *([] if options.quick else VARIANTS), *options.peers]
    peers = [(name, environment) for name in timed for environment in TIMED[name][1]]
    with start_workers(peers, [HERE / "measure.py", folder], log) as workers:
        rows = [time_case(name, workers, options.rounds, folder) for name in names]
    frameworks = [peer for peer in options.peers if peer in PEERS]
    draw_chart(
        [row for row in rows if row.name in PROGRAMS | WORKLOADS],
        frameworks,
        options.out / "chart.svg",
    )
    kinds = (PROGRAMS, ADJOINTS, BY_HAND, WORKLOADS)
    groups = ([row for row in rows if row.name in kind] for kind in kinds)
    tables = [format_table(group, frameworks, list(VARIANTS)) for group in groups if group]
    if "pool_dynamic" in names and not options.quick:
        tables[-1] += time_scaling(folder)
    return tables


def main() -> None:
    peers = [*PEERS, "Halide"]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="a pattern for the names to time")
    parser.add_argument("--quick", action="store_true", help="no peers, and no compile times")
    parser.add_argument("--peers", nargs="*", choices=peers)
    parser.add_argument("--rounds", type=int, default=5, choices=range(1, 100), metavar="N")
    parser.add_argument("--out", type=Path, default=Path("build/bench"), help="a folder")
    options = parser.parse_args()
    if options.peers is None:
        options.peers = [] if options.quick else peers
    to_run, to_compile = (
        [name for name in names if re.search(options.filter, name)]
        for names in (CASES, () if options.quick else compiling.PROGRAMS)
    )
    if not to_run + to_compile:
        known = ", ".join([*CASES, *compiling.PROGRAMS])
        parser.error(f"nothing matches '{options.filter}': {known}")
    options.out.mkdir(parents=True, exist_ok=True)

    tables = []
    with tempfile.TemporaryDirectory() as folder:
        if to_run:
            tables += time_cases(to_run, options, Path(folder))
        if to_compile:
            tables.append("\n".join(compiling.measure(to_compile, Path(folder))) + "\n")
    (options.out / "table.md").write_text("\n".join(tables))
    print("", *tables, f"The results are in {options.out}", sep="\n")


if __name__ == "__main__":
    main()
