"""A program under construction."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from types import TracebackType
from typing import Any

from .. import _native
from .._program import Program
from .._types import ELEMENTS, MAX_RANK, DType, Type, as_integer, from_element
from . import locations
from . import tracer as tracers

Clause = bool | int | str | Sequence[int]

_current: ContextVar["Trace | None"] = ContextVar("trace", default=None)
get_current = _current.get


def _spell(clause: Clause) -> str:
    if isinstance(clause, str):
        return f'"{clause}"'
    if isinstance(clause, int):
        return str(clause).lower()
    return f"array<i64: {', '.join(map(str, clause))}>" if clause else "array<i64>"


class Trace:
    """Inside `with`, whatever is done to a tracer becomes a step of this trace."""

    def __init__(self, parent: "Trace | None" = None) -> None:
        """The parent's tracers become arguments when they are first used."""
        self._parent = parent
        self._handle: _native.Trace | None = _native.start_trace()
        self._captures: dict[tuple[Trace, int], tracers.Tracer] = {}
        # What the parent passes for each argument.
        self.captured: list[tracers.Tracer] = []

    def __enter__(self) -> "Trace":
        self._frame, self._token = sys._getframe(1), _current.set(self)
        return self

    def __exit__(self, kind: object, error: BaseException | None, _: TracebackType | None) -> None:
        _current.reset(self._token)
        # A tracer that outlives its trace must keep neither the context nor the arguments alive.
        self._handle = None
        del self._frame, self._token
        if isinstance(error, TypeError | ValueError | IndexError | AttributeError):
            locations.add_location(error)

    def apply_all(
        self,
        name: str,
        operands: Sequence["tracers.Tracer"] = (),
        numbers: Sequence[int] = (),
        dtype: DType | None = None,
        data: bytes = b"",
    ) -> list["tracers.Tracer"]:
        """Takes one of the steps in lib/Tracing."""
        assert self._handle is not None
        results = _native.apply_step(
            self._handle,
            name,
            tuple(self._adopt(operand).number for operand in operands),
            tuple(numbers),
            "" if dtype is None else ELEMENTS[dtype],
            data,
            locations.find_location(self._frame),
        )
        for _, (shape, _) in results:
            if len(shape) > MAX_RANK:
                raise ValueError(f"a rank of {len(shape)} exceeds the limit of {MAX_RANK}")
        return [
            tracers.Tracer(self, number, Type(shape, from_element(element)))
            for number, (shape, element) in results
        ]

    def apply(self, name: str, *args: Any, **kwargs: Any) -> "tracers.Tracer":
        """The same for a step with one result."""
        return self.apply_all(name, *args, **kwargs)[0]

    def apply_op(
        self,
        name: str,
        tensors: Sequence["tracers.Tracer"],
        clauses: Mapping[str, Clause],
        sizes: Sequence[Any] = (),
        dtype: DType | None = None,
    ) -> "tracers.Tracer":
        """Adds an op of the vox dialect."""
        text = ", ".join(f"{key} = {_spell(value)}" for key, value in clauses.items())
        operands = [*tensors, *map(self.as_size, sizes)]
        return self.apply(f"vox.{name}", operands, [len(tensors)], dtype, f"{{{text}}}".encode())

    def call(
        self, program: Program, arguments: Sequence["tracers.Tracer"]
    ) -> list["tracers.Tracer"]:
        return self.apply_all("call", arguments, data=program.code)

    def add_argument(self, type: Type) -> "tracers.Tracer":
        return self.apply("argument", (), type.shape, type.dtype)

    def add_captured(self, outer: "tracers.Tracer") -> "tracers.Tracer":
        """Adds an argument for which the parent passes `outer`."""
        self.captured.append(outer.copy())
        return self.add_argument(outer.type)

    def as_size(self, size: Any) -> "tracers.Size":
        if isinstance(size, tracers.Size):
            return size
        return tracers.Size(self, "size", (), [as_integer(size, "a size")])

    def finish(self, results: Sequence["tracers.Tracer"]) -> Program:
        assert self._handle is not None
        numbers = tuple(self._adopt(result).number for result in results)
        return Program(_native.finish_trace(self._handle, numbers))

    def _adopt(self, x: "tracers.Tracer") -> "tracers.Tracer":
        """Returns what stands for `x` in this trace, which is `x` itself unless it is a parent's."""
        x.require_fresh()
        if x.trace is self:
            return x
        if self._parent is None:
            raise TypeError(f"{x} has escaped from the function that it was traced in")
        key = (x.trace, x.number)
        if key not in self._captures:
            # A size is computed anew, so that it stays a size.
            is_size = isinstance(x, tracers.Size)
            self._captures[key] = x.repeat_in(self) if is_size else self.add_captured(x)
        return self._captures[key]


def require_current() -> Trace:
    trace = get_current()
    if trace is None:
        raise TypeError("an array has escaped from the function that it was traced in")
    return trace


def record(
    types: Sequence[Type],
    body: Callable[[Trace, list["tracers.Tracer"]], Sequence["tracers.Tracer"]],
) -> Program:
    """Returns the program that `body` makes of arguments of these types."""
    with Trace() as trace:
        return trace.finish(body(trace, [trace.add_argument(type) for type in types]))
