"""How the space of a sweep is cut into blocks.

Blocks follow the chunks of an argument, so that each reads one chunk and a little of its
neighbours. After a stride of 2, chunks of 50 give blocks of 25. Blocks are then halved for as long
as they are too large, and halving helps.
"""

import itertools
import math
from collections.abc import Sequence

import dask
import dask.array as da
import numpy as np

from .._numpy import Array
from .sweeps import Regions, Sweep

# The sizes of the blocks along each dimension, as Dask has them.
Chunks = tuple[tuple[int, ...], ...]


def get_chunk_limit() -> int:
    limit: int = dask.utils.parse_bytes(dask.config.get("array.chunk-size"))
    return limit


def get_edges(sizes: Sequence[int]) -> Array:
    return np.cumsum([0, *sizes])


def list_blocks(chunks: Chunks) -> Array:
    """Returns the begin and the end along each dimension, for all blocks in row-major order."""
    spans = [list(itertools.pairwise(get_edges(sizes).tolist())) for sizes in chunks]
    blocks = list(itertools.product(*spans))
    return np.array(blocks, np.int64).reshape(len(blocks), len(chunks), 2)


def count_bytes(sweep: Sweep, sources: Sequence[da.Array], regions: Regions) -> Array:
    """Returns the size of the largest region of each block."""
    dtypes = [x.dtype for x in sources] + [write.dtype for write in sweep.plan.writes]
    sizes = [
        np.diff(region)[..., 0].prod(axis=1, dtype=float) * dtype.itemsize
        for region, dtype in zip(regions.reads + regions.writes, dtypes)
    ]
    largest: Array = np.max(sizes, axis=0)
    return largest


def _repeat(size: int, extent: int) -> tuple[int, ...]:
    whole, rest = divmod(extent, max(size, 1))
    return (size,) * whole + (rest,) * (rest > 0) or (0,)


def _follow_chunks(
    sweep: Sweep, sources: Sequence[da.Array], dim: int, extent: int
) -> tuple[int, ...]:
    """Each block goes as far as one chunk does, of the source that has the most."""
    movers = [
        (source.npartitions, abs(steps[dim]), sizes)
        for source, read in zip(sources, sweep.plan.reads)
        for sizes, steps in zip(source.chunks, read.steps)
        if steps[dim]
    ]
    if not movers:
        return (extent,)
    _, step, sizes = max(movers, key=lambda mover: mover[0])
    if step == 1 and sum(sizes) == extent > 0:
        return tuple(filter(None, sizes))
    # Zarr takes only blocks of one size.
    return _repeat(math.ceil(round(max(sizes) / step, 6)), extent)


def choose_chunks(sweep: Sweep, sources: Sequence[da.Array], space: Sequence[int]) -> Chunks:
    chunks = [_follow_chunks(sweep, sources, dim, extent) for dim, extent in enumerate(space)]

    def weigh(candidate: Sequence[Sequence[int]]) -> float:
        middle = [((n - max(c)) // 2, (n + max(c)) // 2) for c, n in zip(candidate, space)]
        return float(count_bytes(sweep, sources, sweep.find_regions(np.array([middle])))[0])

    def halve(dim: int) -> list[tuple[int, ...]]:
        return [*chunks[:dim], _repeat((max(chunks[dim]) + 1) // 2, space[dim]), *chunks[dim + 1 :]]

    # A block of patches would be many times the size of the chunk that it is made of.
    largest = max((math.prod(x.chunksize) * x.itemsize for x in sources), default=0)
    while chunks and (weight := weigh(chunks)) > max(get_chunk_limit(), 2 * largest):
        lighter = min(map(halve, range(len(chunks))), key=weigh)
        # Halving gains little once most of a region is halo, which doesn't shrink with the block.
        if weigh(lighter) > 0.8 * weight:
            break
        chunks = lighter
    return tuple(chunks)
