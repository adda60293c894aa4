"""torch.compile(model, backend="vox").

The back end gets Dynamo's graph, before autograd has seen it, and goes through three steps:

1. `nodes` finds which nodes Vox can compute.
2. `regions` groups those into regions, each of which could be one program.
3. Here, each region with a window is compiled, and timed beside PyTorch's own code for it.

A region that wins becomes one differentiable call in the graph, whose backward pass is fused too.
The rest of the graph runs as it would have eagerly. So its gradients, random numbers and views stay
PyTorch's own.
"""

import logging
import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import fx

from . import timing
from .nodes import Example, Node, analyze
from .regions import Region, partition

# A region is compiled for its sizes. A graph that sees more than these many leaves the rest eager.
MAX_SHAPES = 8
# A call of Vox takes about this long, so a quicker region isn't compiled.
MIN_SECONDS = 20e-6
# Vox's time must be below this share of PyTorch's.
MAX_SHARE = 0.9

_log = logging.getLogger("vox")


def _try_out(region: Region, nodes: Sequence[Node], measures: bool) -> timing.Run | None:
    inputs = timing.make_inputs([node.example for node in region.inputs])
    eager = region.build_eager({x.source: x.example for x in nodes if isinstance(x.example, int)})
    if measures and timing.is_quicker(eager, inputs, MIN_SECONDS):
        _log.info("left to PyTorch, since it is tiny: %s", region)
        return None
    ours = region.build()
    # This compiles it, forward and backward.
    timing.measure([ours], inputs, rounds=1)
    if not measures:
        _log.info("taken: %s", region)
        return ours
    theirs_ms, our_ms = (1e3 * seconds for seconds in timing.measure([eager, ours], inputs))
    wins = our_ms < MAX_SHARE * theirs_ms
    verdict = "taken" if wins else "left to PyTorch"
    _log.info("%s, at %.3g ms against %.3g: %s", verdict, our_ms, theirs_ms, region)
    return ours if wins else None


def _choose(region: Region, nodes: Sequence[Node], measures: bool) -> timing.Run | None:
    """Returns Vox's function for the region, if that is the one to use."""
    if not any(node.has_window for node in region.computed):
        return None
    # Vox's backward pass computes from the inputs again, where PyTorch's might have kept a result.
    # So the inputs must not change in between.
    later = nodes[nodes.index(region.nodes[0]) :]
    changed = [x for node in later if node.mutates for x in (node, *node.inputs[:1])]
    written = {x.example.storage for x in changed if isinstance(x.example, Example)}
    if region.requires_grad and any(x.example.storage in written for x in region.inputs):
        _log.info("left to PyTorch, since an input is changed later: %s", region)
        return None

    try:
        return _try_out(region, nodes, measures)
    except (MemoryError, RuntimeError, TypeError, ValueError) as error:
        _log.info("left to PyTorch, since its trial failed: %s: %s", region, error)
        return None


def _rewrite(module: fx.GraphModule, args: Sequence[Any], measures: bool) -> Callable[..., Any]:
    nodes = analyze(module.graph, args)
    graph = fx.Graph()
    values: dict[fx.Node, fx.Node] = {}
    is_changed = False
    for part in partition(nodes):
        kept = [part] if isinstance(part, Node) else part.nodes
        if isinstance(part, Region) and (run := _choose(part, nodes, measures)):
            call = graph.call_function(run, tuple(values[x.source] for x in part.inputs))
            for i, output in enumerate(part.outputs):
                values[output.source] = graph.call_function(operator.getitem, (call, i))
            kept, is_changed = part.views, True
        for node in kept:
            values[node.source] = graph.node_copy(node.source, values.__getitem__)
    forward: Callable[..., Any] = (fx.GraphModule(module, graph) if is_changed else module).forward
    return forward


def compile_graph(
    module: fx.GraphModule,
    example_inputs: Sequence[Any],
    *,
    options: dict[str, Any] | None = None,
    mode: str | None = None,
) -> Callable[..., Any]:
    """The back end. With options={"measure": False}, it takes every region that has a window."""
    options = dict(options or {})
    # Otherwise the choice, and so the rounding, could differ from run to run.
    measures = options.pop("measure", not torch.are_deterministic_algorithms_enabled())
    if options:
        raise ValueError(f"the only option is 'measure', but got {', '.join(map(repr, options))}")

    def rewrite(args: Sequence[Any]) -> Callable[..., Any]:
        # Activation checkpointing counts the tensors that are saved, through hooks like these. The
        # trial runs must not be counted, so they get hooks that do nothing.
        with torch.autograd.graph.saved_tensors_hooks(lambda x: x, lambda x: x):
            return _rewrite(module, args, measures)

    places = [i for i, x in enumerate(example_inputs) if isinstance(x, torch.SymInt)]
    if not places:
        return rewrite(example_inputs)
    by_sizes: dict[tuple[int, ...], Callable[..., Any]] = {}

    def run(*args: Any) -> Any:
        sizes = tuple([args[i] for i in places])
        if sizes not in by_sizes and len(by_sizes) < MAX_SHAPES:
            by_sizes[sizes] = rewrite(args)
        return by_sizes.get(sizes, module.forward)(*args)

    return run
