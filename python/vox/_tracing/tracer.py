"""What stands for an array inside `jit`."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

import numpy as np

from .._types import BFLOAT16, DYNAMIC, DType, Type, as_dtype
from . import functions, indexing, ufuncs
from . import trace as traces


def _operator(ufunc: np.ufunc, *, reflected: bool = False) -> Callable[..., Any]:
    def method(*operands: Any) -> Any:
        return ufuncs.apply_operator(ufunc, operands[::-1] if reflected else operands)

    return method


def _operators(ufunc: np.ufunc) -> tuple[Callable[..., Any], ...]:
    """Returns the plain, the reflected and the in-place method."""

    def in_place(self: "Tracer", other: Any) -> Any:
        result = ufuncs.apply_operator(ufunc, (self, other))
        # NumPy gives a scalar for rank 0, and those don't change.
        return self.assign(result) if self.ndim else result

    return _operator(ufunc), _operator(ufunc, reflected=True), in_place


def _method(function: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: "Tracer", *args: Any, **kwargs: Any) -> Any:
        return functions.call(function, (self, *args), kwargs)

    return method


def _needs_values(what: str) -> Callable[..., NoReturn]:
    def method(self: "Tracer", *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(f"{what} needs the value of {self}, which isn't known inside vox.jit")

    return method


class Tracer:
    """Behaves as a NumPy array does, and records what is done to it."""

    def __init__(self, trace: "traces.Trace", number: int, type: Type) -> None:
        self.trace, self.number, self.type = trace, number, type
        # A weak number stands for one of Python's, and takes the type of the array that it meets.
        self.is_weak = False
        # In NumPy, `x += 1` also changes every view of `x`. A program has no views, so using
        # another one afterward has to be an error. Views share the list, which counts such changes,
        # and each knows how many of them it has seen.
        self._changes, self._changes_seen = [0], 0

    def __repr__(self) -> str:
        return f"a traced {self.type}"

    @property
    def dtype(self) -> DType:
        return self.type.dtype

    @property
    def ndim(self) -> int:
        return len(self.type.shape)

    @property
    def shape(self) -> tuple[Any, ...]:
        return tuple(
            Size(traces.require_current(), "dim", [self], [axis]) if size == DYNAMIC else size
            for axis, size in enumerate(self.type.shape)
        )

    @property
    def size(self) -> Any:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    def copy(self) -> "Tracer":
        self.require_fresh()
        return Tracer(self.trace, self.number, self.type)

    def as_view(self, view: "Tracer") -> "Tracer":
        """Returns `view`, marked as one that would share this array's elements."""
        if view is not self:
            view._changes, view._changes_seen = self._changes, self._changes_seen
        return view

    def assign(self, value: "Tracer") -> "Tracer":
        """Makes this tracer stand for `value`, as the last half of `x += y`."""
        if self.dtype != BFLOAT16 and not np.can_cast(value.dtype, self.dtype, "same_kind"):
            raise TypeError(f"can't store {value.type} in {self.type}")
        if value.type.shape != self.type.shape:
            value = functions.broadcast_to(value, self.shape)
        value = value.astype(self.dtype)
        self._changes[0] = self._changes_seen = self._changes[0] + 1
        self.trace, self.number, self.type = value.trace, value.number, value.type
        return self

    def require_fresh(self) -> None:
        """Raises an error if the elements have been changed through another view."""
        if self._changes_seen != self._changes[0]:
            raise TypeError(f"{self} was changed in place through another view; write x = x + y")

    def astype(self, dtype: Any, *, copy: bool = True) -> "Tracer":
        dtype = as_dtype(dtype)
        if dtype == self.dtype:
            return self.copy() if copy else self
        return traces.require_current().apply("astype", [self], dtype=dtype)

    def reshape(self, *shape: Any, order: str = "C") -> "Tracer":
        return functions.reshape(self, shape[0] if len(shape) == 1 else shape, order)

    def transpose(self, *axes: Any) -> "Tracer":
        return functions.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def flatten(self) -> "Tracer":
        return self.reshape(-1).copy()

    T = property(transpose)
    real, imag = property(_method(np.real)), property(_method(np.imag))
    sum, prod, mean = _method(np.sum), _method(np.prod), _method(np.mean)
    min, max, all, any = _method(np.min), _method(np.max), _method(np.all), _method(np.any)
    var, std, clip = _method(np.var), _method(np.std), _method(np.clip)
    ravel, squeeze, swapaxes = _method(np.ravel), _method(np.squeeze), _method(np.swapaxes)
    round = _method(np.round)
    conj = conjugate = _operator(np.conjugate)

    __add__, __radd__, __iadd__ = _operators(np.add)
    __sub__, __rsub__, __isub__ = _operators(np.subtract)
    __mul__, __rmul__, __imul__ = _operators(np.multiply)
    __matmul__, __rmatmul__, __imatmul__ = _operators(np.matmul)
    __truediv__, __rtruediv__, __itruediv__ = _operators(np.divide)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators(np.floor_divide)
    __mod__, __rmod__, __imod__ = _operators(np.remainder)
    __divmod__, __rdivmod__ = _operators(np.divmod)[:2]
    __pow__, __rpow__, __ipow__ = _operators(np.power)
    __and__, __rand__, __iand__ = _operators(np.bitwise_and)
    __or__, __ror__, __ior__ = _operators(np.bitwise_or)
    __xor__, __rxor__, __ixor__ = _operators(np.bitwise_xor)
    __lshift__, __rlshift__, __ilshift__ = _operators(np.left_shift)
    __rshift__, __rrshift__, __irshift__ = _operators(np.right_shift)
    __neg__, __pos__ = _operator(np.negative), _operator(np.positive)
    __abs__, __invert__ = _operator(np.absolute), _operator(np.invert)
    __eq__, __ne__ = _operator(np.equal), _operator(np.not_equal)
    __lt__, __le__ = _operator(np.less), _operator(np.less_equal)
    __gt__, __ge__ = _operator(np.greater), _operator(np.greater_equal)

    __bool__ = _needs_values("`if` or bool()")
    __int__, __float__ = _needs_values("int()"), _needs_values("float()")
    __index__, __complex__ = _needs_values("an index or a size"), _needs_values("complex()")
    __array__ = _needs_values("np.asarray() or another library's function")

    def __getitem__(self, index: Any) -> "Tracer":
        return indexing.take(self, index)

    def __setitem__(self, index: Any, value: Any) -> NoReturn:
        raise TypeError("item assignment is not supported inside vox.jit; use np.where")

    def __len__(self) -> int:
        if not self.ndim or self.type.shape[0] == DYNAMIC:
            raise TypeError(f"{self} has no fixed len()")
        return self.type.shape[0]

    def __iter__(self) -> Iterator["Tracer"]:
        return iter([self[i] for i in range(len(self))])

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"an array's .{name} is not supported inside vox.jit")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        return ufuncs.apply_method(ufunc, method, inputs, kwargs)

    def __array_function__(
        self, function: Callable[..., Any], types: Any, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> Any:
        return functions.call(function, args, kwargs)


class Size(Tracer):
    """A size that differs from call to call. Sums and products of sizes are sizes."""

    def __init__(
        self, trace: "traces.Trace", step: str, operands: Sequence[Tracer], numbers: Sequence[int]
    ) -> None:
        value = trace.apply(step, operands, numbers)
        super().__init__(trace, value.number, value.type)
        self.is_weak = True
        self._recipe = (step, [x if isinstance(x, Size) else x.copy() for x in operands], numbers)

    def __repr__(self) -> str:
        return "a dynamic size"

    def repeat_in(self, trace: "traces.Trace") -> "Size":
        """Returns the same size, computed again by steps of `trace`."""
        return Size(trace, *self._recipe)
