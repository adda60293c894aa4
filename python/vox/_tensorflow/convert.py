"""From TensorFlow's functions, models and files to programs.

Whatever the model is, it is wrapped in a `tf.function` of a flat list of tensors. TensorFlow
exports that as MLIR, in which the weights are further arguments. The compiler imports the text, and
puts the weights in their place as constants.
"""

import inspect
import os
import sys
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from .. import _native
from .._frameworks import find_framework, get_dtype
from .._function import Function
from .._trace_cache import TracedFunction, keep
from .._tracing import Tracer
from .._tree import get_leaves, map_leaves
from .._types import DYNAMIC, ELEMENTS, as_dtype, to_numpy_dtype
from .exported import Exported

# The arguments and the keyword arguments of a call, with a TensorSpec for each tensor.
Signature = tuple[Sequence[Any], dict[str, Any]]


def _number(tree: Any, is_tensor: Callable[[Any], bool], found: list[Any]) -> Any:
    """Moves the tensors of `tree` to `found`, and leaves their numbers. The rest become None."""

    def take(leaf: Any) -> int | None:
        if not is_tensor(leaf):
            return None
        found.append(leaf)
        return len(found) - 1

    return map_leaves(take, tree)


def _is_spec(leaf: Any) -> bool:
    if isinstance(leaf, tf.TypeSpec) and not isinstance(leaf, tf.TensorSpec):
        raise TypeError(f"an argument must be a dense tensor, but is {leaf}")
    return isinstance(leaf, tf.TensorSpec)


def _is_result(leaf: Any) -> bool:
    if leaf is not None and not isinstance(leaf, tf.Tensor):
        raise TypeError(f"a result must be a dense tensor, but is a {type(leaf).__name__}")
    return leaf is not None


def _read_captures(function: Any) -> tuple[tuple[tuple[int, ...], str, bytes], ...]:
    """Returns the weights. They go round TensorFlow's exporter, which is slow for large ones."""
    variables = {id(variable.handle): variable for variable in function.variables}
    values = []
    for captured in function.captured_inputs:
        tensor = variables.get(id(captured), captured)
        if tensor.dtype in (tf.resource, tf.variant, tf.string) or tf.is_symbolic_tensor(tensor):
            raise TypeError(
                f"the function closes over a tensor of {tensor.dtype.name} that is no constant"
                " number; cut the function after its use, and pass the result in as an argument"
            )
        value = np.asarray(tensor.numpy())
        values.append((value.shape, ELEMENTS[as_dtype(value.dtype)], value.tobytes()))
    return tuple(values)


def _get_names(function: Callable[..., Any], count: int) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    names = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    return [*names, *(f"args[{i}]" for i in range(len(names), count))][:count]


def _list_libraries() -> bytes:
    """Returns the folders whose lines are not the user's, so that errors don't point there."""
    names = ("vox", "tensorflow", "keras", "tf_keras")
    folders = [os.path.dirname(sys.modules[n].__file__ or "") for n in names if n in sys.modules]
    return b"\0".join(os.fsencode(folder + os.sep) for folder in folders)


def _export(function: Callable[..., Any], name: str, signature: Signature) -> Exported:
    args, kwargs = signature
    specs: list[Any] = []
    named = dict(zip(_get_names(function, len(args)), args)) | kwargs
    parameters = _number(named, _is_spec, specs)
    returned = None

    def run_flat(*tensors: Any) -> list[Any]:
        nonlocal returned
        rest, results = iter(tensors), list[Any]()
        given = map_leaves(lambda x: next(rest) if _is_spec(x) else x, (args, kwargs))
        returned = _number(function(*given[0], **given[1]), _is_result, results)
        return results

    for spec in specs:
        if spec.shape.rank is None:
            raise ValueError(f"each argument needs a rank, but one is {spec}")
    concrete = tf.function(run_flat, autograph=False).get_concrete_function(*specs)
    text = tf.mlir.experimental.convert_function(concrete, show_debug_info=True)
    captures = _read_captures(concrete)
    stored = _native.import_tensorflow(
        text.encode(), os.fsencode(name), captures, _list_libraries()
    )
    return Exported(stored[0], name, parameters, returned)


def _to_spec(leaf: Any) -> Any:
    if tf.is_tensor(leaf):
        return tf.TensorSpec(leaf.shape, leaf.dtype)
    if isinstance(leaf, bytes):
        return tf.TensorSpec((), tf.string)
    if isinstance(leaf, np.ndarray) and leaf.dtype.kind in "SO":
        return tf.TensorSpec(leaf.shape, tf.string)
    if isinstance(leaf, Tracer) or find_framework(leaf):
        dtype = leaf.dtype if isinstance(leaf, Tracer) else get_dtype(leaf)
        shape = leaf.type.shape if isinstance(leaf, Tracer) else leaf.shape
        return tf.TensorSpec([None if n == DYNAMIC else n for n in shape], to_numpy_dtype(dtype))
    return leaf


class Retraced(Function):
    """As `tf.function` does, it traces for the shapes and the constants of each call."""

    autograph_info__ = None

    def __init__(self, function: Callable[..., Any], name: str, model: object) -> None:
        super().__init__(self.__call__)
        self.__name__ = self.__qualname__ = name
        del self.__dict__["__wrapped__"]
        # A SavedModel's functions don't keep its variables alive.
        self._source, self._model = function, model
        self._exports: dict[Hashable, Exported] = {}

    def _reduce(self) -> tuple[Any, ...]:
        raise TypeError(f"{self.__name__} can be pickled only if it is given an input_signature")

    def _find(self, args: Sequence[Any], kwargs: dict[str, Any]) -> Exported:
        signature = map_leaves(_to_spec, (args, kwargs))
        key = (repr(map_leaves(type, signature)), *get_leaves(signature))
        exported = self._exports.get(key)
        if exported is None:
            # The weights can't be read inside the graph that this call may be for.
            with tf.init_scope():
                exported = _export(self._source, self.__name__, signature)
            exported = keep(self._exports, key, exported)
        return exported

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._find(args, kwargs)(*args, **kwargs)

    def _with_trace(
        self,
        args: Sequence[Any],
        kwargs: dict[str, Any],
        use: Callable[[TracedFunction, list[Any]], Any],
    ) -> Any:
        return self._find(args, kwargs)._with_trace(args, kwargs, use)


def _open(path: str) -> Any:
    if os.path.isdir(path):
        if not tf.saved_model.contains_saved_model(path):
            raise ValueError(f"'{path}' is a folder, but has no saved_model.pb")
        return tf.saved_model.load(path)
    os.stat(path)
    if not path.endswith((".keras", ".h5")):
        raise ValueError(f"'{path}' is no SavedModel folder or .keras file; vox.load reads MLIR")
    return tf.keras.models.load_model(path, compile=False)


def _is_keras(model: Any) -> bool:
    modules = (sys.modules.get(name) for name in ("keras", "tf_keras"))
    return any(module and isinstance(model, module.layers.Layer) for module in modules)


def _find_endpoint(model: Any) -> Any:
    """Returns what a SavedModel serves: Keras's own endpoint, or its default signature."""
    if callable(getattr(model, "serve", None)):
        return model.serve
    signatures = model.signatures
    if "serving_default" in signatures or len(signatures) == 1:
        return signatures.get("serving_default") or next(iter(signatures.values()))
    if callable(model):
        return model.__call__
    raise ValueError(
        f"the SavedModel has the signatures {list(signatures)}, and no default;"
        " pass one of tf.saved_model.load(folder).signatures"
    )


def _get_function(model: Any) -> tuple[Callable[..., Any], Signature | None]:
    """Returns what runs `model`, and the signature that it declares, if any."""
    if _is_keras(model):
        specs = None
        if getattr(model, "inputs", None):
            inputs = getattr(model, "input", model.inputs[0])
            specs = (
                [map_leaves(lambda x: tf.TensorSpec(x.shape, x.dtype), inputs)],
                dict[str, Any](),
            )

        def infer(inputs: Any, *more: Any) -> Any:
            return model([inputs, *more] if more else inputs, training=False)

        return infer, specs
    if hasattr(model, "signatures"):
        model = _find_endpoint(model)
    if not callable(model):
        raise TypeError(
            "from_tensorflow needs a tf.function, a Keras model or a SavedModel folder,"
            f" but got {model!r}"
        )
    traces = getattr(model, "concrete_functions", [model])
    if len(traces) == 1 and hasattr(traces[0], "structured_input_signature"):
        return model, traces[0].structured_input_signature
    declared = getattr(model, "input_signature", None)
    if not isinstance(model, tf.types.experimental.Callable):
        model = tf.function(model)
    return model, None if declared is None else (declared, {})


def convert(model: Any, input_signature: Sequence[Any] | None) -> Function:
    if isinstance(model, str | os.PathLike):
        name = os.fsdecode(model)
        model = _open(name)
    else:
        name = getattr(model, "__name__", getattr(model, "name", type(model).__name__))
    function, signature = _get_function(model)
    if input_signature is not None:
        if not isinstance(input_signature, tuple | list) or not all(
            map(_is_spec, get_leaves(input_signature))
        ):
            raise TypeError(
                f"input_signature must be a list of tf.TensorSpec, but is {input_signature!r}"
            )
        # A SavedModel's signature takes its arguments by name.
        names = sorted(signature[1]) if signature and not signature[0] else []
        signature = ((), dict(zip(names, input_signature))) if names else (input_signature, {})
    if signature is None or any(
        _is_spec(leaf) and leaf.shape.rank is None for leaf in get_leaves(signature)
    ):
        return Retraced(function, name, model)
    return _export(function, name, signature)
