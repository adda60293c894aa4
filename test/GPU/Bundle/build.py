"""Builds a folder that checks and times the CUDA back end on a machine without MLIR."""

import argparse
import os
import platform
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[3]
sys.path += [str(ROOT / "test" / "Support"), str(ROOT / "tools" / "bench")]

from generator import Program  # noqa: E402
from library import EMULATOR  # noqa: E402
from steps import WORKLOADS  # noqa: E402

parser = argparse.ArgumentParser(prog="./dev gpu-bundle", description=__doc__)
parser.add_argument("--out", type=Path, default=Path("build/gpu-bundle"), help="a new folder")
parser.add_argument("--emulated", action="store_true", help="for the emulator, at the plain batch")
parser.add_argument("--programs", type=int, default=200, help="how many to generate as checks")
parser.add_argument("--workloads", default="", help="a pattern for their names")
options = parser.parse_args()
scale = 1 if options.emulated else 16

if (options.out / "run.py").exists():
    shutil.rmtree(options.out)
shutil.copytree(ROOT / "test" / "Support", options.out / "support")
shutil.copy(Path(__file__).with_name("run.py"), options.out)
for module in ROOT.glob("tools/bench/*.py"):
    shutil.copy(module, options.out / "support")
if options.emulated:
    shutil.copy(Path(shutil.which("vox-compile")).parents[1] / "lib" / EMULATOR, options.out)

programs = {f"checks/{seed}": Program(seed).text for seed in range(options.programs)}
for name, workload in WORKLOADS.items():
    if re.search(options.workloads, name):
        text, batch = (ROOT / f"tools/bench/workloads/{name}.mlir").read_text(), workload.shape[0]
        pattern = rf"(tensor<|output_shape \[){batch}(?=[x,])"
        programs[f"workloads/{name}"] = re.sub(pattern, rf"\g<1>{batch * scale}", text)


def compile_program(name):
    stem = options.out / name
    stem.parent.mkdir(exist_ok=True)
    stem.with_suffix(".mlir").write_text(programs[name])
    flags = ["--target=cuda-emulated" if options.emulated else "--target=cuda"]
    flags += ["--cpu=x86-64"] if platform.machine() == "x86_64" else []
    files = [f"{stem}.mlir", "-o", f"{stem}.so", f"--header={stem}.h"]
    subprocess.run(["vox-compile", *files, *flags], check=True)


print(f"Compiling {len(programs)} programs")
with ThreadPoolExecutor(os.cpu_count()) as pool:
    list(pool.map(compile_program, programs))
size = sum(path.stat().st_size for path in options.out.rglob("*"))
print(f"Wrote {options.out} ({size / 1e6:.0f} MB). Copy it, and run python3 run.py there.")
