"""The stretches of a graph that Vox could run as one program each.

A region runs at one point of the graph, so no other node may stand between two of its nodes. In

    a = avg_pool3d(x); b = conv3d(a); c = a * b

the convolution stays with PyTorch and needs `a`. That ends the region of `a`, and `c` starts
another. Had the convolution taken `x`, it would have run first, and `a` and `c` after it as one
region.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from torch import Tensor, fx

from .._derive import find_order
from .._tracing import Trace, Tracer, record
from . import autograd
from .nodes import Node


class Region:
    """Nodes that Vox can compute, with the tensors that they take from and give to the rest."""

    def __init__(self, nodes: list[Node]) -> None:
        """The nodes are in order."""
        self.nodes = nodes
        # A node is needed if it has a user outside.
        inside = {node.source for node in nodes}
        needed = {node for node in nodes if not inside.issuperset(node.source.users)}
        # PyTorch makes a view that is used outside, so that it shares memory with its base.
        self.views: list[Node] = []
        for node in reversed(nodes):
            if node in needed and node.is_view:
                self.views.insert(0, node)
                needed.update(node.inputs)
        self.outputs = [node for node in nodes if node in needed and not node.is_view]
        self.computed = self._find_sources(lambda node: True)
        operands = (operand for node in self.computed for operand in node.inputs)
        self.inputs = list(dict.fromkeys(x for x in operands if x.source not in inside))

    def _find_sources(self, passes: Callable[[Node], bool]) -> list[Node]:
        """Returns the nodes that lead to an output through those that pass."""
        found = set(filter(passes, self.outputs))
        for node in reversed(self.nodes):
            if node in found:
                found.update(filter(passes, node.inputs))
        return [node for node in self.nodes if node in found]

    def __str__(self) -> str:
        return ", ".join(node.source.name for node in self.computed)

    @property
    def requires_grad(self) -> bool:
        return any(node.example.requires_grad for node in self.outputs)

    def build_eager(self, constants: dict[fx.Node, Any]) -> Callable[..., Sequence[Tensor]]:
        """Returns PyTorch's own function from the inputs to the outputs."""
        graph = fx.Graph()
        values = constants | {x.source: graph.placeholder(x.source.name) for x in self.inputs}
        for node in self.computed:
            values[node.source] = graph.node_copy(node.source, values.__getitem__)
        graph.output([values[node.source] for node in self.outputs])
        module: Callable[..., Sequence[Tensor]] = fx.GraphModule({}, graph)
        return module

    def build(self) -> Callable[..., Sequence[Tensor]]:
        """Returns the same as a program of Vox's, whose results have the same strides."""
        orders = [find_order(x.example.shape, x.example.strides) for x in self.outputs]

        def compute(trace: Trace, arguments: list[Tracer]) -> list[Tracer]:
            values = dict(zip(self.inputs, arguments))
            for node in self.computed:
                values[node] = node.replay([values[operand] for operand in node.inputs])
            results = [values[node] for node in self.outputs]
            return [x.transpose(order) if order else x for x, order in zip(results, orders)]

        program = record([node.example.type for node in self.inputs], compute)
        # What PyTorch gives no gradient must not get one of zeros.
        differentiable = self._find_sources(lambda node: node.example.requires_grad)
        reached = {operand for node in differentiable for operand in node.inputs}
        cut_inputs = [x.example.requires_grad and x not in reached for x in self.inputs]
        cut_outputs = [self.requires_grad and not x.example.requires_grad for x in self.outputs]
        inverses = [order and tuple(map(int, np.argsort(order))) for order in orders]

        def vox_region(*tensors: Tensor) -> Sequence[Tensor]:
            results = autograd.call(
                program, [x.detach() if c else x for x, c in zip(tensors, cut_inputs)]
            )
            results = [x.contiguous() for x in results]
            results = [x.permute(order) if order else x for x, order in zip(results, inverses)]
            return [x.detach() if is_cut else x for x, is_cut in zip(results, cut_outputs)]

        return vox_region


def partition(nodes: Sequence[Node]) -> Iterator[Node | Region]:
    """Yields the graph in an order that it can run in.

    The nodes that stay with PyTorch keep their order. A region grows until one of those needs a
    value of it, or might change what it reads.
    """
    place = {node: i for i, node in enumerate(nodes)}
    by_source = {node.source: node for node in nodes}
    growing: dict[Node, list[Node]] = {}

    def find_groups(members: Sequence[Node]) -> list[list[Node]]:
        return list({id(growing[x]): growing[x] for x in members if x in growing}.values())

    for node in nodes:
        operands = [by_source[source] for source in node.source.all_input_nodes]
        if node.is_supported:
            group, *others = sorted(find_groups(operands), key=len, reverse=True) or [[]]
            added = [member for other in others for member in other] + [node]
            group += added
            growing.update(dict.fromkeys(added, group))
            continue
        for group in find_groups(operands if node.is_pure else list(growing)):
            for member in group:
                del growing[member]
            yield Region(sorted(group, key=place.__getitem__))
        yield node
