"""The compiler's sweeps, and their code.

`Plan`, `Read` and `Write` mirror BlockSweep in vox/Compiler/Blocks.h. A `Sweep` is plain data, so
that it can travel in a task. Each process compiles its code when it first needs it.
"""

import contextlib
import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import _native
from .._numpy import Array
from .._program import CPU, CompileLock, Program
from .._settings import get_cache
from .._types import DType, Shape, format_shapes, from_element

# The programs and the compiled functions that a process keeps.
_MAX_KEPT = 256
# In the order of the compiler's enum Combiner.
_COMBINERS: tuple[np.ufunc | None, ...] = (
    *(None, np.add, np.multiply, np.maximum, np.minimum, np.fmax, np.fmin),
    *(np.bitwise_and, np.bitwise_or, np.bitwise_xor),
)
_lock = CompileLock()


class Read(NamedTuple):
    # Tensors are numbered: the arguments, then the results, and then the totals.
    tensor: int
    # For each axis, about how far its region moves with each dimension of the space.
    steps: tuple[tuple[float, ...], ...]


class Write(NamedTuple):
    tensor: int
    # What joins the parts of a total.
    combiner: np.ufunc | None
    # For each axis, the dimension of the space that it is, or -1.
    dims: tuple[int, ...]
    dtype: DType


class Plan(NamedTuple):
    name: str
    regions_name: str
    rank: int
    reads: tuple[Read, ...]
    writes: tuple[Write, ...]


class Regions(NamedTuple):
    """Each array has a begin and an end, for each axis, for each block."""

    blocks: Array
    reads: list[Array]
    writes: list[Array]


@functools.lru_cache(_MAX_KEPT)
def _compile(code: bytes, axes: str, function: str) -> "_native.Executable":
    return _native.compile(code, CPU, *get_cache(), False, (axes, function))[0]


class Sweep(NamedTuple):
    code: bytes
    # The value of --blocks.
    axes: str
    plan: Plan
    # Those of all arguments, in a row.
    sizes: Shape

    def compile(self, function: str) -> "_native.Executable":
        with _lock.get():
            return _compile(self.code, self.axes, function)

    def find_regions(self, blocks: Array) -> Regions:
        reads, writes = self.plan.reads, self.plan.writes
        ranks = [self.plan.rank, *(len(r.steps) for r in reads), *(len(w.dims) for w in writes)]
        found = [np.empty((len(blocks), rank, 2), np.int64) for rank in ranks]
        executable, sizes = self.compile(self.plan.regions_name), np.array(self.sizes, np.int64)
        for block, *regions in zip(blocks, *found):
            _native.run(executable, [sizes, block], regions)
        return Regions(found[0], found[1 : 1 + len(reads)], found[1 + len(reads) :])


@functools.lru_cache(_MAX_KEPT)
def _plan(code: bytes, axes: str) -> tuple[Plan, ...]:
    return tuple(
        Plan(
            name,
            regions_name,
            rank,
            tuple(map(Read._make, reads)),
            tuple(Write(n, _COMBINERS[c], dims, from_element(e)) for n, c, dims, e in writes),
        )
        for name, regions_name, rank, reads, writes in _native.plan_sweeps(code, axes)
    )


@functools.lru_cache(_MAX_KEPT)
def _pin(code: bytes, shapes: tuple[Shape, ...]) -> bytes:
    return _native.specialize(code, b"", "", format_shapes(shapes))[0]


def find_sweeps(program: Program, arrays: Sequence[Any]) -> list[Sweep]:
    """Cuts each axis that has several chunks."""
    cut = [[str(axis) for axis, n in enumerate(x.numblocks) if n > 1] for x in arrays]
    axes = ",".join(":".join(numbers) or "none" for numbers in cut)
    shapes = tuple(array.shape for array in arrays)
    code = _pin(program.code, shapes)
    plans = _plan(code, axes)
    # Code for any sizes is kept, unless these sizes call for other sweeps, as a global pool does.
    with contextlib.suppress(ValueError):
        if _plan(program.code, axes) == plans:
            code = program.code
    sizes = sum(shapes, ())
    return [Sweep(code, axes, plan, sizes) for plan in plans]
