"""Calls of Vox from code that torch.compile is reading. It imports this module when it gets there."""

from typing import Any

import torch

from .._function import find_by_name
from .._tree import get_leaves, map_leaves


def _specialize(leaf: Any) -> Any:
    for symbolic, plain in ((torch.SymInt, int), (torch.SymFloat, float), (torch.SymBool, bool)):
        if isinstance(leaf, symbolic):
            return plain(leaf)
    return leaf


def _call(name: str, args: Any, kwargs: Any) -> Any:
    return find_by_name(name)(*args, **kwargs)


@torch.compiler.allow_in_graph
def _call_in_graph(name: str, args: Any, kwargs: Any) -> Any:
    return _call(name, *map_leaves(_specialize, (args, kwargs)))


_call_outside_graph = torch.compiler.disable(_call)


def call_by_name(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    # In a graph, NumPy's arrays are tensors, and so would the results be.
    if any([isinstance(leaf, torch.Tensor) for leaf in get_leaves((args, kwargs))]):
        return _call_in_graph(name, args, kwargs)
    return _call_outside_graph(name, args, kwargs)
