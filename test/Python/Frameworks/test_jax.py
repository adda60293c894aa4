"""Ops and jitted functions on JAX's arrays."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import vox
from helpers import python, random, same


@vox.jit
def mixed(x, y):
    return np.exp(vox.avg_pool3d(x * y, 2) / 9) * y.mean(), (x**3).sum(), x > 0


def mixed_in_jax(x, y):
    pooled = (x * y).reshape(1, 2, 2, 2, 1, 2).mean((1, 3, 5))
    return jnp.exp(pooled / 9) * y.mean(), (x**3).sum(), x > 0


X, Y = (jnp.asarray(random(2, 4, 2, seed=seed)) for seed in range(2))


@pytest.mark.parametrize("dtype", [jnp.float32, jnp.bfloat16, jnp.int16])
def test_arrays_in_and_out(dtype):
    def f(x):
        patches = vox.extract_volume_patches(vox.max_pool3d(x, 2, 1), 2)
        return vox.matrix_diag_part(vox.fold_volume_patches(patches, (4, 4, 6), 2))

    x = random(5, 5, 7, dtype=dtype)
    for got in (f(jnp.asarray(x)), jax.jit(f)(x)):
        assert isinstance(got, jax.Array)
        same(got, f(x), 0)


@pytest.mark.parametrize(
    "transform",
    [
        jax.jit,
        lambda f: jax.grad(f, (0, 1)),
        lambda f: jax.jit(jax.value_and_grad(jax.checkpoint(f))),
        lambda f: jax.hessian(f, 1),
        lambda f: jax.jacrev(jax.grad(f)),
        lambda f: jax.jacrev(jax.jacfwd(f)),
        lambda f: lambda x, y: jax.jvp(f, (x, y), (y, x)),
        lambda f: lambda x, y: jax.vmap(f, (1, None))(jnp.stack([x, y, -x], 1), y),
        lambda f: lambda x, y: jax.vmap(jax.grad(f))(jnp.stack([x, y]), jnp.stack([y, y])),
        lambda f: lambda x, y: jax.grad(lambda v: jax.vmap(f)(v, v).sum())(x[None]),
        lambda f: lambda x, y: jax.lax.scan(
            lambda v, _: (v - jax.grad(f)(v, y) / 99, 0), x, length=2
        )[0],
    ],
)
def test_transforms(transform):
    def loss(f):
        return lambda x, y: f(x, y)[0].sum() * f(x, y)[1]

    same(transform(loss(mixed))(X, Y), transform(loss(mixed_in_jax))(X, Y), 1e-4)


def test_the_gradient_of_an_op():
    slope = jax.jit(jax.grad(lambda w: vox.correlate1d(X, w, 1).sum()))(jnp.ones(2))
    same(slope, jnp.stack([X[:, :-1].sum(), X[:, 1:].sum()]))


def test_wide_types_follow_jax():
    f, x = vox.jit(lambda x, w: x.mean() * w), jnp.arange(3, dtype=jnp.uint8)
    same(f(x, np.float64([1, 2])), np.float32([1, 2]))
    with jax.enable_x64():
        same(f(x, np.float64([1, 2])), np.float64([1, 2]))


def test_errors():
    for call, kind, message in [
        (lambda: jax.jit(lambda x: vox.avg_pool3d(x, 5, 1))(X), ValueError, "spans 5"),
        (lambda: vox.avg_pool3d(X, 2, out=X), TypeError, "out="),
        (
            lambda: jax.grad(lambda x: vox.jit(lambda y: y * x)(Y).sum())(X),
            TypeError,
            "closes over",
        ),
        (
            lambda: jax.grad(lambda x: abs(vox.jit(lambda y: y * 1j)(x)).sum())(X),
            TypeError,
            "complex",
        ),
    ]:
        with pytest.raises(kind, match=message):
            call()


def test_jax_may_cache_its_compilations_on_disk(tmp_path):
    script = """
        import sys, jax, vox
        jax.config.update("jax_compilation_cache_dir", sys.argv[1])
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
        x = jax.numpy.arange(8.0).reshape(2, 2, 2)
        for name in sys.argv[2:]:
            print(getattr(vox, name)(x, 2).item())
    """
    assert python(script, tmp_path, "avg_pool3d", "max_pool3d").split() == ["3.5", "7.0"]
    assert any(tmp_path.iterdir())
    assert python(script, tmp_path, "max_pool3d", "avg_pool3d").split() == ["7.0", "3.5"]
