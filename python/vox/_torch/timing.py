"""Whether Vox or PyTorch runs a region faster, on the machine at hand."""

import time
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from .nodes import Example

Run = Callable[..., Sequence[Tensor]]

_ROUNDS = 7
# If the first takes this long, and far longer than the last, one round is enough.
_ENOUGH_SECONDS = 0.3


def make_inputs(examples: Sequence[Example]) -> list[Tensor]:
    """Returns random tensors like `examples`, without touching PyTorch's global generator.

    Their elements lie between 0.5 and 1.5, away from the denormals and NaNs that are slow.
    """
    generator = torch.Generator().manual_seed(0)
    tensors = []
    for shape, strides, dtype, device, requires_grad, _ in examples:
        span = 1 + sum(max(size - 1, 0) * stride for size, stride in zip(shape, strides))
        memory = (torch.rand(span, generator=generator, device="cpu") + 0.5).to(device, dtype)
        tensors.append(memory.as_strided(shape, strides).requires_grad_(requires_grad))
    return tensors


def _time_once(run: Run, inputs: Sequence[Tensor], cotangents: dict[int, Tensor]) -> float:
    def read_clock() -> float:
        for device in {tensor.device for tensor in inputs if tensor.is_cuda}:
            torch.cuda.synchronize(device)
        return time.perf_counter()

    start = read_clock()
    outputs = {i: output for i, output in enumerate(run(*inputs)) if output.requires_grad}
    for i in outputs.keys() - cotangents.keys():
        cotangents[i] = torch.ones_like(outputs[i])
    if outputs:
        variables = [tensor for tensor in inputs if tensor.requires_grad]
        given = [cotangents[i] for i in outputs]
        torch.autograd.grad(list(outputs.values()), variables, given, allow_unused=True)
    return read_clock() - start


def measure(runs: Sequence[Run], inputs: Sequence[Tensor], rounds: int = _ROUNDS) -> list[float]:
    """Returns the best seconds of each, forward and backward, in interleaved rounds."""
    best = [float("inf")] * len(runs)
    cotangents: dict[int, Tensor] = {}
    for _ in range(rounds):
        best = [min(least, _time_once(run, inputs, cotangents)) for run, least in zip(runs, best)]
        if best[0] > max(_ENOUGH_SECONDS, 3 * best[-1]):
            break
    return best


def is_quicker(run: Run, inputs: Sequence[Tensor], seconds: float) -> bool:
    """Whether `run` takes less than `seconds`. What is far slower is run only once."""
    return measure([run], inputs, 1)[0] < _ENOUGH_SECONDS and measure([run], inputs)[0] < seconds
