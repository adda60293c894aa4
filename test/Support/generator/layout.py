"""Steps that only move elements, of any type and at any rank."""

import math

import numpy as np

from .builder import Builder, listed


class LayoutSteps(Builder):
    def choose_ranges(self, x):
        ranges = []
        for n in x.array.shape:
            start = self.random.randrange(min(n, 4)) if n and self.chance(0.4) else 0
            end = n - (n > start + 1 and self.chance(0.3))
            ranges.append(range(start, end, self.random.choice([1, 1, 1, 2])))
        return ranges

    def spell(self, ranges, static):
        offsets = [self.size(r.start, len(r) and not self.chance(self.dynamic)) for r in ranges]
        sizes = [self.size(len(r), known) for r, known in zip(ranges, static)]
        return f"[{listed(offsets)}] [{listed(sizes)}] {[r.step for r in ranges]}"

    def slice(self, x, ranges=None, may_drop=False):
        ranges = self.choose_ranges(x) if ranges is None else ranges
        static = self.choose_static(len(ranges))
        part = (
            x.array[np.ix_(*ranges)]
            if x.array.size
            else np.empty_like(x.array, shape=list(map(len, ranges)))
        )
        op = f"tensor.extract_slice {x.name}{self.spell(ranges, static)} : {x.type} to TYPE"
        ones = [i for i, r in enumerate(ranges) if len(r) == 1 and static[i]]
        dropped = [i for i in ones if may_drop and self.chance(0.6)]
        static = [known for i, known in enumerate(static) if i not in dropped]
        return self.define(op, np.squeeze(part, tuple(dropped)), static, x.tolerance)

    def squeeze(self, x):
        ranges = [r[:1] if self.chance(0.4) else r for r in self.choose_ranges(x)]
        return self.slice(x, ranges, may_drop=True)

    def insert(self, x):
        """Often a part of `x` itself, from another place."""
        if not x.array.size:
            return x
        ranges = self.choose_ranges(x)
        if self.chance(0.5):
            part = self.slice(x, [range(len(r)) for r in ranges])
        else:
            part = self.find(list(map(len, ranges)), x.element)
        result = x.array.copy()
        result[np.ix_(*ranges)] = part.array
        place = self.spell(ranges, part.static)
        op = f"tensor.insert_slice {part.name} into {x.name}{place} : {part.type} into TYPE"
        return self.define(op, result, x.static)

    def move_element(self, x):
        if not x.array.size:
            return x
        source, target = (tuple(map(self.random.randrange, x.array.shape)) for _ in range(2))
        at, to = (listed(self.size(i, False) for i in place) for place in (source, target))
        element = self.emit(f"tensor.extract {x.name}[{at}] : {x.type}")
        result = x.array.copy()
        result[target] = x.array[source]
        return self.define(f"tensor.insert {element} into {x.name}[{to}] : TYPE", result, x.static)

    def pad(self, x):
        if x.array.size > 40_000 or not x.array.ndim:
            return x
        choices = [[0, 0, 0, 1, 2] + [-1] * (n > 2) for n in x.array.shape]
        low, high = (list(map(self.random.choice, choices)) for _ in range(2))
        fill = self.argument(self.data((), x.element))
        scalar = self.emit(f"tensor.extract {fill.name}[] : {fill.type}")
        indices = listed(f"{self.name()}: index" for _ in low)
        body = f"^bb0({indices}): tensor.yield {scalar} : {x.element}"
        kept = x.array[
            tuple(slice(max(-a, 0), n - max(-b, 0)) for n, a, b in zip(x.array.shape, low, high))
        ]
        result = np.full(np.add(x.array.shape, low) + high, fill.array)
        result[tuple(slice(max(a, 0), max(a, 0) + n) for a, n in zip(low, kept.shape))] = kept
        op = f"tensor.pad {x.name} low{low} high{high} {{ {body} }} : {x.type} to TYPE"
        return self.define(op, result, x.static, x.tolerance)

    def transpose(self, x):
        if not x.array.ndim:
            return x
        order = self.random.sample(range(x.array.ndim), x.array.ndim)
        static = [x.static[i] for i in order]
        out = self.empty(x.array.transpose(order), static, self.dynamic_sizes(x, order))
        op = f"linalg.transpose ins({x.name} : {x.type}) outs({out.name} : TYPE)"
        return self.define(f"{op} permutation = {order}", out.array, static, x.tolerance)

    def broadcast(self, x):
        if x.array.ndim > 4 or x.array.size > 20_000:
            return x
        i, n = self.random.randint(0, x.array.ndim), self.random.choice([1, 2, 3, 5, 16])
        result = np.repeat(np.expand_dims(x.array, i), n, i)
        out = self.empty(result, [*x.static[:i], *self.choose_static(1), *x.static[i:]])
        op = f"linalg.broadcast ins({x.name} : {x.type}) outs({out.name} : TYPE) dimensions = [{i}]"
        return self.define(op, result, out.static)

    def collapse(self, x, groups):
        shape = [math.prod(x.array.shape[j] for j in group) for group in groups]
        static = [all(x.static[j] for j in group) for group in groups]
        op = f"tensor.collapse_shape {x.name} {groups} : {x.type} into TYPE"
        return self.define(op, x.array.reshape(shape), static, x.tolerance)

    def regroup(self, x):
        """Merges two neighbouring dimensions, and splits them the other way round."""
        if x.array.ndim < 2:
            return x
        i = self.random.randrange(x.array.ndim - 1)
        groups = [[j] for j in range(i)] + [[i, i + 1]] + [[j] for j in range(i + 2, x.array.ndim)]
        shape, static = list(x.array.shape), list(x.static)
        for entries in (shape, static):
            entries[i], entries[i + 1] = entries[i + 1], entries[i]
        return self.expand(self.collapse(x, groups), groups, shape, static)

    def reshape(self, x, rank=None):
        """Deals the prime factors of the size out anew."""
        if not x.array.size:
            return x
        shape, rest = [1] * (rank or self.random.randint(1, 5)), x.array.size
        for factor in (2, 3, 5, 7, 11, 13):
            while rest % factor == 0:
                shape[self.random.randrange(len(shape))] *= factor
                rest //= factor
        shape[self.random.randrange(len(shape))] *= rest
        sizes = f"tensor<{len(shape)}xindex>"
        name = self.emit(
            f"tensor.from_elements {listed(self.size(n, False) for n in shape)} : {sizes}"
        )
        op = f"tensor.reshape {x.name}({name}) : ({x.type}, {sizes}) -> TYPE"
        return self.define(op, x.array.reshape(shape))

    def concat(self, x):
        if not x.array.ndim or x.array.size > 400_000:
            return x
        i = self.random.randrange(x.array.ndim)
        count = self.random.choice([1, 1, 1, 2, 9] if x.array.size < 1000 else [1])
        parts = [x, *(self.find(x.array.shape, x.element, x.static) for _ in range(count))]
        op = f"tensor.concat dim({i}) {listed(part.name for part in parts)}"
        op += f" : ({listed(part.type for part in parts)}) -> TYPE"
        result = np.concatenate([part.array for part in parts], i)
        return self.define(op, result, x.static, max(part.tolerance for part in parts))

    def pack(self, x):
        """Cuts one dimension into padded tiles, and sometimes puts it together again."""
        if not 0 < x.array.ndim < 5 or not x.array.size:
            return x
        i, tile = self.random.randrange(x.array.ndim), self.random.choice([2, 3, 8])
        fill = self.argument(self.data((), x.element))
        scalar = self.emit(f"tensor.extract {fill.name}[] : {fill.type}")
        rows = np.moveaxis(x.array, i, -1)
        padding = np.full((*rows.shape[:-1], -rows.shape[-1] % tile), fill.array)
        tiles = np.concatenate([rows, padding], -1).reshape(*rows.shape[:-1], -1, tile)
        out = self.empty(np.moveaxis(tiles, -2, i), [*x.static, True])
        clauses = f"inner_dims_pos = [{i}] inner_tiles = [{tile}] into"
        op = f"linalg.pack {x.name} padding_value({scalar} : {x.element}) {clauses} {out.name}"
        packed = self.define(f"{op} : {x.type} -> TYPE", out.array, out.static)
        if self.chance(0.5):
            return packed
        op = f"linalg.unpack {packed.name} {clauses} {self.empty_like(x, x.array).name}"
        return self.define(f"{op} : {packed.type} -> TYPE", x.array, x.static)
