"""Checks Vox's GPU libraries, then times them beside PyTorch, XLA and a plain copy."""

import argparse
import contextlib
import ctypes
import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE / "support"))
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

from generator import Program  # noqa: E402
from library import EMULATOR, Device, Library, views  # noqa: E402
from measure import check  # noqa: E402
from peers import Torch, Xla  # noqa: E402
from spelling import Peer  # noqa: E402
from steps import WORKLOADS, split_strings  # noqa: E402

IS_EMULATED = (HERE / EMULATOR).exists()
SCALE, TORCH_DEVICE = (1, "cpu") if IS_EMULATED else (16, "cuda")


class DeviceTorch(Torch):
    def __init__(self, compiles):
        from torch._inductor import config

        super().__init__(compiles, TORCH_DEVICE)
        # What is tuned while other processes use the GPU must not be kept.
        config.autotune_local_cache = False

    def constant(self, array):
        """Hidden from the trace, which would upload it again in each call."""
        from torch.utils._python_dispatch import _disable_current_modes

        with _disable_current_modes():
            return super().constant(array)


class DeviceXla(Xla):
    def __init__(self):
        super().__init__(waits=False)
        assert IS_EMULATED or self.jax.default_backend() == "gpu", "JAX doesn't use the GPU"


PEERS = {
    "PyTorch": lambda: DeviceTorch(compiles=False),
    "torch.compile": lambda: DeviceTorch(compiles=True),
    "XLA": DeviceXla,
}


def run_checks(device, pattern):
    paths = [path for path in HERE.glob("checks/*.so") if re.search(pattern, f"check{path.stem}")]
    failures = 0
    for path in sorted(paths, key=lambda path: int(path.stem)):
        program, library = Program(int(path.stem)), Library.open(path, device)
        try:
            assert program.text == path.with_suffix(".mlir").read_text(), "NumPy's stream differs"
            for is_aligned in (True, False):
                like = [value.array for value in program.results]
                program.check(library.run(program.arguments, like, at_end=is_aligned))
        except Exception as error:
            failures += 1
            print(f"FAILED {path.with_suffix('.mlir')}: {error}")
    print(f"{len(paths) - failures} of {len(paths)} checks passed", flush=True)
    return not failures


def time_calls(device, call):
    """Median milliseconds between two events, over batches of calls in the default stream."""
    events, elapsed = [ctypes.c_void_p(), ctypes.c_void_p()], ctypes.c_float()
    for event in events:
        device.call("cuEventCreate", ctypes.byref(event), 0)
    times, calls = [], 1 if IS_EMULATED else 30
    for _ in range(1 if IS_EMULATED else 7):
        device.call("cuEventRecord", events[0], None)
        for _ in range(calls):
            result = call()
        # XLA has streams of its own.
        getattr(result, "block_until_ready", lambda: None)()
        device.call("cuEventRecord", events[1], None)
        device.call("cuStreamSynchronize", None)
        device.call("cuEventElapsedTime", ctypes.byref(elapsed), *events)
        times.append(elapsed.value / calls)
    for event in events:
        device.call("cuEventDestroy_v2", event)
    return median(times)


def time_vox(device, path, x, expected):
    library, workload = Library.open(path, device), WORKLOADS[path.stem]
    arrays = split_strings(x) if workload.string_words else [x]
    y = np.empty((len(x), *expected.shape[1:]), expected.dtype)
    args, results = library.place(arrays, library.on_device, True), views([y])
    device.allocate(results[0], y.nbytes)
    library.call("vox_main", args, results)
    milliseconds = time_calls(device, lambda: library.call("vox_main", args, results))
    device.download(results[0], y)
    device.call("cuMemFreeAsync", args[-1].data, None)
    for part in (y[: len(expected)], y[-len(expected) :]):
        check(workload, [part], [expected])
    return milliseconds


def time_copy(device, size):
    """A copy that reads and writes `size` bytes in all."""
    ends = views([np.empty(0)] * 2)
    for end in ends:
        device.allocate(end, size // 2)
    copy = ("cuMemcpyDtoDAsync_v2", ends[0].data, ends[1].data, size // 2, None)
    milliseconds = time_calls(device, lambda: device.call(*copy))
    for end in ends:
        device.call("cuMemFreeAsync", end.data, None)
    return milliseconds


def time_peer(device, peer, workload, x, expected):
    """The best of all spellings. With none, the lead is unknown too."""
    times = []
    for i, program in enumerate(peer.spell(workload)):
        try:
            call = peer.prepare(program, workload, [x])
            check(workload, [peer.to_numpy(peer.as_tuple(call())[0][: len(expected)])], [expected])
            times.append(time_calls(device, call))
        except Exception as error:
            print(f"  {type(peer).__name__}'s spelling {i} failed: {str(error)[:100]}")
    return min(times, default=np.nan)


def fill_cache(name):
    """Runs torch.compile, which takes most of the time, and leaves its kernels on disk."""
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    peer, workload = PEERS["torch.compile"](), WORKLOADS[name]
    x = np.concatenate([workload.make_input()] * SCALE)
    for program in peer.spell(workload):
        # The timed run reports any failure.
        with contextlib.suppress(Exception):
            peer.prepare(program, workload, [x])()
    peer.xp.cuda.empty_cache()


def run_timings(device, pattern, names):
    paths = [path for path in sorted(HERE.glob("workloads/*.so")) if re.search(pattern, path.stem)]
    if not paths:
        return
    if "torch.compile" in names:
        with ProcessPoolExecutor(min(os.cpu_count(), 12), get_context("spawn")) as pool:
            list(pool.map(fill_cache, [path.stem for path in paths]))
    peers, leads, shares = [PEERS[name]() for name in names], [], []
    print("Milliseconds" + (", emulated: they say nothing of a GPU" if IS_EMULATED else ""))
    print(" | ".join(["Workload", *names, "Copy", "Vox", "Lead", "Of the copy's bandwidth"]))
    for path in paths:
        workload, numpy = WORKLOADS[path.stem], Peer()
        x = workload.make_input()
        expected = numpy.prepare(next(numpy.spell(workload)), workload, [x])()[0]
        x = np.concatenate([x] * SCALE)
        vox = time_vox(device, path, x, expected)
        copy = time_copy(device, workload.bytes_read([x]) + expected.nbytes * SCALE)
        times = [time_peer(device, peer, workload, x, expected) for peer in peers]
        leads.append(np.min(times or np.nan) / vox)
        shares.append(copy / vox)
        cells = [f"{value:.3f}" for value in (*times, copy, vox)]
        print(" | ".join([path.stem, *cells, f"{leads[-1]:.2f}x", f"{shares[-1]:.0%}"]), flush=True)
    print(f"Geometric means: {geometric_mean(leads):.2f}x, {geometric_mean(shares):.0%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="such as pool, check or check12$")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    options = parser.parse_args()
    device = Device(HERE / EMULATOR if IS_EMULATED else "libcuda.so.1")
    passed = run_checks(device, options.filter)
    run_timings(device, options.filter, options.peers)
    return not passed


if __name__ == "__main__":
    sys.exit(main())
