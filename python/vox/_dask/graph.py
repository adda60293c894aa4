"""A task for each block of each sweep.

Each sweep adds a layer to Dask's graph, and what it writes becomes a Dask array that later sweeps
can read. For a reduction, each block writes a part, and `da.reduction` joins the parts into the
total.
"""

import functools
import itertools
import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Task, TaskRef

from .. import _native
from .._numpy import Array
from .._types import as_dtype, to_numpy_dtype
from .again import TOTAL, is_total, read_again
from .blocks import Chunks, choose_chunks, count_bytes, get_chunk_limit, get_edges, list_blocks
from .halos import Region, cut_rim, find_cover
from .sweeps import Regions, Sweep, Write


def _get_reduced(sweep: Sweep, write: Write) -> list[int]:
    return [dim for dim in range(sweep.plan.rank) if dim not in write.dims]


class Block(NamedTuple):
    """All that a task needs but its data.

    The program is in each task. As a key of the graph, it would wait in the scheduler's queue for
    its turn, while the chunks that it could reduce pile up.
    """

    sweep: Sweep
    spans: list[list[int]]
    reads: Sequence[Region]
    shapes: Sequence[list[int]]

    def compute(self, *pieces: Any) -> Array | list[Array]:
        plan, rest = self.sweep.plan, iter(pieces)
        block = np.array(self.spans, np.int64).reshape(-1, 2)
        arguments: list[object] = [np.array(self.sweep.sizes, np.int64), block]
        for region in self.reads:
            origin, elements = region.assemble(rest)
            arguments += [np.array(origin, np.int64), elements]
        # Dask counts and spills these, so they aren't from Vox's pool.
        results = [
            np.empty(shape, to_numpy_dtype(write.dtype))
            for shape, write in zip(self.shapes, plan.writes)
        ]
        # Dask already runs a task on each core.
        _native.run(self.sweep.compile(plan.name), arguments, list(results), 0, 1)
        # The parts of a total lie along axes in front of its own.
        parts = [
            result[(None,) * len(_get_reduced(self.sweep, write)) + (...,)]
            for result, write in zip(results, plan.writes)
        ]
        return parts[0] if len(parts) == 1 else parts


def _list_references(name: str, numblocks: Sequence[int]) -> Array:
    indices = itertools.product(*map(range, numblocks))
    references = np.fromiter((TaskRef((name, *index)) for index in indices), object)
    return references.reshape(numblocks)


def _as_index(spans: Sequence[Sequence[int]]) -> Any:
    """Gives an array even at rank 0."""
    return (*itertools.starmap(slice, spans), ...)


def _list_reads(
    array: da.Array, regions: Array, layer: dict[Any, Any], rims_name: str
) -> Iterator[tuple[Region, Array]]:
    """Yields each block's region, and its chunks and rims. The rims are added to `layer`."""
    cover, dtype = find_cover(array.chunks, regions), to_numpy_dtype(as_dtype(array.dtype))
    edges = [get_edges(sizes).tolist() for sizes in array.chunks]
    chunks = rims = _list_references(array.name, array.numblocks)
    if cover.widths:
        rims = _list_references(rims_name, array.numblocks)
        for rim, chunk in zip(rims.flat, chunks.flat):
            layer[rim.key] = Task(rim.key, cut_rim, chunk, cover.widths)
    for spans, needed, whole in zip(regions.tolist(), cover.needed.tolist(), cover.whole.tolist()):
        pieces = rims[_as_index(needed)].copy()
        inner = [(a - first, b - first) for (a, b), (first, _) in zip(whole, needed)]
        pieces[_as_index(inner)] = chunks[_as_index(whole)]
        around = [along[first : stop + 1] for along, (first, stop) in zip(edges, needed)]
        yield Region(spans, around, dtype), pieces.ravel()


def _make_layer(
    sweep: Sweep, arrays: Sequence[da.Array], regions: Regions, keys: Sequence[Any]
) -> dict[Any, Any]:
    layer: dict[Any, Any] = {}
    reads = [
        _list_reads(array, read, layer, f"vox-rim-{tokenize(keys[0], i)}")
        for i, (array, read) in enumerate(zip(arrays, regions.reads))
    ]
    shapes = zip(*(np.diff(written)[..., 0].tolist() for written in regions.writes))
    for key, spans, written, *read in zip(keys, regions.blocks.tolist(), shapes, *reads):
        block = Block(sweep, spans, [region for region, _ in read], written)
        pieces = itertools.chain.from_iterable(pieces for _, pieces in read)
        layer[key] = Task(key, Block.compute, block, *pieces)
    return layer


def _join(combiner: np.ufunc, parts: Array, axis: Any, keepdims: bool) -> Any:
    with np.errstate(all="ignore"):
        return combiner.reduce(parts, axis, parts.dtype, keepdims=keepdims)


def _add_sweep(
    sweep: Sweep, arrays: Sequence[da.Array], chunks: Chunks, whole: Regions, regions: Regions
) -> Iterator[da.Array]:
    """Yields each array that is written."""
    token = tokenize(sweep, [array.name for array in arrays], chunks)
    indices = list(itertools.product(*(range(len(sizes)) for sizes in chunks)))
    writes, name = sweep.plan.writes, f"vox-block-{token}"

    def get_keys(name: str, write: Write) -> list[Any]:
        dims = [*_get_reduced(sweep, write), *write.dims]
        return [(name, *[0 if dim < 0 else index[dim] for dim in dims]) for index in indices]

    keys = get_keys(name, writes[0]) if len(writes) == 1 else [(name, *i) for i in indices]
    graph = HighLevelGraph.from_collections(name, _make_layer(sweep, arrays, regions, keys), arrays)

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
        sizes = [
            (n,) if dim < 0 else chunks[dim] for dim, n in zip(write.dims, region[0, :, 1].tolist())
        ]
        dtype = to_numpy_dtype(write.dtype)
        array = da.Array(own, own_name, (*parts, *sizes), dtype)
        if write.combiner:
            join = functools.partial(_join, write.combiner)
            meta = np.empty((0,) * len(sizes), dtype)
            array = da.reduction(
                array, join, join, tuple(range(len(parts))), dtype=dtype, name=TOTAL, meta=meta
            )
        yield array


def run_sweeps(sweeps: Sequence[Sweep], arguments: Sequence[da.Array]) -> dict[int, da.Array]:
    """Adds the sweeps to the graph, and returns all tensors by their numbers. Nothing runs yet."""
    tensors = dict(enumerate(arguments))
    # For each tensor, the totals that it waits for, if they take more than memory should hold.
    waits: dict[int, set[int]] = {number: set() for number in tensors}
    for sweep in sweeps:
        numbers = [read.tensor for read in sweep.plan.reads]
        # An array that is ready long before this sweep can start is read again, and not kept.
        awaited = set().union(*(waits[number] for number in numbers))
        again = {
            number: read_again(tensors[number], [tensors[total] for total in sorted(awaited)])
            for number in numbers
            if waits[number] != awaited and not is_total(tensors[number].name)
            if tensors[number].npartitions > 1
        }
        arrays = [again.get(number, tensors[number]) for number in numbers]

        # A block is cropped to the space, so an endless one tells the size of the space.
        everything = np.tile([0, np.iinfo(np.int64).max], (1, sweep.plan.rank, 1))
        whole = sweep.find_regions(everything)
        chunks = choose_chunks(sweep, arrays, whole.blocks[0, :, 1].tolist())
        regions = sweep.find_regions(list_blocks(chunks))
        weight = count_bytes(sweep, arrays, regions).max()
        for write, array in zip(
            sweep.plan.writes, _add_sweep(sweep, arrays, chunks, whole, regions)
        ):
            parts = math.prod(len(chunks[dim]) for dim in _get_reduced(sweep, write))
            is_slow = parts > 1 and parts * weight > get_chunk_limit()
            tensors[write.tensor] = array
            waits[write.tensor] = awaited | {write.tensor} if is_slow else awaited
    return tensors
