"""Arrays whose axes are permuted in memory give the same results, in the same order of axes."""

import os

import numpy as np
import pytest
import vox
from generator import Program
from helpers import ncc, random, same
from test_numpy import PROGRAMS

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def stored(x, order):
    return np.ascontiguousarray(x.transpose(order)).transpose(np.argsort(order))


@pytest.mark.parametrize("order, dynamic", [((2, 1, 0), False), ((1, 2, 0), True)])
@pytest.mark.parametrize("name", PROGRAMS)
def test_numpy(name, order, dynamic):
    x = random(2, 3, 4)
    same(vox.jit(PROGRAMS[name], dynamic=dynamic)(stored(x, order)), PROGRAMS[name](x))


@pytest.mark.parametrize(
    "order", [(4, 3, 2, 1, 0), (0, 4, 1, 2, 3), (0, 2, 3, 1, 4), (1, 0, 2, 4, 3)]
)
def test_ops_and_their_gradients(order):
    def f(x):
        means = vox.avg_pool3d(
            x, (3, 2, 1), (1, 2, 1), [(1, 0), (0, 1), (0, 0)], dilations=(1, 2, 1)
        )
        peaks = vox.max_pool3d(np.pad(x, 1, "edge"), (1, 2, 3), 2, "SAME", layout="NCDHW")
        return means, peaks, vox.correlate1d(x, [1, 2], 2), vox.extract_volume_patches(x, 2)

    x = random(2, 5, 6, 7, 3).round()
    for g in (vox.jit(f), vox.grad(lambda x: sum((y * y).sum() for y in f(x)))):
        same(g(stored(x, order)), g(x))


def test_results_keep_the_order():
    a, b = (np.asfortranarray(random(20, 30, 40, seed=seed)) for seed in range(2))
    assert vox.avg_pool3d(a, 2).flags.f_contiguous
    slope = vox.grad(ncc)(a, b)
    assert slope.flags.f_contiguous
    same(slope, vox.grad(ncc)(a.copy(), b))
    for out in (np.empty((10, 15, 20), "f4", order) for order in "CF"):
        same(vox.avg_pool3d(a, 2, out=out), vox.avg_pool3d(a.copy(), 2))


@pytest.mark.parametrize("seed", range(int(os.environ.get("VOX_SEEDS", 20))))
def test_generated_programs(seed):
    program, shuffle = Program(seed), np.random.default_rng(seed).permutation

    def prepare(x):
        if isinstance(x, np.ndarray):
            return stored(x, shuffle(x.ndim)) if x.ndim else x
        return np.array(x.items, object).reshape(x.shape)

    results = vox.load(program.text)(*map(prepare, program.arguments))
    program.check([x.copy() for x in (results if isinstance(results, tuple) else [results])])
