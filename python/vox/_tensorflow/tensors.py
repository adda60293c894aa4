"""Calls on TensorFlow's tensors, eager or in a graph.

A program runs as a `tf.numpy_function`, and its vjp as another, under `tf.custom_gradient`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from .. import _derive, _numpy
from .._load import Loaded
from .._program import Program
from .._types import DYNAMIC, STRING, DType, Type, as_dtype, get_kind, to_numpy_dtype


def _to_tensorflow(dtype: DType) -> Any:
    return tf.string if dtype is STRING else tf.as_dtype(to_numpy_dtype(dtype))


def _get_type(tensor: Any, declared: Sequence[int] | None) -> Type:
    dtype = STRING if tensor.dtype == tf.string else as_dtype(tensor.dtype.as_numpy_dtype)
    if tensor.shape.rank is None:
        return Type(tuple(declared or ()), dtype)
    return Type(tuple(DYNAMIC if size is None else size for size in tensor.shape), dtype)


def _apply(program: Program, tensors: Sequence[Any], types: Sequence[Type]) -> list[Any]:
    """Adds a node that runs `program`, whose results are known to have `types`."""

    def run(*values: Any) -> Sequence[Any]:
        pairs = zip(values, program.arguments)
        arrays = [_numpy.Strings(x) if t.dtype is STRING else np.asarray(x) for x, t in pairs]
        return _numpy.call(program, arrays)

    dtypes = [_to_tensorflow(dtype) for _, dtype in types]
    results = tf.nest.flatten(tf.numpy_function(run, tensors, dtypes, stateful=False))
    for result, (shape, _) in zip(results, types):
        result.set_shape([None if size == DYNAMIC else size for size in shape])
    return list(results)


def call_on_tensors(function: Loaded, values: Sequence[Any]) -> list[Any]:
    tensors = [
        tf.convert_to_tensor(value, None if tf.is_tensor(value) else _to_tensorflow(dtype))
        for value, (_, dtype) in zip(values, function.declared)
    ]
    types = [_get_type(x, shape) for x, (shape, _) in zip(tensors, function.declared)]
    program = function.find_trace(types).program
    # The rest of a graph can use the sizes that follow from those of the arguments.
    results = program.results if tf.executing_eagerly() else function.specialize(types).results
    floats = tuple(i for i, (_, dtype) in enumerate(types) if get_kind(dtype) == "f")
    if not floats or not program.float_results:
        return _apply(program, tensors, results)

    def run_with_gradient(*arguments: Any) -> tuple[list[Any], Any]:
        def pull_back(*cotangents: Any) -> list[Any]:
            vjp = _derive.vjp(program, floats, program.float_results)
            given = [tf.convert_to_tensor(cotangents[i]) for i in program.float_results]
            gradients = _apply(vjp, [*arguments, *given], [types[i] for i in floats])
            return _derive.place(gradients, floats, len(arguments))

        return _apply(program, arguments, results), pull_back

    return list(tf.custom_gradient(run_with_gradient)(*tensors))
