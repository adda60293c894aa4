"""`grad` and `value_and_grad`.

Nothing is differentiated in Python. The function is traced by itself, in a trace inside the current
one. The compiler adds the gradient of that program, and the outer trace calls it. So a gradient is
a jitted function like any other, and can be differentiated again.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _derive
from ._function import Function
from ._trace_cache import TracedFunction
from ._tracing import Trace, Tracer, as_tracer, get_current
from ._tree import get_leaves, map_leaves
from ._types import as_integer, get_kind


class Gradient(Function):
    """Traces a function by itself, differentiates that program, and calls the result."""

    def __init__(
        self, f: Callable[..., Any], argnums: Any, has_aux: bool, with_value: bool
    ) -> None:
        if not callable(f):
            raise TypeError(f"grad needs a function, but got {f!r}")
        super().__init__(self._differentiate, isinstance(f, Function) and f.dynamic)
        functools.update_wrapper(self, f, updated=())
        self._f, self._has_aux, self._with_value = f, has_aux, with_value
        self._is_single = not isinstance(argnums, Sequence)
        self._argnums = [
            as_integer(i, "argnums") for i in ([argnums] if self._is_single else argnums)
        ]

    def _reduce(self) -> tuple[Any, ...]:
        argnums = self._argnums[0] if self._is_single else self._argnums
        return Gradient, (self._f, argnums, self._has_aux, self._with_value)

    def _map_variables(self, function: Callable[[Any], Any], args: Sequence[Any]) -> list[Any]:
        """Applies `function` to all that gets a gradient, in the order of `argnums`."""
        if not all(-len(args) <= i < len(args) for i in self._argnums):
            raise TypeError(f"argnums has {self._argnums}, but there are {len(args)} arguments")
        if len({i % len(args) for i in self._argnums}) < len(self._argnums):
            raise ValueError(f"argnums names an argument twice: {self._argnums}")
        mapped = list(args)
        for i in self._argnums:
            mapped[i] = map_leaves(function, args[i])
        return mapped

    def _with_trace(
        self,
        args: Sequence[Any],
        kwargs: dict[str, Any],
        use: Callable[[TracedFunction, list[Any]], Any],
    ) -> Any:
        # A variable is no constant, even if it is one of Python's floats.
        args = self._map_variables(lambda x: np.asarray(x) if type(x) is float else x, args)
        return super()._with_trace(args, kwargs, use)

    def _split(self, returned: Any) -> tuple[Tracer, Any]:
        """Returns the value and the auxiliary results."""
        if self._has_aux and not (isinstance(returned, tuple | list) and len(returned) == 2):
            raise TypeError(f"with has_aux, the function must return a pair, but gives {returned}")
        value, aux = returned if self._has_aux else (returned, None)
        is_array = value is not None and not isinstance(value, tuple | list | dict | str)
        if not is_array or (value := as_tracer(value)).ndim or get_kind(value.dtype) != "f":
            raise TypeError(f"grad needs a function that returns one float, but it gives {value}")
        return value, aux

    def _differentiate(self, /, *args: Any, **kwargs: Any) -> Any:
        outer = get_current()
        assert outer is not None
        args = tuple(self._map_variables(lambda x: x if x is None else as_tracer(x), args))
        # The variables become the first arguments of the inner program. Any other tracer that the
        # function uses is captured after them, and gets no gradient.
        with Trace(outer) as inner:
            variables = self._map_variables(
                lambda x: x if x is None else inner.add_captured(x), args
            )
            wrt = tuple(range(len(inner.captured)))
            value, aux = self._split(self._f(*variables, **kwargs))
            program = inner.finish([x for x in get_leaves((value, aux)) if isinstance(x, Tracer)])
        if not wrt:
            raise TypeError(f"argnums has {self._argnums}, which names no array")

        vjp = _derive.vjp(program, wrt, (0,), self._with_value)
        computed = iter(outer.call(vjp, [*inner.captured, as_tracer(1.0, value.dtype)]))
        value = next(computed) if self._with_value else value
        mapped = self._map_variables(lambda x: x if x is None else next(computed), args)
        gradients = [mapped[i] for i in self._argnums]
        gradient = gradients[0] if self._is_single else tuple(gradients)
        if not self._has_aux:
            return (value, gradient) if self._with_value else gradient
        # The auxiliary results come from a call of the function itself. The compiler merges that
        # with what the gradient computes, so nothing runs twice.
        computed = iter(outer.call(program, inner.captured)[1:])
        aux = map_leaves(lambda leaf: next(computed) if isinstance(leaf, Tracer) else leaf, aux)
        return ((value, aux), gradient) if self._with_value else (gradient, aux)


def grad(
    f: Callable[..., Any], argnums: int | Sequence[int] = 0, *, has_aux: bool = False
) -> Function:
    """Returns a compiled `Function` that takes the arguments of `f`, and gives its gradient.

    - `f`: a function that `jit` can trace, and that returns one float of rank 0.
    - `argnums`: the position of the argument to differentiate by, or a sequence of positions.
    - `has_aux`: says that `f` returns `(value, aux)`. The result is then `(gradient, aux)`.

    A gradient is nested as its argument is, and a sequence of positions gives a tuple of gradients.
    The call raises `TypeError` if the value, or an array to differentiate by, doesn't hold real
    floats. `grad` composes with `jit` and with itself.
    """
    return Gradient(f, argnums, has_aux, with_value=False)


def value_and_grad(
    f: Callable[..., Any], argnums: int | Sequence[int] = 0, *, has_aux: bool = False
) -> Function:
    """Returns a compiled `Function` that gives the value of `f` and its gradient, in one program.

    The arguments and the errors are those of `grad`. The result of a call is `(value, gradient)`,
    or with `has_aux` `((value, aux), gradient)`.
    """
    return Gradient(f, argnums, has_aux, with_value=True)
