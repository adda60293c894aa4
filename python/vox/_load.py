"""`load`: programs that are MLIR already.

There is nothing to trace. The source is only specialized for the ranks of the arguments, and then
runs as a traced program does.
"""

import os
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from . import _native
from ._frameworks import find_framework, get_dtype
from ._function import Function
from ._numpy import Strings
from ._program import Program
from ._trace_cache import ARRAY, TracedFunction
from ._tracing import Tracer, as_tracer, get_current
from ._types import (
    DYNAMIC,
    STRING,
    DType,
    Type,
    format_shapes,
    from_element,
    get_name,
    holds_kind,
    to_numpy_dtype,
)


def _convert(value: Any, dtype: DType) -> Any:
    """Python's numbers, lists and bytes take the declared type."""
    if isinstance(value, Tracer | Strings):
        return value
    if dtype is STRING:
        return Strings(value)
    if find_framework(value):
        return value
    if isinstance(value, bytes | bytearray | memoryview) and dtype.itemsize == 1:
        return np.frombuffer(value, dtype)
    found = np.asarray(value)
    if isinstance(value, np.generic):
        return found
    if found.size and not holds_kind(dtype, found.dtype):
        raise TypeError(f"an argument must hold {get_name(dtype)}, but is {value!r}")
    return np.asarray(value, to_numpy_dtype(dtype))


class Loaded(Function):
    """A function from MLIR. Its sizes stay as dynamic as they are declared, except inside `jit`."""

    def __init__(self, source: bytes, name: str, entry: str) -> None:
        super().__init__(self._inline)
        self.__name__ = self.__qualname__ = name
        self.__doc__ = None
        del self.__dict__["__wrapped__"]
        self._source = (source, os.fsencode(name), entry)
        self.declared = [(s, from_element(e)) for s, e in _native.declare(*self._source)]
        self._by_ranks: dict[Hashable, TracedFunction] = {}

    def _reduce(self) -> tuple[Any, ...]:
        return Loaded, (self._source[0], self.__name__, self._source[2])

    def _arrange(self, results: Sequence[Any]) -> Any:
        return results[0] if len(results) == 1 else tuple(results) or None

    def _convert_all(self, args: Sequence[Any], kwargs: dict[str, Any]) -> list[Any]:
        if kwargs or len(args) != len(self.declared):
            found = f"{len(args)}" + (f" and {', '.join(kwargs)}=" if kwargs else "")
            raise TypeError(
                f"{self.__name__} takes {len(self.declared)} arguments, but got {found}"
            )
        return [_convert(value, dtype) for value, (_, dtype) in zip(args, self.declared)]

    def specialize(self, types: Sequence[Type]) -> Program:
        """Returns the program for arguments of `types`, which must fit the declared ones."""
        for i, (found, (shape, dtype)) in enumerate(zip(types, self.declared)):
            expected = Type(found.shape if shape is None else shape, dtype)
            sizes = zip(found.shape, expected.shape)
            fits = len(found.shape) == len(expected.shape)
            if found.dtype != dtype or not fits or any(a != b and min(a, b) >= 0 for a, b in sizes):
                kind = ValueError if found.dtype == dtype else TypeError
                raise kind(f"argument {i} of {self.__name__} must be {expected}, but is {found}")
        return Program(_native.specialize(*self._source, format_shapes([t.shape for t in types])))

    def _inline(self, /, *args: Any, **kwargs: Any) -> Any:
        """Adds a call of the program to the current trace."""
        trace = get_current()
        assert trace is not None
        values = self._convert_all(args, kwargs)
        if any(isinstance(value, Strings) for value in values):
            raise TypeError(f"{self.__name__} takes strings, which is not supported inside vox.jit")
        tracers = list(map(as_tracer, values))
        return self._arrange(trace.call(self.specialize([x.type for x in tracers]), tracers))

    def _with_trace(
        self,
        args: Sequence[Any],
        kwargs: dict[str, Any],
        use: Callable[[TracedFunction, list[Any]], Any],
    ) -> Any:
        arrays = self._convert_all(args, kwargs)
        key = tuple([(array.ndim, array.dtype) for array in arrays])
        if key not in self._by_ranks:
            self._by_ranks[key] = self.find_trace([Type(a.shape, get_dtype(a)) for a in arrays])
        return use(self._by_ranks[key], arrays)

    def find_trace(self, types: Sequence[Type]) -> TracedFunction:
        """Returns the one for all arguments with the ranks and the elements of `types`."""
        key = tuple([Type((DYNAMIC,) * len(shape), dtype) for shape, dtype in types])
        if key not in self._by_ranks:
            program = self.specialize(key)
            self._by_ranks[key] = TracedFunction(
                program, self._arrange([ARRAY] * len(program.results))
            )
        return self._by_ranks[key]


def load(path_or_text: str | bytes | os.PathLike[str], *, function: str | None = None) -> Function:
    """Returns a `Function` that runs a program in MLIR, or a TensorFlow export.

    - `path_or_text`: the path of a file, or what such a file holds: text or bytecode. A string that
      has a newline or a `{`, and names no file, is text.
    - `function`: the name of the entry. By default it is the only public function, else `@main`.

    The callable takes the entry's arguments by position, and returns an array, or a tuple of them
    for several results. Python's numbers and lists are converted to the declared types. For a
    tensor of strings it takes bytes, a list of them, or an array of bytes.

    A file that can't be read raises `OSError`. A fault in the program raises `ValueError`, here or
    at the first call.
    """
    if isinstance(path_or_text, bytes | bytearray | memoryview):
        return Loaded(bytes(path_or_text), "<source>", function or "")
    if not isinstance(path_or_text, str | os.PathLike):
        raise TypeError(f"load needs a path, text or bytecode, but got {path_or_text!r}")
    text = os.fspath(path_or_text)
    has_syntax = isinstance(path_or_text, str) and ("\n" in text or "{" in text)
    if has_syntax and not os.path.exists(text):
        return Loaded(text.encode(), "<source>", function or "")
    if os.path.isdir(text) or text.endswith((".keras", ".h5")):
        raise ValueError(f"'{text}' is no MLIR; for a saved model, use vox.from_tensorflow")
    return Loaded(Path(text).read_bytes(), text, function or "")


def from_tensorflow(model: Any, input_signature: Sequence[Any] | None = None) -> Function:
    """Returns a `Function` that runs a TensorFlow model.

    - `model`: a `tf.function`, a Keras model, or the path of a `.keras` file or of a SavedModel
      folder.
    - `input_signature`: a list with a `tf.TensorSpec` for each argument. Without one, the model's
      own is used, or else the model is traced for the shapes of each call.

    The callable holds a copy of the weights. It runs on NumPy's arrays and on TensorFlow's tensors,
    also inside `tf.function` and `tf.data`. If there is a signature, it can be pickled, and then
    runs without TensorFlow. An op that Vox doesn't support raises `ValueError`, which names it.
    """
    from ._tensorflow.convert import convert

    return convert(model, input_signature)
