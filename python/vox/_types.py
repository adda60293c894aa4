"""The types of arrays, as NumPy and MLIR spell them."""

import operator
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

DType = np.dtype[Any]
Shape = tuple[int, ...]

DYNAMIC = -1
MAX_RANK = 32
# NumPy has no bfloat16, and Vox doesn't depend on ml_dtypes. These two only stand for a type.
BFLOAT16: DType = np.dtype([("bfloat16", "V2")])
STRING: DType = np.dtype([("string", "V1")])

ELEMENTS: dict[DType, str] = {
    np.dtype(bool): "i1",
    **{np.dtype(f"int{bits}"): f"i{bits}" for bits in (8, 16, 32, 64)},
    **{np.dtype(f"uint{bits}"): f"ui{bits}" for bits in (8, 16, 32, 64)},
    **{np.dtype(f"float{bits}"): f"f{bits}" for bits in (16, 32, 64)},
    **{np.dtype(f"complex{2 * bits}"): f"complex<f{bits}>" for bits in (32, 64)},
    BFLOAT16: "bf16",
    STRING: "!vox.string",
}
_DTYPES = {element: dtype for dtype, element in ELEMENTS.items()}
_DTYPES |= {f"si{bits}": _DTYPES[f"i{bits}"] for bits in (8, 16, 32, 64)}
_DTYPES["index"] = _DTYPES["i64"]


class Type(NamedTuple):
    """An array without its elements. A size may be DYNAMIC."""

    shape: Shape
    dtype: DType

    def __str__(self) -> str:
        sizes = ", ".join("?" if size == DYNAMIC else str(size) for size in self.shape)
        return f"{get_name(self.dtype)}[{sizes}]"


def format_shapes(shapes: Sequence[Shape]) -> str | None:
    """Returns the value of --arg-shapes, if there are arguments."""
    words = ["x".join("?" if n == DYNAMIC else str(n) for n in shape) for shape in shapes]
    return ",".join(words) if words else None


def from_element(element: str) -> DType:
    if element not in _DTYPES:
        raise TypeError(f"an array can't hold {element}")
    return _DTYPES[element]


def get_name(dtype: DType) -> str:
    return dtype.names[0] if dtype.names else dtype.name


def get_kind(dtype: DType) -> str:
    return "f" if dtype == BFLOAT16 else dtype.kind


def holds_kind(dtype: DType, other: DType) -> bool:
    """Whether `dtype` is no lower than `other` among bools, integers, floats and complex numbers."""
    ranks = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}
    return ranks.get(get_kind(other), len(ranks)) <= ranks[get_kind(dtype)]


def as_dtype(dtype: Any) -> DType:
    """Takes NumPy's, PyTorch's or JAX's name for a type, and drops its byte order."""
    if type(dtype).__module__ == "torch":
        dtype = str(dtype).removeprefix("torch.")
    if isinstance(dtype, str) and dtype == "bfloat16":
        return BFLOAT16
    found = np.dtype(dtype)
    if found.name == "bfloat16":
        return BFLOAT16
    native: DType = found if found.isnative else found.newbyteorder("=")
    if native not in ELEMENTS:
        raise TypeError(f"Vox has no arrays of {found}")
    return native


def to_numpy_dtype(dtype: DType) -> DType:
    if dtype != BFLOAT16:
        return dtype
    if "ml_dtypes" not in sys.modules:
        raise TypeError("a NumPy array of bfloat16 needs `import ml_dtypes`")
    return np.dtype("bfloat16")


def as_integer(value: Any, name: str) -> int:
    """Errors call the value `name`."""
    try:
        integer = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, but is {value!r}") from None
    if abs(integer) >= 1 << 63:
        raise ValueError(f"{name} must fit in 64 bits, but is {integer}")
    return integer


def as_axis(axis: Any, rank: int) -> int:
    integer = as_integer(axis, "an axis")
    if not -rank <= integer < rank:
        raise ValueError(f"axis {integer} is out of bounds for an array of rank {rank}")
    return integer % rank


def as_axes(axes: Any, rank: int) -> tuple[int, ...]:
    """Takes one axis, several, or None for all."""
    if axes is None:
        return tuple(range(rank))
    several = isinstance(axes, tuple | list | range | np.ndarray)
    found = tuple(as_axis(axis, rank) for axis in (axes if several else [axes]))
    if len(set(found)) < len(found):
        raise ValueError(f"an axis is repeated in {axes}")
    return found
