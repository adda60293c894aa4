"""What a node of Dynamo's graph does, found by running it on tensors that have no data.

A node is any of PyTorch's thousands of spellings, such as `F.avg_pool3d`, `x.mean` or `x**2`.
Underneath, each is a few of ATen's operators. So a node is run on fake tensors, and the operators
that it dispatches are recorded. Then they are replayed on tracers, by the rules in `aten` and
`aten_windows`. If that raises no error, Vox can compute the node.
"""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import setitem
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, fx
from torch._subclasses.fake_tensor import FakeTensor, FakeTensorMode
from torch.utils._python_dispatch import TorchDispatchMode

from .._ops import stop_gradient
from .._tracing import Trace, Tracer
from .._tree import get_leaves, map_leaves
from .._types import Shape, Type, as_dtype, get_kind
from . import aten
from .aten_windows import WINDOWS

_MODULES = {
    *("_operator", "torch", "torch._ops.aten", "torch.functional", "torch.nn.functional"),
    *("torch._C._linalg", "torch._C._nn", "torch._C._special"),
}
_RULES = aten.POINTWISE | aten.COMPARISONS | aten.OTHERS | WINDOWS


class Example(NamedTuple):
    """A tensor of the graph, without its data."""

    shape: Shape
    strides: Shape
    dtype: torch.dtype
    device: torch.device
    requires_grad: bool
    storage: int

    @property
    def type(self) -> Type:
        return Type(self.shape, as_dtype(self.dtype))


class Operator(NamedTuple):
    overload: Any
    args: Sequence[Any]
    kwargs: dict[str, Any]
    result: Any

    @property
    def name(self) -> str:
        return str(self.overload.name()).removeprefix("aten::").partition(".")[0]


class _Recorder(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self.operators: list[Operator] = []

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if any(isinstance(leaf, Tensor) for leaf in get_leaves(result)) or func._schema.is_mutable:
            self.operators.append(Operator(func, args, kwargs or {}, result))
        return result


def _replay(operator: Operator, values: Mapping[int, Any]) -> Any:
    """Applies the operator to the tracers that stand for its tensors."""
    name, first = operator.name, get_leaves(operator.result)[0]
    result_type = Type(tuple(first.shape), as_dtype(first.dtype))
    common = None
    if name in aten.POINTWISE or name in aten.COMPARISONS:
        common = as_dtype(
            torch.result_type(*operator.args) if name in aten.COMPARISONS else first.dtype
        )
        is_half = name in aten.POINTWISE and get_kind(common) == "f" and common.itemsize == 2
        common = np.dtype(np.float32) if is_half else common

    def find(leaf: Any) -> Any:
        if not isinstance(leaf, Tensor):
            return leaf
        if id(leaf) not in values or (leaf.ndim and leaf.device != first.device):
            raise ValueError(f"an operand of {name} is left to PyTorch")
        return values[id(leaf)] if common is None else values[id(leaf)].astype(common)

    args, kwargs = map_leaves(find, (operator.args, operator.kwargs))
    if name in aten.SAME_ELEMENTS:
        reshape = np.broadcast_to if name == "expand" else np.reshape
        result = reshape(args[0], result_type.shape)
    elif name in _RULES:
        result = _RULES[name](*args, **kwargs)
    else:
        raise ValueError(f"{name} is left to PyTorch")
    value, *others = get_leaves(result)
    # Integers overflow and divide in PyTorch's own ways.
    if get_kind(result_type.dtype) not in "fb" or value.shape != result_type.shape:
        raise ValueError(f"this {name} is left to PyTorch")
    return [value.astype(result_type.dtype), *others]


@dataclass(eq=False)
class Node:
    """A node of the graph, and what has been found out about it."""

    source: fx.Node
    # An Example, an integer that the graph computes from sizes, or None for anything else.
    example: Any = None
    inputs: list["Node"] = field(default_factory=list)
    # Whether Vox can compute it; whether others may be moved past it; whether it writes to inputs.
    is_supported: bool = False
    is_pure: bool = False
    mutates: bool = False
    _operators: list[Operator] = field(default_factory=list)
    _fakes: list[Tensor] = field(default_factory=list)
    _result: Any = None

    @property
    def is_view(self) -> bool:
        return any(node.example.storage == self.example.storage for node in self.inputs)

    @property
    def has_window(self) -> bool:
        return any(operator.name in WINDOWS for operator in self._operators)

    def replay(self, inputs: Sequence[Tracer]) -> Tracer:
        """Adds the node's operators to the current trace, and returns its result."""
        values: dict[int, Any] = {id(fake): tracer for fake, tracer in zip(self._fakes, inputs)}
        for operator in self._operators:
            # A max pool's indices are missing, which matters only if the result needs them.
            if any(values.get(id(leaf), True) is None for leaf in get_leaves(operator.args)):
                values.update(dict.fromkeys(map(id, get_leaves(operator.result))))
                continue
            values.update(zip(map(id, get_leaves(operator.result)), _replay(operator, values)))
        result: Tracer | None = values.get(id(self._result))
        if result is None or result.type != self.example.type:
            raise ValueError(f"{self.source.name} is left to PyTorch")
        # An input needs a gradient and the result doesn't, as after `detach` or under `no_grad`.
        is_cut = (
            any(node.example.requires_grad for node in self.inputs) > self.example.requires_grad
        )
        return stop_gradient(result) if is_cut else result

    def record(self, nodes: Mapping[fx.Node, "Node"], mode: FakeTensorMode) -> None:
        """Runs the node, and notes its operators."""
        with mode, torch.inference_mode(False):
            for node in self.inputs:
                shape, strides, dtype, device = node.example[:4]
                self._fakes.append(torch.empty_strided(shape, strides, dtype=dtype, device=device))
            fakes = dict(zip(self.inputs, self._fakes))
            args, kwargs = fx.map_arg(
                (self.source.args, self.source.kwargs),
                lambda source: fakes.get(nodes[source], nodes[source].example),
            )
            target: Any = self.source.target
            if self.source.op == "call_method":
                target, args = getattr(args[0], target), args[1:]
            with _Recorder() as recorder:
                self._result = target(*args, **kwargs)
        self._operators = recorder.operators
        self.mutates = any(operator.overload._schema.is_mutable for operator in self._operators)
        # A batch norm updates its statistics without saying so.
        self.is_pure = not self.mutates and not any("batch_norm" in o.name for o in self._operators)


def _describe(value: Any, sizes: Mapping[Any, int]) -> Any:
    def resolve(size: Any) -> int:
        return size if isinstance(size, int) else int(size.node.expr.subs(sizes))

    if isinstance(value, torch.SymInt):
        return resolve(value)
    if type(value) is not FakeTensor or value.layout != torch.strided or value.is_nested:
        return None
    shape, strides = (tuple(map(resolve, sizes)) for sizes in (value.shape, value.stride()))
    storage = value.untyped_storage()._cdata
    return Example(shape, strides, value.dtype, value.device, value.requires_grad, storage)


def _bind_sizes(graph: fx.Graph, args: Sequence[Any]) -> dict[Any, int]:
    """Returns the value that each symbolic size has in this call."""
    pairs: list[tuple[Any, Any]] = []
    for source, value in zip(graph.find_nodes(op="placeholder"), args):
        example = source.meta.get("example_value")
        if (
            type(example) is FakeTensor
            and example.layout == torch.strided
            and not example.is_nested
        ):
            pairs += zip((*example.shape, *example.stride()), (*value.shape, *value.stride()))
        pairs.append((example, value))
    return {size.node.expr: value for size, value in pairs if isinstance(size, torch.SymInt)}


def _is_pytorchs(source: fx.Node) -> bool:
    """Another's function may have a gradient or an effect of its own, which no operator shows."""
    if source.op == "call_method":
        return source.target not in ("requires_grad_", "detach_")
    return source.op == "call_function" and getattr(source.target, "__module__", "") in _MODULES


def _examine(node: Node, nodes: Mapping[fx.Node, Node], mode: FakeTensorMode, trace: Trace) -> None:
    source = node.source
    if source.op == "placeholder" or isinstance(node.example, int):
        node.is_pure = True
        return
    node.mutates = source.target in (setitem, "__setitem__")
    # What gives no tensor may change a global mode, so it isn't tried.
    gives_tensors = any(isinstance(x, Tensor) for x in get_leaves(source.meta.get("example_value")))
    is_known = all(nodes[operand].example is not None for operand in source.all_input_nodes)
    if gives_tensors and is_known and _is_pytorchs(source):
        node.record(nodes, mode)
    if node.is_pure and node.inputs and isinstance(node.example, Example):
        node.replay([trace.add_argument(operand.example.type) for operand in node.inputs])
        node.is_supported = 0 not in node.example.shape


def analyze(graph: fx.Graph, args: Sequence[Any]) -> list[Node]:
    """Returns the graph's nodes in order, as they are for these arguments."""
    sizes, mode = _bind_sizes(graph, args), FakeTensorMode(allow_non_fake_inputs=True)
    nodes: dict[fx.Node, Node] = {}
    with Trace() as scratch:
        for source in graph.nodes:
            node = nodes[source] = Node(source)
            operands = (nodes[operand] for operand in source.all_input_nodes)
            node.inputs = [operand for operand in operands if isinstance(operand.example, Example)]
            # Whatever goes wrong with a node, PyTorch still runs it.
            with contextlib.suppress(Exception):
                node.example = _describe(source.meta.get("example_value"), sizes)
                _examine(node, nodes, mode, scratch)
    return list(nodes.values())
