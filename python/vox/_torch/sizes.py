"""The shapes of a program's results, where torch.compile has symbols for those of its arguments.

Running the compiled shape function would need numbers, and so would fix the symbols. Instead the
compiler lists that function's arithmetic as steps, which are evaluated here on the symbols.
"""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch

from .. import _native
from .._program import Program, Target


def _divide(x: Any, y: Any) -> Any:
    """Rounds toward zero."""
    return x // y if (x < 0) == (y < 0) else -(-x // y)


# Each comparison of a symbol becomes one of PyTorch's guards.
_STEPS: dict[str, Callable[..., Any]] = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "divsi": _divide,
    "divui": operator.floordiv,
    "floordivsi": operator.floordiv,
    "remsi": lambda x, y: x - _divide(x, y) * y,
    "remui": operator.mod,
    "maxsi": lambda x, y: x if x >= y else y,
    "minsi": lambda x, y: x if x <= y else y,
    "select": lambda condition, x, y: x if condition else y,
    "andi": operator.and_,
    "ori": operator.or_,
    "eq": lambda x, y: bool(x == y),
    "ne": lambda x, y: bool(x != y),
    "slt": lambda x, y: bool(x < y),
    "sle": lambda x, y: bool(x <= y),
    "sgt": lambda x, y: bool(x > y),
    "sge": lambda x, y: bool(x >= y),
    "size": lambda x: x,
}


@functools.lru_cache(maxsize=1024)
def _find_steps(program: Program) -> Sequence[tuple[str, Sequence[int]]] | None:
    steps = _native.derive_sizes(program.code)
    is_known = steps and all(name in (*_STEPS, "constant", "dim") for name, _ in steps)
    return steps if is_known else None


def infer_shapes(
    program: Program, shapes: Sequence[Sequence[Any]], target: Target
) -> Sequence[Any]:
    symbols = [size for shape in shapes for size in shape if isinstance(size, torch.SymInt)]
    steps = _find_steps(program) if symbols else None
    if steps is None:
        return program.infer_shapes([tuple(map(int, shape)) for shape in shapes], target)
    # The sizes that this trace was started by are checked now, and any others when they come.
    examples = [tuple(n if isinstance(n, int) else n.node.hint for n in shape) for shape in shapes]
    if not any(None in shape for shape in examples):
        program.infer_shapes([tuple(map(int, shape)) for shape in examples], target)

    values: list[Any] = []
    for name, operands in steps:
        if name == "constant":
            values.append(operands[0])
        elif name == "dim":
            values.append(shapes[operands[0]][operands[1]])
        else:
            values.append(_STEPS[name](*(values[i] for i in operands)))
    sizes = (value for value, (name, _) in zip(values, steps) if name == "size")
    return [[next(sizes) for _ in result.shape] for result in program.results]
