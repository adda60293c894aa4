"""Values nested in tuples, lists and dicts."""

import copy
from collections.abc import Callable
from typing import Any

MAX_DEPTH = 64


def refuse_depth() -> ValueError:
    return ValueError(f"tuples, lists and dicts nest deeper than the limit of {MAX_DEPTH}")


def map_leaves(function: Callable[[Any], Any], tree: Any, depth: int = 0) -> Any:
    """Returns the same nesting, with `function` of each value in it."""
    if not isinstance(tree, tuple | list | dict):
        return function(tree)
    if depth == MAX_DEPTH:
        raise refuse_depth()
    if isinstance(tree, dict):
        mapped = copy.copy(tree)
        for key, value in tree.items():
            mapped[key] = map_leaves(function, value, depth + 1)
        return mapped
    items = [map_leaves(function, item, depth + 1) for item in tree]
    return type(tree)(*items) if hasattr(tree, "_fields") else type(tree)(items)


def get_leaves(tree: Any) -> list[Any]:
    leaves: list[Any] = []
    map_leaves(leaves.append, tree)
    return leaves
