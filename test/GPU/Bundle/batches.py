"""The benchmark's cases, at a batch that fills a GPU or at a size that suits the emulator."""

import copy
import functools
import re
from collections.abc import Callable, Sequence

import numpy as np
from adjoints import ADJOINTS, BY_HAND
from measure import check
from programs import PROGRAMS, Program
from spelling import Peer, Tensor, Way
from steps import WORKLOADS, Array

CASES = WORKLOADS | PROGRAMS | {name: case for name, case in ADJOINTS.items() if case.is_gradient}
PARTS, SMALL_PARTS, SMALL_SIDE = 16, 2, 16


class Batch:
    """A case's own batch, several times over.

    NumPy is too slow to compute it all, so each part is one of two variants. Their order has no
    period, so that a kernel which reads the wrong part is caught.
    """

    def __init__(self, name: str, is_small: bool, parts: int = PARTS) -> None:
        self.original = CASES[name]
        self.case = copy.copy(self.original)
        self.has_free_volume = isinstance(self.case, Program) and not self.case.string_words
        if is_small:
            rest = self.case.shape[1:]
            self.case.shape = (1, *((*[SMALL_SIDE] * 3, rest[3]) if self.has_free_volume else rest))
        self.order = [part.bit_count() % 2 for part in range(SMALL_PARTS if is_small else parts)]

    def source(self) -> tuple[str, list[str]]:
        """The program at this size, and the flags to compile it with."""
        text, size = self.case.source.read_text(), self.case.shape[0] * len(self.order)
        if not self.has_free_volume:
            pattern = rf"(tensor<|output_shape \[|dense<\[){self.original.shape[0]}(?=[x,])"
            return re.sub(pattern, rf"\g<1>{size}", text), []
        shape = "x".join(map(str, (size, *self.case.shape[1:])))
        flags = [f"--arg-shapes={','.join([shape] * self.case.arguments)}"]
        flags += ["--with-results"] if self.case.is_gradient else []
        return re.sub(r"tensor<(\d+x){5}", "tensor<?x?x?x?x?x", text), flags

    def spellings(self, peer: Peer) -> list[Way]:
        """A gradient is both the peer's own, and one that was derived by hand."""
        ways = list(peer.spell(self.case))
        if self.case.is_gradient and peer.differentiates:
            ways += peer.spell(BY_HAND[f"{self.case.forward.name}_by_hand"])
        return ways

    @functools.cached_property
    def variants(self) -> list[list[Array]]:
        first = self.case.make_inputs()
        # Shifts by whole words keep encoded floats valid. Unequal ones change the correlations.
        return [first, [np.roll(x, 4 * 1009 * (i + 1)) for i, x in enumerate(first)]]

    @functools.cached_property
    def expected(self) -> list[tuple[Array, ...]]:
        numpy = Peer()
        way = next(numpy.spell(self.case))
        return [numpy.prepare(way, self.case, inputs)() for inputs in self.variants]

    def inputs(self, is_swapped: bool = False) -> list[Array]:
        parts = [self.variants[variant ^ is_swapped] for variant in self.order]
        return [np.concatenate(arrays) for arrays in zip(*parts)]

    def empty_results(self) -> list[Array]:
        return [np.empty_like(y, shape=self.whole_shape(y)) for y in self.expected[0]]

    def whole_shape(self, part: Array) -> tuple[int, ...]:
        return (len(part) * len(self.order), *part.shape[1:])

    def compulsory_bytes(self) -> int:
        written = sum(y.nbytes for y in self.expected[0])
        return (self.case.bytes_read(self.variants[0]) + written) * len(self.order)

    def check(
        self,
        results: Sequence[Tensor],
        *,
        is_swapped: bool = False,
        only_ends: bool = False,
        to_numpy: Callable[[Tensor], Array] = np.asarray,
    ) -> None:
        for y, part in zip(results, self.expected[0], strict=True):
            if tuple(y.shape) != self.whole_shape(part):
                raise ValueError(f"a result has the shape {tuple(y.shape)}")
        size, count = self.case.shape[0], len(self.order)
        for i in (0, count - 1) if only_ends else range(count):
            got = [to_numpy(y[i * size : (i + 1) * size]) for y in results]
            check(self.case, got, self.expected[self.order[i] ^ is_swapped])
