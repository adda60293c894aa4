"""Values nested in tuples, lists and dicts."""

from collections import defaultdict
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
        mapped = {key: map_leaves(function, value, depth + 1) for key, value in tree.items()}
        if isinstance(tree, defaultdict):
            return type(tree)(tree.default_factory, mapped)
        return type(tree)(mapped)
    items = [map_leaves(function, item, depth + 1) for item in tree]
    return type(tree)(*items) if hasattr(tree, "_fields") else type(tree)(items)


def get_leaves(tree: Any, depth: int = 0) -> list[Any]:
    if not isinstance(tree, tuple | list | dict):
        return [tree]
    if depth == MAX_DEPTH:
        raise refuse_depth()
    items = tree.values() if isinstance(tree, dict) else tree
    return [leaf for item in items for leaf in get_leaves(item, depth + 1)]
