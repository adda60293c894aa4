# RUN: %python %s
"""Every op of arith, math and complex that Vox accepts, in each type and on each target."""

import cmath
import math
import os
import re
import subprocess
import unittest
from pathlib import Path

import numpy as np
from library import DTYPES, TARGETS, TOLERANCE, Library

HAS_LIBDEVICE = Path(os.environ["CUDA_HOME"], "nvvm").exists()
# More than a vector, and not a multiple of one.
COUNT = 70
FLOATS, INTEGERS = ["f16", "bf16", "f32", "f64"], ["i8", "i16", "i32", "i64"]


def truncated(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def integer_ops(bits):
    """Each takes a number of any sign, and a small positive one."""
    mask = 2**bits - 1
    binary = {
        "addi": lambda a, b: a + b,
        "subi": lambda a, b: a - b,
        "muli": lambda a, b: a * b,
        "andi": lambda a, b: a & b,
        "ori": lambda a, b: a | b,
        "xori": lambda a, b: a ^ b,
        "shli": lambda a, b: a << b,
        "shrsi": lambda a, b: a >> b,
        "shrui": lambda a, b: (a & mask) >> b,
        "divsi": truncated,
        "remsi": lambda a, b: a - truncated(a, b) * b,
        "divui": lambda a, b: (a & mask) // b,
        "remui": lambda a, b: (a & mask) % b,
        "floordivsi": lambda a, b: a // b,
        "ceildivsi": lambda a, b: -(-a // b),
        "ceildivui": lambda a, b: -(-(a & mask) // b),
        "maxsi": max,
        "minsi": min,
        "maxui": lambda a, b: max(a & mask, b),
        "minui": lambda a, b: min(a & mask, b),
    }
    ops = {f"%r = arith.{name} %a, %b : T": function for name, function in binary.items()}
    return ops | {
        "%r = math.ipowi %a, %b : T": pow,
        "%r = math.absi %a : T": lambda a, b: abs(a),
        "%r = math.ctpop %a : T": lambda a, b: (a & mask).bit_count(),
        "%r = math.ctlz %a : T": lambda a, b: bits - (a & mask).bit_length(),
        "%r = math.cttz %a : T": lambda a, b: (a & -a).bit_length() - 1 if a else bits,
        "%0, %r = arith.mulsi_extended %a, %a : T": lambda a, b: a * a >> bits,
        "%0, %r = arith.mului_extended %a, %a : T": lambda a, b: (a & mask) ** 2 >> bits,
        "%0, %1 = arith.addui_extended %a, %a : T, i1 %r = arith.extui %1 : i1 to T": lambda a, b: a
        < 0,
        "%0 = arith.cmpi ult, %a, %b : T %r = arith.select %0, %a, %b : T": lambda a, b: min(
            a & mask, b
        ),
        "%0 = arith.trunci %a : T to i3 %r = arith.extsi %0 : i3 to T": lambda a, b: (a + 4) % 8
        - 4,
        "%0 = arith.index_cast %a : T to index %r = arith.index_castui %0 : index to T": lambda a,
        b: a,
    }


def truth(op):
    return f"%0 = {op} : T %r = arith.uitofp %0 : i1 to T"


# Each takes a number between -1 and 1, and one between 1 and 3.
EXACT = {
    **{
        f"%r = arith.{name} %a, %b : T": function
        for name, function in {
            "addf": lambda a, b: a + b,
            "subf": lambda a, b: a - b,
            "mulf": lambda a, b: a * b,
            "divf": lambda a, b: a / b,
            "maximumf": max,
            "minimumf": min,
            "maxnumf": max,
            "minnumf": min,
        }.items()
    },
    **{
        f"%r = math.{name} %b : T": lambda a, b, f=function: f(b)
        for name, function in {
            "ceil": math.ceil,
            "floor": math.floor,
            "trunc": math.trunc,
            "roundeven": round,
            "round": lambda b: math.floor(b + 0.5),
            "sqrt": math.sqrt,
        }.items()
    },
    "%r = arith.negf %a : T": lambda a, b: -a,
    "%r = math.absf %a : T": lambda a, b: abs(a),
    "%r = math.copysign %b, %a : T": lambda a, b: math.copysign(b, a),
    "%r = math.fma %a, %b, %b : T": lambda a, b: a * b + b,
    "%0 = arith.mulf %a, %b : T %1 = arith.constant 0.5 : T %r = math.clampf %0 to [%1, %b] : T": lambda a,
    b: min(max(a * b, 0.5), b),
    "%0 = arith.constant -3 : i32 %r = math.fpowi %b, %0 : T, i32": lambda a, b: b**-3,
    "%0 = arith.fptosi %b : T to i16 %r = arith.sitofp %0 : i16 to T": lambda a, b: int(b),
    "%0 = arith.fptoui %b : T to i64 %r = arith.uitofp %0 : i64 to T": lambda a, b: int(b),
    truth("arith.cmpf ole, %a, %b"): lambda a, b: a <= b,
    truth("math.isfinite %a"): lambda a, b: 1,
    truth("math.isnormal %b"): lambda a, b: 1,
    truth("math.isnan %a"): lambda a, b: 0,
    truth("math.isinf %a"): lambda a, b: 0,
}
FUNCTIONS = {
    **{
        f"%r = math.{name} %a : T": lambda a, b, name=name: getattr(math, name)(a)
        for name in [
            "acos",
            "asin",
            "asinh",
            "atan",
            "atanh",
            "cbrt",
            "cos",
            "cosh",
            "erf",
            "erfc",
            "exp",
            "exp2",
            "expm1",
            "log1p",
            "sin",
            "sinh",
            "tan",
            "tanh",
        ]
    },
    **{
        f"%r = math.{name} %b : T": lambda a, b, name=name: getattr(math, name)(b)
        for name in ("acosh", "log", "log10", "log2")
    },
    "%r = math.rsqrt %b : T": lambda a, b: b**-0.5,
    "%r = math.atan2 %a, %b : T": math.atan2,
    "%r = math.powf %b, %a : T": lambda a, b: b**a,
    "%r = arith.remf %a, %b : T": math.fmod,
    "%0, %r = math.sincos %a : T": lambda a, b: math.cos(a),
}


def real(op):
    return f"%0 = {op} : T %r = complex.create %0, %0 : T"


def equality(op):
    return f"%0 = complex.{op} %a, %b : T %r = arith.select %0, %a, %b : T"


COMPLEX_EXACT = {
    **{
        f"%r = complex.{name} %a, %b : T": function
        for name, function in {
            "add": lambda a, b: a + b,
            "sub": lambda a, b: a - b,
            "mul": lambda a, b: a * b,
            "div": lambda a, b: a / b,
        }.items()
    },
    "%r = complex.neg %a : T": lambda a, b: -a,
    "%r = complex.conj %a : T": lambda a, b: a.conjugate(),
    "%r = complex.sign %a : T": lambda a, b: a / abs(a),
    real("complex.re %a"): lambda a, b: a.real * (1 + 1j),
    real("complex.im %a"): lambda a, b: a.imag * (1 + 1j),
    real("complex.abs %a"): lambda a, b: abs(a) * (1 + 1j),
    equality("eq"): lambda a, b: b,
    equality("neq"): lambda a, b: a,
}
COMPLEX_FUNCTIONS = {
    **{
        f"%r = complex.{name} %a : T": lambda a, b, name=name: getattr(cmath, name)(a)
        for name in ["cos", "exp", "log", "sin", "sqrt", "tan", "tanh"]
    },
    "%r = complex.expm1 %a : T": lambda a, b: cmath.exp(a) - 1,
    "%r = complex.log1p %b : T": lambda a, b: cmath.log(1 + b),
    "%r = complex.rsqrt %b : T": lambda a, b: b**-0.5,
    "%r = complex.pow %b, %a : T": lambda a, b: b**a,
    "%0 = arith.constant 3 : i32 %r = complex.powi %b, %0 : T, i32": lambda a, b: b**3,
    "%r = complex.atan2 %a, %b : T": lambda a, b: -1j
    * cmath.log((b + 1j * a) / cmath.sqrt(a * a + b * b)),
    real("complex.angle %a"): lambda a, b: cmath.phase(a) * (1 + 1j),
}
# The generated programs have these.
ELSEWHERE = {"arith.bitcast", "arith.extf", "arith.truncf", "complex.constant"}
REFUSED = {"arith.scaling_extf", "arith.scaling_truncf", "complex.bitcast"}


def program(ops, element):
    tensor, identity = f"tensor<{COUNT}x{element}>", "affine_map<(i) -> (i)>"
    results = ", ".join([tensor] * len(ops))
    lines = [
        f"""%y{i} = linalg.generic {{indexing_maps = [{identity}, {identity}], iterator_types = ["parallel"]}}
          ins(%x : {tensor}) outs(%y : {tensor}) {{ ^bb0(%a: T, %b: T): {op} linalg.yield %r : T }} -> {tensor}
        """
        for i, op in enumerate(ops)
    ]
    lines.append(f"return {', '.join(f'%y{i}' for i in range(len(ops)))} : {results}")
    body = re.sub(r"\bT\b", element, "".join(lines))
    return f"func.func @main(%x: {tensor}, %y: {tensor}) -> ({results}) {{ {body} }}"


class Ops(unittest.TestCase):
    numbers = np.random.default_rng(0)

    def check(self, ops, element, a, b, targets=TARGETS):
        a, b = (x.astype(DTYPES[element]) for x in (a, b))
        wide = {"i": int, "c": complex}.get(a.dtype.kind, float)
        for target in targets:
            library = Library(program(ops, element), f"--target={target}")
            for (op, function), got in zip(ops.items(), library.run([a, b], [a] * len(ops))):
                expected = [function(wide(x), wide(y)) for x, y in zip(a, b)]
                with self.subTest(op=op, element=element, target=target):
                    if wide is int:
                        self.assertEqual(
                            got.tolist(),
                            np.uint64([x % 2**64 for x in expected]).astype(a.dtype).tolist(),
                        )
                    else:
                        tolerance = TOLERANCE[element.removeprefix("complex<").strip(">")]
                        np.testing.assert_allclose(got.astype(wide), expected, tolerance, tolerance)

    def test_integers(self):
        for element in INTEGERS:
            a = self.numbers.integers(-(2**63), 2**63, COUNT)
            a[:3] = 0, -1, 1
            self.check(
                integer_ops(int(element[1:])), element, a, self.numbers.integers(1, 8, COUNT)
            )

    def test_floats(self):
        a, b = self.numbers.uniform(-0.9, 0.9, COUNT), self.numbers.uniform(1, 3, COUNT)
        for element in FLOATS:
            has_functions = HAS_LIBDEVICE or element != "f64"
            self.check(EXACT | FUNCTIONS, element, a, b, TARGETS[: 2 + has_functions])
            self.check(EXACT, element, a, b, TARGETS[2 + has_functions :])

    def test_complex_numbers(self):
        a = self.numbers.uniform(-0.9, 0.9, (COUNT, 2)).view(complex).ravel()
        b = self.numbers.uniform(1, 3, (COUNT, 2)).view(complex).ravel()
        for element in ("complex<f32>", "complex<f64>"):
            has_functions = HAS_LIBDEVICE or element != "complex<f64>"
            self.check(
                COMPLEX_EXACT | COMPLEX_FUNCTIONS, element, a, b, TARGETS[: 2 + has_functions]
            )
            self.check(COMPLEX_EXACT, element, a, b, TARGETS[2 + has_functions :])

    def test_no_op_is_left_out(self):
        headers = subprocess.check_output(["llvm-config", "--includedir"], text=True).strip()
        names = set()
        for dialect in ("Arith", "Complex", "Math"):
            text = Path(headers, f"mlir/Dialect/{dialect}/IR/{dialect}Ops.h.inc").read_text()
            names.update(re.findall(rf'StringLiteral\("({dialect.lower()}\.\w+)"', text))
        texts = [*integer_ops(8), *EXACT, *FUNCTIONS, *COMPLEX_EXACT, *COMPLEX_FUNCTIONS]
        self.assertEqual(
            names, {*re.findall(r"[a-z]+\.\w+", " ".join(texts)), *ELSEWHERE, *REFUSED}
        )


unittest.main()
