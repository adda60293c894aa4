"""A function in MLIR, and the code that it has been compiled to."""

import functools
import hashlib
import os
import threading
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from . import _native
from ._settings import get_cache
from ._types import DYNAMIC, Shape, Type, from_element, get_kind

# A back end, and the oldest GPU to run on.
Target = tuple[str, str]
CPU: Target = ("cpu", "")


class Compiled(NamedTuple):
    executable: "_native.Executable"
    is_on_host: tuple[bool, ...]


class CompileLock:
    """Makes threads that all need the same code wait for the one that compiles it."""

    def __init__(self) -> None:
        self._locks: dict[int, threading.Lock] = {}

    def get(self) -> threading.Lock:
        # A forked child may inherit a lock that is held by a thread that it doesn't have. So each
        # process has its own.
        return self._locks.setdefault(os.getpid(), threading.Lock())


class Program:
    """A function from arrays to arrays, held as MLIR bytecode, and compiled when first needed."""

    def __init__(self, stored: "_native.Stored", transpositions: Sequence[Shape] = ()) -> None:
        self.code = stored[0]
        # If there are any, the caller still has to apply one to each result.
        self.transpositions = transpositions if any(transpositions) else ()
        self.arguments, self.results = (
            tuple(Type(shape, from_element(element)) for shape, element in types)
            for types in stored[1:]
        )
        # None if they differ from call to call.
        self.result_shapes: Sequence[Shape] | None = [shape for shape, _ in self.results]
        if any(DYNAMIC in shape for shape, _ in self.results):
            self.result_shapes = None
        self.float_results = tuple(
            i for i, (_, dtype) in enumerate(self.results) if get_kind(dtype) == "f"
        )
        # The programs that `_derive` has made of this one.
        self.derived: dict[Hashable, Program] = {}
        self._compiled: dict[Target, Compiled] = {}
        self._lock = CompileLock()

    def __repr__(self) -> str:
        return f"Program({self.key[:12]})"

    @functools.cached_property
    def key(self) -> str:
        """A name that is the same in every process."""
        return hashlib.sha256(self.code).hexdigest()

    def compile(self, target: Target) -> Compiled:
        compiled = self._compiled.get(target)
        if compiled is None:
            with self._lock.get():
                if target not in self._compiled:
                    found = _native.compile(self.code, target, *get_cache(), False)
                    self._compiled[target] = Compiled(*found[:2])
            compiled = self._compiled[target]
        return compiled

    def explain(self, target: Target) -> str:
        return _native.compile(self.code, target, b"", 0, True)[2]

    def infer_shapes(self, shapes: Sequence[Shape], target: Target) -> Sequence[Shape]:
        """Returns the shapes of the results from those of the arguments, and checks them."""
        if self.result_shapes is not None and list(shapes) == [t.shape for t in self.arguments]:
            return self.result_shapes
        try:
            return _native.get_shapes(self.compile(target).executable, list(shapes), 0)
        except ValueError as error:
            # The arguments were given as shapes alone, so this means that their data is needed.
            if "its data is NULL" not in str(error):
                raise
        if self.result_shapes is not None:
            return self.result_shapes
        raise TypeError("the shapes of this program's results depend on its data, which is traced")
