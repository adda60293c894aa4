"""Builds a folder that checks and times the CUDA back end on a machine without MLIR."""

import argparse
import lzma
import os
import platform
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
SUPPORT, BENCH = HERE.parents[1] / "Support", HERE.parents[2] / "tools" / "bench"
sys.path += [str(SUPPORT), str(BENCH)]

from batches import CASES, Batch  # noqa: E402
from generator import Program  # noqa: E402
from library import EMULATOR  # noqa: E402


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev gpu-bundle", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("build/gpu-bundle"), help="a new folder")
    parser.add_argument("--emulated", action="store_true", help="for the emulator, at small sizes")
    parser.add_argument("--emulator", type=Path, help="its path (default: vox-compile's own)")
    parser.add_argument("--generated", type=int, default=200, help="how many programs to generate")
    parser.add_argument("--cases", default="", help="a pattern for the benchmark's cases to take")
    parser.add_argument("--wheel", type=Path, help="the Python package to check")
    parser.add_argument("--limit", type=float, default=60, help="the most megabytes (default: 60)")
    return parser.parse_args()


def copy_scripts(out: Path) -> None:
    modules = out / "modules"
    shutil.copytree(SUPPORT, modules, ignore=shutil.ignore_patterns("__pycache__"))
    for path in (*BENCH.glob("*.py"), *HERE.glob("*.py")):
        assert not (modules / path.name).exists(), f"two modules are named {path.name}"
        if path.name != "build.py":
            shutil.copy(path, out if path.name == "run.py" else modules)


def compile_program(stem: Path, text: str, flags: list[str]) -> None:
    stem.parent.mkdir(exist_ok=True)
    source, library = stem.with_suffix(".mlir"), stem.with_suffix(".so")
    source.write_text(text)
    subprocess.run(["vox-compile", source, "-o", library, f"--header={stem}.h", *flags], check=True)
    # The wheel leaves little room.
    stem.with_suffix(".so.xz").write_bytes(lzma.compress(library.read_bytes()))
    library.unlink()


def main() -> None:
    options = parse_options()
    out = options.out
    if (out / "run.py").exists():
        shutil.rmtree(out)
    copy_scripts(out)
    if options.emulated:
        prefix = Path(shutil.which("vox-compile")).parents[1]
        shutil.copy(options.emulator or prefix / "lib" / EMULATOR, out / EMULATOR)
    if options.wheel:
        shutil.copy(options.wheel, out)

    target = ["--target=cuda-emulated" if options.emulated else "--target=cuda"]
    target += ["--cpu=x86-64"] if platform.machine() == "x86_64" else []
    jobs = [(out / f"generated/{n}", Program(n).text, target) for n in range(options.generated)]
    for name in CASES:
        if re.search(options.cases, name):
            text, flags = Batch(name, options.emulated).source()
            jobs.append((out / "cases" / name, text, target + flags))
    print(f"Compiling {len(jobs)} programs", flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(lambda job: compile_program(*job), jobs))

    megabytes = sum(path.stat().st_size for path in out.rglob("*")) / 1e6
    if megabytes > options.limit:
        sys.exit(f"{out} takes {megabytes:.1f} MB, which is over the limit of {options.limit:g}.")
    print(f"Wrote {out} ({megabytes:.1f} MB). Copy it, and run python3 run.py there.")


if __name__ == "__main__":
    main()
