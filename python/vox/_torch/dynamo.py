"""Calls of Vox from code that torch.compile is reading.

Dynamo can't read Vox's tracer, so a call becomes one opaque node of its graph. Such a node takes
and gives only tensors and constants. So the function goes in by its name, and the nesting of its
results comes out on the side. Dynamo imports this module when it gets to the first such call.
"""

import threading
from typing import Any

import torch

from .._function import find_by_name
from .._tree import get_leaves, map_leaves


class _Nestings:
    """How results are nested. Dynamo reads an attribute when it is asked for, and a dict only once."""


_nestings, _latest = _Nestings(), threading.local()


def _specialize(leaf: Any) -> Any:
    for symbolic, plain in ((torch.SymInt, int), (torch.SymFloat, float), (torch.SymBool, bool)):
        if isinstance(leaf, symbolic):
            return plain(leaf)
    return leaf


def _call(name: str, args: Any, kwargs: Any) -> Any:
    return find_by_name(name)(*args, **kwargs)


@torch.compiler.allow_in_graph
def _call_in_graph(name: str, args: Any, kwargs: Any) -> tuple[torch.Tensor, ...]:
    """A node of the graph can give only tensors, so their nesting is left in `_nestings`."""
    returned = _call(name, *map_leaves(_specialize, (args, kwargs)))
    nesting = map_leaves(lambda x: ... if isinstance(x, torch.Tensor) else x, returned)
    _latest.key = f"{name}_{hash(repr(nesting)) % 2**64}"
    vars(_nestings).setdefault(_latest.key, nesting)
    return tuple(leaf for leaf in get_leaves(returned) if isinstance(leaf, torch.Tensor))


@torch.compiler.assume_constant_result
def _get_latest_key() -> str:
    return str(_latest.key)


_call_outside_graph = torch.compiler.disable(_call)


def call_by_name(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    # In a graph, NumPy's arrays are tensors, and so would the results be.
    if not any([isinstance(leaf, torch.Tensor) for leaf in get_leaves((args, kwargs))]):
        return _call_outside_graph(name, args, kwargs)
    tensors = iter(_call_in_graph(name, args, kwargs))
    nesting = getattr(_nestings, _get_latest_key())
    return map_leaves(lambda leaf: next(tensors) if leaf is ... else leaf, nesting)
