"""Checks Vox on a GPU, and times it beside a copy, its own graph, PyTorch and XLA."""

import argparse
import ctypes
import re
import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent / "modules"))

import folder  # noqa: E402


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="a pattern, such as ^copy/ or ssim")
    parser.add_argument("--list", action="store_true", help="only name the tasks")
    parser.add_argument("--out", type=Path, default=Path("gpu-results"), help="a folder for logs")
    parser.add_argument("--resume", action="store_true", help="keep what has passed in that folder")
    parser.add_argument("--timeout", type=float, default=90, help="seconds that count as a hang")
    parser.add_argument("--jobs", type=int, default=1, help="how many tasks to prepare at once")
    return parser.parse_args()


def describe_gpu() -> str:
    """Exits if there is none."""
    try:
        driver = ctypes.CDLL(folder.DRIVER)
    except OSError:
        sys.exit(f"No CUDA driver: {folder.DRIVER} can't be loaded.")
    if error := driver.cuInit(0):
        sys.exit(f"No CUDA driver with a GPU: cuInit fails with error {error}.")
    if folder.IS_EMULATED:
        return "On the emulator, whose times say nothing of a GPU"
    name = ctypes.create_string_buffer(256)
    driver.cuDeviceGetName(name, len(name), 0)
    return f"On {name.value.decode()}"


def main() -> int:
    options = parse_options()
    if not options.list:
        print(describe_gpu(), flush=True)
    try:
        from suite import run_tasks
        from tasks import list_tasks
    except ModuleNotFoundError as error:
        sys.exit(f"This needs the Python package {error.name}.")

    tasks = [task for task in list_tasks() if re.search(options.filter, task)]
    if not tasks:
        sys.exit(f"No task matches '{options.filter}'; see --list.")
    if options.list:
        print(*tasks, sep="\n")
        return 0
    has_passed = run_tasks(tasks, options.out, options.resume, options.timeout, options.jobs)
    return 0 if has_passed else 1


if __name__ == "__main__":
    sys.exit(main())
