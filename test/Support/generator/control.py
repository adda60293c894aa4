"""Loops and branches that carry tensors."""

import numpy as np

from .builder import Value, listed
from .indices import IndexSteps


class ControlSteps(IndexSteps):
    depth = 0

    def step(self, x):
        raise NotImplementedError

    def block(self, inputs, like):
        """A few steps, whose results are like those in `like`."""
        self.depth += 1
        with self.region() as lines:
            self.values += inputs
            results = []
            for x, model in zip(self.random.sample(inputs, len(inputs)), like):
                for _ in range(self.random.choice([0, 1, 1, 2])):
                    x = self.step(x)
                results.append(self.fit(x, model))
        self.depth -= 1
        return lines, results

    def operands(self, values):
        return f"{listed(x.name for x in values)} : {listed(x.type for x in values)}"

    def branch(self, x):
        is_switch = self.chance(0.3)
        taken = self.random.randrange(2 + is_switch)
        blocks = [self.block([x], [x]) for _ in range(2 + is_switch)]
        texts = [self.braces(lines, f"scf.yield {self.operands(y)}") for lines, y in blocks]
        which = self.number(taken)
        if is_switch:
            op = f"scf.index_switch {which[0]} -> TYPE case 0 {texts[0]} case 1 {texts[1]} default {texts[2]}"
        else:
            op = f"scf.if {self.condition('eq', which, self.number(0))[0]} -> TYPE {texts[0]} else {texts[1]}"
        return self.define(op, blocks[taken][1][0].array, x.static)

    def repeat(self, trip_count, carried, starts):
        """Builds one body, and replays its random choices to compute each iteration."""
        states = self.random.getstate(), self.numbers.bit_generator.state
        counts = self.count, len(self.arguments)
        for iteration in range(max(trip_count, 1)):
            self.random.setstate(states[0])
            self.count, self.numbers.bit_generator.state = counts[0], states[1]
            del self.arguments[counts[1] :], self.parameters[counts[1] :]
            lines, results = self.block(carried, starts)
            if iteration < trip_count:
                carried = [Value(x.name, y.array, x.static) for x, y in zip(carried, results)]
        return lines, results, carried

    def loop(self, x):
        starts = [x, *self.random.choices(self.values, k=self.random.choice([0, 0, 1, 2]))]
        trip_count, i = self.random.choice([0, 1, 2, 3, 3]), self.name()
        zero, end, one = self.constant(0), self.size(trip_count, False), self.constant(1)
        carried = [Value(self.name(), y.array, y.static) for y in starts]
        lines, yielded, finals = self.repeat(trip_count, carried, starts)
        inits = listed(f"{a.name} = {b.name}" for a, b in zip(carried, starts))
        types = listed(y.type for y in starts)
        if self.chance(0.7):
            body = self.braces(lines, f"scf.yield {self.operands(yielded)}")
            op = f"scf.for {i} = {zero} to {end} step {one} iter_args({inits}) -> ({types}) {body}"
        else:
            names = listed(y.name for y in carried)
            test = self.braces(
                [f"{i}t = arith.cmpi slt, {i}, {end} : index"],
                f"scf.condition({i}t) {names}, {i} : {types}, index",
            )
            head = f"^bb0({listed(f'{y.name}: {y.type}' for y in carried)}, {i}: index):"
            last = f"scf.yield {listed(y.name for y in yielded)}, {i}n : {types}, index"
            body = self.braces([head, *lines, f"{i}n = arith.addi {i}, {one} : index"], last)
            op = f"scf.while ({inits}, {i} = {zero}) : ({types}, index) -> ({types}, index) {test} do {body}"
        name = self.emit(op)
        count = len(starts) + op.startswith("scf.while")
        self.lines[-1] = self.lines[-1].replace(" =", f":{count} =", 1)
        results = [Value(f"{name}#{j}", y.array, y.static) for j, y in enumerate(finals)]
        self.values += reversed(results)
        return results[0]

    def row(self, x, offset, count, stride=1):
        """The offsets, sizes and strides of `count` rows."""
        rest = [str(n) if x.static[i] else self.dim(x, i) for i, n in enumerate(x.array.shape)][1:]
        return f"[{listed([offset] + [0] * len(rest))}] [{listed([count, *rest])}] {[stride] + [1] * len(rest)}"

    def resize(self, x):
        """A loop that doubles or halves the first dimension."""
        if not x.array.ndim or not 0 < x.array.size <= 5000:
            return x
        x = self.cast(x, [False, *x.static[1:]])
        trip_count, grows = self.random.randrange(4), self.chance(0.5)
        zero, end, one = self.constant(0), self.size(trip_count, False), self.constant(1)
        carried, result = Value(self.name(), x.array, x.static), x.array
        with self.region() as lines:
            if grows:
                name = self.emit(
                    f"tensor.concat dim(0) {carried.name}, {carried.name} : ({x.type}, {x.type}) -> {x.type}"
                )
            else:
                half = self.emit(
                    f"arith.ceildivui {self.dim(carried, 0)}, {self.constant(2)} : index"
                )
                name = self.emit(
                    f"tensor.extract_slice {carried.name}{self.row(x, 0, half, 2)} : {x.type} to {x.type}"
                )
        for _ in range(trip_count):
            result = np.concatenate([result] * 2) if grows else result[::2]
        op = f"scf.for {self.name()} = {zero} to {end} step {one} iter_args({carried.name} = {x.name}) -> TYPE"
        return self.define(
            f"{op} {self.braces(lines, f'scf.yield {name} : TYPE')}", result, x.static
        )

    def by_rows(self, x):
        """Adds a row to each row: the first at once, or the one before in turn."""
        if not x.array.size or not len(x.array.shape) > 0 or x.array.shape[0] > 70:
            return x
        x = self.integers(x)
        i, carried, is_parallel = self.name(), self.name(), self.chance(0.5)
        kind = Value("", x.array[:1], [True, *x.static[1:]]).type
        rows, one = self.dim(x, 0), self.constant(1)
        with self.region() as lines:
            other = 0 if is_parallel else self.emit(f"arith.subi {i}, {one} : index")
            source = x.name if is_parallel else carried
            parts = [
                self.emit(f"tensor.extract_slice {source}{self.row(x, j, 1)} : TYPE to {kind}")
                for j in (i, other)
            ]
            total = self.emit(f"arith.addi {listed(parts)} : {kind}")
            update = f"insert_slice {total} into {carried}{self.row(x, i, 1)} : {kind} into TYPE"
        if is_parallel:
            body = self.braces(lines, f"scf.forall.in_parallel {{ tensor.parallel_{update} }}")
            op = f"scf.forall ({i}) in ({rows}) shared_outs({carried} = {x.name}) -> TYPE {body}"
            return self.define(op, x.array + x.array[:1], x.static)
        body = self.braces(lines, f"{i}u = tensor.{update}", f"scf.yield {i}u : TYPE")
        op = f"scf.for {i} = {one} to {rows} step {one} iter_args({carried} = {x.name}) -> TYPE {body}"
        return self.define(op, np.cumsum(x.array, 0, x.array.dtype), x.static)
