"""Takes a scan from raw bytes to a filtered pyramid and patches, with Vox and with NumPy.

usage: python3 demo.py FOLDER

vox-run must be on the PATH. FOLDER gets the scan, the results and a picture of them.
"""

import re
import statistics
import subprocess
import sys
import timeit
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from phantom import make_phantom
from picture import draw, preview

PROGRAM = Path(__file__).with_name("scan.mlir")
SHAPE = (96, 256, 256)
RESULTS = ["smooth", "half", "quarter", "patches"]
Volume = NDArray[np.float32]


def halve(x: Volume) -> Volume:
    x = x[::2] + x[1::2]
    x = x[:, ::2] + x[:, 1::2]
    x = x[:, :, ::2] + x[:, :, 1::2]
    x /= 8
    return x


def with_numpy(data: bytes) -> list[Volume]:
    """What scan.mlir computes. NumPy is fastest if it adds slices in place, an axis at a time."""
    x = np.zeros([n + 2 for n in SHAPE], np.float32)
    x[1:-1, 1:-1, 1:-1] = np.frombuffer(data, ">i2").reshape(SHAPE)
    for axis in range(3):
        rows = x.swapaxes(0, axis)
        sums = rows[:-2] + rows[1:-1]
        sums += rows[2:]
        x = sums.swapaxes(0, axis)
    x /= 27
    half = halve(x)
    patches = half.reshape(6, 8, 16, 8, 16, 8).transpose(0, 2, 4, 1, 3, 5).reshape(6, 16, 16, 512)
    return [x, half, halve(half), patches]


def vox_run(*flags: str) -> str:
    """Runs scan.mlir, and returns all that vox-run prints."""
    command = ["vox-run", str(PROGRAM), *flags]
    run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if run.returncode:
        sys.exit(run.stdout)
    return run.stdout


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    scan, file = make_phantom(SHAPE), folder / "scan.raw"
    data = scan.astype(">i2").tobytes()
    file.write_bytes(data)
    print(f"{file} is a synthetic head scan of {len(data) / 1e6:.1f} MB. The program:\n")
    print(PROGRAM.read_text())

    outputs = [folder / f"{name}.npy" for name in RESULTS]
    report = vox_run(f"--input={file}", "--explain", *[f"--output={path}" for path in outputs])
    print("Its passes over memory, by vox-run --explain:")
    for line in re.findall(r"remark: (.*)", report):
        print(" ", line)
    print("The first only checks where the string lies.")

    results = [np.load(path).squeeze() for path in outputs]
    for result, expected in zip(results, with_numpy(data), strict=True):
        np.testing.assert_allclose(result, expected, rtol=1e-5, atol=1e-3, strict=True)
    print(f"\nAll {len(results)} results agree with NumPy's. Median times, without compiling:")

    numpy_ms = 1e3 * statistics.median(timeit.repeat(lambda: with_numpy(data), number=1, repeat=9))
    print(f"  NumPy, one thread {numpy_ms:7.1f} ms")
    for label, threads in (("one thread", 1), ("all cores", 0)):
        report = vox_run(f"--input={file}", "--benchmark", f"--threads={threads}")
        vox_ms = float(re.findall(r"run time: (\S+) ms", report)[0])
        print(f"  Vox, {label:12} {vox_ms:7.1f} ms, {numpy_ms / vox_ms:.1f} times as fast")
    print("NumPy allocates its arrays in each run. Vox writes into results that exist already.")

    if sys.stdout.isatty():
        print(f"\nThe middle plane, before and after the filter:\n{preview(scan, results[0])}")
    draw(scan, *results).save(folder / "demo.png")
    print(f"\nThe picture is in {folder / 'demo.png'}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
