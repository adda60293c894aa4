"""A task for each block of each sweep."""

import functools
import itertools
import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import DataNode, Task, TaskRef

from .. import _native
from .._numpy import Array
from .._types import as_dtype, to_numpy_dtype
from .again import TOTAL, read_again
from .blocks import Chunks, choose_chunks, count_bytes, get_chunk_limit, list_blocks
from .halos import Source, cut_rim
from .sweeps import Regions, Sweep, Write


def _get_reduced(sweep: Sweep, write: Write) -> list[int]:
    return [dim for dim in range(sweep.plan.rank) if dim not in write.dims]


class Kernel:
    """All that the tasks of a sweep share. Dask sends it to each worker once."""

    def __init__(self, sweep: Sweep, arrays: Sequence[da.Array], regions: Regions) -> None:
        self.sweep, self.blocks, self.written = sweep, regions.blocks, regions.writes
        self.sources = [
            Source(array.chunks, to_numpy_dtype(as_dtype(array.dtype)), read)
            for array, read in zip(arrays, regions.reads)
        ]

    def compute(self, block: int, *pieces: Any) -> Array | list[Array]:
        """A part of a total gets an axis in front for each dimension that it is one along."""
        plan, rest = self.sweep.plan, iter(pieces)
        # An array that has come over the network may not be aligned.
        arguments: list[object] = [self.sweep.sizes.copy(), self.blocks[block].copy()]
        for source in self.sources:
            origin, elements = source.assemble(block, rest)
            arguments += [np.array(origin, np.int64), elements]
        # Dask counts and spills these, so they aren't from Vox's pool.
        results = [
            np.empty(np.diff(regions[block])[:, 0], to_numpy_dtype(write.dtype))
            for regions, write in zip(self.written, plan.writes)
        ]
        # Dask already runs a task on each core.
        _native.run(self.sweep.compile(plan.name), arguments, list(results), 0, 1)
        parts = [
            result[(None,) * len(_get_reduced(self.sweep, write)) + (...,)]
            for result, write in zip(results, plan.writes)
        ]
        return parts[0] if len(parts) == 1 else parts


def _list_references(name: str, numblocks: Sequence[int]) -> Array:
    indices = itertools.product(*map(range, numblocks))
    references = np.fromiter((TaskRef((name, *index)) for index in indices), object)
    return references.reshape(numblocks)


def _list_pieces(
    array: da.Array, source: Source, layer: dict[Any, Any], rims_name: str
) -> Iterator[Array]:
    """Yields the chunks and the rims that each block needs. The rims are added to `layer`."""
    cover = source.find_cover()
    chunks = rims = _list_references(array.name, array.numblocks)
    if cover.widths:
        rims, cut = _list_references(rims_name, array.numblocks), functools.partial(cut_rim, widths=cover.widths)
        for rim, chunk in zip(rims.flat, chunks.flat):
            layer[rim.key] = Task(rim.key, cut, chunk)
    for needed, whole in zip(cover.needed.tolist(), cover.whole.tolist()):
        pieces = rims[(*itertools.starmap(slice, needed), ...)].copy()
        inner = [slice(a - first, b - first) for (a, b), (first, _) in zip(whole, needed)]
        pieces[(*inner, ...)] = chunks[(*itertools.starmap(slice, whole), ...)]
        yield pieces.ravel()


def _join(combiner: np.ufunc, parts: Array, axis: Any, keepdims: bool) -> Any:
    with np.errstate(all="ignore"):
        return combiner.reduce(parts, axis, parts.dtype, keepdims=keepdims)


def _add_sweep(
    sweep: Sweep, arrays: Sequence[da.Array], chunks: Chunks, whole: Regions, regions: Regions
) -> Iterator[da.Array]:
    """Yields each array that is written."""
    token = tokenize(sweep, [array.name for array in arrays], chunks)
    kernel, shared = Kernel(sweep, arrays, regions), TaskRef(f"vox-kernel-{token}")
    indices = list(itertools.product(*(range(len(sizes)) for sizes in chunks)))
    writes, name = sweep.plan.writes, f"vox-block-{token}"

    def get_keys(name: str, write: Write) -> list[Any]:
        dims = [*_get_reduced(sweep, write), *write.dims]
        return [(name, *[0 if dim < 0 else index[dim] for dim in dims]) for index in indices]

    keys = get_keys(name, writes[0]) if len(writes) == 1 else [(name, *i) for i in indices]
    layer: dict[Any, Any] = {shared.key: DataNode(shared.key, kernel)}
    pieces = [
        _list_pieces(array, source, layer, f"vox-rim-{tokenize(token, i)}")
        for i, (array, source) in enumerate(zip(arrays, kernel.sources))
    ]
    for block, (key, *taken) in enumerate(zip(keys, *pieces)):
        layer[key] = Task(key, Kernel.compute, shared, block, *itertools.chain(*taken))
    graph = HighLevelGraph.from_collections(name, layer, arrays)

    for i, (write, region) in enumerate(zip(writes, whole.writes)):
        own, own_name = graph, name
        if len(writes) > 1:
            own_name = f"vox-result-{tokenize(token, i)}"
            taking = {
                key: Task(key, operator.getitem, TaskRef(block), i)
                for key, block in zip(get_keys(own_name, write), keys)
            }
            own = HighLevelGraph(
                {**graph.layers, own_name: taking}, {**graph.dependencies, own_name: {name}}
            )
        parts = [(1,) * len(chunks[dim]) for dim in _get_reduced(sweep, write)]
        sizes = [(n,) if dim < 0 else chunks[dim] for dim, n in zip(write.dims, region[0, :, 1].tolist())]
        dtype = to_numpy_dtype(write.dtype)
        array = da.Array(own, own_name, (*parts, *sizes), dtype)
        if write.combiner:
            join, meta = functools.partial(_join, write.combiner), np.empty((0,) * len(sizes), dtype)
            array = da.reduction(array, join, join, tuple(range(len(parts))), dtype=dtype, name=TOTAL, meta=meta)
        yield array


def run_sweeps(sweeps: Sequence[Sweep], arguments: Sequence[da.Array]) -> dict[int, da.Array]:
    """Returns all tensors, by their numbers."""
    tensors = dict(enumerate(arguments))
    # For each tensor, the totals that it waits for, if they take more than memory should hold.
    waits: dict[int, set[int]] = {number: set() for number in tensors}
    for sweep in sweeps:
        numbers = [read.tensor for read in sweep.plan.reads]
        awaited = set().union(*(waits[number] for number in numbers))
        again = {
            number: read_again(tensors[number], [tensors[total] for total in sorted(awaited)])
            for number in numbers
            if waits[number] != awaited and not tensors[number].name.startswith(TOTAL)
            if tensors[number].npartitions > 1
        }
        arrays = [again.get(number, tensors[number]) for number in numbers]

        everything = np.tile([0, np.iinfo(np.int64).max], (1, sweep.plan.rank, 1))
        whole = sweep.find_regions(everything)
        chunks = choose_chunks(sweep, arrays, whole.blocks[0, :, 1].tolist())
        regions = sweep.find_regions(list_blocks(chunks))
        weight = count_bytes(sweep, arrays, regions).max()
        for write, array in zip(sweep.plan.writes, _add_sweep(sweep, arrays, chunks, whole, regions)):
            parts = math.prod(len(chunks[dim]) for dim in _get_reduced(sweep, write))
            is_slow = parts > 1 and parts * weight > get_chunk_limit()
            tensors[write.tensor] = array
            waits[write.tensor] = awaited | {write.tensor} if is_slow else awaited
    return tensors
