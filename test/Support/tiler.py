"""Runs a library of `vox-compile --blocks` as a user's own tiler would, going by its header."""

import itertools
import re

import numpy as np
from library import DTYPES, Library

JOINS = {
    "sum": np.add,
    "product": np.multiply,
    "maximum": np.maximum,
    "minimum": np.minimum,
    "fmax": np.fmax,
    "fmin": np.fmin,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}
ELEMENTS = DTYPES | {"index": np.dtype(np.int64)}


def to_slices(region):
    return (*itertools.starmap(slice, region), ...)


class Sweep:
    def __init__(self, library, name):
        self.library, self.name = library, name
        regions, block = (library.comments[name + end] for end in ("_regions", ""))
        self.rank = int(re.search(r"the block\n.* shape (\d+)x2", regions)[1])
        self.reads = re.findall(r"which is read of (.*)", regions)
        writes = r"that region of (\w+ \d+)(?:, to be .* by (\w+))?\n \* +(\S+) .* ndim (\d+)"
        self.writes = re.findall(writes, block)

    def find_regions(self, sizes, block):
        """Returns the block, the regions that are read, and those that are written."""
        like = [np.empty((0, 0), np.int64)] * (1 + len(self.reads) + len(self.writes))
        block = np.array(block, np.int64).reshape(self.rank, 2)
        block, *rest = self.library.run([sizes, block], like, function=self.name + "_regions")
        return block, rest[: len(self.reads)], rest[len(self.reads) :]

    def compute(self, sizes, block, origins_and_elements, at_end=True):
        like = [np.empty((0,) * int(rank), ELEMENTS[element]) for *_, element, rank in self.writes]
        arguments = [sizes, block, *origins_and_elements]
        return self.library.run(arguments, like, at_end=at_end, function=self.name)


class Tiler:
    def __init__(self, text, axes, *flags):
        library = Library(text, f"--blocks={axes}", *flags)
        names = [name for name in library.comments if not name.endswith("_regions")]
        self.sweeps = [Sweep(library, name) for name in names]

    def run(self, arguments, choose_edges):
        """`choose_edges(extent)` gives the ends of the blocks along a dimension, from 0 on."""
        tensors = {f"argument {i}": argument for i, argument in enumerate(arguments)}
        sizes = np.array([n for argument in arguments for n in argument.shape], np.int64)
        for sweep in self.sweeps:
            space, _, whole = sweep.find_regions(sizes, [[0, 2**63 - 1]] * sweep.rank)
            spans = [list(itertools.pairwise(choose_edges(int(n)))) for n in space[:, 1]]
            is_written = [np.zeros(region[:, 1], bool) for region in whole]
            for number, asked in enumerate(itertools.product(*spans)):
                block, reads, writes = sweep.find_regions(sizes, asked)
                # Only the region is passed, and a page that can't be touched lies next to it.
                taken = []
                for name, region in zip(sweep.reads, reads):
                    taken += [region[:, 0], tensors[name][to_slices(region)]]
                parts = sweep.compute(sizes, block, taken, at_end=number % 2)
                for (name, join, *_), region, part, seen in zip(
                    sweep.writes, writes, parts, is_written
                ):
                    tensor = tensors.setdefault(name, np.zeros(seen.shape, part.dtype))
                    at = to_slices(region)
                    assert tensor[at].shape == part.shape
                    assert join or not seen[at].any(), "an element is written twice"
                    with np.errstate(all="ignore"):
                        tensor[at] = JOINS[join](tensor[at], part) if seen[at].any() else part
                    seen[at] = True
            assert all(seen.all() for seen in is_written)
        return [tensors[f"result {i}"] for i in range(sum("result" in name for name in tensors))]
