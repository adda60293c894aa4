"""A function that has left TensorFlow. It runs, and is pickled, without it."""

import sys
from collections.abc import Sequence
from typing import Any

from .. import _native
from .._load import Loaded
from .._tree import map_leaves


def has_tensors(values: Sequence[Any]) -> bool:
    return "tensorflow" in sys.modules and any(map(sys.modules["tensorflow"].is_tensor, values))


def _flatten(structure: Any, value: Any, leaves: dict[int, Any]) -> None:
    """Goes only as deep as `structure`, since a list may also stand for one tensor."""
    if isinstance(structure, int):
        leaves[structure] = value
    elif isinstance(structure, dict):
        if not isinstance(value, dict) or value.keys() != structure.keys():
            raise TypeError(f"expected a dict of {list(structure)}, but got {_describe(value)}")
        for key in structure:
            _flatten(structure[key], value[key], leaves)
    elif structure is not None:
        if not isinstance(value, tuple | list) or len(value) != len(structure):
            raise TypeError(f"expected {len(structure)} arguments, but got {_describe(value)}")
        for inner, item in zip(structure, value):
            _flatten(inner, item, leaves)


def _describe(value: Any) -> str:
    if isinstance(value, tuple | list | dict):
        return str(list(value) if isinstance(value, dict) else len(value))
    return f"one {type(value).__name__}"


class Exported(Loaded):
    """`parameters`, by name, and `returned` have each tensor's number in its place."""

    # This keeps tf.function from rewriting the code of a call.
    autograph_info__ = None

    def __init__(self, code: bytes, name: str, parameters: dict[str, Any], returned: Any) -> None:
        super().__init__(code, name, "")
        self._parameters, self._returned = parameters, returned

    def _reduce(self) -> tuple[Any, ...]:
        return Exported, (self._source[0], self.__name__, self._parameters, self._returned)

    def _get_leaves(self, args: Sequence[Any], kwargs: dict[str, Any]) -> list[Any]:
        names = list(self._parameters)
        if len(args) > len(names) or set(kwargs) != set(names[len(args) :]):
            found = f"{len(args)} arguments" + "".join(f", {name}=" for name in kwargs)
            raise TypeError(f"{self.__name__} takes ({', '.join(names)}), but got {found}")
        leaves: dict[int, Any] = {}
        _flatten(self._parameters, dict(zip(names, args)) | kwargs, leaves)
        return [leaves[i] for i in range(len(leaves))]

    def _convert_all(self, args: Sequence[Any], kwargs: dict[str, Any]) -> list[Any]:
        return super()._convert_all(self._get_leaves(args, kwargs), {})

    def _arrange(self, results: Sequence[Any]) -> Any:
        return map_leaves(lambda i: None if i is None else results[i], self._returned)

    def mlir(self, /, *args: Any, **kwargs: Any) -> str:
        """Returns the program as text. It has its signature's types, and needs no arguments."""
        return super().mlir(*args, **kwargs) if args or kwargs else _native.to_mlir(self._source[0])

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        leaves = self._get_leaves(args, kwargs)
        if not has_tensors(leaves):
            return super().__call__(*args, **kwargs)
        from .tensors import call_on_tensors

        return self._arrange(call_on_tensors(self, leaves))
