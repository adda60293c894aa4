"""Times the Python package beside the C ABI, and its cost for each call."""

import functools
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from statistics import geometric_mean, median
from typing import Any

import numpy as np
import vox
from adjoints import ADJOINTS, Gradient
from measure import check
from programs import PROGRAMS
from report import format_ratio, format_time
from spelling import Case, Peer, Tensor, Way
from steps import WORKLOADS, Array, Decode, Diagonals, Patches, Pool, Window
from vox_peers import Vox, copy_into_line
from workers import median_milliseconds

ROUNDS = 7
Call = Callable[[], Any]


def interleave(calls: dict[str, Call]) -> dict[str, list[float]]:
    """Returns the milliseconds of each round."""
    rounds: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(ROUNDS):
        for name, call in calls.items():
            call()
            rounds[name].append(median_milliseconds(call))
    return rounds


def compare(rounds: dict[str, list[float]], name: str, base: str) -> float:
    return median(a / b for a, b in zip(rounds[name], rounds[base]))


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_head(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row("---", *["--:"] * (len(cells) - 1))


class WithOps(Peer):
    """NumPy, with Vox's ops for the windows, the diagonals and the bytes."""

    stackings = (None,)

    def window(self, op: Way, step: Window, **options: Any) -> Way:
        padding = "SAME" if step.same else "VALID"
        return lambda x: op(x, step.size, step.stride, padding, **options)

    def pool_ways(self, step: Pool, tiles: bool) -> dict[str, Way]:
        op = vox.max_pool3d if step.maximum else vox.avg_pool3d
        return {"slices": self.window(op, step, layout="NCDHW" if step.channels_first else "NDHWC")}

    def patch_ways(self, step: Patches, tiles: bool) -> list[Way]:
        return [self.window(vox.extract_volume_patches, step)]

    def diagonal_ways(self, step: Diagonals) -> list[Way]:
        return [lambda x: vox.matrix_diag_part(x, (step.low, step.high))]

    def decode(self, step: Decode, x: Tensor) -> Tensor:
        return vox.decode_raw(x, step.dtype, little_endian=step.little_endian)


def spell(case: Case) -> Iterator[tuple[str, Way]]:
    if isinstance(case, Gradient):
        forward = next(case.forward.spellings(WithOps()))
        both = vox.value_and_grad(lambda x, y, weight: (forward(x, y) * weight).sum(), (0, 1))

        @vox.jit
        def differentiate(x: Tensor, y: Tensor, cotangent: Tensor) -> tuple[Tensor, ...]:
            value, gradients = both(x, y, cotangent)
            return value / cotangent, *gradients

        yield "jit", differentiate
        return
    yield "load", vox.load(case.source)
    if case.name in WORKLOADS | PROGRAMS:
        way = next(case.spellings(WithOps()))
        yield "jit", vox.jit(way)
        if case.name in WORKLOADS and len(WORKLOADS[case.name].steps) == 1:
            yield "The op by itself", way


def prepare(case: Case) -> dict[str, Call]:
    """Results are allocated in Python's calls, and not in the C ABI's."""
    numpy, library = Peer(), Vox()
    inputs: Sequence[Array] = [copy_into_line(x, 16) for x in case.make_inputs()]
    library.expected = numpy.prepare(next(numpy.spell(case)), case, inputs)()
    calls: dict[str, Call] = {"C ABI": library.prepare(next(library.spell(case)), case, inputs)}
    calls |= {name: functools.partial(way, *inputs) for name, way in spell(case)}
    for call in calls.values():
        check(case, numpy.to_arrays(call()), library.expected)
    return calls


def time_cases(pattern: str) -> None:
    ratios: dict[str, list[float]] = {"load": [], "jit": [], "The op by itself": []}
    print_head("Time over the C ABI's", "C ABI, ms", *ratios)
    for name, case in (WORKLOADS | PROGRAMS | ADJOINTS).items():
        if re.search(pattern, name):
            rounds = interleave(prepare(case))
            row = {way: compare(rounds, way, "C ABI") for way in ratios if way in rounds}
            for way, ratio in row.items():
                ratios[way].append(ratio)
            cells = (format_ratio(row.get(way, np.nan)) for way in ratios)
            print_row(f"`{name}`", format_time(median(rounds["C ABI"])), *cells)
    means = (geometric_mean(column) if column else np.nan for column in ratios.values())
    print_row("Geometric mean", "", *map(format_ratio, means))


def time_tiny_calls() -> None:
    import jax
    import torch

    x, jitted = np.ones((4, 4, 4), np.float32), vox.jit(lambda v: vox.avg_pool3d(v * v, 2))
    arrays = {
        "NumPy": x,
        "PyTorch": torch.tensor(x),
        "PyTorch, with `requires_grad`": torch.tensor(x, requires_grad=True),
        "JAX": jax.numpy.asarray(x),
    }
    print_head("Microseconds for a call", "An op", "`jit`")
    for name, array in arrays.items():
        calls: dict[str, Call] = {
            "op": functools.partial(vox.avg_pool3d, array, 2),
            "jit": functools.partial(jitted, array),
        }
        print_row(name, *(f"{1e3 * median(times):.1f}" for times in interleave(calls).values()))


def time_import() -> None:
    def time_script(script: str) -> float:
        start = time.perf_counter()
        subprocess.run([sys.executable, "-I", "-c", script], check=True)
        return time.perf_counter() - start

    seconds = median(time_script("import vox") - time_script("") for _ in range(ROUNDS))
    print(f"\n`import vox` takes {seconds:.2f} s, NumPy included.")


if __name__ == "__main__":
    pattern = "".join(sys.argv[1:])
    time_cases(pattern)
    if re.search(pattern, "calls"):
        time_tiny_calls()
        time_import()
