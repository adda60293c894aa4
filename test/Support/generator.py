"""Random valid programs, with their inputs and the results that NumPy gives."""

import math
import random
from dataclasses import dataclass

import numpy as np
import reference
from library import DTYPES, TOLERANCE, TYPE_NAMES, Strings

FLOATS = ["f32", "f32", "f32", "f16", "bf16", "f64"]
REALS = FLOATS + [name for name, dtype in DTYPES.items() if dtype.kind in "iu"]
# Around each vector width and tile size.
LONG = [7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 129, 255, 257, 600, 1030, 9000, 70000]
CHANNELS = [1, 1, 1, 2, 3, 3, 4, 5, 7, 8, 11, 12, 16, 17, 24, 33, 64, 100]
MAX_ELEMENTS = 2_000_000


@dataclass
class Value:
    name: str
    array: np.ndarray
    static: list
    tolerance: float = 0

    @property
    def element(self):
        return TYPE_NAMES[self.array.dtype]

    @property
    def type(self):
        sizes = [str(n) if known else "?" for n, known in zip(self.array.shape, self.static)]
        return f"tensor<{'x'.join([*sizes, self.element])}>"


class Program:
    """The program for a seed: a source, a few steps, and some of their values as results."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.lines, self.parameters, self.arguments, self.values = [], [], [], []
        self.dynamic = self.random.choice([0, 0, 0.3, 0.7, 1])
        self.random.choice([self.volume, self.volume, self.scan, self.scan, self.records])()
        steps = [self.pool, self.patches] * 3 + [self.arithmetic] * 2
        steps += [self.diagonal, self.slice, self.pad, self.transpose, self.reshape, self.concat]
        for _ in range(self.random.choice([1, 1, 1, 2, 2, 3, 4])):
            if self.values[-1].array.ndim == 5:
                self.random.choice(steps)(self.values[-1])
            else:
                self.random.choice([self.diagonal, self.arithmetic])(self.values[-1])
        extras = self.random.choices(self.values, k=self.random.choice([0, 0, 0, 1, 2]))
        self.results = [self.values[-1], *extras]

    @property
    def text(self):
        types = ", ".join(value.type for value in self.results)
        names = ", ".join(value.name for value in self.results)
        body = "".join(f"  {line}\n" for line in [*self.lines, f"return {names} : {types}"])
        return f"func.func @main({', '.join(self.parameters)}) -> ({types}) {{\n{body}}}\n"

    def chance(self, probability):
        return self.random.random() < probability

    def choose_static(self, rank):
        return [not self.chance(self.dynamic) for _ in range(rank)]

    def emit(self, op):
        self.lines.append(f"%v{len(self.lines)} = {op}")
        return f"%v{len(self.lines) - 1}"

    def define(self, op, array, static=None, tolerance=0):
        """`op` has TYPE in place of its result's type."""
        static = self.choose_static(array.ndim) if static is None else static
        value = Value("", np.ascontiguousarray(array), static, tolerance)
        value.name = self.emit(op.replace("TYPE", value.type))
        self.values.append(value)
        return value

    def size(self, n, static):
        """`n` as it stands in an op: a literal, a constant or an argument."""
        if static or self.chance(0.3):
            return str(n) if static else self.emit(f"arith.constant {n} : index")
        self.parameters.append(f"%a{len(self.arguments)}: index")
        self.arguments.append(np.array(n, np.int64))
        return f"%a{len(self.arguments) - 1}"

    def dim(self, x, i):
        return self.emit(
            f"tensor.dim {x.name}, {self.emit(f'arith.constant {i} : index')} : {x.type}"
        )

    def dynamic_sizes(self, x, order):
        return ", ".join(self.dim(x, i) for i in order if not x.static[i])

    def data(self, shape, element):
        dtype = DTYPES[element]
        if dtype.kind in "iu":
            return self.numbers.integers(0, 256, (*shape, dtype.itemsize), np.uint8).view(dtype)[
                ..., 0
            ]
        if dtype.kind == "b":
            return self.numbers.random(shape) < 0.5
        parts = self.numbers.uniform(-1, 1, (2, *shape))
        return (parts[0] + 1j * parts[1] if dtype.kind == "c" else parts[0]).astype(dtype)

    def argument(self, array, static=None):
        static = self.choose_static(array.ndim) if static is None else static
        value = Value(f"%a{len(self.arguments)}", np.asarray(array), static)
        self.parameters.append(f"{value.name}: {value.type}")
        self.arguments.append(value.array)
        return value

    def choose_shape(self):
        budget = self.random.choice([3_000, 30_000, 30_000, 600_000])
        while True:
            shape = [self.random.choice([1, 1, 2, 3])]
            for often in (0.2, 0.4, 0.7):
                shape.append(self.random.choice(LONG if self.chance(often) else range(1, 7)))
            shape.append(self.random.choice(CHANNELS if self.chance(0.9) else LONG))
            if math.prod(shape) <= budget:
                if self.chance(0.04):
                    shape[self.random.randrange(5)] = 0
                return shape

    def volume(self):
        element = self.random.choice(self.random.choice([FLOATS, FLOATS, REALS, list(DTYPES)]))
        self.values.append(self.argument(self.data(self.choose_shape(), element)))

    def decode(self, rows, count, element):
        size = count * DTYPES[element].itemsize
        fixed = size if size and self.chance(0.3) else None
        is_strings = self.chance(0.7)
        lengths = [self.random.randint(0, size + 9) if fixed else size for _ in range(rows)]
        items = [self.numbers.bytes(n if is_strings else lengths[0]) for n in lengths]
        if is_strings:
            name, kind = (
                "%strings",
                f"tensor<{'?' if self.chance(self.dynamic) else rows}x!vox.string>",
            )
            self.parameters.append(f"{name}: {kind}")
            self.arguments.append(Strings(items))
        else:
            raw = np.frombuffer(b"".join(items), self.random.choice([np.int8, np.uint8]))
            source = self.argument(raw.reshape(rows, lengths[0]))
            name, kind = source.name, source.type
        little = self.chance(0.5)
        clauses = f"little_endian = {str(little).lower()}" + (
            f" fixed_length = {fixed}" if fixed else ""
        )
        result = reference.decode_raw(items, DTYPES[element], little, fixed)
        # Random bytes may be NaNs, which arithmetic needn't keep bit for bit.
        self.has_odd_bits = DTYPES[element].kind not in "iu"
        return self.define(f"vox.decode_raw {name} {clauses} : {kind} -> TYPE", result)

    has_odd_bits = False

    def records(self):
        count = self.random.choice([*range(6), *LONG])
        self.decode(self.random.randint(1, 9), count, self.random.choice(list(DTYPES)))

    def scan(self):
        shape = [max(n, 1) for n in self.choose_shape()]
        x = self.decode(
            shape[0], math.prod(shape[1:]), self.random.choice(["i8", "i16", "ui8", "ui16", "i32"])
        )
        static = [x.static[0], True, True, True, True]
        if not x.static[1]:
            static[1:] = self.choose_static(4)
            static[self.random.randint(1, 4)] = False
        x = self.expand(x, "[[0], [1, 2, 3, 4]]", shape, static)
        cast = "sitofp"
        unsigned = x.array
        if x.element.startswith("u"):
            cast = "uitofp"
            x = self.define(
                f"tensor.bitcast {x.name} : {x.type} to TYPE",
                x.array.view(DTYPES[x.element[1:]]),
                static,
            )
        x = self.define(
            f"arith.{cast} {x.name} : {x.type} to TYPE", unsigned.astype(np.float32), static
        )
        self.apply("mulf", x, self.splat(x, 2.0 ** (-8 * unsigned.itemsize)))

    def expand(self, x, groups, shape, static):
        sizes = ", ".join(map(self.size, shape, static))
        op = f"tensor.expand_shape {x.name} {groups} output_shape [{sizes}] : {x.type} into TYPE"
        return self.define(op, x.array.reshape(shape), static, x.tolerance)

    def choose_window(self, x, first, is_pool):
        """Returns the clauses as text and as arguments of the reference, if they are valid."""
        pick = self.random.choice
        cube = pick([2, 3, 3]) if self.chance(0.3) else None
        sizes = [cube or pick([1, 1, 2, 2, 3, 3, 4, 5, 7, 9, 18]) for _ in range(3)]
        if self.chance(0.08):
            sizes = [max(n, 1) for n in x.array.shape[first : first + 3]]
        strides = pick([[1, 1, 1], sizes, [2, 2, 2], [pick([1, 2, 3, 5]) for _ in range(3)]])
        dilations = [pick([1, 2, 3]) if self.chance(0.1) else 1 for _ in range(3)]
        padding = pick(["VALID", "SAME", "SAME", "EXPLICIT"])
        pads = [
            (pick([0, 1, 2, 4]), pick([0, 1, 3])) if padding == "EXPLICIT" else (0, 0)
            for _ in range(3)
        ]
        ceil_mode = is_pool and padding != "SAME" and self.chance(0.3)
        outputs = [
            reference.window_axis(*axis[:4], padding, axis[4], ceil_mode, not is_pool)[0]
            for axis in zip(x.array.shape[first:], sizes, strides, dilations, pads)
        ]
        others = math.prod(x.array.shape[:first] + x.array.shape[first + 3 :])
        work = max(math.prod(outputs) * others, 500) * math.prod(sizes)
        if min(outputs) < (0 if self.chance(0.1) else 1) or work > MAX_ELEMENTS * (
            10 if is_pool else 1
        ):
            return None

        def spell(entries, neutral):
            return [neutral] * first + list(entries) + [neutral] * (2 - first)

        text = f"ksize{'' if is_pool else 's'} = {spell(sizes, 1)} strides = {spell(strides, 1)}"
        text += f" padding = {padding} dilations = {spell(dilations, 1)}"
        if padding == "EXPLICIT":
            text += f" explicit_paddings = {[pad for pair in spell(pads, (0, 0)) for pad in pair]}"
        clauses = [sizes, strides, padding, pads, dilations]
        return (text + " ceil_mode = true", [*clauses, True]) if ceil_mode else (text, clauses)

    def find_window(self, x, first, is_pool):
        return next(filter(None, (self.choose_window(x, first, is_pool) for _ in range(50))), None)

    def pool(self, x):
        layout = self.random.choice(["NDHWC", "NDHWC", "NCDHW"])
        window = x.element in FLOATS and self.find_window(x, layout.index("D"), True)
        if not window:
            return self.patches(x)
        counts = self.chance(0.3)
        result = reference.avg_pool3d(
            x.array, *window[1], count_include_pad=counts, data_format=layout
        )
        op = f"vox.avg_pool3d {x.name} {window[0]} data_format = {layout} count_include_pad = {str(counts).lower()}"
        return self.define(
            f"{op} : {x.type} -> TYPE", result, None, x.tolerance + TOLERANCE[x.element]
        )

    def patches(self, x):
        window = x.element in REALS and self.find_window(x, 1, False)
        if not window:
            return self.diagonal(x)
        result = reference.extract_volume_patches(x.array, *window[1])
        op = f"vox.extract_volume_patches {x.name} {window[0]} : {x.type} -> TYPE"
        return self.define(op, result, None, x.tolerance)

    def diagonal(self, x):
        if x.array.ndim < 2:
            return None
        rows, columns = x.array.shape[-2:]
        valid = [0, 0, *range(max(1 - rows, -5), min(columns, 6))] if rows and columns else [0]
        k = sorted(self.random.choices(valid, k=2))
        align = self.random.choice(["RIGHT_LEFT", "LEFT_RIGHT", "LEFT_LEFT", "RIGHT_RIGHT"])
        op, fill = f"vox.matrix_diag_part {x.name} k = {k} align = {align}", 0
        if self.chance(0.5):
            value = self.argument(self.data((), x.element))
            op, fill = f"{op} padding_value = {value.name}", value.array
        result = reference.matrix_diag_part(x.array, k, align, fill)
        return self.define(f"{op} : {x.type} -> TYPE", result, None, x.tolerance)

    def splat(self, x, number):
        scalar = self.emit(f"arith.constant {number:.17e} : {x.element}")
        sizes = self.dynamic_sizes(x, range(x.array.ndim))
        name = self.emit(f"tensor.splat {scalar}{f'[{sizes}]' if sizes else ''} : {x.type}")
        return Value(name, np.full_like(x.array, number), x.static)

    def apply(self, name, x, y):
        function = {
            "addf": np.add,
            "subf": np.subtract,
            "mulf": np.multiply,
            "maximumf": np.maximum,
        }[name]
        inexact = TOLERANCE[x.element] if x.tolerance + y.tolerance or name == "maximumf" else 0
        tolerance = 4 * (x.tolerance + y.tolerance) + inexact
        return self.define(
            f"arith.{name} {x.name}, {y.name} : TYPE",
            function(x.array, y.array),
            x.static,
            tolerance,
        )

    def arithmetic(self, x):
        if x.element not in FLOATS or self.has_odd_bits:
            return None
        others = [v for v in self.values if v.type == x.type and v.array.shape == x.array.shape]
        y = self.random.choice(
            [
                lambda: self.random.choice(others),
                lambda: self.splat(x, 0.375),
                lambda: self.argument(self.data(x.array.shape, x.element), x.static),
            ]
        )()
        return self.apply(self.random.choice(["addf", "subf", "mulf", "maximumf"]), x, y)

    def slice(self, x):
        ranges = []
        for n in x.array.shape:
            start = self.random.randrange(min(n, 4)) if n and self.chance(0.4) else 0
            ranges.append(
                range(start, n - (n > 1 and self.chance(0.3)), self.random.choice([1, 1, 1, 2]))
            )
        static = self.choose_static(5)
        offsets = ", ".join(
            self.size(r.start, len(r) and not self.chance(self.dynamic)) for r in ranges
        )
        sizes = ", ".join(self.size(len(r), known) for r, known in zip(ranges, static))
        op = f"tensor.extract_slice {x.name}[{offsets}] [{sizes}] {[r.step for r in ranges]} : {x.type} to TYPE"
        self.define(
            op, x.array[tuple(slice(r.start, r.stop, r.step) for r in ranges)], static, x.tolerance
        )

    def pad(self, x):
        if x.element not in FLOATS or x.array.size > MAX_ELEMENTS // 50:
            return
        low, high = ([self.random.choice([0, 0, 0, 1, 2]) for _ in range(5)] for _ in range(2))
        fill = self.emit(f"arith.constant 0.5 : {x.element}")
        indices = ", ".join(f"%i{i}: index" for i in range(5))
        op = f"tensor.pad {x.name} low{low} high{high} {{ ^bb0({indices}): tensor.yield {fill} : {x.element} }}"
        result = np.pad(x.array, list(zip(low, high)), constant_values=0.5)
        self.define(f"{op} : {x.type} to TYPE", result, x.static, x.tolerance)

    def transpose(self, x):
        order = self.random.sample(range(5), 5)
        result = Value("", x.array.transpose(order), [x.static[i] for i in order])
        empty = self.emit(f"tensor.empty({self.dynamic_sizes(x, order)}) : {result.type}")
        op = f"linalg.transpose ins({x.name} : {x.type}) outs({empty} : TYPE) permutation = {order}"
        self.define(op, result.array, result.static, x.tolerance)

    def reshape(self, x):
        """Merges two neighbouring dimensions, and splits them the other way round."""
        i = self.random.randrange(4)
        groups = [[j] for j in range(i)] + [[i, i + 1]] + [[j] for j in range(i + 2, 5)]
        shape, static = list(x.array.shape), list(x.static)
        flat = x.array.reshape([math.prod(shape[j] for j in group) for group in groups])
        known = [all(static[j] for j in group) for group in groups]
        op = f"tensor.collapse_shape {x.name} {groups} : {x.type} into TYPE"
        x = self.define(op, flat, known, x.tolerance)
        for entries in (shape, static):
            entries[i], entries[i + 1] = entries[i + 1], entries[i]
        self.expand(x, groups, shape, static)

    def concat(self, x):
        i = self.random.randrange(5)
        y = self.argument(self.data(x.array.shape, x.element), x.static)
        op = f"tensor.concat dim({i}) {x.name}, {y.name} : ({x.type}, {y.type}) -> TYPE"
        self.define(op, np.concatenate([x.array, y.array], i), x.static, x.tolerance)
