"""jit, grad and load."""

import collections
import pickle
import subprocess

import numpy as np
import pytest
import reference
import vox
from helpers import BIN, ROOT, ncc, random, same

SMOOTH = ROOT / "docs/examples/smooth.mlir"
Pair = collections.namedtuple("Pair", "first second")


def differences(f, x, step=1e-6):
    def slope(index):
        nudge = np.zeros_like(x)
        nudge[index] = step
        return (f(x + nudge) - f(x - nudge)) / (2 * step)

    return np.reshape([slope(index) for index in np.ndindex(x.shape)], x.shape)


def test_nested_arguments_and_results():
    @vox.jit
    def f(pair, *, scales):
        total = pair.first + pair.second[0]
        return {"sum": Pair(total * scales["a"], None), "rest": [pair.first, "name", 3]}

    x, y = random(3), random(3, seed=1)
    result = f(Pair(x, [y]), scales={"a": 2})
    same(result["sum"].first, (x + y) * 2)
    assert result["sum"].second is None and result["rest"][1:] == ["name", 3]
    assert not np.shares_memory(result["rest"][0], x)


def test_what_is_traced_again(compilations):
    f, x = vox.jit(lambda x, c: x * c), np.arange(3, dtype=np.int32)
    for constant in (1, 1.0, True, 0.0, -0.0, float("nan"), float("nan"), 1):
        same(np.signbit(f(x, constant)), np.signbit(x * constant))
    assert len(compilations) == 6
    for scalar in (np.float32(2), np.float32(3)):
        same(f(x, scalar), x * scalar)
    f(x[:2], 1)
    assert len(compilations) == 8


def test_no_arrays_in_or_out():
    same(vox.jit(lambda: np.arange(3) * 2)(), np.array([0, 2, 4]))
    assert vox.jit(lambda x: None)(random(2)) is None


def test_a_method():
    class Scale:
        weights = np.float32([1, 2])

        @vox.jit
        def apply(self, x):
            return x * self.weights

    same(Scale().apply(np.float32([3, 4])), np.float32([3, 8]))


def test_one_dynamic_compilation_serves_all_sizes(compilations):
    f = vox.jit(ncc, dynamic=True)
    inputs = [(random(*s), random(*s, seed=1)) for s in [(4, 5, 6), (1, 9, 3), (7, 7, 7)]]
    results = [f(*pair) for pair in inputs]
    assert len(compilations) == 1
    same(results, [vox.jit(ncc)(*pair) for pair in inputs], 1e-4)


def test_a_dynamic_size_of_one_still_broadcasts():
    f = vox.jit(lambda x, y: x[1:] + y, dynamic=True)
    for shapes in ([(4, 3), (3, 3)], [(4, 3), (1, 3)], [(2, 3), (5, 3)], [(4, 1), (3, 5)]):
        x, y = (random(*shape) for shape in shapes)
        same(f(x, y), x[1:] + y)


def test_bad_functions_and_arguments():
    escaped = []
    vox.jit(escaped.append)(random(2))
    for call, message in [
        (lambda: vox.jit(3), "3"),
        (lambda: vox.jit(lambda x: x)({1, 2}), "hashable, but is a set"),
        (lambda: vox.jit(lambda x: object())(random(2)), "can't return a.* object"),
        (lambda: escaped[0] + 1, "escaped"),
        (lambda: vox.jit(lambda x: x + escaped[0])(random(2)), "escaped"),
    ]:
        with pytest.raises(TypeError, match=message):
            call()
    endless = []
    endless.append(endless)
    with pytest.raises(ValueError, match="limit of 64"):
        vox.jit(lambda x: x)(endless)


@pytest.mark.parametrize("dynamic", [False, True])
def test_the_gradient_of_ncc(dynamic):
    f = vox.jit(ncc, dynamic=dynamic)
    a, b = random(3, 4, 5, dtype="f8"), random(3, 4, 5, dtype="f8", seed=1)
    value, (da, db) = vox.value_and_grad(f, (0, 1))(a, b)
    same(value, f(a, b))
    same([da, db], [differences(lambda a: f(a, b), a), differences(lambda b: f(a, b), b)], 1e-7)
    same(vox.grad(f, argnums=1)(a, b), db)


def test_the_gradients_of_numpy():
    def f(x):
        parts = np.concatenate([np.pad(x, 1, "reflect")[::2, 1:-1], np.flip(x, 0), x.T @ x])
        mixed = np.where(parts > 0, np.hypot(parts, 2), np.logaddexp(parts, 1)) + parts % 7
        return mixed.std() + np.stack([x.max(0), x.min(0)]).clip(-2, 2).sum() + np.tanh(x).var()

    x = random(3, 4, dtype="f8")
    same(vox.grad(f)(x), differences(f, x), 1e-6)


def test_gradients_compose():
    same(vox.grad(vox.grad(vox.grad(lambda x: x**4)))(2.0), np.float64(48))
    # The inner x is another variable than the outer one.
    same(vox.grad(lambda x: x * vox.grad(lambda y: x * y)(x))(3.0), np.float64(6))
    x = random(4, dtype="f8")
    step = vox.jit(lambda x, w: x - vox.grad(lambda v: (v * v * w).sum() / x.size)(x), dynamic=True)
    same(step(x, x), x - x * x / 2)


def test_nested_variables_and_auxiliary_results():
    def loss(params, x):
        y = x * params["w"] + params["b"][0]
        return (y * vox.stop_gradient(y)).sum(), {"y": y, "n": 1}

    x, params = random(3), {"w": random(3, seed=1), "b": (np.float32(2),), "unused": random(2)}
    (value, aux), gradient = vox.value_and_grad(loss, has_aux=True)(params, x)
    y = x * params["w"] + 2
    same([value, aux["y"], gradient["w"]], [(y * y).sum(), y, x * y])
    same([gradient["b"], gradient["unused"]], [(y.sum(),), np.zeros(2, "f4")])


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: vox.grad(lambda x: x)(random(2)), r"one float, .* float32\[2\]"),
        (lambda: vox.grad(lambda x: (x > 0).sum())(random(2)), "one float, .* int64"),
        (lambda: vox.grad(lambda x: (x * 1.0).sum())(np.arange(2)), "int64"),
        (lambda: vox.grad(lambda x: abs(x).sum())(np.ones(2, "c8")), "complex64"),
        (lambda: vox.grad(np.sum, 1)(random(2)), "1 arguments"),
    ],
)
def test_what_has_no_gradient(call, message):
    with pytest.raises(TypeError, match=message):
        call()


def test_load_takes_a_path_text_or_bytecode(tmp_path, compilations):
    stored = tmp_path / "smooth.mlirbc"
    subprocess.run([BIN / "vox-opt", SMOOTH, "--emit-bytecode", "-o", stored], check=True)
    text = SMOOTH.read_text()
    for source in (SMOOTH, str(stored), text, "\ufeff" + text, stored.read_bytes()):
        smooth = vox.load(source)
        for x in (random(1, 4, 4, 5, 1), random(2, 3, 6, 3, 1)):
            same(smooth(x), reference.avg_pool3d(x, (3, 3, 3), (1, 1, 1), "VALID"))
    assert len(compilations) == 5


def test_a_loaded_program_composes():
    smooth, x = vox.load(SMOOTH), random(1, 3, 3, 3, 1)
    same(vox.grad(lambda x: smooth(x).sum() + smooth(2 * x).sum())(x), np.full_like(x, 3 / 27))


def test_load_takes_strings_scalars_and_exports():
    f = vox.load("""
        func.func @other() { return }
        func.func @f(%s: tensor<*x!vox.string>, %n: index, %c: f32) -> (tensor<*xi16>, index, f32) {
          %0 = vox.decode_raw %s : tensor<*x!vox.string> -> tensor<*xi16>
          return %0, %n, %c : tensor<*xi16>, index, f32
        }""", function="f")  # fmt: skip
    same(f([b"\1\0", b"\2\0"], 7, 2), (np.int16([[1], [2]]), np.int64(7), np.float32(2)))
    same(f(b"\1\0\2\0", 7, 2.5)[0], np.int16([1, 2]))
    with pytest.raises(TypeError, match="int64, but is 1.5"):
        f(b"", 1.5, 2)
    tokens = vox.load(ROOT / "docs/examples/tf-function/tokens.mlir")
    assert "vox.extract_volume_patches" in tokens.mlir([bytes(128)])


def test_errors_of_load(capfd):
    smooth = vox.load(SMOOTH)
    for call, kind, message in [
        (lambda: vox.load("missing.mlir"), FileNotFoundError, "missing.mlir"),
        (lambda: vox.load("func.func @f() {\n  oops\n}"), ValueError, "<source>:2:3: error"),
        (lambda: vox.load(b"ML\xefR\xff\xff"), ValueError, "error"),
        (lambda: vox.load(SMOOTH, function="f"), ValueError, "@smooth"),
        (lambda: smooth(), TypeError, "1 arguments, but got 0"),
        (lambda: smooth(random(1, 3, 3, 3, 1, dtype="i4")), TypeError, "float32.* but is int32"),
        (lambda: smooth(random(3, 3)), ValueError, "but is float32"),
        (lambda: smooth(random(1, 3, 3, 3, 2)), ValueError, "size 1 in dimension 4.* has 2"),
        (lambda: smooth(random(1, 1, 3, 3, 1)), ValueError, "smooth.mlir:3:12: .* has 1"),
    ]:
        with pytest.raises(kind, match=message):
            call()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("dynamic", [False, True])
def test_the_text_of_a_function_is_a_program_for_the_tools(dynamic, tmp_path):
    f, a, b = vox.grad(vox.jit(ncc, dynamic=dynamic)), random(4, 5, 6), random(4, 5, 6, seed=1)
    text = f.mlir(a, b)
    assert "vox.avg_pool3d" in text and "vox_rt" not in text and ("?" in text) == dynamic
    (tmp_path / "f.mlir").write_text(text)
    subprocess.run([BIN / "vox-opt", "f.mlir", "-o", "g.mlir"], cwd=tmp_path, check=True)
    same(vox.load(tmp_path / "g.mlir")(a, b), f(a, b))


def test_explain_names_the_users_lines():
    lines = vox.jit(ncc).explain(random(40, 40, 40), random(40, 40, 40)).splitlines()
    assert "helpers.py" in lines[0] and "pass 1" in lines[0]


@vox.jit
def decorated(x):
    return (x * x).sum()


def test_pickling():
    x = random(1, 3, 3, 3, 1)
    assert pickle.loads(pickle.dumps(decorated)) is decorated
    for f in (vox.jit(np.exp), vox.grad(decorated), vox.value_and_grad(np.sum), vox.load(SMOOTH)):
        expected = f(x)
        same(pickle.loads(pickle.dumps(f))(x), expected)
    assert pickle.loads(pickle.dumps(vox.avg_pool3d)) is vox.avg_pool3d
