"""torch.compile(backend="vox") against eager PyTorch."""

import copy
import logging

import monai
import pytest
import torch
import torch.nn.functional as F
from helpers import python, random
from torch import nn
from torch.testing import assert_close


def tensor(*shape, seed=0, dtype=torch.float64):
    return torch.tensor(random(*shape, seed=seed), dtype=dtype, requires_grad=True)


def run(f, inputs):
    """Returns the results and the gradients of a fixed weighting of them."""
    torch.manual_seed(0)
    results = f(*inputs)
    results = list(results) if isinstance(results, tuple | list) else [results]
    variables = [*inputs, *(f.parameters() if isinstance(f, nn.Module) else [])]
    terms = [
        (y * tensor(*y.shape, seed=5).to(y).detach()).sum() for y in results if y.requires_grad
    ]
    gradients = terms and torch.autograd.grad(sum(terms), variables, allow_unused=True)
    return results, gradients, [(y.stride(), y.requires_grad) for y in results if 1 not in y.shape]


@pytest.fixture
def check(caplog):
    """Compares with eager PyTorch, and returns the regions that Vox has taken."""
    caplog.set_level(logging.INFO, "vox")

    def compare(f, *inputs, measure=False, **tolerances):
        torch._dynamo.reset()
        caplog.clear()
        compiled = torch.compile(copy.deepcopy(f), backend="vox", options={"measure": measure})
        assert_close(run(compiled, inputs), run(f, inputs), **tolerances)
        return [message for message in caplog.messages if message.startswith("taken")]

    return compare


def ssim(a, b):
    ma, mb = F.avg_pool3d(a, 3, 1), F.avg_pool3d(b, 3, 1)
    va, vb = F.avg_pool3d(a * a, 3, 1) - ma**2, F.avg_pool3d(b * b, 3, 1) - mb**2
    cov = F.avg_pool3d(a * b, 3, 1) - ma * mb
    return (
        (2 * ma * mb + 1e-4) * (2 * cov + 9e-4) / ((ma**2 + mb**2 + 1e-4) * (va + vb + 9e-4))
    ).mean()


def depthwise(x, w):
    y = F.conv3d(x, w.view(3, 1, 3, 1, 1), w[0], groups=3, padding=(1, 0, 1), stride=(2, 1, 2))
    return F.conv2d(y[0].transpose(0, 1), w.view(3, 1, 1, 3), groups=3, dilation=2)


def arithmetic(x):
    y = F.avg_pool2d(x, 2)
    z = torch.where(y > 0, y.relu() + y.clamp(-1, 1), 2 - y.sigmoid()).add(y, alpha=2)
    z = (
        torch.maximum(z, y.abs().rsqrt())
        + F.leaky_relu(y).erf()
        + y.masked_fill(y < 1, 3) * (y != 0)
    )
    return z.std(1) + z.var((1, 2), keepdim=True).mean() + z.amax(1) + z.min() + F.mse_loss(y, z)


def layouts(x):
    y = F.max_pool2d(x, 2)
    z = torch.cat([y[:, 1:].flip(2), y[:, 0, None].repeat(1, 2, 1, 1)], 1)
    return (
        torch.stack([z, z.expand(2, -1, -1, -1, -1).sum(0)], -1).permute(1, 0, 2, 4, 3).flatten(2)
    )


TAKEN = {
    "ssim": (ssim, (2, 1, 6, 7, 8), (2, 1, 6, 7, 8)),
    "avg_pool1d": (lambda x: F.avg_pool1d(x, 3, 2, 1, ceil_mode=True), (2, 3, 10)),
    "avg_pool2d": (lambda x: F.avg_pool2d(x, (3, 2), 2, 1, count_include_pad=False), (3, 7, 8)),
    "divisor": (lambda x: F.avg_pool3d(x, 3, 2, 1, divisor_override=5), (2, 5, 6, 7)),
    "adaptive": (lambda x: F.adaptive_avg_pool3d(x, (2, 3, None)), (1, 2, 4, 6, 3)),
    "max_pool1d": (lambda x: F.max_pool1d(x, 2, 1, 1, dilation=2), (2, 3, 9)),
    "max_pool3d": (lambda x: F.max_pool3d(x.relu(), 3, 2, 1, ceil_mode=True), (2, 2, 6, 7, 8)),
    "unfold": (lambda x: x.unfold(1, 3, 2).unfold(2, 2, 2).reshape(2, -1, 6), (2, 7, 6)),
    "F.unfold": (lambda x: F.unfold(x, (2, 3), (2, 1), 1, (1, 2)), (2, 3, 6, 7)),
    "F.fold": (lambda x: F.fold(x, (4, 5), 2, padding=(1, 0)), (2, 12, 20)),
    "diagonal": (lambda x: (x.diagonal(1, 2, 0) * 2, x[0].trace(), x.diag_embed(-1)), (3, 4, 5)),
    "conv1d": (lambda x, w: F.conv1d(x, w, stride=2, padding=2), (2, 1, 11), (1, 1, 4)),
    "depthwise": (depthwise, (2, 3, 5, 4, 9), (3, 3)),
    "two axes": (lambda x, w: F.conv2d(x, w, groups=2), (1, 2, 5, 6), (2, 1, 2, 3)),
    "pads": (
        lambda x: F.avg_pool2d(
            F.pad(
                F.pad(F.pad(x, (1, -1), value=2), (2, 1, 0, 3), "reflect"),
                (1, 0, 2, 2),
                "replicate",
            ),
            2,
        ),
        (2, 2, 5, 6),
    ),
    "arithmetic": (arithmetic, (2, 3, 6, 6)),
    "layouts": (layouts, (2, 3, 6, 4)),
    "detach": (lambda x, y: (F.avg_pool1d(x, 2) * F.avg_pool1d(y.detach(), 2)), (2, 4), (2, 4)),
}


@pytest.mark.parametrize("name", TAKEN)
def test_one_region_takes_it(name, check):
    f, *shapes = TAKEN[name]
    taken = check(f, *(tensor(*shape, seed=i) for i, shape in enumerate(shapes)))
    assert len(taken) == (3 if name == "diagonal" else 1)


@pytest.mark.parametrize(
    "f",
    [
        lambda x: F.max_pool2d(x, 2, return_indices=True),
        lambda x: F.conv2d(x, x[:, :, :2, :2]),
        lambda x: F.adaptive_avg_pool2d(x, 4),
        lambda x: F.avg_pool2d((x * 9).long(), 2),
        lambda x: x.diagonal(9) + 1,
        lambda x: (x * 2).sum(),
    ],
)
def test_the_rest_stays_with_pytorch(f, check):
    assert not check(f, tensor(2, 3, 6, 6))


def test_views_and_changes_in_place(check):
    def f(x):
        x = x.clone()
        y = F.avg_pool2d(x.detach(), 2) + 1
        x.mul_(2)
        z = F.avg_pool2d(x, 2) * y
        row, diagonal = z[0], x.diagonal()
        row.add_(1)
        with torch.no_grad():
            frozen = F.max_pool2d(z, 2)
        return z, row, diagonal, frozen

    assert len(check(f, tensor(2, 3, 8, 8))) == 3


def test_an_input_that_is_changed_before_the_backward_pass(check):
    def f(x):
        other = x.cos().sort().values * 1.5
        other = other.roll(1)
        y = F.avg_pool1d(x, 1) + other
        other[0] = 0
        return y, other

    assert not check(f, tensor(3, 4))


class Reversed(torch.autograd.Function):
    forward = staticmethod(lambda ctx, x: x * 1)
    backward = staticmethod(lambda ctx, g: -g)


@torch.compiler.allow_in_graph
def reverse_gradient(x):
    return Reversed.apply(x)


def test_gradients_of_the_users_own(check):
    assert len(check(lambda x: F.avg_pool1d(reverse_gradient(x.exp()), 2), tensor(2, 4))) == 1
    assert len(check(lambda x: F.avg_pool1d(Reversed.apply(x.exp()), 2), tensor(2, 4))) == 1


def test_channels_last_stays_so(check):
    x = tensor(2, 3, 4, 6, 6).detach().to(memory_format=torch.channels_last_3d).requires_grad_()
    assert check(lambda x: F.avg_pool3d(x, 2) + 1, x)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_half_precision(dtype, check):
    assert check(
        lambda x: F.avg_pool2d(x * 0.1, 2).tanh(),
        tensor(2, 3, 6, 6, dtype=dtype),
        atol=1e-2,
        rtol=0,
    )


def test_a_model_with_state_and_random_numbers(check):
    layers = [nn.Conv3d(2, 4, 3), nn.BatchNorm3d(4), nn.ReLU(True), nn.MaxPool3d(2), nn.Dropout()]
    model = nn.Sequential(*layers, nn.AvgPool3d(2), nn.Flatten(), nn.Linear(4, 2)).double()
    assert len(check(model, tensor(3, 2, 6, 6, 6))) == 2
    check(model, tensor(3, 2, 6, 6, 6), measure=True)


def test_autocast_checkpoints_and_graph_breaks(check):
    def f(x, w):
        with torch.autocast("cpu"):
            y = F.conv1d(x, w)
        if y.sum() > -1e9:
            y = F.avg_pool1d(y.float(), 2)
        return torch.utils.checkpoint.checkpoint(F.max_pool1d, y, 2, use_reentrant=False)

    assert check(f, tensor(2, 1, 12, dtype=torch.float32), tensor(1, 1, 3, dtype=torch.float32))


def test_new_sizes_double_backward_and_inference(caplog):
    caplog.set_level(logging.INFO, "vox")
    torch._dynamo.reset()

    def f(a, b):
        return ssim(a, b) * a.shape[2] + F.avg_pool3d(a, (a.shape[2] // 2, 1, 1)).sum()

    compiled = torch.compile(f, backend="vox", fullgraph=True, options={"measure": False})
    for depth in (4, 5, 6):
        a, b = tensor(2, 2, depth, 4, 4), tensor(2, 2, depth, 4, 4, seed=1)
        assert_close(compiled(a, b), f(a, b))
    assert len(caplog.messages) == 3
    assert torch.autograd.gradgradcheck(compiled, (a, b), fast_mode=True)
    with torch.inference_mode():
        assert_close(compiled(a, b), f(a, b))
    assert all(message.startswith("taken") for message in caplog.messages)


def test_timing_takes_ssim(check):
    a, b = (tensor(1, 1, 48, 48, 48, seed=seed) for seed in range(2))
    assert len(check(ssim, a, b, measure=True)) == 1


@pytest.mark.parametrize(
    "theirs, ours, is_taken", [(1e-3, 8e-4, True), (1e-3, 9.5e-4, False), (1e-5, 1e-6, False)]
)
def test_a_region_must_win_clearly_and_not_be_tiny(theirs, ours, is_taken, check, monkeypatch):
    def time_once(run, inputs, cotangents):
        return theirs if isinstance(run, torch.fx.GraphModule) else ours

    monkeypatch.setattr("vox._torch.timing._time_once", time_once)
    assert len(check(lambda x: F.avg_pool1d(x, 2), tensor(1, 4), measure=True)) == is_taken


def test_a_region_that_fails_its_trial_stays_with_pytorch(check, monkeypatch):
    def run_out_of_memory(*args):
        raise MemoryError

    monkeypatch.setattr("vox._native.run", run_out_of_memory)
    assert not check(lambda x: F.avg_pool1d(x, 2), tensor(2, 4))


def test_the_entry_point_needs_no_import():
    script = """
        import torch
        pool = torch.compile(torch.nn.AvgPool3d(2), backend="vox")
        print(pool(torch.ones(1, 1, 64, 64, 64)).mean().item())
    """
    assert python(script) == "1.0\n"


def test_monai(check):
    a, b = (tensor(1, 1, 16, 16, 16, seed=seed, dtype=torch.float32) for seed in range(2))
    tolerances = {"atol": 1e-4, "rtol": 1e-3}
    assert check(monai.losses.LocalNormalizedCrossCorrelationLoss(3, 5), a, b, **tolerances)
    assert check(monai.losses.SSIMLoss(3, win_size=5), a, b, **tolerances)
    unet = monai.networks.nets.BasicUNet(3, features=(2,) * 6).double()
    assert check(unet, tensor(1, 1, 32, 16, 16))
