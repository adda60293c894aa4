"""Which library an array is from.

Each library has a module that runs programs on its arrays. Vox depends on none but NumPy, and
importing one takes seconds. An array of a library can exist only once the user has imported it, so
`sys.modules` is all that has to be asked.
"""

import importlib
import sys
from collections.abc import Sequence
from typing import Any, Protocol, cast

import numpy as np

from ._program import Program, Target
from ._types import DType


class Framework(Protocol):
    """What `_numpy`, `_torch`, `_jax` and `_dask` have. Each also takes NumPy's arrays."""

    NAME: str

    def get_dtype(self, array: Any) -> DType: ...
    def get_target(self, arrays: Sequence[Any]) -> Target: ...
    def call(self, program: Program, arrays: Sequence[Any]) -> Sequence[Any]: ...
    def call_into(self, program: Program, arrays: Sequence[Any], out: Any) -> None: ...
    def to_constant(self, array: Any) -> np.ndarray[Any, Any]:
        """Returns the elements of an array that a traced function has closed over."""


def _load(name: str) -> Framework:
    return cast(Framework, importlib.import_module(f"vox.{name}"))


def _classify(value: Any) -> Framework | None:
    if isinstance(value, np.ndarray) and hasattr(value, "mask"):
        raise TypeError("Vox can't take a masked array; fill it first")
    # Integers stay constants, since they serve as sizes and axes.
    if isinstance(value, np.ndarray | np.inexact) or type(value).__module__ == "vox._numpy":
        return _load("_numpy")
    if "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor):
        return _load("_torch")
    if "jax" in sys.modules and isinstance(value, sys.modules["jax"].Array):
        return _load("_jax")
    if "dask.array" in sys.modules and isinstance(value, sys.modules["dask.array"].Array):
        return _load("_dask")
    is_array = hasattr(type(value), "__dlpack__") or hasattr(type(value), "__array__")
    if is_array and not isinstance(value, np.generic):
        name = f"{type(value).__module__}.{type(value).__qualname__}"
        raise TypeError(
            f"Vox takes the arrays of NumPy, PyTorch, JAX and Dask, but this is a {name}"
        )
    return None


_by_type: dict[type, Framework | None] = {}


def find_framework(value: Any) -> Framework | None:
    """Returns None if `value` is no array."""
    try:
        return _by_type[type(value)]
    except KeyError:
        return _by_type.setdefault(type(value), _classify(value))


def choose_framework(arrays: Sequence[Any]) -> Framework:
    """Returns the one whose arrays a call gives back."""
    chosen = None
    for found in map(find_framework, arrays):
        if found is chosen or found is None or (chosen and found.NAME == "NumPy"):
            continue
        if chosen and chosen.NAME != "NumPy":
            raise TypeError(f"one call can't take arrays of both {chosen.NAME} and {found.NAME}")
        chosen = found
    return chosen or _load("_numpy")


def get_dtype(array: Any) -> DType:
    framework = find_framework(array)
    assert framework is not None
    return framework.get_dtype(array)


def is_torch_compiling() -> bool:
    """Whether torch.compile is reading this code, instead of Python running it."""
    return "torch._dynamo" in sys.modules and sys.modules["torch"].compiler.is_dynamo_compiling()
