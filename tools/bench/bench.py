"""Times the workloads in Vox and in other libraries, and writes a table and a chart."""

import argparse
import ctypes
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import compiling
import numpy as np
from measure import check, median_milliseconds
from peers import PEERS
from report import Row, draw_chart, format_table
from spelling import Peer
from steps import WORKLOADS

HERE = Path(__file__).parent
# Peers allocate their results. This keeps them from being timed on page faults.
REUSE_MEMORY = {
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_TRIM_THRESHOLD_": "8000000000",
}


def write_data(name: str, folder: Path) -> None:
    workload, numpy = WORKLOADS[name], Peer()
    x = workload.make_input()
    np.save(folder / f"{name}.in.npy", x)
    np.save(
        folder / f"{name}.out.npy", numpy.prepare(next(numpy.programs(workload)), workload, x)()
    )


def time_vox(source: Path, name: str, folder: Path, *flags: str) -> tuple[float, float]:
    """Milliseconds to compile and to run."""
    command = ["vox-run", str(source), f"--input={folder}/{name}.in.npy", *flags]
    subprocess.run([*command, f"--output={folder}/result.npy"], check=True)
    check(np.load(folder / "result.npy"), np.load(folder / f"{name}.out.npy"))
    report = subprocess.check_output([*command, "--benchmark"], text=True)
    to_compile, to_run = map(float, re.findall(r"time: (\S+) ms", report))
    return to_compile, to_run


def time_limit(name: str, folder: Path) -> float:
    x, y = (np.load(folder / f"{name}.{part}.npy") for part in ("in", "out"))
    stream = ctypes.CDLL(str(folder / "stream.so")).stream
    stream.argtypes = [ctypes.c_void_p, ctypes.c_int64] * 2
    # Vox's tensors start on a cache line, and NumPy's don't.
    arguments = []
    for array, size in ((x, WORKLOADS[name].bytes_read(x)), (y, y.nbytes)):
        arguments += [array.ctypes.data + -array.ctypes.data % 64, size // 8 - 8]
    return median_milliseconds(lambda: stream(*arguments))


def time_row(name: str, folder: Path) -> Row:
    write_data(name, folder)
    source = HERE / "workloads" / f"{name}.mlir"
    with ProcessPoolExecutor(1) as process:
        limit = process.submit(time_limit, name, folder).result()
    row = Row(name, *time_vox(source, name, folder), limit)
    if "?" in source.read_text():
        shape = "x".join(map(str, WORKLOADS[name].shape))
        row.variants["with static sizes"] = time_vox(source, name, folder, f"--arg-shapes={shape}")[
            1
        ]
    exported = source.with_suffix(".tf.mlir")
    if exported.exists():
        row.variants["from TensorFlow, any batch"] = time_vox(exported, name, folder)[1]
    return row


def time_scaling(folder: Path) -> str:
    """Times one library's call on a tiny volume, and on a batch and ten times that batch."""
    times = []
    for shape in ((1, 4, 4, 4, 16), (4, 45, 61, 59, 16), (40, 45, 61, 59, 16)):
        np.save(folder / "scaling.in.npy", np.ones(shape, np.float32))
        np.save(folder / "scaling.out.npy", np.ones(shape, np.float32))
        times.append(time_vox(HERE / "workloads" / "pool_dynamic.mlir", "scaling", folder)[1])
    return (
        f"- `pool_dynamic` on 1x4x4x4x16: {times[0] * 1e3:.2f} µs. With a batch of 40, it takes"
        f" {times[2] / times[1]:.1f} times as long as with 4.\n"
    )


def time_peer(peer: str, rows: dict[str, Row], folder: Path, log: Path) -> None:
    for environment in PEERS[peer][1]:
        with (
            log.open("a") as errors,
            subprocess.Popen(
                [sys.executable, HERE / "measure.py", peer, folder, *rows],
                env=os.environ | REUSE_MEMORY | environment,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            ) as process,
        ):
            for line in process.stdout or ():
                name, outcome = json.loads(line)
                print(
                    f"{name}: {peer}: {outcome:.4}" if isinstance(outcome, float) else line.strip()
                )
                if isinstance(outcome, float):
                    rows[name].peers[peer] = min(outcome, rows[name].peers.get(peer, outcome))
        if process.returncode:
            sys.exit(f"{peer} stopped with status {process.returncode}; see {log}")


def time_workloads(names: list[str], peers: list[str], folder: Path, out: Path) -> str:
    (out / "peers.log").write_text("")
    flags = ["-O3", "-march=native", "-fopenmp", "-shared", "-fPIC"]
    subprocess.run(["clang-22", *flags, HERE / "stream.c", "-o", folder / "stream.so"], check=True)
    rows = {}
    for name in names:
        rows[name] = time_row(name, folder)
        print(f"{name}: Vox: {rows[name].vox:.4}, limit: {rows[name].limit:.4}")
    scaling = time_scaling(folder) if "pool_dynamic" in rows else ""
    for peer in peers:
        time_peer(peer, rows, folder, out / "peers.log")
    draw_chart(list(rows.values()), out / "chart.svg")
    return format_table(list(rows.values()), peers) + scaling


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="a pattern for workloads' names")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--out", type=Path, default=Path("build/bench"), help="a folder")
    options = parser.parse_args()
    to_run, to_compile = (
        [name for name in names if re.search(options.filter, name)]
        for names in (WORKLOADS, compiling.PROGRAMS)
    )
    if not to_run + to_compile:
        known = ", ".join([*WORKLOADS, *compiling.PROGRAMS])
        parser.error(f"no workload matches '{options.filter}': {known}")
    options.out.mkdir(parents=True, exist_ok=True)

    tables = []
    with tempfile.TemporaryDirectory() as folder:
        if to_run:
            tables.append(time_workloads(to_run, options.peers, Path(folder), options.out))
        if to_compile:
            tables.append("\n".join(compiling.measure(to_compile, Path(folder))) + "\n")
    (options.out / "table.md").write_text("\n".join(tables))
    print("", *tables, f"The results are in {options.out}", sep="\n")


if __name__ == "__main__":
    main()
