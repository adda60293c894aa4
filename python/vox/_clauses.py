"""The ops' options, from Python's spelling to the dialect's.

`ksize=2, padding=1` becomes `ksize = [1, 2, 2, 2, 1]`, `padding = EXPLICIT` and five pairs of
`explicit_paddings`. Errors name the option as the user wrote it.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._tracing.trace import Clause
from ._types import as_integer


def _is_sequence(value: Any) -> bool:
    return isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim > 0)


def as_name(value: Any, name: str, choices: Sequence[str]) -> str:
    """Takes either case."""
    if not isinstance(value, str) or value.upper() not in choices:
        kind = ValueError if isinstance(value, str) else TypeError
        raise kind(f"{name} must be one of {', '.join(choices)}, but is {value!r}")
    return value.upper()


def as_flag(value: Any, name: str) -> bool:
    if not isinstance(value, int | np.bool_) or value not in (0, 1):
        raise TypeError(f"{name} must be True or False, but is {value!r}")
    return bool(value)


def as_three(value: Any, name: str) -> list[Any]:
    """Takes one value for all of depth, height and width, or one for each."""
    if not _is_sequence(value):
        return [value] * 3
    if len(value) != 3:
        raise ValueError(f"{name} must be one integer or three, but is {value!r}")
    return list(value)


def _as_pair(value: Any, name: str) -> list[int]:
    if _is_sequence(value) and len(value) != 2:
        raise ValueError(f"{name} must be an integer or a pair, but is {value!r}")
    return [as_integer(item, name) for item in (value if _is_sequence(value) else [value] * 2)]


def get_window(sizes_name: str, window: Sequence[Any], layout: str = "NDHWC") -> dict[str, Clause]:
    """`window` is (ksize, strides, padding, dilations), and the op calls the first `sizes_name`."""
    ksize, strides, padding, dilations = window

    def place(spatial: list[Any], other: Any) -> list[Any]:
        return [other, *spatial, other] if layout == "NDHWC" else [other, other, *spatial]

    def get_five(value: Any, name: str) -> list[int]:
        sizes = [as_integer(size, name) for size in as_three(value, name)]
        if min(sizes) < 1:
            raise ValueError(f"{name} must be positive, but is {value!r}")
        return place(sizes, 1)

    clauses: dict[str, Clause] = {
        sizes_name: get_five(ksize, "ksize"),
        "strides": get_five(ksize if strides is None else strides, "strides"),
        "dilations": get_five(dilations, "dilations"),
    }
    if isinstance(padding, str):
        return {**clauses, "padding": as_name(padding, "padding", ("VALID", "SAME"))}
    pairs = [_as_pair(pair, "padding") for pair in as_three(padding, "padding")]
    amounts = [amount for pair in place(pairs, [0, 0]) for amount in pair]
    return {**clauses, "padding": "EXPLICIT", "explicit_paddings": amounts}


def get_band(k: Any, align: Any) -> dict[str, Clause]:
    alignments = ("RIGHT_LEFT", "LEFT_RIGHT", "LEFT_LEFT", "RIGHT_RIGHT")
    return {"k": _as_pair(k, "k"), "align": as_name(align, "align", alignments)}
