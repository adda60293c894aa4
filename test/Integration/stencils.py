# RUN: %python %s --seeds 0 24
# The shape that this seed draws has to shrink to a single plane.
# RUN: %python %s --seeds 516 517
# RUN: %python %s --seeds 0 20 --gpu
"""Graphs of windows, shifts and reductions, on volumes large enough for tiles and rings.

Each runs with the schedule that Vox chooses, and with that one's sizes changed at random. So do
the gradients of those that have no ties to break. On the emulated GPU, windows are mostly short
enough to march along.
"""

import argparse
import random
import re
import subprocess
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from library import Library, VoxError, compare, emulator

TOLERANCE = 2e-5


def pool(x, sizes, strides, is_same):
    counts = np.ones((1, *x.shape[1:4], 1))
    for axis, (k, s) in enumerate(zip(sizes, strides), 1):
        n = x.shape[axis]
        outputs = -(-n // s) if is_same else (n - k) // s + 1
        total = max((outputs - 1) * s + k - n, 0)
        pads = [(total // 2, total - total // 2) if a == axis else (0, 0) for a in range(5)]
        x, counts = (
            sum(np.pad(v, pads).take(np.arange(outputs) * s + tap, axis) for tap in range(k))
            for v in (x, counts)
        )
    return x / counts


class Graph:
    """TensorFlow's ops, since they leave the types to inference."""

    def __init__(self, seed, windows=(1, 2, 3, 3, 5, 9, 12, 14, 37)):
        self.random, self.lines, self.windows = random.Random(seed), [], windows
        shape = [self.random.choice(sizes) for sizes in ((1, 1, 2), *[(1, 5, 18, 33, 40)] * 2)]
        shape += [self.random.choice(sizes) for sizes in ((1, 7, 32, 70, 131), (1, 1, 2, 3, 20))]
        while np.prod(shape) > 400_000:
            shape[1] = min(shape[1] // 2 + 1, shape[1] - 1)
        dynamic = self.random.choice((0, 0, 0.5, 1))
        sizes = ("?" if self.random.random() < dynamic else str(n) for n in shape)
        self.types = dict.fromkeys(("%x", "%y"), f"tensor<{'x'.join(sizes)}xf32>")
        self.arguments = list(np.random.default_rng(seed).random((2, *shape), np.float32))
        self.values = {name: x.astype(np.float64) for name, x in zip(self.types, self.arguments)}
        ways = [self.pool] * 4 + [self.combine] * 3 + [self.difference, self.reverse, self.centre]
        for _ in range(self.random.randint(2, 7)):
            self.random.choice(ways)(self.pick(list(self.values)))
        results = {list(self.values)[-1], *self.random.choices(list(self.values)[2:], k=seed % 3)}
        self.results = [
            self.reduce(r) if self.random.random() < 0.3 else r for r in sorted(results)
        ]

    def pick(self, names):
        return self.random.choices(names, [2**i for i in range(len(names))])[0]

    def add(self, op, operands, value, attributes=""):
        name = f"%{len(self.lines)}"
        self.types[name], self.values[name] = "tensor<?x?x?x?x?xf32>", value
        types = ", ".join(self.types[operand] for operand in operands)
        head = f'{name} = "tf.{op}"({", ".join(operands)}) {{{attributes}}}'
        self.lines.append(f"{head} : ({types}) -> {self.types[name]}")
        return name

    def constant(self, numbers):
        name = f"%{len(self.lines)}"
        self.types[name] = f"tensor<{len(numbers)}xi32>"
        value = f"dense<{list(numbers)}> : {self.types[name]}"
        self.lines.append(f'{name} = "tf.Const"() {{value = {value}}} : () -> {self.types[name]}')
        return name

    def pool(self, x):
        shape, is_same = self.values[x].shape[1:4], self.random.random() < 0.7
        sizes = [self.random.choice(self.windows) for _ in shape]
        sizes = sizes if is_same else list(map(min, sizes, shape))
        strides = [self.random.choice((1, 1, 1, 1, 2, 3)) for _ in shape]
        strides = strides if self.random.random() < 0.4 else [1, 1, 1]
        window = f"ksize = {[1, *sizes, 1]}, strides = {[1, *strides, 1]}"
        window += f', padding = "{"SAME" if is_same else "VALID"}"'
        return self.add("AvgPool3D", [x], pool(self.values[x], sizes, strides, is_same), window)

    def combine(self, x):
        y = self.pick([k for k, v in self.values.items() if v.shape == self.values[x].shape])
        op, apply = self.random.choice((("Mul", np.multiply), ("Maximum", np.maximum)))
        return self.add(op, [x, y], apply(self.values[x], self.values[y]))

    def difference(self, x):
        value = self.values[x]
        shifts = [self.random.randint(0, min(2, n - 1)) for n in value.shape]
        sizes = [n - shift for n, shift in zip(value.shape, shifts)]
        a, b = (
            self.add(
                "Slice",
                [x, self.constant(begins), self.constant(sizes)],
                value[tuple(slice(i, i + n) for i, n in zip(begins, sizes))],
            )
            for begins in (shifts, [0] * 5)
        )
        return self.add("Sub", [a, b], self.values[a] - self.values[b])

    def choose_axes(self):
        return tuple(self.random.sample(range(5), self.random.randint(1, 4)))

    def reverse(self, x):
        axes = self.choose_axes()
        return self.add("ReverseV2", [x, self.constant(axes)], np.flip(self.values[x], axes))

    def reduce(self, x):
        axes = self.choose_axes()
        op, apply = self.random.choice((("Mean", np.mean), ("Max", np.max)))
        value = apply(self.values[x], axes, keepdims=True)
        return self.add(op, [x, self.constant(axes)], value, "keep_dims = true")

    def centre(self, x):
        middle = self.reduce(x)
        return self.add("Sub", [x, middle], self.values[x] - self.values[middle])

    def get_text(self):
        types = ", ".join(self.types[result] for result in self.results)
        head = f"func.func @main(%x: {self.types['%x']}, %y: {self.types['%y']}) -> ({types}) {{"
        return "\n".join([head, *self.lines, f"return {', '.join(self.results)} : {types}", "}"])


def check(library, function, arguments, expected, threads):
    first = library.run(arguments, expected, threads=1, function=function)
    for got, wanted in zip(first, expected):
        compare(got, wanted, TOLERANCE)
    for got, wanted in zip(library.run(arguments, expected, threads, False, function), first):
        compare(got, wanted)


def change_sizes(sweep, choose):
    """Other tiles and steps along the dimensions that a sweep cuts, and threads for them all."""

    def replace(match):
        order, tile, step = ([int(n) for n in group.split(",")] for group in match.groups())
        has_steps = False
        for dim in order:
            if tile[dim] or step[dim]:
                step[dim] = choose((0, 1, 1, 2, 5))
                is_shared = step[dim] and not has_steps
                tile[dim] = 0 if is_shared else choose((1, 3, 8, 19))
                has_steps |= bool(step[dim])
        return f"order = {order}, tile = {tile}, step = {step}"

    sweep = re.sub(r"order = \[(.*?)\], tile = \[(.*?)\], step = \[(.*?)\]", replace, sweep)
    sweep = re.sub(r"store = (ring|step)", lambda _: f"store = {choose(('ring', 'step'))}", sweep)
    sweep = re.sub(r"jam = \d+", lambda _: f"jam = {choose((0, 2, 3, 5))}", sweep)
    sweep = re.sub(r"fill = \[.*?\], ", "", sweep)
    sweep = re.sub(r"claim = \d+, ", lambda claim: choose((claim[0], "")), sweep)
    return re.sub(r"(grain|stream) = \d+", r"\1 = 1", sweep)


def change_march(sweep, choose):
    """Other tiles and items for a sweep that marches."""
    if "resident" not in sweep:
        return sweep
    tile = re.search(r"tile = (\[.*?\])", sweep)[1]
    other = re.sub(r"[1-9]\d*", lambda _: str(choose((1, 2, 3, 8, 12))), tile)
    sweep = sweep.replace(f"tile = {tile}", f"tile = {other}")
    sweep = re.sub(r"lanes = \d+", lambda _: f"lanes = {choose((1, 2, 4))}", sweep)
    sweep = re.sub(r"jam = \d+", lambda _: f"jam = {choose((0, 2, 3))}", sweep)
    return re.sub("store = ring", lambda _: f"store = {choose(('ring', 'ring', 'step'))}", sweep)


def change_marches(sweeps, choose):
    return "#".join(change_march(sweep, choose) for sweep in sweeps.split("#"))


def check_schedules(text, function, arguments, expected, choose, is_gpu):
    flags = [f"--function={function}", *["--target=cuda-emulated"] * is_gpu]
    machine, change = ("gpu", change_marches) if is_gpu else ("cpu", change_sizes)
    library = Library(text, *flags, f"--mlir-print-ir-after=vox-choose-{machine}-schedule")
    check(library, function, arguments, expected, 7)
    entry = library.remarks.split(f"@{function}.run(")[1].split("func.func")[0]
    schedules = re.findall(r"} schedule (.*)", entry)
    changed = ", ".join(change(sweeps, choose) for sweeps in schedules)
    attributes = f"attributes {{vox_kernel.schedules = [{changed}]}}"
    text = re.sub(rf"(@{function}\(.*) {{\n", rf"\1 {attributes} {{\n", text)
    try:
        library = Library(text, *flags)
    except VoxError as error:
        # A block has only so many threads, and so much memory.
        if re.search("on a GPU, a sweep with steps must (cut|keep|have stages)", str(error)):
            return
        raise
    check(library, function, arguments, expected, 3)


def check_seed(seed, is_gpu):
    graph = Graph(seed, (1, 2, 3, 3, 3, 5, 5, 7, 14)) if is_gpu else Graph(seed)
    arguments, choose, stage = graph.arguments, graph.random.choice, "results"
    expected = [graph.values[result].astype(np.float32) for result in graph.results]
    try:
        text = subprocess.check_output(
            ["vox-opt", "--vox-import-tf"], input=graph.get_text(), text=True
        )
        check_schedules(text, "main", arguments, expected, choose, is_gpu)

        stage = "gradients"
        if "Max" not in graph.get_text():
            command = ["vox-opt", "--vox-differentiate=with-results"]
            text = subprocess.check_output(command, input=text, text=True)
            arguments, like = arguments + expected, expected + arguments
            expected = Library(text, "--target=reference").run(arguments, like, function="main_vjp")
            check_schedules(text, "main_vjp", arguments, expected, choose, is_gpu)
    except (AssertionError, VoxError):
        print(f"seed {seed}, {stage}: {traceback.format_exc(-1)[:1500]}", flush=True)
        if is_gpu:
            emulator().call("cuDevicePrimaryCtxReset_v2", 0)
        return False
    return True


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, required=True, metavar=("FIRST", "END"))
    parser.add_argument("--gpu", action="store_true", help="on the emulator")
    options = parser.parse_args()
    with ProcessPoolExecutor() as processes:
        check_one = partial(check_seed, is_gpu=options.gpu)
        outcomes = list(processes.map(check_one, range(*options.seeds)))
    print(f"{sum(outcomes)} of {len(outcomes)} graphs agree")
    sys.exit(not all(outcomes))
