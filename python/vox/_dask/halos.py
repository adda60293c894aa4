"""Which chunks a region lies in, and how it is put together from them.

A block needs all of one chunk, and a thin slab of each of its 26 neighbours. A task for each slab
would swamp the scheduler, and whole neighbours the memory. So one task cuts the rim off a chunk,
and all its neighbours take that.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._numpy import Array, allocate
from .._types import DType
from .blocks import Chunks, get_edges

# The most of a chunk's length that one side of a rim is.
_THIN = 1 / 4
# For each axis, the thickness at the start of a chunk and at its end.
Widths = tuple[tuple[int, int], ...]


def cut_rim(chunk: Any, widths: Widths) -> dict[tuple[int, int], Array]:
    """Returns a copy of each side, by its axis and by where it starts in the chunk."""
    chunk = np.asarray(chunk)
    return {
        (axis, start): chunk[(slice(None),) * axis + (slice(start, start + width),)].copy()
        for axis, (size, (low, high)) in enumerate(zip(chunk.shape, widths))
        # On a chunk that is thinner than its rim, the wider side stands for both.
        for width, start in sorted([(low, 0), (high, max(size - high, 0))])
        if width
    }


def _take(piece: Any, box: list[slice]) -> Any:
    """`piece` is a chunk, or a rim that holds `box` of it."""
    if not isinstance(piece, dict):
        return np.asarray(piece)[tuple(box)]
    for (axis, start), side in piece.items():
        span = box[axis]
        if start <= span.start and span.stop <= start + side.shape[axis]:
            return side[(*box[:axis], slice(span.start - start, span.stop - start), *box[axis + 1 :])]
    raise AssertionError("no side of the rim holds the box")


class Cover(NamedTuple):
    """For each block and axis, a range of chunks."""

    needed: Array
    # Those of which more than the rim is needed.
    whole: Array
    widths: Widths


class Source:
    """The regions that the blocks of a sweep read of one array."""

    def __init__(self, chunks: Chunks, dtype: DType, regions: Array) -> None:
        self.edges, self.dtype, self.regions = list(map(get_edges, chunks)), dtype, regions

    def _find_chunks(self, regions: Array) -> Array:
        found = np.empty_like(regions)
        for axis, edges in enumerate(self.edges):
            found[:, axis, 0] = np.searchsorted(edges, regions[:, axis, 0], "right") - 1
            found[:, axis, 1] = np.searchsorted(edges, regions[:, axis, 1], "left")
        found[(regions[..., 0] == regions[..., 1]).any(axis=1)] = 0
        return found

    def find_cover(self) -> Cover:
        needed = self._find_chunks(self.regions)
        whole, widths, share = needed.copy(), [], 0.0
        for axis, edges in enumerate(self.edges):
            (first, stop), (begin, end) = needed[:, axis].T, self.regions[:, axis].T
            longest = max(np.diff(edges).max(), 1)
            # The start of the last chunk, and the end of the first.
            sides = np.array([end - edges[stop - 1], edges[first + 1] - begin])
            is_thin = (sides <= _THIN * longest) & (stop - first > 1)
            whole[:, axis, 1] -= is_thin[0]
            whole[:, axis, 0] += is_thin[1]
            low, high = sides.max(axis=1, where=is_thin, initial=0).tolist()
            widths.append((low, high))
            share += (low + high) / longest
        return Cover(needed, whole, tuple(widths)) if 0 < share < 1 else Cover(needed, needed, ())

    def assemble(self, block: int, pieces: Iterator[Any]) -> tuple[Sequence[int], Array]:
        """Takes what the cover lists from `pieces`. Returns an origin, and the elements there."""
        region = self.regions[block].tolist()
        ranges = self._find_chunks(self.regions[block, None])[0].tolist()
        starts = [edges[a : b + 1].tolist() for edges, (a, b) in zip(self.edges, ranges)]
        if all(len(edges) == 2 for edges in starts):
            return [edges[0] for edges in starts], np.require(next(pieces), self.dtype, "AE")
        elements = allocate(tuple(end - begin for begin, end in region), self.dtype)
        along = [
            [
                (slice(max(a, begin) - begin, min(b, end) - begin), slice(max(begin - a, 0), min(b, end) - a))
                for a, b in itertools.pairwise(edges)
            ]
            for edges, (begin, end) in zip(starts, region)
        ]
        for spans in itertools.product(*along):
            to, box = zip(*spans)
            elements[to] = _take(next(pieces), list(box))
        return [begin for begin, _ in region], elements
