"""Reading an array a second time.

Dask computes each chunk once, and keeps it until its last use. In `x - x.mean()`, that use comes
after the mean, so it would keep all of `x`. The second sweep therefore reads from copies of the
tasks that make `x`, under new keys. Those are made to wait for the mean, or Dask would run them
early and keep their results too.
"""

from collections.abc import Sequence
from typing import Any

import dask.array as da
from dask._task_spec import convert_legacy_graph
from dask.base import clone_key, tokenize
from dask.graph_manipulation import checkpoint
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Task, TaskRef

# What the name of a total starts with. Those of earlier calls are small, and aren't computed again.
TOTAL = "vox-total"


def is_total(layer: object) -> bool:
    return str(layer).startswith(TOTAL)


def _get_second(_: None, value: Any) -> Any:
    return value


def read_again(array: da.Array, totals: Sequence[da.Array]) -> da.Array:
    """Returns `array`, from copies of its tasks that start when `totals` are done."""
    graph, gate = array.dask, checkpoint(*totals)
    seed = tokenize(array.name, gate.key)
    # Collect the layers that the array is made from, as far back as any total.
    pending, layers = [array.name], {}
    for name in pending:
        if name not in layers:
            layers[name] = graph.layers[name]
            pending += [] if is_total(name) else graph.dependencies[name]

    nodes = convert_legacy_graph(
        {
            key: node
            for name, layer in layers.items()
            if not is_total(name)
            for key, node in layer.items()
        },
        {key for layer in layers.values() for key in layer},
    )
    # Data stays as it is, whether it is in the graph or on a cluster.
    copied = {
        key: clone_key(key, seed)
        for key, node in nodes.items()
        if isinstance(node, Task) or (node.dependencies - {key}) & nodes.keys()
    }
    keys = da.core.flatten(array.__dask_keys__())
    if not all(key in copied for key in keys):
        return array

    # A copy that depends on no other copy starts a chain, and gets the gate as a dependency.
    tasks, opened = {}, TaskRef(gate.key)
    for old, new in copied.items():
        task = nodes[old].substitute(copied, key=new)
        is_first = task.dependencies == nodes[old].dependencies
        tasks[new] = Task(new, _get_second, opened, task) if is_first else task
    name = clone_key(array.name, seed)
    shared = {name for name, layer in layers.items() if not all(key in copied for key in layer)}
    both = HighLevelGraph.merge(graph, gate.dask)
    merged = HighLevelGraph(
        {**both.layers, name: tasks},
        {**both.dependencies, name: {*shared, *gate.__dask_layers__()}},
    )
    return da.Array(merged, name, array.chunks, meta=array)
