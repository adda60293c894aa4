"""Ops and jitted functions on PyTorch's tensors."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
import vox
from helpers import ncc, python, random
from torch.autograd import forward_ad
from torch.testing import assert_close


def tensor(*shape, dtype=torch.float64, seed=0, requires_grad=False):
    return torch.tensor(random(*shape, seed=seed), dtype=dtype, requires_grad=requires_grad)


@vox.jit
def mixed(x, y):
    pooled = vox.avg_pool3d(x * y, 2, layout="NCDHW")
    return np.exp(pooled) * y.mean(), (x**3).sum(), x > 0


def mixed_in_torch(x, y):
    return F.avg_pool3d(x * y, 2).exp() * y.mean(), (x**3).sum(), x > 0


def pair(requires_grad=False):
    return tuple(tensor(1, 2, 2, 4, 2, seed=i, requires_grad=requires_grad) for i in range(2))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_tensors_in_and_out(dtype):
    x = tensor(2, 3, 6, 6, 6, dtype=dtype)
    expected = F.avg_pool3d(x.double(), 3, 2, 1).to(dtype)
    for stored in (x, x.to(memory_format=torch.channels_last_3d), torch._neg_view(-x)):
        assert_close(
            vox.avg_pool3d(stored, 3, 2, 1, layout="NCDHW", count_include_pad=True), expected
        )


def test_the_other_ops():
    x = tensor(4, 6, 6)
    assert_close(vox.fold_volume_patches(vox.extract_volume_patches(x, 2), x.shape, 2), x)
    assert_close(vox.matrix_set_diag(x, vox.matrix_diag_part(x, 1), 1), x)
    assert_close(vox.decode_raw(x.view(torch.uint8), torch.float64), x)
    assert_close(vox.correlate1d(x, [1, -1], 0), x[:-1] - x[1:])
    assert vox.max_pool3d(x.to("meta"), 2).shape == (2, 3, 3)


def test_a_large_result_is_a_tensor_like_any_other():
    x = torch.ones(64, 64, 64, requires_grad=True)
    y = vox.avg_pool3d(x, 1).mul_(2)
    y.sum().backward()
    assert x.grad.unique() == 2 and y.detach().share_memory_().unique() == 2


def test_out():
    x, out = tensor(4, 4, 4), torch.empty(2, 2, 2, dtype=torch.float64)
    for place in (out, out.permute(2, 1, 0)):
        version = place._version
        assert vox.avg_pool3d(x, 2, out=place) is place and place._version > version
        assert_close(place, F.avg_pool3d(x[None], 2)[0])


def test_first_and_second_derivatives():
    def f(x, y):
        return mixed(x / 3, y / 3)[:2]

    assert torch.autograd.gradcheck(f, pair(True), check_forward_ad=True)
    assert torch.autograd.gradgradcheck(f, pair(True), check_fwd_over_rev=True)


def test_gradients_of_ops():
    def f(x, weights):
        patches = vox.extract_volume_patches(vox.correlate1d(x, weights, 0), 2, 1)
        return vox.matrix_diag_part(vox.max_pool3d(vox.fold_volume_patches(patches, 3, 2, 1), 2, 1))

    inputs = tensor(4, 3, 3, requires_grad=True), tensor(2, requires_grad=True)
    assert torch.autograd.gradcheck(f, inputs) and torch.autograd.gradgradcheck(f, inputs)


@pytest.mark.parametrize(
    "transform",
    [
        lambda f: torch.func.grad(f, (0, 1)),
        lambda f: torch.func.jacfwd(f, 1),
        lambda f: torch.func.hessian(f),
        lambda f: lambda x, y: torch.func.jvp(f, (x, y), (y, x)),
        lambda f: lambda x, y: torch.vmap(f, (1, None))(torch.stack([x, y, -x], 1), y),
        lambda f: lambda x, y: torch.vmap(torch.func.grad(f))(
            torch.stack([x, y]), torch.stack([y, y])
        ),
        lambda f: lambda x, y: torch.func.grad(lambda v: torch.vmap(f)(v, v).sum())(x[None]),
        lambda f: lambda x, y: torch.autograd.functional.jvp(f, (x, y), (y, x)),
    ],
)
def test_transforms(transform):
    def loss(f):
        return lambda x, y: f(x, y)[0].sum() * f(x, y)[1]

    assert_close(transform(loss(mixed))(*pair()), transform(loss(mixed_in_torch))(*pair()))


def test_vmap_over_nothing():
    assert torch.vmap(lambda x: vox.avg_pool3d(x, 2))(torch.ones(0, 4, 4, 4)).shape == (0, 2, 2, 2)


def test_forward_mode_without_requires_grad():
    x, y = pair()
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(x, y)
        got, expected = (forward_ad.unpack_dual(f(dual, y)[0]) for f in (mixed, mixed_in_torch))
    assert_close(got, expected)


@pytest.mark.parametrize("backend", ["inductor", "vox"])
def test_torch_compile_around_them(backend):
    def f(x, y, size):
        z = vox.max_pool3d(x.sin(), [1, size, 1], layout="NCDHW")
        return mixed(x, y=y)[0].sum() + vox.correlate1d(z, np.array([1.0, 2]), 1).sum()

    torch._dynamo.reset()
    compiled = torch.compile(f, fullgraph=True, backend=backend)
    for shape, size in [((1, 2, 2, 4, 2), 2), ((2, 3, 4, 6, 2), 3)]:
        x, y = (tensor(*shape, seed=i, requires_grad=True) for i in range(2))
        got, expected = compiled(x, y, size), f(x, y, size)
        assert_close(
            [got, torch.autograd.grad(got, (x, y))],
            [expected, torch.autograd.grad(expected, (x, y))],
        )


def test_one_graph_serves_all_sizes():
    nested = vox.jit(lambda x: {"pad": np.pad(x, 1)[1:], "none": None}, dynamic=True)

    def f(x):
        y = vox.avg_pool3d(nested(x)["pad"], 3, 2, 1, ceil_mode=True).sin()
        return vox.matrix_diag_part(vox.extract_volume_patches(y, 2, 1, "SAME")[..., 0])

    torch._dynamo.reset()
    compiled = torch.compile(f, fullgraph=True, backend="aot_eager")
    for size in range(4, 20):
        x = tensor(size, 5, 6, requires_grad=True)
        got, expected = compiled(x), f(x)
        assert_close(got, expected)
        assert_close(*(torch.autograd.grad(y.sum(), x) for y in (got, expected)))


def test_an_exported_module_keeps_its_gradient():
    class Model(torch.nn.Module):
        def forward(self, x, y):
            return mixed(x, y)[0].sum()

    inputs = pair(True)
    exported = torch.export.export(Model(), inputs).module()
    assert_close(*(torch.autograd.grad(f(*inputs), inputs) for f in (exported, Model())))


def test_what_is_not_supported_raises():
    x = tensor(2, 2, 2, requires_grad=True)
    z = torch.ones(2, dtype=torch.complex64, requires_grad=True)
    for call, message in [
        (lambda: vox.jit(lambda y: y * x)(x.detach()), "closes over a tensor"),
        (lambda: vox.jit(abs)(z).sum().backward(), "complex64"),
        (lambda: vox.jit(lambda x: x * 1j)(x).abs().sum().backward(), "complex128"),
        (lambda: vox.avg_pool3d(x, 2, out=torch.empty(1, 1, 1)), "out= has no gradient"),
        (lambda: vox.avg_pool3d(x.detach().to(torch.float8_e5m2), 2), "float8_e5m2"),
        (lambda: vox.jit(torch.exp)(x), "exp"),
        (lambda: [vox.avg_pool3d(y, 2) for y in (x, x.to_sparse())], "sparse"),
    ]:
        with pytest.raises(TypeError, match=message):
            call()


class Pairs(torch.utils.data.Dataset):
    def __init__(self):
        self.slope = vox.grad(ncc)

    def __len__(self):
        return 4

    def __getitem__(self, i):
        a, b = (tensor(48, 48, 48, dtype=torch.float32, seed=seed) for seed in (i, 9))
        return self.slope(a, b), vox.max_pool3d(a, 2 + i % 2)[:16, :16, :16]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_data_loader_workers(method):
    data = Pairs()
    data[0]
    loader = torch.utils.data.DataLoader(
        data, None, num_workers=2, multiprocessing_context=method, timeout=120
    )
    assert_close(list(loader), [list(data[i]) for i in range(4)], rtol=0, atol=0)


def test_a_fork_after_pytorch_has_started_its_threads():
    script = """
        import multiprocessing, torch, vox
        x = torch.rand(128, 128, 128).exp()
        def work():
            print(*vox.avg_pool3d(x, 3, 1).shape)
        child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
        child.start()
        child.join(60)
    """
    assert python(script) == "126 126 126\n"
