"""Elementwise steps, all of which round as NumPy does."""

import numpy as np
from library import DTYPES
from reference import maximum

from .builder import FLOATS, INTEGERS, Builder, Value, listed


def unsigned(x):
    return np.asarray(x).view(f"u{x.itemsize}")


def as_unsigned(function):
    return lambda x, y: np.asarray(function(unsigned(x), unsigned(y))).view(x.dtype)


BITWISE = {"arith.andi": np.bitwise_and, "arith.ori": np.bitwise_or, "arith.xori": np.bitwise_xor}
BINARY = {
    "b": BITWISE,
    "i": BITWISE
    | {"arith.addi": np.add, "arith.subi": np.subtract, "arith.muli": np.multiply}
    | {"arith.maxsi": np.maximum, "arith.minui": as_unsigned(np.minimum)},
    "f": {"arith.addf": np.add, "arith.subf": np.subtract, "arith.mulf": np.multiply}
    | {"arith.divf": np.divide, "arith.maximumf": maximum},
    "c": {"complex.add": np.add, "complex.sub": np.subtract},
}
UNARY = {"arith.negf": np.negative, "math.absf": np.abs, "math.floor": np.floor}
UNARY |= {"math.sqrt": np.sqrt, "math.roundeven": np.rint}
NAMED = {"arith.addf": "add", "arith.addi": "add", "arith.subf": "sub", "arith.muli": "mul"}


def kind(x):
    return "f" if x.element == "bf16" else x.array.dtype.kind


class ArithmeticSteps(Builder):
    def generic(self, inputs, out, maps, loops, body, result, reductions=()):
        """`body` takes the operands' elements, and returns the name of what is yielded."""
        names = [self.name() for _ in (*inputs, out)]
        with self.region() as lines:
            yielded = body(*names)
        dims = listed(f"d{i}" for i in range(loops))
        maps = listed(f"affine_map<({dims}) -> ({listed(results)})>" for results in maps)
        kinds = listed('"reduction"' if i in reductions else '"parallel"' for i in range(loops))
        op = f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
        if inputs:
            op += f" ins({listed(x.name for x in inputs)} : {listed(x.type for x in inputs)})"
        block = listed(f"{name}: {x.element}" for name, x in zip(names, (*inputs, out)))
        text = self.braces([f"^bb0({block}):", *lines], f"linalg.yield {yielded} : {out.element}")
        return self.define(f"{op} outs({out.name} : TYPE) {text} -> TYPE", result, out.static)

    def elementwise(self, op, inputs, result):
        """`op` has the operands' types as {0}, {1}..., and the result's as {out}."""
        x, result = inputs[0], np.asarray(result)
        out = Value("", result, x.static)

        def spell(names, types):
            return op.format(*types[:-1], out=types[-1], operands=listed(names))

        if "complex" not in op and self.chance(0.5):
            text = spell([y.name for y in inputs], [y.type for y in (*inputs, out)])
            return self.define(text, result, x.static)
        out = x if out.type == x.type and self.chance(0.3) else self.empty_like(x, result)
        identity = [f"d{i}" for i in range(x.array.ndim)]
        elements = [y.element for y in (*inputs, out)]
        return self.generic(
            inputs,
            out,
            [identity] * len(elements),
            x.array.ndim,
            lambda *names: self.emit(spell(names[:-1], elements)),
            result,
        )

    def convert(self, x, element):
        """Any type to any other, by way of the conversions that are defined for all values."""
        if x.element == element:
            return x
        source, target = kind(x), kind(Value("", np.empty((), DTYPES[element]), []))
        if source == "u" or (target == "u" and x.element == element[1:]):
            bits = x.array.view(DTYPES[x.element[1:] if source == "u" else element])
            y = self.define(f"tensor.bitcast {x.name} : {x.type} to TYPE", bits, x.static)
        elif source == "c":
            y = self.elementwise("complex.im {operands} : {0}", [x], x.array.imag)
        elif target == "u":
            y = self.convert(x, element[1:])
        elif target == "c":
            part = self.convert(x, element[8:-1])
            both = np.stack([part.array] * 2, -1).view(DTYPES[element])[..., 0]
            y = self.elementwise("complex.create {operands} : {out}", [part, part], both)
        elif target == "b" or (source, target) == ("f", "i"):
            y = self.compare(x)
        elif (
            "f" in x.element + element
            and "f32" not in (x.element, element)
            and "16" in x.element + element
        ):
            y = self.convert(x, "f32")
        else:
            result = x.array.astype(DTYPES[element])
            change = "ext" if result.itemsize > x.array.itemsize else "trunc"
            names = {"ff": change + "f", "ii": "extsi" if change == "ext" else "trunci"}
            name = (names | {"if": "sitofp", "bf": "uitofp", "bi": "extui"})[source + target]
            y = self.elementwise(f"arith.{name} {{operands}} : {{0}} to {{out}}", [x], result)
        return self.convert(y, element)

    def retype(self, x):
        return self.convert(x, self.random.choice([*DTYPES, *FLOATS, *INTEGERS]))

    def signless(self, x):
        return self.convert(x, x.element[1:]) if kind(x) == "u" else x

    def integers(self, x):
        return x if kind(x) == "i" else self.convert(x, self.random.choice(INTEGERS))

    def summable(self, x):
        """Numbers whose sums are exact in any order."""
        if kind(x) == "i" and self.chance(0.5):
            return x
        return self.convert(self.convert(x, "i8"), self.random.choice(["f32", "f32", "f64"]))

    def compare(self, x):
        y = self.find(x.array.shape, x.element, x.static)
        if kind(x) == "f":
            return self.elementwise("arith.cmpf olt, {operands} : {0}", [x, y], x.array < y.array)
        return self.elementwise("arith.cmpi sge, {operands} : {0}", [x, y], x.array >= y.array)

    def binary(self, x):
        x = self.signless(x)
        name, function = self.random.choice(list(BINARY[kind(x)].items()))
        x, y = self.random.sample([x, self.find(x.array.shape, x.element, x.static)], 2)
        result = function(x.array, y.array)
        if name not in NAMED or self.chance(0.7):
            return self.elementwise(f"{name} {{operands}} : {{0}}", [x, y], result)
        operands = (
            f"ins({x.name}, {y.name} : TYPE, TYPE) outs({self.empty_like(x, result).name} : TYPE)"
        )
        op = self.random.choice(
            [f"{NAMED[name]} {operands} -> TYPE", f"map {{ {name} }} {operands}"]
        )
        return self.define(f"linalg.{op}", result, x.static)

    def unary(self, x):
        x = x if kind(x) == "f" else self.convert(x, self.random.choice(FLOATS))
        name, function = self.random.choice(list(UNARY.items()))
        return self.elementwise(f"{name} {{operands}} : {{0}}", [x], function(x.array))

    def select(self, x):
        x = self.signless(x)
        mask, y = (self.find(x.array.shape, element, x.static) for element in ("i1", x.element))
        op = f"arith.select {mask.name}, {x.name}, {y.name} : {mask.type}, TYPE"
        return self.define(op, np.where(mask.array, x.array, y.array), x.static)

    def odd_width(self, x):
        """Squares in a tensor of integers that fill no machine word."""
        x = self.convert(x, "i64")
        bits = self.random.choice([2, 4, 7, 12, 24, 33, 48, 65, 128])
        odd = x.type.replace("i64", f"i{bits}")
        there, back = ("trunci", "extsi") if bits < 64 else ("extsi", "trunci")
        name = self.emit(f"arith.{there} {x.name} : {x.type} to {odd}")
        name = self.emit(f"arith.muli {name}, {name} : {odd}")
        if self.chance(0.5):
            # A loop keeps the tensor from being fused away.
            one, carried = self.constant(1), self.name()
            name = self.emit(
                f"scf.for {self.name()} = {one} to {self.size(0, False)} step {one}"
                f" iter_args({carried} = {name}) -> {odd} "
                + self.braces(
                    [f"{carried}s = arith.addi {carried}, {carried} : {odd}"],
                    f"scf.yield {carried}s : {odd}",
                )
            )
        spare = max(64 - bits, 0)
        result = x.array * x.array << spare >> spare
        return self.define(f"arith.{back} {name} : {odd} to TYPE", result, x.static)
