"""Chains of the vox ops, on data whose sums round."""

import math

import numpy as np
import reference
from library import DTYPES, TOLERANCE, Strings

from .builder import FLOATS, LONG, Builder, listed

REALS = FLOATS + [name for name, dtype in DTYPES.items() if dtype.kind in "iu"]
AVERAGED = [name for name in REALS if "i64" not in name]
CHANNELS = [1, 1, 1, 2, 3, 3, 4, 5, 7, 8, 11, 12, 16, 17, 24, 33, 64, 100]
MAX_ELEMENTS = 2_000_000


class VolumeSteps(Builder):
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

    def pool(self, x, is_exact=False):
        layout = self.random.choice(["NDHWC", "NDHWC", "NCDHW"])
        window = x.element in AVERAGED and self.find_window(x, layout.index("D"), True)
        if not window:
            return self.patches(x)
        counts = self.chance(0.3)
        result = reference.avg_pool3d(
            x.array, *window[1], count_include_pad=counts, data_format=layout
        )
        op = f"vox.avg_pool3d {x.name} {window[0]} data_format = {layout} count_include_pad = {str(counts).lower()}"
        return self.define(f"{op} : {x.type} -> TYPE", result, None, self.round(x, is_exact))

    def round(self, x, is_exact):
        """The tolerance of a sum of the elements of `x`."""
        return 0 if is_exact else x.tolerance + TOLERANCE.get(x.element, 0)

    def max_pool(self, x):
        layout = self.random.choice(["NDHWC", "NDHWC", "NCDHW"])
        window = x.element in REALS and self.find_window(x, layout.index("D"), True)
        if not window:
            return None
        result = reference.max_pool3d(x.array, *window[1], data_format=layout)
        op = f"vox.max_pool3d {x.name} {window[0]} data_format = {layout} : {x.type} -> TYPE"
        return self.define(op, result, None, x.tolerance)

    def fold(self, x, is_exact=False):
        """Folds the patches of `x`, or others of their shape."""
        window = x.element in REALS and self.find_window(x, 1, False)
        if not window:
            return None
        patches = reference.extract_volume_patches(x.array, *window[1])
        if is_exact or self.chance(0.5):
            op = f"vox.extract_volume_patches {x.name} {window[0]} : {x.type} -> TYPE"
            patches = self.define(op, patches, None, x.tolerance)
        else:
            patches = self.argument(self.data(patches.shape, x.element))
        mean = x.element in FLOATS and self.chance(0.5)
        sizes = listed(map(self.size, x.array.shape[1:4], self.choose_static(3)))
        op = f"vox.fold_volume_patches {patches.name} sizes = [{sizes}] {window[0]}"
        op += f" reduction = {'MEAN' if mean else 'SUM'} : {patches.type} -> TYPE"
        result = reference.fold_volume_patches(patches.array, x.array.shape, *window[1], mean=mean)
        return self.define(op, result, None, self.round(patches, is_exact))

    def correlate(self, x, is_exact=False):
        axes = [i for i, n in enumerate(x.array.shape) if n]
        if x.element not in FLOATS or self.has_odd_bits or not axes:
            return None
        axis, stride = self.random.choice(axes), self.random.choice([1, 1, 1, 2, 3])
        taps = min(self.random.choice([1, 2, 3, 5, 11, 18, 300]), x.array.shape[axis])
        weights = (
            self.numbers.integers(-2, 3, taps) if is_exact else self.data([taps], "f64") / taps
        )
        weights = self.argument(weights.astype(x.array.dtype))
        op = f"vox.correlate1d {x.name}, {weights.name} axis = {axis} stride = {stride}"
        result = reference.correlate1d(x.array, weights.array, axis, stride)
        return self.define(
            f"{op} : {x.type}, {weights.type} -> TYPE", result, None, self.round(x, is_exact)
        )

    def pad_edges(self, x):
        if not 0 < x.array.size <= 40_000 or not x.array.ndim:
            return None
        mode = self.random.choice(["edge", "reflect", "symmetric"])
        most = [{"edge": 9, "reflect": n - 1, "symmetric": n}[mode] for n in x.array.shape]
        low, high = (
            [min(self.random.choice([0, 0, 0, 1, 2, 5]), n) for n in most] for _ in range(2)
        )
        op = f"vox.pad {x.name} low = {low} high = {high} mode = {mode.upper()} : {x.type} -> TYPE"
        return self.define(op, np.pad(x.array, list(zip(low, high)), mode), None, x.tolerance)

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
        if self.chance(0.4):
            band = self.argument(self.data(reference.matrix_diag_part(x.array, k).shape, x.element))
            op = f"vox.matrix_set_diag {x.name}, {band.name} k = {k} align = {align}"
            result = reference.matrix_set_diag(x.array, band.array, k, align)
            return self.define(f"{op} : {x.type}, {band.type} -> TYPE", result, None, x.tolerance)
        op, fill = f"vox.matrix_diag_part {x.name} k = {k} align = {align}", 0
        if self.chance(0.5):
            value = self.argument(self.data((), x.element))
            op, fill = f"{op} padding_value = {value.name}", value.array
        result = reference.matrix_diag_part(x.array, k, align, fill)
        return self.define(f"{op} : {x.type} -> TYPE", result, None, x.tolerance)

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
