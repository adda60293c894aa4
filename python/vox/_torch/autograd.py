"""A program as an operator of PyTorch's, with derivatives of any order and a rule for vmap.

The backward pass of a program is a call of its vjp, through this same module, so it can be
differentiated in turn. Each layer of PyTorch's costs microseconds, so `call` takes the shortest way
that is right: straight to `memory.run`, through `_Call` if a gradient is needed, or through
`_TransformedCall` and the operator `vox::call` if something traces or transforms the call.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from .. import _derive
from .._program import Program
from . import memory

# An operator's arguments can't be objects, so a traced graph names its programs.
_programs: dict[str, Program] = {}

_library = torch.library.Library("vox", "DEF")
_library.define("call(str program, Tensor[] arguments) -> Tensor[]")
_library.impl(
    "call",
    # A compiler relies on the strides that the fake results have.
    lambda key, x: [result.contiguous() for result in memory.run(_programs[key], x)],
    "CompositeExplicitAutograd",
)
torch.library.register_fake("vox::call", lambda key, x: memory.allocate_abstract(_programs[key], x))


def is_plain(tensors: Sequence[Tensor]) -> bool:
    """Whether the tensors are just their memory, and nothing traces or transforms this call."""
    for tensor in tensors:
        if type(tensor) is not Tensor and type(tensor) is not torch.nn.Parameter:
            return False
    return not (
        torch._C._are_functorch_transforms_active()
        or torch._C._len_torch_dispatch_stack()
        or torch._C._get_tracing_state()
    )


def needs_gradient(tensors: Sequence[Tensor]) -> bool:
    return torch.is_grad_enabled() and any([tensor.requires_grad for tensor in tensors])


def _dispatch(program: Program, tensors: Sequence[Tensor]) -> tuple[Tensor, ...]:
    if is_plain(tensors):
        return tuple(memory.run(program, tensors))
    _programs.setdefault(program.key, program)
    return tuple(torch.ops.vox.call(program.key, tensors))


def _save(ctx: Any, program: Program, tensors: Sequence[Tensor]) -> None:
    """A gradient computes again what it needs, so only the arguments are kept."""
    ctx.program = program
    ctx.save_for_backward(*tensors)
    ctx.set_materialize_grads(False)


def _pull_back(ctx: Any, needs: Sequence[bool], cotangents: Sequence[Tensor | None]) -> list[Any]:
    wrt = tuple(i for i, is_needed in enumerate(needs) if is_needed)
    given = {i: cotangent for i, cotangent in enumerate(cotangents) if cotangent is not None}
    gradients: Sequence[Tensor] = []
    if given and wrt:
        vjp = _derive.vjp(ctx.program, wrt, tuple(given))
        gradients = call(vjp, [*ctx.saved_tensors, *given.values()])
    return _derive.place(gradients, wrt, len(needs))


class _Call(torch.autograd.Function):
    """Serves `backward` alone. It is quicker to call than a function with `setup_context`."""

    @staticmethod
    def forward(ctx: Any, program: Program, *tensors: Tensor) -> tuple[Tensor, ...]:
        _save(ctx, program, tensors)
        return tuple(memory.run(program, tensors))

    @staticmethod
    def backward(ctx: Any, *cotangents: Tensor | None) -> tuple[Any, ...]:
        return None, *_pull_back(ctx, ctx.needs_input_grad[1:], cotangents)


class _TransformedCall(torch.autograd.Function):
    """Also serves forward derivatives, `torch.func` and tracing."""

    backward = staticmethod(_Call.backward)

    @staticmethod
    def forward(program: Program, *tensors: Tensor) -> tuple[Tensor, ...]:
        return _dispatch(program, tensors)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        _save(ctx, inputs[0], inputs[1:])
        ctx.save_for_forward(*inputs[1:])

    @staticmethod
    def jvp(ctx: Any, _: None, *tangents: Tensor | None) -> tuple[Tensor | None, ...]:
        program: Program = ctx.program
        given = {i: tangent for i, tangent in enumerate(tangents) if tangent is not None}
        pushed: Sequence[Tensor] = []
        if any(dtype.kind not in "biu" for _, dtype in program.results):
            pushed = call(_derive.jvp(program, tuple(given)), [*ctx.saved_tensors, *given.values()])
        return tuple(_derive.place(pushed, program.float_results, len(program.results)))

    @staticmethod
    def vmap(
        info: Any, dims: tuple[int | None, ...], program: Program, *tensors: Tensor
    ) -> tuple[tuple[Tensor, ...], tuple[int, ...]]:
        def split(tensor: Tensor, dim: int | None) -> Sequence[Tensor]:
            if dim is None:
                return [tensor] * max(info.batch_size, 1)
            # An empty batch still needs one call, for the shapes and the graph.
            return tensor.unbind(dim) or [tensor.sum(dim).to(tensor.dtype)]

        calls = [call(program, items) for items in zip(*map(split, tensors, dims[1:]))]
        results = tuple(torch.stack(items)[: info.batch_size] for items in zip(*calls))
        return results, (0,) * len(results)


# For graphs that hold the bare operator, such as an exported one.
torch.library.register_autograd(
    "vox::call",
    lambda ctx, cotangents: (None, _pull_back(ctx, ctx.needs_input_grad[1], cotangents)),
    setup_context=lambda ctx, inputs, output: _save(ctx, _programs[inputs[0]], inputs[1]),
)


def call(program: Program, tensors: Sequence[Tensor]) -> Sequence[Tensor]:
    results: Sequence[Tensor]
    if not is_plain(tensors) or forward_ad._current_level >= 0:
        results = _TransformedCall.apply(program, *tensors)
    elif needs_gradient(tensors):
        results = _Call.apply(program, *tensors)
    else:
        results = memory.run(program, tensors)
    return results
