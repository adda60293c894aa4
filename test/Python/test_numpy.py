"""Inside jit, arrays behave as NumPy's do. NumPy itself gives each answer."""

import itertools

import ml_dtypes
import numpy as np
import pytest
import vox
from helpers import random, same

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

MISSING = {"frexp", "gcd", "isnat", "lcm", "ldexp", "nextafter", "spacing"}
UFUNCS = sorted(
    {u for u in vars(np).values() if isinstance(u, np.ufunc) and not u.signature},
    key=lambda ufunc: ufunc.__name__,
)
FLOATS = [0.0, -0.0, 0.1, -0.75, 1, -1, 2.5, -3, 7.25, 40, np.inf, -np.inf, np.nan]
INTEGERS = [0, 1, -1, 2, -3, 7, 8, 63, -128, 127]


def agree(f, *args, dynamic=False):
    got, expected = vox.jit(f, dynamic=dynamic)(*args), f(*(np.copy(x) for x in args))
    same(got, expected)
    return got, expected


@pytest.mark.parametrize("dtype", ["float32", "float64", "int8", "uint32", "bool"])
def test_every_ufunc_on_awkward_values(dtype):
    values = np.array(FLOATS if dtype[0] == "f" else INTEGERS).astype(dtype)
    x, y = (grid.ravel() for grid in np.meshgrid(values, values))

    def apply(ufunc, x, y):
        exponent = y & 7 if ufunc is np.power and dtype[0] in "iu" else y
        return ufunc(*(x, exponent)[: ufunc.nin])

    def is_defined(ufunc):
        if ufunc.__name__ in MISSING or (ufunc is np.reciprocal and dtype[0] != "f"):
            return False
        try:
            return apply(ufunc, x, y) is not None
        except TypeError:
            return False

    ufuncs = list(filter(is_defined, UFUNCS))
    results = vox.jit(lambda x, y: [apply(ufunc, x, y) for ufunc in ufuncs])(x, y)
    for ufunc, got in zip(ufuncs, results, strict=True):
        try:
            same(got, apply(ufunc, x, y))
        except AssertionError as error:
            raise AssertionError(f"{ufunc.__name__}: {error}") from None


def test_the_sign_of_a_zero_remainder():
    x, y = np.float32([4, -4, 4, -4]), np.float32([2, 2, -2, -2])
    same(np.signbit(vox.jit(np.remainder)(x, y)), np.signbit(x % y))


def test_type_promotion():
    names = ["bool", "int8", "uint8", "int64", "uint64", "float16", "float32", "complex64"]
    arrays = [np.arange(1, 4).astype(name) for name in names]

    def f(*arrays):
        pairs = list(itertools.combinations(arrays, 2))
        mixed = [(x + y, np.where(arrays[1] > 1, x, y), x == y) for x, y in pairs]
        return mixed, [
            (x * 2, x * 0.5, x * np.float64(2), 1 / x, x.sum(), x.mean()) for x in arrays
        ]

    agree(f, *arrays)


def test_integers_that_no_type_holds_together():
    x, y = np.array([-1, 2**62, 5]), np.array([2**64 - 1, 2**62 + 1, 5], np.uint64)
    agree(lambda x, y, z: (x < y, y <= x, z < 300, z == -1, z > -1), x, y, x.astype("u1"))
    with pytest.raises(OverflowError):
        vox.jit(lambda z: z + 300)(x.astype("u1"))


def test_bfloat16_stays_narrow():
    x = random(5, dtype=ml_dtypes.bfloat16)
    results = vox.jit(lambda x: (x * 0.5 + x, np.exp(x), x.mean(), x + x.astype("f4")))(x)
    assert [y.dtype for y in results] == [x.dtype] * 3 + [np.float32]
    same(results[0], (x.astype("f4") * 1.5).astype(x.dtype))


def test_complex_numbers():
    z = (random(6) + 1j * random(6, seed=1)).astype(np.complex64)
    agree(lambda z: (z * z.conj() / (z + 5), abs(z), z.real - z.imag, np.exp(z), z**2, z.var()), z)


PROGRAMS = {
    "operators": lambda x: (-x, +x, abs(x), 2 - x, x**2, x**3, abs(x) ** 0.5, 2**x, x**-1, x // 1),
    "broadcasts": lambda x: (
        x * x[0],
        x + x[:, :1],
        x - x.mean(1, keepdims=True),
        x * [1, 2, 3, 4],
    ),
    "indices": lambda x: (
        x[1],
        x[-1, 2],
        x[..., -1],
        x[None, :, None, 1],
        x[0, 0, 0],
        x[()],
        x[...],
    ),
    "slices": lambda x: (x[1:], x[:, -2:], x[::-1, ::2], x[..., 3:0:-2], x[9:], x[:, :99], x[:-1]),
    "shapes": lambda x: (
        x.reshape(-1),
        x.reshape(x.shape[0], -1),
        x.reshape((-1, 2), order="F"),
        x.T,
        x.transpose(1, 0, 2),
        np.moveaxis(x, 0, -1),
        np.expand_dims(x, (0, -1)).squeeze(0),
        np.broadcast_to(x[0], (2, *x.shape)),
    ),
    "sizes": lambda x: (x.sum() / x.size, x * (1.0 / x.shape[0]), x[: x.shape[0] // 2], x.ndim * x),
    "reductions": lambda x: [
        getattr(x, name)(axis, keepdims=keeps)
        for name in ("sum", "mean", "var", "std", "min", "max")
        for axis, keeps in ((None, False), (-1, True), ((0, 2), False))
    ],
    "more reductions": lambda x: (
        np.var(x, 1, ddof=1),
        np.sum(x, dtype="f8"),
        np.prod(x, 2),
        (x > 0).sum(0),
        (x > -2).all(1),
        np.any(x > 2),
        x.astype("i2").mean(),
        x.astype("i1").max(0),
        np.maximum.reduce(x),
    ),
    "choices": lambda x: (
        np.where(x > 0, x, 0),
        np.where(x, 1, 2.5),
        x.clip(-1, 1),
        np.clip(x, None, x[0]),
    ),
    "joins": lambda x: (
        np.concatenate([x, x[:, :2].astype("f8")], 1),
        np.concatenate([x, x], None),
        np.stack([x, -x], -1),
        np.flip(x),
        np.flip(x, (0, 2)),
    ),
    "pads": lambda x: (
        np.pad(x, 1),
        np.pad(x, (1, 2), constant_values=7),
        np.pad(x, [(0, 1), (2, 0), (1, 1)], constant_values=[(1, 2), (3, 4), (5, 6)]),
        *(np.pad(x, [(1, 0), (2, 2), (0, 3)], mode) for mode in ("edge", "reflect", "symmetric")),
    ),
    "differences": lambda x: (
        np.diff(x),
        np.diff(x, 2, 1),
        np.diff(x > 0),
        x.round(),
        np.round(x, 1),
    ),
    "products": lambda x: (x @ x[0].T, x[0, 0] @ x[0].T, x @ x[0, 0], x[0, 0] @ x[0, 0]),
    "casts": lambda x: (x.astype(int), abs(x).astype("u1") << 2, x.astype(bool), x.astype("f2")),
}


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("name", PROGRAMS)
def test_arrays(name, dynamic, compilations):
    f = vox.jit(PROGRAMS[name], dynamic=dynamic)
    for shape in [(2, 3, 4), (3, 5, 4)][: 1 + dynamic]:
        x = random(*shape)
        same(f(x), PROGRAMS[name](x))
    assert len(compilations) == 1


@pytest.mark.parametrize("dynamic", [False, True])
def test_pads_wider_than_the_array(dynamic):
    modes = ("reflect", "symmetric")
    agree(lambda x: [np.pad(x, (7, 4), mode) for mode in modes], random(3, 1, 2), dynamic=dynamic)


def test_changes_in_place():
    def f(x):
        y = alias = x * 2
        y += x.astype("f8")
        y /= y.max()
        total = first = y.sum()
        total += 1
        return y, alias, total, first

    agree(f, random(3, 4))

    def through_a_view(x):
        row = x[0]
        row += 1
        return x

    with pytest.raises(TypeError, match="changed in place"):
        vox.jit(through_a_view)(random(3, 4))


@pytest.mark.parametrize(
    "f, kind, message",
    [
        (lambda x: np.sort(x), TypeError, "np.sort"),
        (lambda x: np.fft.fft(x), TypeError, "np.fft.fft"),
        (lambda x: np.nextafter(x, x), TypeError, "np.nextafter"),
        (lambda x: np.add.accumulate(x), TypeError, "np.add.accumulate"),
        (lambda x: np.add(x, 1, where=x > 0), TypeError, "where="),
        (lambda x: x.sum(initial=1), TypeError, "initial"),
        (lambda x: np.pad(x, 1, "wrap"), TypeError, "wrap"),
        (lambda x: x.cumsum(), AttributeError, "cumsum"),
        (lambda x: x[x > 0], TypeError, "advanced indexing"),
        (lambda x: x[[0, 1]], TypeError, "advanced indexing"),
        (lambda x: x.__setitem__(0, 1), TypeError, "assignment"),
        (lambda x: x if x.sum() > 0 else -x, TypeError, "`if`"),
        (lambda x: float(x.sum()), TypeError, r"float\(\)"),
        (lambda x: np.asarray(x), TypeError, "asarray"),
        (lambda x: x & x, TypeError, "bitwise_and"),
        (lambda x: x + x.T, ValueError, "3 with 4"),
        (lambda x: x.reshape(5), ValueError, "12 .* 5"),
        (lambda x: x @ x, ValueError, r"float32\[3, 4\]"),
        (lambda x: x[3], IndexError, "3"),
        (lambda x: x[0, 0, 0], IndexError, "3 indices"),
        (lambda x: x.sum(2), ValueError, "axis 2"),
        (lambda x: x[:0].max(), ValueError, "empty"),
        (lambda x: np.pad(x, -1), ValueError, "-1"),
        (lambda x: np.pad(x, -1, "reflect"), ValueError, "-1"),
        (lambda x: np.concatenate([x, x.T]), ValueError, "4, but is 3"),
        (lambda x: x.astype(int) ** -1, ValueError, "negative"),
        (lambda x: vox.avg_pool3d(x[None], 5, 1), ValueError, "spans 5"),
    ],
)
@pytest.mark.parametrize("dynamic", [False, True])
def test_errors_name_the_cause_and_the_line(f, kind, message, dynamic, capfd):
    with pytest.raises(kind, match=message) as caught:
        vox.jit(f, dynamic=dynamic)(random(3, 4))
    assert str(caught.value).startswith(f"{__file__}:{f.__code__.co_firstlineno}: ")
    assert capfd.readouterr() == ("", "")
