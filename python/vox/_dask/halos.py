"""Which chunks a region lies in, and how it is put together from them.

Take chunks of 50 along one axis, and a window of 5. The block [50, 100) reads the region [48, 102):
all of its own chunk, and a halo of 2 from each neighbour. In three dimensions, it has 26
neighbours.

A task for each piece of a halo would swamp the scheduler. Depending on whole neighbours would keep
them all in memory, and send them between workers. So one task cuts the rim off a chunk, which is a
thin copy of each of its sides, and all its neighbours take their pieces from that.
"""

import itertools
from collections.abc import Iterator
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


def _take(piece: Any, box: tuple[slice, ...]) -> Any:
    """`piece` is a chunk, or a rim that holds `box` of it."""
    if not isinstance(piece, dict):
        return np.asarray(piece)[box]
    for (axis, start), side in piece.items():
        first, stop = box[axis].start - start, box[axis].stop - start
        if first >= 0 and stop <= side.shape[axis]:
            return side[(*box[:axis], slice(first, stop), *box[axis + 1 :])]
    raise AssertionError("no side of the rim holds the box")


def _list_overlaps(span: list[int], edges: list[int]) -> Iterator[tuple[slice, slice]]:
    """Yields what `span` shares with each chunk, from the start of the one and of the other."""
    for start, end in itertools.pairwise(edges):
        first, stop = max(start, span[0]), min(end, span[1])
        yield slice(first - span[0], stop - span[0]), slice(first - start, stop - start)


class Cover(NamedTuple):
    """For each block and axis, a range of chunks."""

    needed: Array
    # Those of which more than the rim is needed.
    whole: Array
    # Empty if no rims are cut.
    widths: Widths


def find_cover(chunks: Chunks, regions: Array) -> Cover:
    """Finds the chunks that each of `regions` lies in, and how thick their rims have to be.

    No rims are cut if they would add up to as much as the chunk.
    """
    needed, whole, widths, share = np.empty_like(regions), np.empty_like(regions), [], 0.0
    is_read = (regions[..., 0] < regions[..., 1]).all(axis=1)
    for axis, sizes in enumerate(chunks):
        edges, longest, (begin, end) = get_edges(sizes), max(*sizes, 1), regions[:, axis].T
        first = np.where(is_read, np.searchsorted(edges, begin, "right") - 1, 0)
        stop = np.where(is_read, np.searchsorted(edges, end, "left"), 0)
        # What is read from the start of the last chunk, and up to the end of the first.
        sides = np.array([end - edges[stop - 1], edges[first + 1] - begin])
        is_thin = (sides <= _THIN * longest) & (stop - first > 1)
        needed[:, axis] = np.transpose([first, stop])
        whole[:, axis] = np.transpose([first + is_thin[1], stop - is_thin[0]])
        low, high = sides.max(axis=1, where=is_thin, initial=0).tolist()
        widths.append((low, high))
        share += (low + high) / longest
    return Cover(needed, whole, tuple(widths)) if 0 < share < 1 else Cover(needed, needed, ())


class Region(NamedTuple):
    """What one block reads of one array."""

    # For each axis: the begin and the end, and the edges of the chunks that it lies in.
    spans: list[list[int]]
    edges: list[list[int]]
    dtype: DType

    def assemble(self, pieces: Iterator[Any]) -> tuple[list[int], Array]:
        """Takes its chunks or rims from `pieces`. Returns an origin, and the elements there."""
        if all(len(edges) == 2 for edges in self.edges):
            chunk = np.require(np.asarray(next(pieces)), self.dtype, "A")
            return [edges[0] for edges in self.edges], chunk
        elements = allocate(tuple(end - begin for begin, end in self.spans), self.dtype)
        for overlaps in itertools.product(*map(_list_overlaps, self.spans, self.edges)):
            in_region, in_chunk = zip(*overlaps)
            elements[in_region] = _take(next(pieces), in_chunk)
        return [begin for begin, _ in self.spans], elements
