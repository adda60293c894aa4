"""Times torch.compile(backend="vox") beside eager PyTorch and Inductor, forward and backward."""

import functools
import logging
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from statistics import median
from typing import Any

import monai
import torch
import torch.nn.functional as F
from python_calls import compare, interleave, print_head, print_row
from report import format_ratio, format_time
from torch import Tensor, nn

Model = Callable[..., Tensor]


def ssim(blur: Model, x: Tensor, y: Tensor) -> Tensor:
    a, b = blur(x), blur(y)
    aa, bb, ab = blur(x * x) - a * a, blur(y * y) - b * b, blur(x * y) - a * b
    return (
        (2 * a * b + 1e-4) * (2 * ab + 9e-4) / ((a * a + b * b + 1e-4) * (aa + bb + 9e-4))
    ).mean()


def pool(x: Tensor) -> Tensor:
    return F.avg_pool3d(x, 7, 1)


def pool_by_axes(x: Tensor) -> Tensor:
    for size in ((7, 1, 1), (1, 7, 1), (1, 1, 7)):
        x = F.avg_pool3d(x, size, 1)
    return x


def filter_by_axes(taps: Tensor, x: Tensor) -> Tensor:
    return F.conv2d(F.conv2d(x, taps, groups=3), taps.transpose(2, 3), groups=3)


def list_models() -> Iterator[tuple[str, Model, Sequence[tuple[int, ...]]]]:
    volume, small = (1, 1, 96, 128, 128), (1, 1, 64, 64, 64)
    yield "SSIM with `F.avg_pool3d`", functools.partial(ssim, pool), [volume] * 2
    yield "The same, an axis at a time", functools.partial(ssim, pool_by_axes), [volume] * 2
    taps = torch.softmax(-(torch.arange(-5.0, 6) ** 2) / 4.5, 0).repeat(3, 1, 1, 1)
    blur = functools.partial(filter_by_axes, taps)
    yield "2-D SSIM with depthwise filters", functools.partial(ssim, blur), [(4, 3, 256, 256)] * 2
    yield (
        "MONAI's local NCC loss",
        monai.losses.LocalNormalizedCrossCorrelationLoss(3, 9),
        [small] * 2,
    )
    yield "MONAI's SSIM loss", monai.losses.SSIMLoss(3), [small] * 2
    yield "MONAI's DenseNet121", monai.networks.nets.DenseNet121(3, 1, 2), [(2, *small[1:])]
    layers = [nn.Conv2d(1, 8, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(1352, 10)]
    yield "A small CNN", nn.Sequential(*layers), [(32, 1, 28, 28)]
    yield "One linear layer", nn.Linear(8, 8), [(8, 8)]


def step(model: Model, inputs: Sequence[Tensor]) -> Any:
    value = model(*inputs).sum()
    weights = list(model.parameters()) if isinstance(model, nn.Module) else []
    return value, torch.autograd.grad(value, [*inputs, *weights])


class Verdicts(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.taken: list[bool] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.taken.append(record.getMessage().startswith("taken"))


def time_model(name: str, model: Model, shapes: Sequence[tuple[int, ...]]) -> None:
    torch.compiler.reset()
    torch.manual_seed(0)
    inputs = [torch.rand(shape, requires_grad=True) for shape in shapes]
    ways = {"eager": model, **{b: torch.compile(model, backend=b) for b in ("inductor", "vox")}}
    calls: dict[str, Callable[[], Any]] = {
        k: functools.partial(step, v, inputs) for k, v in ways.items()
    }
    verdicts = Verdicts()
    logging.getLogger("vox").handlers = [verdicts]
    (value, gradients), (our_value, our_gradients) = calls["eager"](), calls["vox"]()
    for ours, theirs in ((our_value, value), (our_gradients[0], gradients[0])):
        assert (ours - theirs).norm() <= 1e-2 * theirs.norm(), f"{name} is wrong"
    rounds = interleave(calls)
    times = (format_time(median(own)) for own in rounds.values())
    leads = (format_ratio(compare(rounds, peer, "vox")) for peer in ("eager", "inductor"))
    print_row(name, *times, *leads, f"{sum(verdicts.taken)} of {len(verdicts.taken)}")


if __name__ == "__main__":
    logging.getLogger("vox").setLevel(logging.INFO)
    print_head(
        "Milliseconds", "Eager", "Inductor", "Vox", "Over eager", "Over Inductor", "Regions taken"
    )
    for entry in list_models():
        if re.search("".join(sys.argv[1:]), entry[0]):
            time_model(*entry)
